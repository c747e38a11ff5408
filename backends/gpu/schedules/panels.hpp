#pragma once

#include <cstddef>
#include <optional>

#include "gpu/launcher.hpp"
#include "gpu/schedules/control.hpp"

namespace upsweep::gpu {

/// Each block scans a stretch of some neighbouring lines in shared memory. Where the lines go on, it looks back.
class Panels {
 public:
  /// Nothing where another schedule does better, or the device cannot run this one.
  static std::optional<Panels> plan_for(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const { return {plan_.threads(), shared_bytes(plane_words())}; }
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  /// The most that a panel has.
  [[nodiscard]] std::size_t items() const { return chunks_ * chunk_; }

  friend bool operator==(const Panels&, const Panels&) = default;

 private:
  explicit Panels(const Problem& problem);

  [[nodiscard]] bool suits(const Problem& problem) const;
  [[nodiscard]] bool has_columns() const { return plan_.layout == ir::Layout::columns; }
  [[nodiscard]] std::size_t most_columns() const { return std::min(4 * band_, plan_.threads()); }
  [[nodiscard]] std::size_t most_lines() const { return has_columns() ? most_columns() : 1; }
  [[nodiscard]] std::size_t spare_slots() const;
  [[nodiscard]] std::size_t plane_words() const;
  [[nodiscard]] std::size_t pitch(std::size_t slots, std::size_t lines) const;
  [[nodiscard]] bool is_skewed() const { return plan_.layout == ir::Layout::whole && chunk_ < 16; }
  /// For a panel that uses so many slots.
  [[nodiscard]] std::size_t shared_bytes(std::size_t slots) const;
  [[nodiscard]] Control control() const { return {.digits = has_columns() ? fitting(4, plan_.accumulator_words()) * most_columns() : 16}; }
  void shape_rows(Header& header) const;
  void shape_columns(Header& header) const;

  Plan plan_;
  std::size_t loads_;  // items that a thread loads at once,
  std::size_t chunk_;  // and sweeps
  std::size_t stores_;
  std::size_t try_;
  std::size_t chunks_ = 0;  // the most in a panel
  std::size_t band_;  // columns in a panel of a wide array
  std::size_t batch_;
  std::size_t ahead_;
  std::size_t wide_output_ = 0;
  std::size_t wide_words_ = 0;
  bool is_banded_ = false;
  bool keeps_nodes_;  // of a chunk, between the two sweeps
};

}  // namespace upsweep::gpu
