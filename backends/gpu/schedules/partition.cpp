#include "gpu/schedules/partition.hpp"

namespace upsweep::gpu {

Partition::Partition(const Problem& problem)
    : plan_(problem, problem.tuning.merge_threads, OrderTile::kModestChunk), most_spans_(problem.tuning.spans) {
  plan_.blocks = std::max<std::size_t>(plan_.blocks * 4 / 5, 1);  // it also holds the next tile
}

Recipe Partition::recipe() const {
  Recipe recipe{{"upsweep_partition", "upsweep_count_spans"}};
  plan_.add_to(recipe);
  recipe.include({"partition.h"});
  return recipe;
}

void Partition::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  // A span's count has 32 bits.
  const std::uint64_t tiles = pieces(header.inputs, plan_.tile_items());
  header.pieces = std::min(pieces(tiles, most_spans_), UINT32_MAX / plan_.tile_items());
  const std::uint64_t spans = pieces(tiles, header.pieces);
  launcher.use_temporary(4 * spans);
  launcher.run(1, spans, plan_.shared_bytes());
  launcher.run(kMainEntry, spans);
}

}  // namespace upsweep::gpu
