// Transposes, which bring the items of many short lines side by side. They are built for each instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

namespace upsweep::cpu {

/// Unit `starts[g] + t` of `flat` corresponds to unit g of plane t of `planar`. A unit is one item of each of some
/// lines that already lie side by side.
struct Transposition {
  std::byte* flat;
  std::byte* planar;
  const std::uint32_t* starts;
  std::size_t groups;
  std::size_t planes;
  std::size_t unit_bytes;
  std::size_t pitch_bytes;  ///< From one plane to the next.
};

using TransposeStep = void (*)(const Transposition& transposition);

struct TransposeSteps {
  /// From `flat` to `planar`, and back. Unless `planes` is a multiple of 4, `starts` must rise, and up to three units
  /// after each group may be read or spoilt, though none that is in a group or past the last.
  TransposeStep to_planes;
  TransposeStep from_planes;
  /// Copies units that lie a fixed number of bytes apart.
  void (*copy_units)(const std::byte* from, std::size_t from_pitch, std::byte* to, std::size_t to_pitch,
                     std::size_t unit_bytes, std::size_t count);
};

TransposeSteps transpose_steps();

}  // namespace upsweep::cpu
