#include "gpu/schedules/histogram.hpp"

namespace upsweep::gpu {

Histogram::Histogram(const Problem& problem)
    : plan_(problem, problem.tuning.reduce_threads),
      rounds_(std::min<std::size_t>(fitting(problem.tuning.reduce_bytes, problem.in.bytes), 16)) {
  plan_.blocks = problem.tuning.reduce_blocks;
}

Block Histogram::block() const { return {plan_.threads(), 4 * ir::kMostBins}; }

Recipe Histogram::recipe() const {
  return {{"upsweep_count_bins", "upsweep_total_bins"}, {{"ROUNDS", rounds_}}, {"histogram.h"}};
}

void Histogram::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  // A block should have many more items than counts, and those have 32 bits.
  const std::uint64_t wanted = std::min(launcher.resident_blocks(), header.inputs / (32 * header.outputs));
  header.tiles = std::max(wanted, (header.inputs >> 31) + 1);
  launcher.use_temporary(4 * header.tiles * header.outputs);
  launcher.run(kMainEntry, header.tiles);
  launcher.run(1, pieces(header.outputs, plan_.threads()), 0);
}

}  // namespace upsweep::gpu
