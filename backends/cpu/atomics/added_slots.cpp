#include "cpu/atomics/added_slots.hpp"

#include <algorithm>

namespace upsweep::cpu {

std::vector<AddedSlot> added_slots(const ir::Program& program) {
  using ir::Op;
  const std::vector<ir::Node>& nodes = program.store.nodes;
  std::vector<AddedSlot> added;
  const auto find = [&](const ir::Node& node) { return std::ranges::find(added, node.number, &AddedSlot::slot); };
  const bool has_loops = std::ranges::count(nodes, Op::loop, &ir::Node::op) != 0;
  std::vector<Op> regions;
  for (const ir::Node& node : nodes) {
    if (ir::opens_region(node.op)) regions.push_back(node.op);
    if (node.op == Op::end) regions.pop_back();
    if (node.op != Op::atomic_add) continue;
    if (find(node) == added.end())
      added.push_back({node.number, ir::size_of(node.type), arithmetic_step(Op::add, node.type, node.type)});
    find(node)->is_rare &= regions.empty() ? has_loops : regions.back() == Op::when;
  }
  for (const ir::Node& node : nodes) {
    if (ir::has_slot(node.op) && node.op != Op::atomic_add && find(node) != added.end()) find(node)->merge = nullptr;
    ir::for_each_operand(node, [&](ir::Id operand) {
      if (nodes[operand].op == Op::atomic_add) find(nodes[operand])->merge = nullptr;
    });
  }
  return added;
}

}  // namespace upsweep::cpu
