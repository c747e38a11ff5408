#pragma once

#include "gpu/launcher.hpp"
#include "gpu/schedules/control.hpp"
#include "gpu/schedules/spans.hpp"

namespace upsweep::gpu {

/// Each block totals a span of a whole array, and the last to finish totals those. Or each block takes one row,
/// or one segment.
class Reduce {
 public:
  /// One block reduces a row of this size in less time than the launches for several levels of teams take.
  static constexpr std::size_t kMostRowBytes = 512 << 10;

  explicit Reduce(const Problem& problem);

  static std::uint64_t row_bytes(const Problem& problem, const Plan& plan);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const;
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const Reduce&, const Reduce&) = default;

 private:
  [[nodiscard]] Control control() const { return {.pending = Spans::pending(plan_)}; }

  Plan plan_;
  Spans spans_;
};

}  // namespace upsweep::gpu
