#include "ir/sum_targets.hpp"

namespace upsweep::ir {

std::vector<std::size_t> sum_targets(const Program& program) {
  std::vector<bool> is_target(program.slots.size());
  const std::vector<Node>& nodes = program.store.nodes;
  for (const Node& node : nodes) {
    if (node.op == Op::atomic_add) is_target[node.number] = true;
  }
  for (const Node& node : nodes) {
    if (has_slot(node.op) && node.op != Op::atomic_add) is_target[node.number] = false;
    for_each_operand(node, [&](Id operand) {
      if (nodes[operand].op == Op::atomic_add) is_target[nodes[operand].number] = false;
    });
  }
  std::vector<std::size_t> targets;
  for (std::size_t s = 0; s < is_target.size(); ++s) {
    if (is_target[s]) targets.push_back(s);
  }
  return targets;
}

}  // namespace upsweep::ir
