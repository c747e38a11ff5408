#include "cpu/ranks/ranking.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "cpu/narrow_tests.hpp"
#include "ir/evaluate.hpp"
#include "ir/prune.hpp"

namespace upsweep::cpu {
namespace {

using ir::Id;
using ir::kNone;
using ir::Node;
using ir::Op;
using ir::Type;

Id add_cast(ir::Function& function, Id value, Type type) {
  return function.nodes[value].type == type ? value : function.add({ir::cast_to(type), type, 0, {value, kNone, kNone}});
}

/// Leaves `load` and `store` with only the fields that must go from one to the other.
void drop_idle_fields(ir::Program& program) {
  ir::Function store;
  std::vector<Id> moved;
  std::vector<Id> carried = {program.load.results[0]};
  for (Node node : program.store.nodes) {
    ir::for_each_operand(node, [&](Id& operand) { operand = moved[operand]; });
    if (node.op == Op::parameter && node.number != 0) {
      const Id result = program.load.results[node.number];
      if (is_cast_index(program.load, result)) {
        moved.push_back(add_cast(store, store.add({Op::index, Type::u64}), node.type));
        continue;
      }
      node.number = static_cast<std::uint16_t>(carried.size());
      carried.push_back(result);
    }
    moved.push_back(store.add(node));
  }
  program.store = std::move(store);
  program.load.results = carried;
  program.fields.clear();
  for (const Id result : carried) program.fields.push_back(program.load.nodes[result].type);
}

/// Works out what `store` comes to for a flagged item that is not the last.
class FlaggedStore {
 public:
  FlaggedStore(const ir::Function& store, Type mark_type)
      : rank_(out_.add({Op::index, Type::u64})),
        position_(add_cast(out_, out_.add({Op::parameter, mark_type, 0}), Type::u64)),
        narrow_rank_(add_cast(out_, rank_, mark_type)),
        one_(out_.add(Node::constant(mark_type, 1))),
        mark_(out_.add({Op::add,
                        mark_type,
                        0,
                        {out_.add({Op::add, mark_type, 0, {narrow_rank_, narrow_rank_, kNone}}), one_, kNone}})) {
    std::vector<Id> moved(store.nodes.size(), kNone);
    for (Id id = 0; id < store.nodes.size(); ++id) {
      Node node = store.nodes[id];
      ir::for_each_operand(node, [&](Id& operand) { operand = moved[operand]; });
      if (node.op == Op::when && is_constant(node.operands[0], 0)) {
        id = ir::end_of(store, id);
      } else if (node.op == Op::when ? !is_constant(node.operands[0], 1)
                                     : node.op != Op::end || node.operands[0] != kNone) {
        moved[id] = add(node);
      }
    }
  }

  [[nodiscard]] ir::Function function() const { return ir::pruned(out_); }

 private:
  [[nodiscard]] bool is_constant(Id id, std::uint64_t bits) const {
    return out_.nodes[id].op == Op::constant && out_.nodes[id].bits() == bits;
  }

  Id add(const Node& node) {
    if (node.op == Op::index) return position_;
    if (node.op == Op::parameter && node.number == 0) return mark_;
    if (!ir::is_arithmetic(node.op)) return out_.add(node);
    const Id first = node.operands[0];
    if (node.op == Op::equal && node.number == ir::kOnlyAtLastItem) return out_.add(Node::constant(Type::boolean, 0));
    if (first == mark_ && node.op == Op::bit_and && is_constant(node.operands[1], 1)) return one_;
    if (first == mark_ && node.op == Op::shift_right && is_constant(node.operands[1], 1)) return narrow_rank_;
    if (node.op == Op::to_integer && first == narrow_rank_ && node.type == Type::u64) return rank_;
    if (node.op == Op::to_integer && first == position_ && is_widening(out_, out_.nodes[first]))
      return add_cast(out_, out_.nodes[first].operands[0], node.type);

    std::array<std::uint64_t, 3> bits{};
    for (std::size_t o = 0; o < ir::operand_count(node.op); ++o) {
      if (out_.nodes[node.operands[o]].op != Op::constant) return out_.add(node);
      bits[o] = out_.nodes[node.operands[o]].bits();
    }
    return out_.add(Node::constant(node.type, ir::evaluate(node.op, out_.nodes[first].type, node.type, bits)));
  }

  ir::Function out_;
  Id rank_;
  Id position_;
  Id narrow_rank_;
  Id one_;
  Id mark_;
};

}  // namespace

ir::Program with_ranks_as_indices(ir::Program program) {
  const auto is_at_position = [&](const Node& node) {
    return ir::has_slot(node.op) && ir::is_stream(program.slots[node.number].role);
  };
  if (program.marking != ir::Marking::ranks || std::ranges::any_of(program.store.nodes, is_at_position)) {
    program.marking = ir::Marking::none;
    return program;
  }
  drop_idle_fields(program);
  Id& flag = program.load.results[0];
  const Node mark = program.load.nodes[flag];
  flag = add_cast(program.load, is_widening(program.load, mark) ? mark.operands[0] : flag, Type::boolean);
  program.load = ir::pruned(std::move(program.load));
  program.combine = {};
  program.tally = std::move(program.store);
  program.store = FlaggedStore(program.tally, program.fields[0]).function();
  return program;
}

}  // namespace upsweep::cpu
