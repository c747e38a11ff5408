// The lowest levels of the tree over wide columns, in registers, for the most used built-in operators.
#pragma once

#include <cstddef>

#include "ir/types.hpp"

namespace upsweep::cpu {

/// A few rows of a strip, `pitch` items apart. Each is a stream for the processor's own prefetcher.
struct Slab {
  const void* items;
  std::size_t pitch;
  std::size_t width;
  void* total;  ///< Every step writes it.
};

struct StripSteps {
  /// How many levels each step takes. More rows would not fit in the cache when all fall in one set.
  static constexpr unsigned kTotalHeight = 3;
  static constexpr unsigned kScanHeight = 2;

  /// Writes the three prefixes within the slab to the rows from `out` on, and copies `lead`, if any, to the row before.
  using Scan = void (*)(Slab slab, const void* before, const void* lead, void* out);

  void (*total)(Slab slab) = nullptr;
  Scan scan = nullptr;
  Scan streamed_scan = nullptr;  ///< Writes around the cache. Each row must start on a cache line.
};

StripSteps strip_steps(ir::Op op, ir::Type type);

}  // namespace upsweep::cpu
