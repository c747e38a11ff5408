#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "cpu/atomics/added_slots.hpp"
#include "cpu/bins/binning.hpp"
#include "cpu/native/compilable.hpp"
#include "cpu/native/promotion.hpp"
#include "cpu/order/ordering.hpp"
#include "cpu/primitives/direct.hpp"
#include "cpu/segments/plain_offsets.hpp"
#include "cpu/threads/effort.hpp"
#include "cpu/totals/stages.hpp"
#include "cpu/trees/any_order.hpp"
#include "cpu/vector/fused.hpp"
#include "cpu/vector/transpose.hpp"

namespace upsweep::cpu {

/// How many items of a line share a lane of a transposed tile.
inline constexpr std::size_t kGroupItems = std::size_t{1} << kFusedLevels;

/// A program's routines, and the sizes of the pieces in which threads take its work.
struct Kernel final : backend::Kernel {
  /// A stream that lies down the columns of a map.
  struct Across {
    std::size_t slot;
    CompilableRoutine place;
  };

  /// The program has no totals, but may be a stage of one that has.
  explicit Kernel(ir::Program lowered, bool is_stage = false);
  /// It becomes the last stage.
  explicit Kernel(Stages stages);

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
  CompilableRoutine count;
  std::vector<Across> across;
  FusedSteps fused;
  std::optional<AnyOrder> any_order;  ///< Unless the fused steps do as well.
  CompilableRoutine flat_load;        ///< Its `load`.
  Ordering ordering;
  Binning binning;
  std::vector<AddedSlot> added;
  mutable Promotion promotion;

  std::vector<std::unique_ptr<Kernel>> earlier_stages;
  std::vector<Passage> passages;

  TransposeSteps transposes = transpose_steps();
  ArithmeticStep builtin = nullptr;  ///< Does all that `combine` does, where that is one operation.
  RaggedSteps ragged;
  std::optional<PlainOffsets> plain_offsets = PlainOffsets::of(program);
  /// For the fused steps, which always take a prefix: a value that changes no bit of what it is combined with.
  std::optional<std::uint64_t> neutral;
  /// For the fused steps and the sorts, which can work on a stream where it lies: the slot that `load` merely reads,
  /// and the one that `store` merely writes, front to back.
  std::optional<std::size_t> plain_input;
  std::optional<std::size_t> plain_output;
  DirectSteps direct;

  bool compiles_tree = false;      ///< Whether native code has `totals` and `prefixes`.
  bool compiles_groups = false;    ///< The same for `group_totals` and `group_scan`.
  bool compiles_strips = false;    ///< The same for `strip_totals` and `strip_scan`.
  bool compiles_segments = false;  ///< The same for `segment_totals`.

  Cost cost;
  std::size_t accumulator_bytes = 0;
  std::size_t input_bytes = 0;   ///< Of the streams, for each item
  std::size_t output_bytes = 0;  ///< and for each result.
  std::size_t tile = 0;          ///< Items whose registers fit in the first-level cache. A power of two.
  unsigned chunk_height = 0;     ///< A chunk is 2^chunk_height items, and two of them fit in the second-level cache.

  [[nodiscard]] std::size_t stages() const { return earlier_stages.size() + 1; }
  [[nodiscard]] const Kernel& stage(std::size_t number) const {
    return number < earlier_stages.size() ? *earlier_stages[number] : *this;
  }
  [[nodiscard]] std::size_t chunk() const { return std::size_t{1} << chunk_height; }
  /// Whether every launch takes its items in any order, and so runs neither `load` nor, but for a few totals,
  /// `combine`.
  [[nodiscard]] bool is_flat() const { return any_order && program.layout == ir::Layout::whole; }
  [[nodiscard]] bool compiles_operator() const {
    return fused.granule == 0 && !is_flat() && combine.is_worth_compiling();
  }
  /// Whether native code has trees that load their own items.
  [[nodiscard]] bool compiles_items() const { return compiles_groups || compiles_strips || compiles_segments; }
  [[nodiscard]] bool compiles_offset() const {
    return ir::combines(kind) && !plain_offsets && offset.is_worth_compiling();
  }
};

inline bool has_segments(const Kernel& kernel) { return kernel.program.layout == ir::Layout::segments; }

/// How many items a launch loads.
inline std::uint64_t items_of(const Kernel& kernel, const backend::Launch& launch) {
  return (has_segments(kernel) ? 1 : launch.lines.count) *
         (ir::orders(kernel.kind) ? launch.lines.length : launch.inputs);
}

}  // namespace upsweep::cpu
