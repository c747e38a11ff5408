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

  friend bool operator==(const Panels&, const Panels&) = default;

 private:
  Panels(const Problem& problem, bool is_wide);

  void find_wide_output(const ir::Program& program);
  [[nodiscard]] bool suits(const Problem& problem) const;

  [[nodiscard]] bool has_columns() const { return plan_.layout == ir::Layout::columns; }
  [[nodiscard]] bool is_skewed() const { return plan_.layout == ir::Layout::whole && chunk_ < 16; }
  [[nodiscard]] std::size_t most_items() const { return chunks_ * chunk_; }
  [[nodiscard]] Control control() const;
  /// That so many chunks of a line take, with their gaps.
  [[nodiscard]] std::size_t slots_for(std::size_t chunks) const;
  [[nodiscard]] std::size_t spare_slots() const;
  [[nodiscard]] std::size_t plane_words() const;
  [[nodiscard]] std::size_t shared_bytes(std::size_t used_slots) const;

  /// Each returns how many slots a panel uses.
  std::size_t shape_rows(Header& header) const;
  std::size_t shape_columns(Header& header) const;

  Plan plan_;
  std::size_t loads_;       // items that a thread loads at once,
  std::size_t stores_;      // stores
  std::size_t chunk_;       // and sweeps
  std::size_t chunks_ = 0;  // the most in a panel
  std::size_t band_;        // the usual columns in a panel, where it cannot have them all
  std::size_t most_columns_ = 1;
  std::size_t batch_;
  std::size_t wide_output_ = 0;  // the slot of the only output, if its items are longer than a vector,
  std::size_t wide_words_ = 0;   // and their words
  bool is_banded_ = false;
  bool keeps_nodes_;  // of a chunk, between the two sweeps
};

}  // namespace upsweep::gpu
