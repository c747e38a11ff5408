#pragma once

#include "gpu/schedules/order_tile.hpp"

namespace upsweep::gpu {

/// One launch counts in spans, and a second moves each span's items.
class Partition {
 public:
  explicit Partition(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const { return plan_.block(); }
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const Partition&, const Partition&) = default;

 private:
  OrderTile plan_;
  std::size_t most_spans_;
};

}  // namespace upsweep::gpu
