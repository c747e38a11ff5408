#pragma once

#include "gpu/launcher.hpp"
#include "gpu/schedules/control.hpp"

namespace upsweep::gpu {

/// A few lanes, or a block, take a row through its totals and then through the map or reduce that reads them.
class FusedRows {
 public:
  explicit FusedRows(const Problem& problem);

  /// As backend::Device::fuses.
  static bool suits(const backend::Lines& rows, const Limits& limits);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const { return {plan_.threads(), control().bytes(plan_)}; }
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const FusedRows&, const FusedRows&) = default;

 private:
  void plan_passes(const Problem& problem);
  /// These two are for a thread that takes at most so many items at once.
  void plan_team(const Problem& problem, std::size_t items);
  void plan_block(const Problem& problem, std::size_t items);
  /// The threads that should fit on a multiprocessor, of which `usual` do if each takes that many items.
  [[nodiscard]] std::size_t fill(std::size_t usual, std::size_t items, std::size_t weight) const;

  [[nodiscard]] bool is_loose() const { return plan_.input_group == 1; }
  [[nodiscard]] std::size_t chunk_items() const { return team_ * steps_ * leaf_; }
  [[nodiscard]] std::size_t rows_in_block() const { return shares_ ? 1 : plan_.threads() / team_; }
  [[nodiscard]] std::size_t row_digits() const;
  [[nodiscard]] Control control() const;

  Plan plan_;
  std::size_t totals_;
  bool maps_items_;
  std::size_t passes_with_init_ = 0;  // a bit for each
  std::size_t passes_in_any_order_ = 0;
  std::size_t team_ = 1;
  std::size_t leaf_ = 1;
  std::size_t steps_ = 1;
  std::size_t used_steps_ = 1;
  std::size_t chunks_ = 1;  // whose totals a lane takes, if a block shares the row
  bool shares_ = false;
  bool holds_ = true;
};

}  // namespace upsweep::gpu
