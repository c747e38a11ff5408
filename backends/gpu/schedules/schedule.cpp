#include "gpu/schedules/schedule.hpp"

#include <utility>

namespace upsweep::gpu {
namespace {

/// Teams, unless a block for each row saves their levels.
Schedule reduce_lines(const Problem& problem) {
  Teams teams(problem);
  if (!problem.allows_single_pass() || !teams.has_levels() || problem.program.layout != ir::Layout::rows ||
      Reduce::row_bytes(problem, teams.plan()) > Reduce::kMostRowBytes) {
    return teams;
  }
  Reduce blocks(problem);
  if (blocks.plan().is_single_pass) return blocks;
  return teams;
}

/// Even shares, unless the work is so small that a block for each segment would be done before they were found.
Schedule reduce_segments(const Problem& problem) {
  constexpr std::uint64_t kMostItems = 1 << 17;
  constexpr std::uint64_t kMostMeanLength = 4096;
  const backend::Lines& lines = problem.lines;
  if (problem.allows_single_pass() && problem.limits.lanes != 0 && lines.count <= problem.tuning.lone_segments &&
      lines.length <= std::min(kMostItems, lines.count * kMostMeanLength)) {
    return Reduce(problem);
  }
  return Segments(problem);
}

Schedule scan_whole(const Problem& problem) {
  TilePlan tiles(problem);
  if (tiles.is_single_pass) return SinglePassScan(problem, std::move(tiles));
  return TwoPassScan(problem, std::move(tiles));
}

/// Teams, unless tiles would save a pass over memory, or the many exchanges that single items take.
Schedule scan_lines(const Problem& problem) {
  Teams teams(problem);
  if (!problem.allows_single_pass() || !teams.walks()) return teams;
  TilePlan plan(problem);
  if (!plan.is_single_pass) return teams;
  SinglePassScan tiles(problem, std::move(plan));

  const backend::Lines& lines = problem.lines;
  const bool is_loose = problem.program.layout == ir::Layout::rows && teams.takes_single_items();
  const bool is_better =
      teams.has_levels() ? 2 * lines.length > tiles.tile_items() : is_loose && lines.length > 2 * tiles.tile_items();
  const bool has_tickets = pieces(lines.length, tiles.tile_items()) * lines.count < INT32_MAX;
  if (is_better && has_tickets) return tiles;
  return teams;
}

Schedule sort(const Problem& problem) {
  if (auto radix = RadixSort::plan_for(problem)) return *std::move(radix);
  return MergeSort(problem, false);
}

}  // namespace

Schedule choose_schedule(const Problem& problem) {
  const bool is_whole = problem.program.layout == ir::Layout::whole;
  const bool has_segments = problem.program.layout == ir::Layout::segments;
  if (!problem.program.totals.empty()) return FusedRows(problem);
  switch (problem.program.kind) {
    case ir::Kind::map:
      if (!is_whole) return Transpose(problem);
      return Map(problem);
    case ir::Kind::reduce:
      if (has_segments) return reduce_segments(problem);
      return is_whole ? Reduce(problem) : reduce_lines(problem);
    case ir::Kind::inclusive_scan:
    case ir::Kind::exclusive_scan:
      if (has_segments) return Segments(problem);
      if (auto panels = Panels::plan_for(problem)) return *std::move(panels);
      return is_whole ? scan_whole(problem) : scan_lines(problem);
    case ir::Kind::sort:
      return sort(problem);
    case ir::Kind::top_k:
      if (auto top = TopK::plan_for(problem)) return *std::move(top);
      return sort(problem);
    case ir::Kind::merge:
      return MergeSort(problem, true);
    case ir::Kind::partition:
      return Partition(problem);
    case ir::Kind::histogram:
      return Histogram(problem);
  }
  __builtin_unreachable();
}

}  // namespace upsweep::gpu
