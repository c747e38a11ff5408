#pragma once

#include "gpu/launcher.hpp"

namespace upsweep::gpu {

/// One launch clears the table. In a second, blocks combine items in shared memory, and add that to it.
class Histogram {
 public:
  explicit Histogram(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const { return {plan_.threads(), room_}; }
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const Histogram&, const Histogram&) = default;

 private:
  [[nodiscard]] std::size_t cells_in_room() const { return packed_ == 1 ? room_ / cell_bytes_ : room_ / 4 * packed_; }
  [[nodiscard]] std::size_t cache_slots() const { return fitting(room_, cell_bytes_ + 2); }

  Plan plan_;
  ir::Op op_;
  std::size_t cell_bytes_;
  bool adds_wide_;
  std::size_t room_;        // in shared memory
  std::size_t loads_;       // groups that a thread loads at once
  std::size_t packed_ = 1;  // counts in a word
  bool holds_back_;
  bool is_split_ = false;  // unless the kernel finds busy bins
  bool is_cached_ = false;
};

}  // namespace upsweep::gpu
