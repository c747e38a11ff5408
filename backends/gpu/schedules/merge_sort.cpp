#include "gpu/schedules/merge_sort.hpp"

namespace upsweep::gpu {
namespace {

/// Small blocks merge best, as more of them overlap. But a tile that holds a whole line saves all the passes.
OrderTile plan_tiles(const Problem& problem, bool is_merge) {
  const std::size_t threads = problem.tuning.merge_threads;
  const backend::Lines& lines = problem.lines;
  if (problem.program.layout == ir::Layout::segments) return {problem, threads, OrderTile::kModestChunk};
  const auto holds_line = [&](const OrderTile& tile) { return !is_merge && lines.length <= tile.tile_items(); };
  // A lone line has the device to itself, so it is spread over as many threads as there can be.
  const std::size_t items = lines.count == 1 ? OrderTile::kBriefChunk : OrderTile::kModestChunk;
  if (OrderTile first(problem, threads, items); holds_line(first)) return first;
  if (OrderTile wide(problem, 4 * threads, items); lines.count == 1 && holds_line(wide)) return wide;
  if (OrderTile last(problem, 2 * threads, OrderTile::kModestChunk); holds_line(last)) return last;
  return {problem, threads, SIZE_MAX};
}

}  // namespace

MergeSort::MergeSort(const Problem& problem, bool is_merge) : plan_(plan_tiles(problem, is_merge)) {
  plan_.is_merge = is_merge;
  plan_.order_may_fail |= is_merge;
  plan_.has_passes = !is_merge && problem.lines.length > plan_.tile_items();
}

Recipe MergeSort::recipe() const {
  Recipe recipe;
  if (plan_.is_merge || plan_.has_passes) recipe.entries = {"upsweep_merge", "upsweep_plan_merges"};
  if (!plan_.is_merge) recipe.entries.push_back("upsweep_sort_tiles");
  plan_.add_to(recipe);
  recipe.include({"tile_sort.h", "merge_passes.h"});
  if (!plan_.is_merge) recipe.include({"sort_tiles.h"});
  return recipe;
}

void MergeSort::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  if (header.lines == 0) return;
  const bool has_segments = plan_.layout == ir::Layout::segments;
  header.pieces = pieces(header.length, plan_.tile_items());
  // Only a segment's last piece is short, and one that is listed has a whole one too.
  header.tiles = header.pieces * (has_segments ? 2 : header.lines);
  const auto passes = static_cast<std::size_t>(plan_.is_merge ? 1 : std::bit_width(header.pieces - 1));
  if (plan_.is_merge || plan_.has_passes) {
    plan_.use_scratch(launcher,
                      MERGE_COUNTER_BYTES + header.tiles * (MERGE_JOB_BYTES + (has_segments ? MERGE_PIECE_BYTES : 0)),
                      has_segments || plan_.order_may_fail ? MERGE_COUNTER_BYTES : 0,
                      plan_.is_merge ? 0 : header.length * (has_segments ? 1 : header.lines), passes > 1);
  }
  if (!plan_.is_merge) sort_tiles(launcher);
  for (; header.pass < passes; ++header.pass) merge(launcher);
}

void MergeSort::sort_tiles(Launcher& launcher) const {
  Header& header = launcher.header();
  const std::size_t entry = plan_.has_passes ? 2 : 0;
  if (plan_.layout == ir::Layout::segments) {
    // Each block starts with a search, and ends with a batch that is not full.
    const std::uint64_t shares = pieces(header.length + header.lines, plan_.tile_items());
    launcher.run_most(entry, std::min(shares, 3 * launcher.resident_blocks()));
    return;
  }
  if (header.pieces == 1)
    header.tiles = pieces(header.lines, plan_.threads() / pieces(header.length, plan_.chunk_items));
  launcher.run_most(entry, header.tiles);
}

void MergeSort::merge(Launcher& launcher) const {
  Header& header = launcher.header();
  // The host does not know how many pieces there are of segments, and it is often none.
  const std::uint64_t most_blocks = plan_.layout == ir::Layout::segments ? launcher.resident_blocks() : UINT64_MAX;
  header.share = std::clamp<u64>(pieces(header.tiles, launcher.resident_blocks()), 1, plan_.threads());
  launcher.run_most(1, std::min(pieces(header.tiles, header.share), most_blocks));
  launcher.run_most(kMainEntry, std::min(header.tiles, most_blocks));
}

}  // namespace upsweep::gpu
