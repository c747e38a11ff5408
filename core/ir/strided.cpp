#include "ir/strided.hpp"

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
  for (Node& node : function.nodes) {
    if (!has_slot(node.op) || slots[node.number].strided < least) continue;
    if (places[node.number].nodes.empty()) places[node.number] = function_of(function, node.operands[kIndexOperand]);
    node.operands[kIndexOperand] = kNone;
    if (node.op == Op::load) node.operands[kValueOperand] = kNone;
    has_changed = true;
  }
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
