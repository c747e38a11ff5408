#include "cpu/atomics/added_slots.hpp"

#include <algorithm>

#include "ir/sum_targets.hpp"

namespace upsweep::cpu {

std::vector<AddedSlot> added_slots(const ir::Program& program) {
  using ir::Op;
  const std::vector<ir::Node>& nodes = program.store.nodes;
  const std::vector<std::size_t> targets = ir::sum_targets(program);
  std::vector<AddedSlot> added;
  const auto find = [&](const ir::Node& node) { return std::ranges::find(added, node.number, &AddedSlot::slot); };
  const bool has_loops = std::ranges::count(nodes, Op::loop, &ir::Node::op) != 0;
  std::vector<Op> regions;
  for (const ir::Node& node : nodes) {
    if (ir::opens_region(node.op)) regions.push_back(node.op);
    if (node.op == Op::end) regions.pop_back();
    if (!ir::is_atomic(node.op)) continue;
    if (find(node) == added.end()) {
      const bool is_target = std::ranges::count(targets, node.number) != 0;
      added.push_back(
          {node.number, ir::size_of(node.type), is_target ? arithmetic_step(Op::add, node.type, node.type) : nullptr});
    }
    // The others mostly find that they have nothing to change.
    if (node.op == Op::atomic_add) find(node)->is_rare &= regions.empty() ? has_loops : regions.back() == Op::when;
  }
  return added;
}

}  // namespace upsweep::cpu
