#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpu/target.hpp"
#include "ir/program.hpp"

namespace upsweep::gpu {

using u64 = std::uint64_t;  // NOLINT(readability-identifier-naming): the kernels' name for it
#include "gpu/kernels/header.h"

/// The shape of one program's kernels on one device: everything that is fixed when they are compiled.
struct Plan {
  ir::Kind kind = ir::Kind::map;
  bool is_single_pass = false;
  bool has_exchange = false;
  std::size_t lanes = 1;
  std::size_t warps = 1;
  std::size_t blocks = 1;  ///< That should fit on a multiprocessor, which bounds the registers of a thread.

  /// Consecutive items that a thread reads, or writes, together.
  std::size_t input_group = 1;
  std::size_t output_group = 1;
  std::size_t map_groups = 1;

  std::vector<std::size_t> field_offsets;  ///< In a packed accumulator.
  std::size_t accumulator_bytes = 0;       ///< 1, 2 or a multiple of 4.

  std::size_t span_loads = 1;  ///< Groups that a thread of a reduce loads at once.
  std::size_t most_spans = 1;

  std::size_t items = 1;  ///< Of a scan's tile, for each thread.
  std::size_t places = 1;
  std::size_t batch_tiles = 1;

  /// Two for each slot, then the arguments. Too many for a kernel's parameters are spilled to device memory.
  std::size_t word_count = 0;
  bool words_are_spilled = false;

  [[nodiscard]] bool is_scan() const { return kind == ir::Kind::inclusive_scan || kind == ir::Kind::exclusive_scan; }
  [[nodiscard]] bool sums_up_spans() const { return kind == ir::Kind::reduce || (is_scan() && !is_single_pass); }
  [[nodiscard]] std::size_t threads() const { return lanes * warps; }
  [[nodiscard]] std::size_t accumulator_words() const { return (accumulator_bytes + 3) / 4; }
  [[nodiscard]] std::size_t tile_items() const { return threads() * items; }
  [[nodiscard]] std::size_t control_bytes() const;
  [[nodiscard]] std::size_t place_bytes() const;
  [[nodiscard]] std::size_t shared_bytes(std::size_t places_used) const;
};

/// The most words that a kernel takes as parameters.
inline constexpr std::size_t kMostParameterWords = 256;

/// Fits the tuning to the program and the limits. Throws `unsupported` if not even the smallest shape fits.
Plan make_plan(const ir::Program& program, const Limits& limits, const Tuning& tuning);

/// The slots that are read as whole groups, and those that are written so.
std::vector<std::size_t> input_streams(const ir::Program& program);
std::vector<std::size_t> output_streams(const ir::Program& program);

}  // namespace upsweep::gpu
