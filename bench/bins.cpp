#include "bins.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bench {
namespace {

/// So many counters keep the threads off each other's cache lines.
constexpr std::size_t kGap = 32;

}  // namespace

std::span<std::uint32_t> Bins::counters_of(std::size_t part) const {
  return items_of<std::uint32_t>(counters_.bytes()).subspan(part * (bins_ + kGap), bins_);
}

template <class F>
void Bins::for_each_counter(F f) const {
  for_each_index(parts_, 1, [&](std::size_t part) {
    const std::span<std::uint32_t> counters = counters_of(part);
    const std::size_t end = (part + 1) * indices_.size() / parts_;
    for (std::size_t i = part * indices_.size() / parts_; i < end; ++i)
      f(counters[static_cast<std::size_t>(indices_[i])], i);
  });
}

Bins::Bins(std::span<const std::int32_t> indices, std::size_t bins)
    : indices_(indices),
      bins_(bins),
      parts_(std::min(host_threads(), indices.size() / bins)),
      counters_(parts_ * (bins + kGap) * sizeof(std::uint32_t)),
      starts_((bins + 1) * sizeof(std::uint32_t)) {
  for_each_counter([](std::uint32_t& counter, std::size_t /*i*/) { ++counter; });
  const std::span<std::uint32_t> sums = starts();
  fill_with(sums.subspan(1), [&](std::size_t bin) {
    std::uint32_t size = 0;
    for (std::size_t part = 0; part < parts_; ++part) size += counters_of(part)[bin];
    return size;
  });
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  for_each_block(bins, [&](std::size_t begin, std::size_t end) {
    for (std::size_t bin = begin; bin < end; ++bin) {
      std::uint32_t next = sums[bin];
      for (std::size_t part = 0; part < parts_; ++part) next += std::exchange(counters_of(part)[bin], next);
    }
  });
}

void Bins::sort() {
  if (!members_.bytes().empty()) return;
  members_ = HostArray(indices_.size() * sizeof(std::uint32_t));
  for_each_counter([members = items_of<std::uint32_t>(members_.bytes())](std::uint32_t& counter, std::size_t i) {
    members[counter++] = static_cast<std::uint32_t>(i);
  });
}

}  // namespace bench
