// Four levels of the tree at once, in registers, for the most used built-in operators.
#pragma once

#include <cstddef>

#include "cpu/vector/lane_steps.hpp"
#include "cpu/vector/strip_steps.hpp"
#include "ir/types.hpp"

namespace upsweep::cpu {

inline constexpr unsigned kFusedLevels = 4;
/// Into which the steps over a whole chunk cut it, for the core's own prefetcher to follow at once.
inline constexpr std::size_t kStreams = 4;

/// Each step also prefetches as many bytes as it reads, from `ahead`, spread evenly over its work. A burst of
/// prefetches would stall the core instead. Where there is nothing to prefetch, pass `items`.
struct FusedSteps {
  using Totals = void (*)(const void* items, void* totals, std::size_t count, const void* ahead);
  using Prefixes = void (*)(const void* items, const void* coarse, void* fine, std::size_t count, const void* ahead);
  using Overlapped = void (*)(const void* items, const void* coarse, void* fine, std::size_t count, const void* next,
                              void* next_totals, std::size_t lead);

  /// The steps take a multiple of this many items. It is 0 where the operator has no fused steps.
  std::size_t granule = 0;
  /// Writes the total of each 16 items.
  Totals totals = nullptr;
  /// Given the prefixes around each 16 items, writes the prefix before each item. `fine` may be `items`.
  Prefixes prefixes = nullptr;
  /// The same, or the prefix after each item, for a scan's results. The second writes whole cache lines, around the
  /// cache.
  Prefixes results = nullptr;
  Prefixes streamed_results = nullptr;

  /// These read a whole chunk from memory, and prefetch `lead` bytes ahead unless that is 0. The first is
  /// `totals`. The others are that for `next`, and `results` or `streamed_results`, in one loop, so that memory is
  /// never left idle.
  void (*chunk_totals)(const void* items, void* totals, std::size_t count, std::size_t lead) = nullptr;
  Overlapped overlapped = nullptr;
  Overlapped streamed_overlapped = nullptr;

  /// For many lines at once.
  LaneSteps lanes;
  StripSteps strips;
};

FusedSteps fused_steps(ir::Op op, ir::Type type, bool is_inclusive);

}  // namespace upsweep::cpu
