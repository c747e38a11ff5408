#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/schedules/control.hpp"

namespace upsweep::gpu {

/// The plan of a scan in which a block takes a tile at a time, and keeps it in a stage of shared memory.
struct TilePlan : Plan {
  explicit TilePlan(const Problem& problem);

  [[nodiscard]] std::size_t tile_items() const { return threads() * items / tile_lines; }  ///< Of each line.
  [[nodiscard]] std::size_t shared_bytes(std::size_t stages_used) const;
  [[nodiscard]] Block block() const { return {threads() + (is_specialised ? 2 * lanes : 0), shared_bytes(stages)}; }

  void add_to(Recipe& recipe) const;

  friend bool operator==(const TilePlan&, const TilePlan&) = default;

  std::size_t items = 1;  ///< For each thread.
  std::size_t stages = 1;
  std::size_t tile_lines = 1;
  bool is_specialised = false;  ///< Two warps beside `warps`. See kernels/scan_specialised.h.

 private:
  void fit_shared_memory(const Limits& limits);
  [[nodiscard]] Control control() const;
  /// What follows each thread's items in a stage. See kernels/stage.h.
  [[nodiscard]] std::size_t gap_bytes() const;
  [[nodiscard]] std::size_t stage_bytes() const;
};

}  // namespace upsweep::gpu
