#pragma once

#include "gpu/launcher.hpp"

namespace upsweep::gpu {

/// Each thread takes a few groups of items, and no thread needs another.
class Map {
 public:
  explicit Map(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const;
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const Map&, const Map&) = default;

 private:
  Plan plan_;
  std::size_t groups_ = 1;  // for each thread
};

}  // namespace upsweep::gpu
