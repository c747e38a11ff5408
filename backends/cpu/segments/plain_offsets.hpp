#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "backend/backend.hpp"
#include "cpu/vector/ragged_steps.hpp"

namespace upsweep::cpu {

/// Offsets that lie in a buffer. Where they rise and stay within the input, `offset` has nothing to add or report,
/// except for the first segment and the last. So they can be read where they lie.
struct PlainOffsets {
  static std::optional<PlainOffsets> of(const ir::Program& program);

  /// Cuts segments from `first` on: as many of `most` as end by the place `limit`. Their starts count from `origin`.
  /// Gives where they end, or nothing if `first` is not at `place` or the offsets are bad.
  std::optional<std::uint64_t> cut(const backend::Launch& launch, std::uint64_t first, std::uint64_t place,
                                   std::uint64_t limit, std::uint64_t origin, Ragged& most) const;

  std::size_t slot;
  ir::Type type;
  std::uint32_t unloaded;  ///< Of each segment's items.
  CutStep step;
};

}  // namespace upsweep::cpu
