// A sort of unsigned words that fit in the caches. Included once for each instruction set.
#if defined(UPSWEEP_CPU_WORD_SORT) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_CPU_WORD_SORT
#undef UPSWEEP_CPU_WORD_SORT
#else
#define UPSWEEP_CPU_WORD_SORT
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "cpu/vector/order_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {

template <class T>
void widen(const void* words, std::size_t count, KeyRange& range) {
  T low = static_cast<T>(~T{0});
  T high = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const T word = static_cast<const T*>(words)[i];
    low = word < low ? word : low;
    high = word > high ? word : high;
  }
  range = {std::min<std::uint64_t>(range.low, low), std::max<std::uint64_t>(range.high, high)};
}

template <class T>
constexpr std::size_t kMostRanked = std::clamp<std::size_t>(12 * HWY_LANES(T), 12, 64);

/// Counts the words that are below each. No branch depends on them.
template <class T>
void sort_by_ranks(T* words, std::size_t count) {
  const hwy::HWY_NAMESPACE::CappedTag<T, kSortOverrun> d;
  T ranks[kMostRanked<T> + kSortOverrun];
  T copy[kMostRanked<T> + kSortOverrun];
  for (std::size_t first = 0; first < count; first += Lanes(d)) {
    const auto some = LoadU(d, words + first);
    auto below = Zero(d);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) below = Sub(below, VecFromMask(d, Lt(Set(d, words[i]), some)));
    StoreU(below, d, ranks + first);
    StoreU(some, d, copy + first);
  }
  std::uint8_t equals[kMostRanked<T>] = {};
  for (std::size_t i = 0; i < count; ++i) words[ranks[i] + equals[ranks[i]]++] = copy[i];
}

/// Each of some parts has its own counters, so that a common word need not wait for the one before it.
template <class T>
void sort_by_counting(const void* array, std::size_t count, KeyRange range, std::uint32_t* picks) {
  constexpr std::size_t kParts = 4;
  const auto* const words = static_cast<const T*>(array);
  const std::size_t each = count / kParts;
  const auto for_each_word = [&](const auto& visit) HWY_ATTR {
    for (std::size_t i = 0; i < each; ++i) {
#pragma GCC unroll 4
      for (std::size_t part = 0; part < kParts; ++part)
        visit(words[part * each + i] - range.low, part, part * each + i);
    }
    for (std::size_t i = kParts * each; i < count; ++i) visit(words[i] - range.low, kParts - 1, i);
  };
  std::uint32_t next[kParts << kMostDigitBits];
  const std::span counters(next, kParts * (range.high - range.low + 1));
  std::ranges::fill(counters, 0);
  for_each_word([&](std::size_t digit, std::size_t part, std::size_t) HWY_ATTR { ++next[kParts * digit + part]; });
  std::exclusive_scan(counters.begin(), counters.end(), counters.begin(), std::uint32_t{0});
  for_each_word([&](std::size_t digit, std::size_t part, std::size_t i)
                    HWY_ATTR { picks[next[kParts * digit + part]++] = static_cast<std::uint32_t>(i); });
}

/// A stable LSD radix sort by the digits of `(word - low) >> shift`. Not inlined, to keep its counters out of a
/// recursion's frames. If it `may_refuse`, it does so where many words would seem to have the same digits.
template <unsigned Passes, class T>
HWY_NOINLINE bool sort_digits(T* words, T* spare, std::size_t count, T low, unsigned shift, unsigned width,
                              bool may_refuse) {
  std::uint32_t next[Passes][std::size_t{1} << kMostDigitBits];
  const std::size_t mask = (std::size_t{1} << width) - 1;
  for (auto& counts : next) std::fill_n(counts, mask + 1, 0);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t digits = static_cast<T>(words[i] - low) >> shift;
#pragma GCC unroll 3
    for (unsigned pass = 0; pass < Passes; ++pass, digits >>= width) ++next[pass][digits & mask];
  }
  if (may_refuse) {
    std::uint64_t pairs = 0;  // that share their top digit
    for (std::size_t digit = 0; digit <= mask; ++digit)
      pairs += std::uint64_t{next[Passes - 1][digit]} * next[Passes - 1][digit];
    if (pairs >> width > count / 8) return false;
  }
  std::uint32_t totals[Passes] = {};
  for (std::size_t digit = 0; digit <= mask; ++digit) {
#pragma GCC unroll 3
    for (unsigned pass = 0; pass < Passes; ++pass) totals[pass] += std::exchange(next[pass][digit], totals[pass]);
  }
  for (unsigned pass = 0; pass < Passes; ++pass, shift += width, std::swap(words, spare)) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const T word = words[i];
      spare[next[pass][static_cast<std::size_t>(static_cast<T>(word - low) >> shift) & mask]++] = word;
    }
  }
  if (Passes % 2 == 1) std::memcpy(spare, words, count * sizeof(T));
  return true;
}

/// Sorts by as many of the top bits as tell most words apart. `bits` are all that differ, above the `sorted_bits`.
/// Returns how many of them are left.
template <class T>
unsigned sort_top_bits(T* words, T* spare, std::size_t count, T low, unsigned bits, unsigned sorted_bits) {
  const auto height = static_cast<unsigned>(std::bit_width(count - 1));
  // A digit that is a little wider than the best is worth it, if nothing is then left to mend.
  const unsigned most = std::min(height, kMostDigitBits);
  const unsigned widest = bits <= 2 * most ? most : std::min((height + 7) / 2, kMostDigitBits);
  constexpr std::array kSorts = {&sort_digits<1, T>, &sort_digits<2, T>, &sort_digits<3, T>};
  for (unsigned passes = bits <= widest ? 1 : 2;; ++passes) {
    const unsigned taken = std::min(bits, passes * widest);
    const unsigned width = (taken + passes - 1) / passes;
    if (kSorts[passes - 1](words, spare, count, low, sorted_bits + bits - taken, width, passes == 2 && taken < bits))
      return bits - taken;
  }
}

/// Sorts by the top bits, and then mends each run that shares those and is out of order.
template <class T>
void sort_words(T* words, T* spare, std::size_t count, unsigned sorted_bits) {
  if (count <= kMostRanked<T>) {
    sort_by_ranks(words, count);
    return;
  }
  if (std::is_sorted(words, words + count)) return;

  KeyRange range;
  widen<T>(words, count, range);
  const auto low = static_cast<T>(range.low >> sorted_bits << sorted_bits);
  const auto bits = static_cast<unsigned>(std::bit_width((range.high - low) >> sorted_bits));
  const unsigned left = sort_top_bits(words, spare, count, low, bits, sorted_bits);
  if (left == 0) return;

  const unsigned shift = sorted_bits + left;
  const auto top = [&](std::size_t i) { return static_cast<T>(words[i] - low) >> shift; };
  for (std::size_t i = 1; i < count; ++i) {
    if (HWY_LIKELY(words[i - 1] <= words[i])) continue;
    std::size_t first = i - 1;
    while (first != 0 && top(first - 1) == top(i)) --first;
    while (i + 1 < count && top(i + 1) == top(i)) ++i;
    if (i - first == 1) {
      std::swap(words[first], words[i]);
    } else {
      sort_words(words + first, spare, i + 1 - first, sorted_bits);
    }
  }
}

}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
