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
  TopK(OrderTile plan, std::size_t batch_rounds) : plan_(std::move(plan)), batch_rounds_(batch_rounds) {}

  static std::uint64_t spans(const Header& header, std::uint64_t length);

  OrderTile plan_;
  std::size_t batch_rounds_;  // items that a thread loads at once
};

}  // namespace upsweep::gpu
