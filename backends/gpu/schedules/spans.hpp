#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/launcher.hpp"

namespace upsweep::gpu {

/// How each block totals an aligned span of the input, in kernels/span.h.
class Spans {
 public:
  /// Where blocks may not wait for one another, this kernel leaves the totals for the main one.
  static constexpr std::size_t kEntry = 1;

  Spans() = default;
  Spans(const Problem& problem, const Plan& plan);

  /// The accumulators in Control::pending.
  static std::size_t pending(const Plan& plan) { return plan.warps * MOST_DIGITS; }

  /// The height of the spans into which `count` items are cut. A span has at least `least` items.
  [[nodiscard]] unsigned height(const Plan& plan, std::uint64_t count, std::size_t resident_blocks,
                                std::uint64_t least = 1) const;

  /// For `keeps_span` in kernels/count.h, where the input has so many at most.
  void allow_fewer(const Plan& plan, Launcher& launcher, std::uint64_t spans, std::uint64_t least = 1) const;
  void add_to(Recipe& recipe, const Plan& plan) const;

  friend bool operator==(const Spans&, const Spans&) = default;

 private:
  std::size_t loads_ = 1;  // groups that a thread loads at once
  std::size_t most_ = 1;
};

}  // namespace upsweep::gpu
