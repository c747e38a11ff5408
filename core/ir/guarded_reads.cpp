// Each guarded read gets a number. Beside each value that it can reach goes a tag: 0, or the number of a read that was
// out of range and that the value came from. The tags that reach an effect are reported as the function ends.

#include "ir/guarded_reads.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "ir/flow.hpp"

namespace upsweep::ir {
namespace {

class Tagger {
 public:
  Tagger(const Function& source, const Flow& flow, std::vector<Id> reads)
      : source_(source),
        flow_(flow),
        reads_(std::move(reads)),
        type_(reads_.size() <= UINT8_MAX ? Type::u8 : Type::u16),
        is_reached_(flow.reached_from(reads_)),
        moved_(source.nodes.size(), kNone),
        tags_(source.nodes.size(), kNone) {}

  Function tagged() {
    zero_ = constant(type_, 0);
    declare_variables();
    for (Id id = 0; id < source_.nodes.size(); ++id) take(id);
    for (const Id result : source_.results) {
      out_.results.push_back(moved_[result]);
      use(tags_[result]);
    }
    report();
    return std::move(out_);
  }

 private:
  Id add(Op op, Type type, Id a = kNone, Id b = kNone, Id c = kNone) { return out_.add({op, type, 0, {a, b, c}}); }
  Id constant(Type type, std::uint64_t bits) { return out_.add(Node::constant(type, bits)); }
  Id size_of_buffer(const Node& load) { return out_.add({Op::size, Type::u64, load.number}); }

  // A tag of kNone is always 0. Earlier reads have higher numbers, so that the first cause is the one reported.
  [[nodiscard]] Id or_zero(Id tag) const { return tag == kNone ? zero_ : tag; }
  Id number_of(std::size_t read) { return constant(type_, reads_.size() - read); }
  Id either(Id a, Id b) { return a == kNone || b == kNone || a == b ? std::min(a, b) : add(Op::max, type_, a, b); }
  Id choose(Id condition, Id a, Id b) { return a == b ? a : add(Op::select, type_, or_zero(a), or_zero(b), condition); }
  void add_to(Id variable, Id tag) {
    if (tag != kNone) add(Op::assign, type_, variable, either(add(Op::read, type_, variable), tag));
  }

  void use(Id tag) {
    if (depth_ == 0) {
      used_ = either(used_, tag);
    } else {
      add_to(used_in_regions_, tag);
    }
  }

  /// Only variables carry a tag or an index out of a region.
  void declare_variables() {
    indices_.assign(reads_.size(), kNone);
    std::size_t depth = 0;
    std::size_t read = 0;
    for (Id id = 0; id < source_.nodes.size(); ++id) {
      const Node& node = source_.nodes[id];
      if (opens_region(node.op)) ++depth;
      if (node.op == Op::end) --depth;
      if (depth != 0 && has_effect(node) && used_in_regions_ == kNone)
        used_in_regions_ = add(Op::variable, type_, zero_);
      if (read == reads_.size() || reads_[read] != id) continue;
      if (depth != 0) indices_[read] = add(Op::variable, Type::u64, constant(Type::u64, 0));
      ++read;
    }
  }

  void take(Id id) {
    const Node& old = source_.nodes[id];
    Node node = old;
    for_each_operand(node, [&](Id& operand) { operand = moved_[operand]; });
    const auto tag = [&](std::size_t o) { return old.operands[o] == kNone ? kNone : tags_[old.operands[o]]; };

    // The tag of a variable, and of a loop, is itself a variable.
    if (old.op == Op::variable && is_reached_[id]) tags_[id] = add(Op::variable, type_, or_zero(tag(0)));
    if (old.op == Op::loop && is_reached_[id]) tags_[id] = add(Op::variable, type_, zero_);
    if (old.op == Op::test) add_to(tag(0), tag(1));
    if (old.op == Op::assign && tag(0) != kNone) add(Op::assign, type_, tag(0), or_zero(tag(1)));
    if (has_effect(old)) use(either(either(tag(0), tag(1)), tag(2)));
    if (old.op == Op::load && is_reached_[id]) tags_[id] = either(tag(0), tag_of_load(id, node, tag(1)));

    moved_[id] = out_.add(node);

    if (opens_region(old.op)) ++depth_;
    if (old.op == Op::end) leave(old.operands[0]);
    if (!is_reached_[id]) return;
    if (old.op == Op::read) {
      tags_[id] = add(Op::read, type_, tag(0));
    } else if (old.op == Op::select) {
      tags_[id] = either(tag(2), choose(node.operands[2], tag(0), tag(1)));
    } else if (short_circuits(old)) {
      const bool is_and = old.op == Op::bit_and;
      tags_[id] = either(tag(0), choose(node.operands[0], is_and ? tag(1) : kNone, is_and ? kNone : tag(1)));
    } else if (is_arithmetic(old.op) || old.op == Op::when) {
      tags_[id] = either(either(tag(0), tag(1)), tag(2));
    }
  }

  /// Apart from that of its index. A guarded read gets a fallback here.
  Id tag_of_load(Id id, Node& load, Id tag_of_fallback) {
    const bool is_guarded = next_read_ < reads_.size() && reads_[next_read_] == id;
    if (!is_guarded && tag_of_fallback == kNone) return kNone;
    const Id index = load.operands[kIndexOperand];
    const Id is_in_range = add(Op::less, Type::boolean, index, size_of_buffer(load));
    if (!is_guarded) return choose(is_in_range, kNone, tag_of_fallback);

    load.operands[kValueOperand] = constant(load.type, 0);
    Id& kept = indices_[next_read_];
    if (kept == kNone) {
      kept = index;
    } else {
      add(Op::assign, Type::u64, kept, add(Op::select, Type::u64, add(Op::read, Type::u64, kept), index, is_in_range));
    }
    return choose(is_in_range, kNone, number_of(next_read_++));
  }

  /// What a region changes depends on its conditions, whether or not it ran.
  void leave(Id region) {
    --depth_;
    if (tags_[region] == kNone) return;
    const Id tag = source_.nodes[region].op == Op::loop ? add(Op::read, type_, tags_[region]) : tags_[region];
    for (const Flow::Edge& edge : flow_.from(region)) {
      if (edge.to == Flow::kEffect) {
        use(tag);
      } else {
        add_to(tags_[edge.to], tag);
      }
    }
  }

  void report() {
    const Id tag = or_zero(either(used_, used_in_regions_ == kNone ? kNone : add(Op::read, type_, used_in_regions_)));
    const Id any = add(Op::when, Type::boolean, add(Op::is_nonzero, Type::boolean, tag));
    for (std::size_t read = 0; read < reads_.size(); ++read) {
      const Node& load = source_.nodes[reads_[read]];
      const Id region = add(Op::when, Type::boolean, add(Op::equal, Type::boolean, tag, number_of(read)));
      const Id kept = indices_[read];
      const Id index = out_.nodes[kept].op == Op::variable ? add(Op::read, Type::u64, kept) : kept;
      out_.add({Op::fault, Type::boolean, 0, {index, size_of_buffer(load), kNone}, 0, load.cause});
      add(Op::end, Type::boolean, region);
    }
    add(Op::end, Type::boolean, any);
  }

  const Function& source_;
  const Flow& flow_;
  std::vector<Id> reads_;
  Type type_;
  std::vector<bool> is_reached_;

  Function out_;
  std::vector<Id> moved_;
  std::vector<Id> tags_;
  std::vector<Id> indices_;  // of each read; in a region, a variable with the last that was out of range
  Id zero_ = kNone;
  Id used_ = kNone;
  Id used_in_regions_ = kNone;
  std::size_t depth_ = 0;
  std::size_t next_read_ = 0;
};

}  // namespace

void defer_guarded_reads(Function& function) {
  if (!function.can_fault()) return;
  const Flow flow(function);
  const std::vector<bool> is_always_used = flow.always_used();
  std::vector<Id> reads;
  for (Id id = 0; id < function.nodes.size(); ++id) {
    const Node& node = function.nodes[id];
    if (node.op == Op::load && can_fault(node) && !is_always_used[id]) reads.push_back(id);
  }
  if (!reads.empty()) function = Tagger(function, flow, std::move(reads)).tagged();
}

}  // namespace upsweep::ir
