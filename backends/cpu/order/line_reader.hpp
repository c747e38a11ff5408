#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "cpu/order/port.hpp"

namespace upsweep::cpu {

/// One thread's way to where lines start, when they lie end to end.
class LineReader {
 public:
  LineReader(const Kernel& kernel, const Context& context, Arena& arena)
      : lines_(context.launch.lines),
        most_(std::min<std::uint64_t>(lines_.count, kMostLines)),
        starts_(arena.take<std::uint64_t>(most_ + 1)),
        bounds_(arena.take<std::uint32_t>(most_ + 1)) {
    if (has_segments(kernel)) offset_.emplace(kernel.offset, nullptr, context, arena, most_ + 1);
  }

  /// Room for the bounds of as many lines as are visited at once.
  [[nodiscard]] std::uint32_t* bounds() const { return bounds_; }

  /// Calls `visit(line, starts)` for some lines at a time. `starts` ends with the end of the last.
  template <class Visit>
  void for_each(std::uint64_t first, std::uint64_t end, const Visit& visit) {
    for_each_tile(first, end, most_, [&](std::uint64_t line, std::size_t count) {
      visit(line, std::span(starts(line, count + 1), count + 1));
    });
  }

  /// The first line that has this much work before it, where an item and a line are one unit each.
  std::uint64_t line_after(std::uint64_t work) {
    if (!offset_) return std::min((work + lines_.length) / (lines_.length + 1), lines_.count);
    std::uint64_t low = 0;
    for (std::uint64_t high = lines_.count; low < high;) {
      const std::uint64_t middle = (low + high) / 2;
      if (*starts(middle, 1) + middle < work) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  static constexpr std::size_t kMostLines = 512;

  const std::uint64_t* starts(std::uint64_t first, std::size_t count) {
    if (offset_) {
      offset_->run(first, count);
      return reinterpret_cast<const std::uint64_t*>(offset_->result(0));
    }
    for (std::size_t i = 0; i < count; ++i) starts_[i] = (first + i) * lines_.length;
    return starts_;
  }

  const backend::Lines& lines_;
  std::size_t most_;
  std::uint64_t* starts_;
  std::uint32_t* bounds_;
  std::optional<Frame> offset_;
};

}  // namespace upsweep::cpu
