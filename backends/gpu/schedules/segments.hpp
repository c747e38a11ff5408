#pragma once

#include "gpu/launcher.hpp"
#include "gpu/schedules/control.hpp"

namespace upsweep::gpu {

/// Each warp reduces or scans an even share of ragged segments. A long one is cut into pieces, whose totals meet in
/// scratch memory.
class Segments {
 public:
  explicit Segments(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const;
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const Segments&, const Segments&) = default;

 private:
  [[nodiscard]] std::size_t round() const { return plan_.lanes * chunk_; }
  [[nodiscard]] Control control() const { return {.digits = 1, .pending = plan_.warps * MOST_DIGITS}; }
  [[nodiscard]] std::size_t window_bytes() const;
  void use_scratch(Launcher& launcher) const;

  Plan plan_;
  bool is_scan_;
  bool has_ranges_;
  bool has_window_;
  std::size_t chunk_;  // items in a row that one lane takes
  std::size_t most_rounds_;
};

}  // namespace upsweep::gpu
