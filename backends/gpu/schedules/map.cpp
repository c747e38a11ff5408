#include "gpu/schedules/map.hpp"

namespace upsweep::gpu {
namespace {

/// Memory does not bound a function with more operations, and each copy of it would be slow to compile.
constexpr std::size_t kLongFunction = 512;

}  // namespace

Map::Map(const Problem& problem) : plan_(problem, problem.tuning.map_threads) {
  const std::vector<ir::Node>& nodes = problem.program.store.nodes;
  // A thread would run its items' loops one after another, each with reads that only its neighbours' are near.
  if (nodes.size() > kLongFunction || std::ranges::find(nodes, ir::Op::loop, &ir::Node::op) != nodes.end()) return;
  std::size_t widest = std::max(problem.in.widest, problem.out.widest);
  if (widest == 0) widest = 4;
  plan_.input_group = plan_.output_group = problem.writes_vectors ? fitting(kVectorBytes, widest) : 1;
  groups_ = fitting(problem.tuning.map_bytes, widest * plan_.input_group);
}

Block Map::block() const { return {plan_.threads(), 0}; }

Recipe Map::recipe() const { return {{"upsweep_map"}, {{"MAP_GROUPS", groups_}}, {"map.h"}}; }

void Map::launch(Launcher& launcher) const {
  launcher.run_all(pieces(launcher.header().outputs, plan_.threads() * groups_ * plan_.input_group));
}

}  // namespace upsweep::gpu
