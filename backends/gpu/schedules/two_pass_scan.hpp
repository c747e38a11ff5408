#pragma once

#include "gpu/launcher.hpp"
#include "gpu/schedules/spans.hpp"
#include "gpu/schedules/tiles.hpp"

namespace upsweep::gpu {

/// For a whole array, where blocks may not wait for one another. One launch totals the spans, and another scans each.
class TwoPassScan {
 public:
  TwoPassScan(const Problem& problem, TilePlan plan);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const;
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const TwoPassScan&, const TwoPassScan&) = default;

 private:
  TilePlan plan_;
  Spans spans_;
};

}  // namespace upsweep::gpu
