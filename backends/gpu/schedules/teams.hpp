#pragma once

#include "gpu/launcher.hpp"
#include "gpu/schedules/control.hpp"

namespace upsweep::gpu {

/// A few lanes take each line together, to reduce or scan it. Long lines are cut into spans, whose totals form a level.
class Teams {
 public:
  explicit Teams(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const;
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  /// Whether a line takes several rounds, and whether it is even cut into spans.
  [[nodiscard]] bool walks() const { return walks_; }
  [[nodiscard]] bool has_levels() const { return has_levels_; }
  [[nodiscard]] bool takes_single_items() const { return leaf_ == 1; }

  friend bool operator==(const Teams&, const Teams&) = default;

 private:
  /// The items of a line that a team takes at once.
  [[nodiscard]] std::size_t round() const { return lanes_ * leaf_ * steps_; }
  /// The items in a span, where lines are cut: short, but with few totals beside the items.
  [[nodiscard]] std::uint64_t short_span() const { return std::max<std::uint64_t>(8 * round(), 256); }
  [[nodiscard]] Control control() const { return {.digits = plan_.threads() * (MOST_ROUND_BITS + 1) + 1}; }
  void run_level(Launcher& launcher, const Header& level) const;

  Plan plan_;
  bool is_scan_;
  std::size_t lanes_ = 1;
  std::size_t leaf_ = 1;   // items in a row that one lane takes
  std::size_t steps_ = 1;  // leaves that it takes in one round
  std::size_t lines_ = 1;  // that a team takes at once, where each needs just one round
  bool walks_ = false;
  bool has_levels_ = false;
};

}  // namespace upsweep::gpu
