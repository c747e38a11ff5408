#pragma once

#include <optional>

#include "gpu/schedules/order_tile.hpp"

namespace upsweep::gpu {

/// Blocks keep the best few of spans of a line, level upon level.
class TopK {
 public:
  /// Nothing if so many are kept that the line had better be sorted.
  static std::optional<TopK> plan_for(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const { return plan_.block(); }
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const TopK&, const TopK&) = default;

 private:
  explicit TopK(OrderTile plan) : plan_(std::move(plan)) {}

  [[nodiscard]] std::uint64_t spans(const Launcher& launcher, const Header& header, std::uint64_t length) const;

  OrderTile plan_;
};

}  // namespace upsweep::gpu
