// Which indices name each bin, by a counting sort on all cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "host.hpp"

namespace bench {

class Bins {
 public:
  /// There are fewer than 2^32 indices, and no fewer than bins. They must outlive this.
  Bins(std::span<const std::int32_t> indices, std::size_t bins);

  [[nodiscard]] std::size_t size_of(std::size_t bin) const { return starts()[bin + 1] - starts()[bin]; }

  /// Does the sort, unless it has been done. Sizes need none.
  void sort();

  /// After `sort`, the positions of the indices that name a bin, in ascending order.
  [[nodiscard]] std::span<const std::uint32_t> members(std::size_t bin) const {
    return items_of<const std::uint32_t>(members_.bytes()).subspan(starts()[bin], size_of(bin));
  }

 private:
  [[nodiscard]] std::span<std::uint32_t> starts() const { return items_of<std::uint32_t>(starts_.bytes()); }
  [[nodiscard]] std::span<std::uint32_t> counters_of(std::size_t part) const;

  /// Calls `f(counter, i)` for each index, with the counter that its part has for its bin.
  template <class F>
  void for_each_counter(F f) const;

  std::span<const std::int32_t> indices_;
  std::size_t bins_;
  std::size_t parts_;
  HostArray counters_;  // for each part and bin, where its next member goes
  HostArray starts_;
  HostArray members_{0};
};

}  // namespace bench
