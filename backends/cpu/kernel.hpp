#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "cpu/bins/binning.hpp"
#include "cpu/native/loops.hpp"
#include "cpu/native/promotion.hpp"
#include "cpu/order/ordering.hpp"
#include "cpu/primitives/direct.hpp"
#include "cpu/threads/effort.hpp"
#include "cpu/vector/fused.hpp"
#include "cpu/vector/transpose.hpp"
#include "cpu/vector/wide_sum.hpp"

namespace upsweep::cpu {

/// How many items of a line share a lane of a transposed tile.
inline constexpr std::size_t kGroupItems = std::size_t{1} << kFusedLevels;

/// A program's routines, and the sizes of the pieces in which threads take its work.
struct Kernel final : backend::Kernel {
  explicit Kernel(ir::Program lowered);

  ir::Program program;
  ir::Kind kind;
  ir::Seed seed;
  std::vector<Moves> fields;
  CompilableRoutine init;
  CompilableRoutine load;
  CompilableRoutine combine;
  CompilableRoutine store;
  CompilableRoutine order;
  CompilableRoutine load_second;
  CompilableRoutine offset;
  CompilableRoutine tally;
  CompilableRoutine segment_count;
  Ordering ordering;
  Binning binning;
  mutable Promotion promotion;

  TransposeSteps transposes = transpose_steps();
  ArithmeticStep builtin = nullptr;  ///< Does all that `combine` does, where that is one operation.
  FusedSteps fused;
  /// For the fused steps, which always take a prefix: a value that changes no bit of what it is combined with.
  std::optional<std::uint64_t> neutral;
  /// For the fused steps and the sorts, which can work on a stream where it lies: the slot that `load` merely reads,
  /// and the one that `store` merely writes, front to back.
  std::optional<std::size_t> plain_input;
  std::optional<std::size_t> plain_output;
  /// For a reduce whose `load` merely widens a stream to 64 bits, and which adds: the slot, and the step for its items.
  std::size_t narrow_input = 0;
  WideSum wide_sum = nullptr;
  DirectSteps direct;

  bool compiles_tree = false;  ///< Whether native code has `totals` and `prefixes`.

  Cost cost;
  std::size_t accumulator_bytes = 0;
  std::size_t input_bytes = 0;   ///< Of the streams, for each item
  std::size_t output_bytes = 0;  ///< and for each result.
  std::size_t tile = 0;          ///< Items whose registers fit in the first-level cache. A power of two.
  unsigned chunk_height = 0;     ///< A chunk is 2^chunk_height items, and two of them fit in the second-level cache.

  [[nodiscard]] std::size_t chunk() const { return std::size_t{1} << chunk_height; }
  [[nodiscard]] bool compiles_operator() const { return fused.granule == 0 && combine.loops.is_worth_compiling; }
  [[nodiscard]] bool compiles_offset() const { return ir::combines(kind) && offset.loops.is_worth_compiling; }
};

inline bool has_segments(const Kernel& kernel) { return kernel.program.layout == ir::Layout::segments; }

/// How many items a launch loads.
inline std::uint64_t items_of(const Kernel& kernel, const backend::Launch& launch) {
  return (has_segments(kernel) ? 1 : launch.lines.count) *
         (ir::orders(kernel.kind) ? launch.lines.length : launch.inputs);
}

}  // namespace upsweep::cpu
