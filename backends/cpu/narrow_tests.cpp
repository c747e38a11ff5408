#include "cpu/narrow_tests.hpp"

#include <optional>
#include <utility>
#include <vector>

#include "ir/evaluate.hpp"
#include "ir/prune.hpp"

namespace upsweep::cpu {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;
using ir::Type;

/// Which operand of the node is the narrow one, if it is such a test.
std::optional<std::size_t> narrow_side(const ir::Function& function, const Node& node) {
  if (node.op != Op::equal && node.op != Op::not_equal && node.op != Op::less && node.op != Op::less_equal)
    return std::nullopt;
  for (const std::size_t side : {0U, 1U}) {
    const Node& item = function.nodes[node.operands[side]];
    const Op number = function.nodes[node.operands[1 - side]].op;
    if (number != Op::argument || !is_widening(function, item)) continue;
    const Type type = function.nodes[item.operands[0]].type;
    if (type != Type::boolean && ir::size_of(type) <= 2) return side;
  }
  return std::nullopt;
}

/// The number is clamped to the item's range. Comparing the two forms of it then settles what the clamp has hidden.
Id add_narrow_test(ir::Function& function, const Node& test, std::size_t side) {
  const auto add = [&](Op op, Type type, Id a, Id b = ir::kNone) {
    return function.add({op, type, 0, {a, b, ir::kNone}});
  };
  const auto compare = [&](Id as_item, Id as_number) {
    return side == 0 ? add(test.op, Type::boolean, as_item, as_number)
                     : add(test.op, Type::boolean, as_number, as_item);
  };
  const Id item = function.nodes[test.operands[side]].operands[0];
  const Id number = test.operands[1 - side];
  const Type narrow = function.nodes[item].type;
  const Type wide = function.nodes[number].type;
  const Id highest = function.add(Node::constant(wide, ir::highest(narrow)));
  const Id lowest = function.add(Node::constant(wide, ir::convert(ir::highest(narrow) + 1, narrow, wide)));
  const Id clamped = add(Op::max, wide, add(Op::min, wide, number, highest), lowest);
  const Id of_item = compare(item, add(Op::to_integer, narrow, clamped));
  const Id of_number = compare(clamped, number);
  const bool needs_both = test.op == Op::equal || test.op == Op::less_equal;
  return add(needs_both ? Op::bit_and : Op::bit_or, Type::boolean, of_item, of_number);
}

}  // namespace

bool is_widening(const ir::Function& function, const Node& node) {
  if (node.op != Op::to_integer) return false;
  const Type source = function.nodes[node.operands[0]].type;
  return !ir::is_float(source) && ir::highest(source) <= ir::highest(node.type) &&
         (ir::is_signed(node.type) || !ir::is_signed(source));
}

bool is_cast_index(const ir::Function& function, Id id) {
  if (function.nodes[id].op == Op::to_integer) id = function.nodes[id].operands[0];
  return function.nodes[id].op == Op::index;
}

ir::Function with_narrow_tests(const ir::Function& function) {
  ir::Function narrowed;
  std::vector<Id> moved;
  for (Node node : function.nodes) {
    ir::for_each_operand(node, [&](Id& operand) { operand = moved[operand]; });
    const auto side = narrow_side(narrowed, node);
    moved.push_back(side ? add_narrow_test(narrowed, node, *side) : narrowed.add(node));
  }
  for (const Id result : function.results) narrowed.results.push_back(moved[result]);
  return narrowed.nodes.size() == function.nodes.size() ? function : ir::pruned(std::move(narrowed));
}

}  // namespace upsweep::cpu
