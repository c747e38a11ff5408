#pragma once

#include "gpu/schedules/order_tile.hpp"

namespace upsweep::gpu {

/// Blocks sort tiles, and passes then merge the runs of lines that are longer. A merge is one such pass.
class MergeSort {
 public:
  MergeSort(const Problem& problem, bool is_merge);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const { return plan_.block(); }
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const MergeSort&, const MergeSort&) = default;

 private:
  void sort_tiles(Launcher& launcher) const;
  void merge(Launcher& launcher) const;

  OrderTile plan_;
};

}  // namespace upsweep::gpu
