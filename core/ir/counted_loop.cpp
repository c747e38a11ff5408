#include "ir/counted_loop.hpp"

#include <algorithm>

namespace upsweep::ir {
namespace {

bool has(const auto& list, auto item) { return std::ranges::find(list, item) != list.end(); }

bool is_invariant(const CountedLoop& found, Id loop, Id id) {
  return id < loop || std::ranges::binary_search(found.invariants, id);
}

/// Finds the end and the invariants. Returns the loop's test, unless there is another loop inside.
Id survey(const Function& function, Id loop, CountedLoop& found) {
  Id test = kNone;
  for (Id id = loop + 1;; ++id) {
    const Node& node = function.nodes[id];
    if (node.op == Op::loop) return kNone;
    if (node.op == Op::test) test = id;
    if (node.op == Op::end && node.operands[0] == loop) {
      found.end = id;
      return test;
    }
    bool stays = is_arithmetic(node.op) || node.op == Op::constant || node.op == Op::argument || node.op == Op::size;
    for_each_operand(node, [&](Id operand) { stays = stays && is_invariant(found, loop, operand); });
    if (stays) found.invariants.push_back(id);
  }
}

/// Returns false unless the test is `counter < limit`, and all that the loop does to the counter is to add a step.
bool find_counter(const Function& function, Id loop, Id test, CountedLoop& found) {
  const std::vector<Node>& nodes = function.nodes;
  const Node& condition = nodes[nodes[test].operands[1]];
  if (condition.op != Op::less) return false;
  found.current = condition.operands[0];
  found.limit = condition.operands[1];
  const Node& read = nodes[found.current];
  if (found.current < loop || read.op != Op::read || is_float(read.type) || read.operands[0] > loop) return false;
  found.counter = read.operands[0];

  found.next = kNone;
  for (Id id = loop; id < found.end; ++id) {
    if (nodes[id].op != Op::assign || nodes[id].operands[0] != found.counter) continue;
    if (found.next != kNone) return false;
    found.next = nodes[id].operands[1];
  }
  if (found.next == kNone || found.next < test) return false;
  const Node& sum = nodes[found.next];
  if (sum.op != Op::add || !has(sum.operands, found.current)) return false;
  found.step = sum.operands[sum.operands[0] == found.current ? 1 : 0];
  return is_invariant(found, loop, found.step) && is_invariant(found, loop, found.limit);
}

}  // namespace

std::optional<CountedLoop> CountedLoop::at(const Function& function, Id loop) {
  const std::vector<Node>& nodes = function.nodes;
  if (nodes[loop].op != Op::loop) return std::nullopt;
  CountedLoop found{};
  const Id test = survey(function, loop, found);
  if (test == kNone || !find_counter(function, loop, test, found)) return std::nullopt;

  for (Id id = test; id < found.end; ++id) {
    const Node& node = nodes[id];
    const bool is_guard = node.op == Op::less && nodes[node.operands[1]].op == Op::size;
    if (!is_guard && (!has_slot(node.op) || node.operands[kIndexOperand] == kNone)) continue;
    const Id index = node.operands[kIndexOperand];
    if ((nodes[index].op == Op::to_integer ? nodes[index].operands[0] : index) != found.current) continue;
    found.covered.push_back(id);
    const std::uint16_t slot = is_guard ? nodes[node.operands[1]].number : node.number;
    if (!has(found.slots, slot)) found.slots.push_back(slot);
  }
  if (found.covered.empty()) return std::nullopt;
  return found;
}

bool CountedLoop::covers(Id id) const { return std::ranges::binary_search(covered, id); }

}  // namespace upsweep::ir
