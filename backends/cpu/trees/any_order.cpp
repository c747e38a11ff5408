#include "cpu/trees/any_order.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <upsweep/value.hpp>
#include <utility>

#include "cpu/interpreter/routine.hpp"
#include "cpu/narrow_tests.hpp"
#include "ir/evaluate.hpp"
#include "ir/prune.hpp"

namespace upsweep::cpu {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;
using ir::Type;

bool is_parameter(const ir::Program& program, Id id, std::size_t number) {
  return id != ir::kNone && program.combine.nodes[id].op == Op::parameter && program.combine.nodes[id].number == number;
}

/// Moves `item` back past the nodes that the fold can stand in for.
AnyOrder::Field narrow(const ir::Function& load, Op op, Id& item) {
  const std::vector<Node>& nodes = load.nodes;
  if (ir::is_float(nodes[item].type)) return {op, fold_step(op, nodes[item].type)};
  const auto source = [&] { return nodes[nodes[item].operands[0]].type; };
  // A sum wraps, so it makes no difference to it whether the last cast keeps the sign.
  if (op == Op::add && nodes[item].op == Op::to_integer && !ir::is_float(source()) &&
      ir::size_of(source()) < ir::size_of(nodes[item].type)) {
    item = nodes[item].operands[0];
  }
  while (is_widening(load, nodes[item])) item = nodes[item].operands[0];
  if (op != Op::add) return {op, fold_step(op, nodes[item].type)};

  const auto [a, b, condition] = nodes[item].operands;
  const auto is_known = [&](Id id) { return nodes[id].op == Op::argument || nodes[id].op == Op::constant; };
  std::vector<Node> choices;
  if (nodes[item].op == Op::select && is_known(a) && is_known(b)) {
    choices = {nodes[a], nodes[b]};
    item = condition;
  }
  const FoldStep fold = fold_step(op, nodes[item].type);
  if (nodes[item].op == Op::is_nonzero && ir::size_of(source()) == 1) item = nodes[item].operands[0];
  return {op, fold, choices};
}

bool find_folds(const ir::Program& program, bool takes_floats, AnyOrder& found) {
  const std::size_t fields = program.fields.size();
  for (std::size_t f = 0; f < fields; ++f) {
    const Node& result = program.combine.nodes[program.combine.results[f]];
    const auto takes = [&](std::size_t a, std::size_t b) {
      return is_parameter(program, result.operands[0], a) && is_parameter(program, result.operands[1], b);
    };
    if (!ir::is_arithmetic(result.op) || !(takes(f, fields + f) || takes(fields + f, f))) return false;
    if ((ir::is_float(result.type) && !takes_floats) || (result.op == Op::add && result.type == Type::boolean))
      return false;
    found.fields.push_back(narrow(found.load, result.op, found.load.results[f]));
    if (found.fields.back().fold == nullptr) return false;
  }
  found.narrows = found.load.results != program.load.results;
  return true;
}

/// Whether the condition holds for these values of field 0, if it depends on nothing but how those compare.
std::optional<bool> decide(const ir::Program& program, Id condition, double left, double right) {
  const std::vector<Node>& nodes = program.combine.nodes;
  std::vector<std::optional<std::uint64_t>> values(nodes.size());
  for (Id id = 0; id <= condition; ++id) {
    const Node& node = nodes[id];
    if (node.op == Op::parameter && node.number % program.fields.size() == 0)
      values[id] = ir::convert(detail::to_number(node.number == 0 ? left : right).bits, Type::f64, node.type);
    if (!ir::is_arithmetic(node.op)) continue;
    const Type source = nodes[node.operands[0]].type;
    bool is_known = node.op == Op::equal || node.op == Op::not_equal || node.op == Op::less ||
                    node.op == Op::less_equal || node.op == Op::isnan || is_widening(program.combine, node) ||
                    (source == Type::boolean && node.type == Type::boolean);
    // A truth value that is widened could be compared with an item.
    if (source == Type::boolean && node.type != Type::boolean) is_known = false;
    std::array<std::uint64_t, 3> bits{};
    for (std::size_t o = 0; o < ir::operand_count(node.op); ++o) {
      is_known = is_known && values[node.operands[o]];
      bits[o] = values[node.operands[o]].value_or(0);
    }
    if (is_known) values[id] = ir::evaluate(node.op, source, node.type, bits);
  }
  return values[condition] ? std::optional(values[condition] != 0) : std::nullopt;
}

bool find_extreme(const ir::Program& program, AnyOrder& found) {
  const std::size_t fields = program.fields.size();
  const Type type = program.fields[0];
  const Id condition = program.combine.nodes[program.combine.results[0]].operands[2];
  if (type == Type::boolean || program.combine.needs_real_items()) return false;
  for (std::size_t f = 0; f < fields; ++f) {
    const Node& result = program.combine.nodes[program.combine.results[f]];
    if (result.op != Op::select || result.operands[2] != condition || !is_parameter(program, result.operands[1], f) ||
        !is_parameter(program, result.operands[0], fields + f)) {
      return false;
    }
    if (f != 0 && !is_cast_index(program.load, program.load.results[f])) return false;
  }
  const auto takes_right = [&](double left, double right) { return decide(program, condition, left, right); };
  const bool is_max = takes_right(0, 1) == true;
  if (takes_right(0, 1) != is_max || takes_right(1, 0) != !is_max || takes_right(0, 0) != false) return false;
  if (ir::is_float(type) &&
      (takes_right(0, NAN) != true || takes_right(NAN, 0) != false || takes_right(NAN, NAN) != false))
    return false;
  found.load.results.resize(1);
  found.extremes = extreme_steps(is_max ? Op::max : Op::min, type);
  return true;
}

}  // namespace

std::optional<AnyOrder> AnyOrder::of(const ir::Program& program, bool takes_floats) {
  if (!ir::combines(program.kind) || ir::stores_each_item(program.kind) || program.layout == ir::Layout::columns)
    return std::nullopt;
  AnyOrder found{program.load, {}, {}};
  if (!find_folds(program, takes_floats, found)) {
    found = {program.load, {}, {}};
    if (!find_extreme(program, found)) return std::nullopt;
  }
  found.load = ir::pruned(std::move(found.load));
  if (found.load.nodes.size() == 1 && is_forward_stream(program, found.load.nodes[0]))
    found.stream = found.load.nodes[0].number;
  return found;
}

}  // namespace upsweep::cpu
