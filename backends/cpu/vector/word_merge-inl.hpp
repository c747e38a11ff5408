// Merges of two runs of unsigned words. A merge waits for each comparison before its next load, so it is cut along its
// merge path into chains, which advance together. Included once for each instruction set.
#if defined(UPSWEEP_CPU_WORD_MERGE) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_CPU_WORD_MERGE
#undef UPSWEEP_CPU_WORD_MERGE
#else
#define UPSWEEP_CPU_WORD_MERGE
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <span>

#include "cpu/vector/order_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {

/// How many of the first `count` merged words are of `a`.
template <class T>
std::size_t taken_from_first(std::span<const T> a, std::span<const T> b, std::size_t count) {
  std::size_t low = count - std::min(count, b.size());
  for (std::size_t high = std::min(count, a.size()); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (b[count - 1 - middle] < a[middle]) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// As OrderSteps::merge.
template <class T>
void merge_picks(const void* words, std::size_t middle, std::size_t count, std::uint32_t* picks) {
  constexpr std::size_t kChains = 4;
  const T* const keys = static_cast<const T*>(words);
  // Once one run has ended, the rest is in order. Until then, no step needs to look for an end.
  std::span first(keys, middle);
  std::span second(keys + middle, count - middle);
  const bool ends_with_second = first.back() <= second.back();
  if (ends_with_second) {
    second = {second.begin(), std::lower_bound(second.begin(), second.end(), first.back())};
  } else {
    first = {first.begin(), std::upper_bound(first.begin(), first.end(), second.back())};
  }
  const std::size_t mixed = first.size() + second.size();
  std::iota(picks + mixed, picks + count, static_cast<std::uint32_t>(ends_with_second ? mixed : first.size()));

  const std::size_t steps = mixed / kChains;
  std::array<std::size_t, kChains> a{};
  std::array<std::size_t, kChains> b{};
  std::array<std::size_t, kChains> a_ends{};
  for (std::size_t c = 0; c < kChains; ++c) {
    a[c] = c == 0 ? 0 : a_ends[c - 1];
    b[c] = middle + c * steps - a[c];
    a_ends[c] = taken_from_first(first, second, c + 1 == kChains ? mixed : (c + 1) * steps);
  }
  const auto advance = [&](std::size_t c, std::uint32_t& pick) {
    const std::size_t is_b_first = keys[b[c]] < keys[a[c]];
    pick = static_cast<std::uint32_t>(is_b_first != 0 ? b[c] : a[c]);
    a[c] += 1 - is_b_first;
    b[c] += is_b_first;
  };
  for (std::size_t step = 0; step < steps; ++step) {
#pragma GCC unroll 4
    for (std::size_t c = 0; c < kChains; ++c) advance(c, picks[c * steps + step]);
  }
  for (std::size_t rest = kChains * steps; rest < mixed; ++rest) advance(kChains - 1, picks[rest]);
  if (a != a_ends) std::iota(picks, picks + count, 0U);
}

/// Unlike std::is_sorted, it vectorises.
template <class T>
bool is_rising(std::span<const T> words) {
  T falls = 0;
  for (std::size_t i = 1; i < words.size(); ++i) falls |= words[i] < words[i - 1] ? 1 : 0;
  return falls == 0;
}

/// Sorts a vector whose lanes rise and then fall, or the other way round.
template <class D, class V>
HWY_INLINE V sort_bitonic(D d, V v) {
  using T = hwy::HWY_NAMESPACE::TFromD<D>;
#pragma GCC unroll 4
  for (std::size_t distance = MaxLanes(d) / 2; distance != 0; distance /= 2) {
    const V bit = Set(d, static_cast<T>(distance));
    const V other = TableLookupLanes(v, IndicesFromVec(d, Xor(Iota(d, 0), bit)));
    v = IfThenElse(TestBit(Iota(d, 0), bit), Max(v, other), Min(v, other));
  }
  return v;
}

/// As OrderSteps::merge_bare. Each step joins the greatest words so far with the next vector of the run that is behind.
template <class T>
bool merge_bare(void* words, std::size_t first_count, std::size_t second_count, void* merged) {
  constexpr std::size_t kChains = 3;
  const hwy::HWY_NAMESPACE::CappedTag<T, kSortOverrun> d;
  static_assert(kChains * kSortOverrun <= kMergeOverrun);
  const std::size_t lanes = Lanes(d);
  T* const first = static_cast<T*>(words);
  T* const second = std::fill_n(first + first_count, kSortOverrun, std::numeric_limits<T>::max());
  std::fill_n(second + second_count, kSortOverrun, std::numeric_limits<T>::max());
  const std::span<const T> a_run(first, first_count);
  const std::span<const T> b_run(second, second_count);
  if (!is_rising(a_run) || !is_rising(b_run)) return false;

  const std::size_t count = first_count + second_count;
  const std::size_t length = (count + kChains * lanes - 1) / (kChains * lanes) * lanes;
  std::array<std::size_t, kChains> a{};
  std::array<std::size_t, kChains> b{};
  decltype(Zero(d)) greatest[kChains];
  for (std::size_t c = 0; c < kChains; ++c) {
    const std::size_t before = std::min(c * length, count);
    const std::size_t taken = taken_from_first(a_run, b_run, before);
    greatest[c] = LoadU(d, a_run.data() + taken);
    a[c] = std::min(taken + lanes, first_count);
    b[c] = before - taken;
  }
  for (std::size_t done = 0; done < length; done += lanes) {
#pragma GCC unroll 3
    for (std::size_t c = 0; c < kChains; ++c) {
      const T* const next_a = a_run.data() + a[c];
      const T* const next_b = b_run.data() + b[c];
      const std::size_t takes_b = *next_b < *next_a;
      const auto next = Reverse(d, LoadU(d, next_a + (next_b - next_a) * static_cast<std::ptrdiff_t>(takes_b)));
      a[c] = std::min(a[c] + lanes * (1 - takes_b), first_count);
      b[c] = std::min(b[c] + lanes * takes_b, second_count);
      StoreU(sort_bitonic(d, Min(greatest[c], next)), d, static_cast<T*>(merged) + c * length + done);
      greatest[c] = sort_bitonic(d, Max(greatest[c], next));
    }
  }
  return true;
}

}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
