// Transposes, which bring the items of many short lines side by side. They are built for each instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

namespace upsweep::cpu {

/// Unit `starts[g] + t` of `flat` corresponds to unit g of tooth t of `comb`. A unit is one item of each of some lines
/// that already lie side by side.
struct Weave {
  std::byte* flat;
  std::byte* comb;
  const std::uint32_t* starts;
  std::size_t groups;
  std::size_t teeth;
  std::size_t unit_bytes;
  std::size_t pitch_bytes;  ///< From one tooth to the next.
};

using WeaveStep = void (*)(const Weave& weave);

struct Weaving {
  /// From `flat` to `comb`, and back. Unless `teeth` is a multiple of 4, `starts` must rise, and up to three units
  /// after each group may be read or spoilt, though none that is in a group or past the last.
  WeaveStep weave;
  WeaveStep unweave;
  /// Copies units that lie a fixed number of bytes apart.
  void (*copy_units)(const std::byte* from, std::size_t from_pitch, std::byte* to, std::size_t to_pitch,
                     std::size_t unit_bytes, std::size_t count);
};

Weaving weaving_steps();

}  // namespace upsweep::cpu
