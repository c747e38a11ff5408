#pragma once

#include "gpu/launcher.hpp"
#include "gpu/schedules/tiles.hpp"

namespace upsweep::gpu {

/// Blocks draw tiles in order, publish their totals, and look up their prefixes in a tree of those.
class SinglePassScan {
 public:
  SinglePassScan(const Problem& problem, TilePlan plan);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const;
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  [[nodiscard]] std::size_t tile_items() const { return plan_.tile_items(); }

  friend bool operator==(const SinglePassScan&, const SinglePassScan&) = default;

 private:
  void specialise(const Limits& limits);
  void launch_whole(Launcher& launcher) const;
  void launch_lines(Launcher& launcher) const;
  void run_tiles(Launcher& launcher, std::uint64_t tiles) const;

  TilePlan plan_;
  std::size_t batch_tiles_;  // the most in one launch over a whole array
};

}  // namespace upsweep::gpu
