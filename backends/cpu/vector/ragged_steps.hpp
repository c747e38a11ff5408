// Short segments of any lengths, one in each lane, for the most used built-in operators. Nothing branches on one
// length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ir/types.hpp"

namespace upsweep::cpu {

/// Some segments of an array. They may overlap.
struct Ragged {
  std::uint32_t* starts;
  std::uint32_t* lengths;
  std::size_t count = 0;
};

/// A step may read, and a scan write, so many items past a segment's end. It may also take so many segments past the
/// last, which must be empty.
inline constexpr std::uint32_t kLaneItems = 16;
/// From this length on, the fused steps are quicker.
inline constexpr std::uint32_t kLongSegment = kLaneItems * kLaneItems;

/// Memory that a step prefetches, spread evenly over its work.
using Ahead = std::span<const std::byte>;

/// In each, `start` is what prefixes are folded from.
struct RaggedSteps {
  /// Lists the segments of `least` items or more, and gives how many there are, and the `longest` of all.
  std::size_t (*find_long)(const Ragged& segments, std::uint32_t least, std::uint32_t* list,
                           std::uint32_t& longest) = nullptr;
  /// An empty segment gives `seed`. The `listed` ones begin from `prefixes` instead of `start`, and are taken only from
  /// after their whole groups of kLaneItems. It spoils the segments.
  void (*reduce)(const void* items, const Ragged& segments, std::span<const std::uint32_t> listed, const void* prefixes,
                 const void* start, const void* seed, void* out, Ahead ahead) = nullptr;
  /// Writes the first kLaneItems prefixes of each segment, in turn. Those past its end fall on later segments.
  void (*scan)(const void* items, const Ragged& segments, std::uint32_t longest, const void* start, void* out,
               Ahead ahead) = nullptr;
  /// Writes where the whole groups of kLaneItems start, for the listed segments that are not long. `above` gets each
  /// one's part of that list. Gives its length.
  std::uint32_t (*list_groups)(const Ragged& segments, std::span<const std::uint32_t> listed, std::uint32_t* groups,
                               const Ragged& above) = nullptr;
  /// These two take such groups. Group g of the second lies between prefixes g and g + 1.
  void (*totals)(const void* items, std::span<const std::uint32_t> groups, void* out) = nullptr;
  void (*scan_groups)(const void* items, std::span<const std::uint32_t> groups, const void* prefixes,
                      void* out) = nullptr;
};

RaggedSteps ragged_steps(ir::Op op, ir::Type type);

/// Makes `segments.count` segments from one more offsets, with starts that count from `origin`, and lengths that are
/// less `unloaded` unless they are 0. Returns false if the offsets fall anywhere.
using CutStep = bool (*)(const void* offsets, std::uint64_t origin, std::uint32_t unloaded, const Ragged& segments);

/// For unsigned offsets of 4 or 8 bytes.
CutStep cut_step(std::size_t offset_bytes);

}  // namespace upsweep::cpu
