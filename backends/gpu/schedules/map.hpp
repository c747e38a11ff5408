#pragma once

#include "gpu/launcher.hpp"

namespace upsweep::gpu {

/// Each block takes a batch of items or, if it defers atomic additions, many batches.
class Map {
 public:
  explicit Map(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const { return {plan_.threads(), slots_ * slot_bytes()}; }
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const Map&, const Map&) = default;

 private:
  Map(const Problem& problem, std::vector<std::size_t> targets);

  [[nodiscard]] std::size_t slot_bytes() const { return 4 * (1 + sum_words_); }

  Plan plan_;
  std::size_t groups_ = 1;  // for each thread
  std::size_t sum_words_ = 1;
  std::size_t slots_ = 0;  // the most, for deferred additions
};

}  // namespace upsweep::gpu
