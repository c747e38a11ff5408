#pragma once

#include <optional>

#include "gpu/schedules/order_tile.hpp"

namespace upsweep::gpu {

/// One launch counts every digit of the keys, and each digit that varies then takes one pass.
class RadixSort {
 public:
  /// Nothing unless the program has a short key, the lines are long, and blocks can wait for one another.
  static std::optional<RadixSort> plan_for(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const;
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const RadixSort&, const RadixSort&) = default;

 private:
  RadixSort(const Problem& problem, bool is_small);

  [[nodiscard]] std::size_t tile_items() const { return plan_.threads() * lane_items_; }
  [[nodiscard]] std::size_t position_bytes() const { return is_huge_ ? 8 : 4; }
  [[nodiscard]] std::size_t count_items() const {
    return std::min<std::size_t>(fitting(128, plan_.item_bytes), lane_items_);
  }
  [[nodiscard]] std::size_t counting_bytes() const;
  [[nodiscard]] std::size_t sorting_bytes() const;

  OrderPlan plan_;
  std::size_t key_bytes_;
  std::size_t lane_items_;
  std::size_t counter_copies_ = 1;
  bool has_origins_;
  bool is_huge_;
  bool ranks_by_votes_;
};

}  // namespace upsweep::gpu
