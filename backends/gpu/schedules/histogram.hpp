#pragma once

#include "gpu/launcher.hpp"

namespace upsweep::gpu {

/// Blocks count in shared memory, and a second launch adds up their counts.
class Histogram {
 public:
  explicit Histogram(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const;
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const Histogram&, const Histogram&) = default;

 private:
  Plan plan_;
  std::size_t rounds_;  // items that a thread loads at once
};

}  // namespace upsweep::gpu
