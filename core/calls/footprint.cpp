// Both questions ask whether some multiples of the strides, each within its bounds, add up to a distance. The search
// takes the longest stride first. Where each is longer than the shorter ones can reach, as in any part of a dense
// array, that leaves at most two multiples of it to try.

#include "calls/footprint.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <upsweep/parts.hpp>

namespace upsweep::detail {
namespace {

/// Is `stride * k`, for any k from 0 to `most`.
struct Term {
  std::int64_t stride;
  std::int64_t most;
};

class Sum {
 public:
  /// Adds `stride * k` for any k from `least` to `most`.
  void add(std::int64_t stride, std::int64_t least, std::int64_t most) {
    lowest_ += stride * (stride < 0 ? most : least);
    if (stride == 0 || least == most) return;
    const auto known = std::ranges::find(terms(), std::abs(stride), &Term::stride);
    if (known != terms().end()) {
      known->most += most - least;
    } else {
      terms_[count_++] = {std::abs(stride), most - least};
    }
  }

  /// Adds the address of any byte of the places, times `sign`.
  void add(const Places& places, std::int64_t sign) {
    const auto bytes = static_cast<std::int64_t>(places.item_bytes);
    if (places.footprint == nullptr) {
      add(sign, 0, static_cast<std::int64_t>(places.count) * bytes - 1);
      return;
    }
    add(sign, places.footprint->offset * bytes, (places.footprint->offset + 1) * bytes - 1);
    for (const Axis axis : places.footprint->axes) add(sign * axis.stride * bytes, 0, axis.extent - 1);
  }

  bool may_be(std::int64_t total) {
    std::ranges::sort(terms(), std::ranges::greater(), &Term::stride);
    return may_reach(terms(), total - lowest_);
  }

 private:
  static constexpr int kMostTries = 1 << 20;

  std::span<Term> terms() { return {terms_.data(), count_}; }

  bool may_reach(std::span<const Term> terms, std::int64_t total) {  // NOLINT(misc-no-recursion)
    if (terms.empty() || total < 0) return total == 0;
    const auto [stride, most] = terms.front();
    std::int64_t rest = 0;
    std::int64_t divisor = stride;
    for (const Term term : terms.subspan(1)) {
      rest += term.stride * term.most;
      divisor = std::gcd(divisor, term.stride);
    }
    if (total % divisor != 0) return false;
    for (std::int64_t k = std::min(total / stride, most); k >= 0 && total - k * stride <= rest; --k) {
      if (++tries_ > kMostTries || may_reach(terms.subspan(1), total - k * stride)) return true;
    }
    return false;
  }

  std::array<Term, 2 * Integers::kMost + 1> terms_{};
  std::size_t count_ = 0;
  std::int64_t lowest_ = 0;
  int tries_ = 0;
};

}  // namespace

// Items of one size that lie on one grid meet whole or not at all, and their strides often share a factor.
bool may_meet(const Places& a, const Places& b) {
  const auto distance = static_cast<std::int64_t>(b.begin - a.begin);
  const auto size = static_cast<std::int64_t>(a.item_bytes);
  const std::size_t unit = a.item_bytes == b.item_bytes && distance % size == 0 ? a.item_bytes : 1;
  Sum sum;
  sum.add({0, a.item_bytes / unit, a.count, a.footprint}, 1);
  sum.add({0, b.item_bytes / unit, b.count, b.footprint}, -1);
  return sum.may_be(distance / static_cast<std::int64_t>(unit));
}

// Two items that share a place differ first along some axis.
bool may_repeat(std::span<const Axis> axes) {
  for (std::size_t first = 0; first < axes.size(); ++first) {
    Sum difference;
    difference.add(axes[first].stride, 1, axes[first].extent - 1);
    for (const Axis axis : axes.subspan(first + 1)) difference.add(axis.stride, 1 - axis.extent, axis.extent - 1);
    if (difference.may_be(0)) return true;
  }
  return false;
}

bool are_equal(const Footprint* a, const Footprint* b) {
  for (; a != nullptr && b != nullptr; a = a->picked_by, b = b->picked_by) {
    if (!std::ranges::equal(a->axes, b->axes) || a->offset != b->offset || a->first != b->first) return false;
  }
  return a == b;
}

// No item's place depends on the first extent.
bool are_in_step(const Places& a, const Places& b) {
  if (a.footprint == nullptr || b.footprint == nullptr || a.item_bytes != b.item_bytes) return false;
  const auto start = [](const Places& p) {
    return p.begin + static_cast<std::size_t>(p.footprint->offset) * p.item_bytes;
  };
  const Footprint& one = *a.footprint;
  const Footprint& other = *b.footprint;
  return one.first && one.first == other.first && start(a) == start(b) && one.axes[0].stride == other.axes[0].stride &&
         std::ranges::equal(one.axes.subspan(1), other.axes.subspan(1)) && are_equal(one.picked_by, other.picked_by);
}

}  // namespace upsweep::detail
