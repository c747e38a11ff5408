#include "calls/fusion.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory_resource>
#include <utility>

#include "ir/packing.hpp"

namespace upsweep::detail {
namespace {

// A GPU's thread keeps every total in registers, and the compiler gets each operator once for each of them.
constexpr std::size_t kMostTotals = 8;
constexpr std::size_t kMostTotalBytes = 64;

bool is_total(const std::list<Totalling>& totals, const Access& access) {
  return std::ranges::any_of(totals, [&](const Totalling& total) {
    return std::ranges::count(total.fields, access.view.storage, &View::storage) != 0;
  });
}

/// Decides whether a step and its totals can be one kernel.
class Fusion {
 public:
  Fusion(const Trace& trace, const Step& step, const std::list<Totalling>& totals)
      : trace_(trace), step_(step), totals_(totals), rows_(totals.front().step.lines) {}

  /// Of the one kernel, if there can be one.
  [[nodiscard]] std::optional<ir::Layout> layout() const {
    if (totals_.size() > kMostTotals || rows_.stride != 1 || rows_.count == 0 || rows_.length == 0) return {};
    if (trace_.has_count() || trace_.has_window() || step_.has_segments || !fits(trace_)) return {};
    if (!std::ranges::all_of(totals_, [&](const Totalling& total) { return can_lead(total); })) return {};
    if (!trace_.device().backend().fuses(rows_)) return {};

    const bool is_map = !ir::loads(step_.kind);
    const bool is_reduce = ir::combines(step_.kind) && !ir::stores_each_item(step_.kind);
    if (is_map ? step_.inputs == rows_.count * rows_.length : is_reduce && step_.lines == rows_) {
      if (reads_own_rows(trace_) && follows_each(step_.kind)) return ir::Layout::rows;
    }
    const auto is_stream = [&](const ir::Slot& slot, const Access& access) {
      return slot.role == ir::Role::read && !slot.reversed && access.view.count == rows_.count;
    };
    if (is_map && all_uses_of_totals(trace_, is_stream) && follows_each(ir::Kind::reduce)) return ir::Layout::each_row;
    return {};
  }

 private:
  [[nodiscard]] bool follows_each(ir::Kind kind) const {
    return std::ranges::all_of(totals_, [&](const Totalling& total) {
      return can_follow(kind, trace_.slots(), trace_.accesses(), total.recorded().slots(), total.recorded().accesses());
    });
  }

  static bool fits(const Trace& trace) { return ir::bytes_of(trace.fields()) <= kMostTotalBytes; }

  template <class Test>
  [[nodiscard]] bool all_uses_of_totals(const Trace& trace, const Test& test) const {
    for (std::size_t s = 0; s < trace.slots().size(); ++s) {
      const Access& access = trace.accesses()[s];
      if (is_total(totals_, access) && !access.is_output && !test(trace.slots()[s], access)) return false;
    }
    return true;
  }

  [[nodiscard]] bool reads_own_rows(const Trace& trace) const {
    return all_uses_of_totals(trace,
                              [&](const ir::Slot&, const Access& use) { return use.row_length == rows_.length; });
  }

  [[nodiscard]] bool can_lead(const Totalling& total) const {
    return !total.is_added && total.step.lines == rows_ && !total.recorded().has_count() && fits(total.recorded()) &&
           reads_own_rows(total.recorded());
  }

  const Trace& trace_;
  const Step& step_;
  const std::list<Totalling>& totals_;
  backend::Lines rows_;
};

/// For each node, a hash of the first expression that uses it, in which all the host's numbers are alike.
std::pmr::vector<std::uint64_t> first_uses(std::span<const ir::Node> nodes, std::pmr::memory_resource* memory) {
  std::pmr::vector<std::uint64_t> shapes(nodes.size(), memory);
  std::pmr::vector<std::uint64_t> uses(nodes.size(), memory);
  for (std::size_t id = 0; id < nodes.size(); ++id) {
    const ir::Node& node = nodes[id];
    const std::uint64_t number = node.op == Op::argument ? 0 : node.number;
    std::array<std::uint64_t, 4> facts = {static_cast<std::uint64_t>(node.op) |
                                          static_cast<std::uint64_t>(node.type) << 8 | number << 16};
    std::size_t next = 1;
    ir::for_each_operand(node, [&](ir::Id operand) { facts.at(next++) = shapes[operand]; });
    shapes[id] = XXH3_64bits(facts.data(), sizeof facts);
    ir::for_each_operand(node, [&](ir::Id operand) {
      if (uses[operand] == 0) uses[operand] = shapes[id] + --next;
    });
  }
  return uses;
}

/// Puts traces end to end. A later one shares what an earlier one has.
class Joiner {
 public:
  Joiner(const std::list<Totalling>& totals, Joined& lists, std::pmr::memory_resource* memory)
      : totals_(totals), lists_(lists), nodes_(memory), arguments_(memory) {}

  void append(Trace& part, ir::Kind kind) {
    validate(part, kind);
    settle_roles(part);
    if (!nodes_.empty()) nodes_.push_back(ir::kEndOfTotals);
    const std::size_t shared_slots = lists_.slots.size();
    std::pmr::vector<std::uint16_t> slots(part.memory());
    for (std::size_t s = 0; s < part.slots().size(); ++s) {
      ir::Slot slot = part.slots()[s];
      if (slot.run != ir::kNoRun) slot.run = argument_for(0, part.arguments()[slot.run]);
      slots.push_back(slot_for(slot, part.accesses()[s], shared_slots));
    }

    const std::size_t first = nodes_.size();
    nodes_.insert(nodes_.end(), part.nodes().begin(), part.nodes().end());
    const std::span own = std::span(nodes_).subspan(first);
    for (ir::Node& node : own) {
      if (ir::has_slot(node.op)) node.number = slots[node.number];
    }
    const std::pmr::vector<std::uint64_t> uses = first_uses(own, part.memory());
    for (std::size_t id = 0; id < own.size(); ++id) {
      if (own[id].op == Op::argument) own[id].number = argument_for(uses[id], part.arguments()[own[id].number]);
    }
  }

  [[nodiscard]] std::span<const ir::Node> nodes() const { return nodes_; }

 private:
  /// Equal numbers that are used alike share an argument, so that a compiler sees where one function repeats another's
  /// work. Those that merely happen to be equal do not, as that would make a new kernel.
  std::uint16_t argument_for(std::uint64_t use, std::uint64_t bits) {
    const auto [known, is_new] =
        arguments_.try_emplace({use, bits}, static_cast<std::uint16_t>(lists_.arguments.size()));
    if (is_new) lists_.arguments.push_back(bits);
    return known->second;
  }

  std::uint16_t slot_for(ir::Slot slot, const Access& access, std::size_t shared) {
    const bool holds_total = is_total(totals_, access);
    if (holds_total) slot = {.item_bytes = slot.item_bytes, .role = ir::Role::total};
    for (std::size_t s = 0; s < (holds_total ? lists_.slots.size() : shared); ++s) {
      const bool is_alike = holds_total || is_same_use(lists_.slots[s], lists_.accesses[s], slot, access);
      if (is_alike && is_same_view(lists_.accesses[s].view, access.view)) return static_cast<std::uint16_t>(s);
    }
    lists_.slots.push_back(slot);
    lists_.accesses.push_back(access);
    return static_cast<std::uint16_t>(lists_.slots.size() - 1);
  }

  const std::list<Totalling>& totals_;
  Joined& lists_;
  std::pmr::vector<ir::Node> nodes_;
  std::pmr::map<std::pair<std::uint64_t, std::uint64_t>, std::uint16_t> arguments_;
};

}  // namespace

bool prepare_fused(Trace& trace, Step step, std::list<Totalling>& totals, Job& job) {
  const std::optional<ir::Layout> layout = Fusion(trace, step, totals).layout();
  if (!layout) return false;
  Joined& lists = totals.front().joined.emplace(totals.front().recorded().memory());
  Joiner joiner(totals, lists, trace.memory());
  for (Totalling& total : totals) joiner.append(total.recorded(), ir::Kind::reduce);
  joiner.append(trace, step.kind);
  if (lists.slots.size() > ir::kMostBuffers || joiner.nodes().size() > kMostNodes) return false;
  step.lines = totals.front().step.lines;
  prepare(trace, {*layout, joiner.nodes(), lists.slots, lists.accesses, lists.arguments}, step, job);
  return true;
}

}  // namespace upsweep::detail
