#include "ir/strided.hpp"

#include <algorithm>
#include <utility>

#include "ir/prune.hpp"

namespace upsweep::ir {
namespace {

/// Only what the node depends on, which is no parameter and no variable.
Function function_of(const Function& whole, Id node) {
  Function part{{whole.nodes.begin(), whole.nodes.begin() + node + 1}, {node}};
  for (Node& other : part.nodes) {
    if (other.op > Op::load) other = Node::constant(other.type, 0);
  }
  return pruned(std::move(part));
}

void stream_accesses(Function& function, const std::vector<Slot>& slots, Strided least, std::vector<Function>& places) {
  bool has_changed = false;
  std::vector<Id> loads;
  std::vector<Id> earliest(function.nodes.size());  // with each node's value: a view may be read twice
  for (Id id = 0; id < function.nodes.size(); ++id) {
    Node& node = function.nodes[id];
    earliest[id] = id;
    for_each_operand(node, [&](Id& operand) { operand = earliest[operand]; });
    if (!has_slot(node.op) || slots[node.number].strided < least) continue;
    if (places[node.number].nodes.empty()) places[node.number] = function_of(function, node.operands[kIndexOperand]);
    node.operands[kIndexOperand] = kNone;
    has_changed = true;
    if (node.op != Op::load) continue;
    node.operands[kValueOperand] = kNone;
    loads.push_back(id);
    earliest[id] = *std::ranges::find(loads, node, [&](Id load) { return function.nodes[load]; });
  }
  for (Id& result : function.results) result = earliest[result];
  if (has_changed) function = pruned(std::move(function));
}

}  // namespace

void stream_strided_slots(Program& program, Strided least) {
  std::vector<Function> places(program.slots.size());
  std::vector<Program*> parts = {&program};
  for (Program& total : program.totals) parts.push_back(&total);
  for (Program* part : parts) {
    for (Function* function : part->functions()) stream_accesses(*function, program.slots, least, places);
  }
  for (Program* part : parts) {
    part->places = places;
    for (std::size_t s = 0; s < places.size(); ++s) {
      if (part->has_place(s)) part->slots[s].role = is_written(part->slots[s].role) ? Role::write : Role::read;
    }
  }
}

}  // namespace upsweep::ir
