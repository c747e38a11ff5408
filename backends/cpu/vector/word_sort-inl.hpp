// A sort of unsigned words that fit in the caches. Included once for each instruction set.
#if defined(UPSWEEP_CPU_WORD_SORT) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_CPU_WORD_SORT
#undef UPSWEEP_CPU_WORD_SORT
#else
#define UPSWEEP_CPU_WORD_SORT
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cstring>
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

/// An insertion sort with no branch that depends on the words.
template <class T>
void sort_few(T* words, std::size_t count) {
  for (std::size_t i = 1; i < count; ++i) {
    T carried = words[i];
    for (std::size_t j = 0; j < i; ++j) {
      const T word = words[j];
      words[j] = std::min(word, carried);
      carried = std::max(word, carried);
    }
    words[i] = carried;
  }
}

/// A stable LSD radix sort by the digits of `(word - low) >> shift`. Not inlined, to keep its counters out of a
/// recursion's frames.
template <unsigned Passes, class T>
HWY_NOINLINE void sort_digits(T* words, T* spare, std::size_t count, T low, unsigned shift, unsigned width) {
  std::uint32_t next[Passes][std::size_t{1} << kMostDigitBits];
  const std::size_t mask = (std::size_t{1} << width) - 1;
  for (auto& counts : next) std::fill_n(counts, mask + 1, 0);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t digits = static_cast<T>(words[i] - low) >> shift;
#pragma GCC unroll 3
    for (unsigned pass = 0; pass < Passes; ++pass, digits >>= width) ++next[pass][digits & mask];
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
}

/// Sorts by as many of the top bits as tell most words apart, and then mends the runs that share those.
template <class T>
void sort_words(T* words, T* spare, std::size_t count, unsigned sorted_bits) {
  constexpr std::size_t kMostInserted = 20;
  constexpr std::size_t kFewestForThreePasses = 2048;
  if (count <= kMostInserted) return sort_few(words, count);
  if (std::is_sorted(words, words + count)) return;

  KeyRange range;
  widen<T>(words, count, range);
  const auto low = static_cast<T>(range.low >> sorted_bits << sorted_bits);
  const auto bits = static_cast<unsigned>(std::bit_width((range.high - low) >> sorted_bits));
  const unsigned widest = std::min((static_cast<unsigned>(std::bit_width(count - 1)) + 7) / 2, kMostDigitBits);
  unsigned passes = (bits + widest - 1) / widest;
  if (passes > (count < kFewestForThreePasses ? 2 : 3)) passes = 2;
  const unsigned taken = std::min(bits, passes * widest);
  const unsigned shift = sorted_bits + bits - taken;
  const auto sort = passes == 1 ? &sort_digits<1, T> : passes == 2 ? &sort_digits<2, T> : &sort_digits<3, T>;
  sort(words, spare, count, low, shift, (taken + passes - 1) / passes);
  if (taken == bits) return;

  const auto top = [&](std::size_t i) { return static_cast<T>(words[i] - low) >> shift; };
  for (std::size_t i = 1; i < count; ++i) {
    if (HWY_LIKELY(words[i - 1] <= words[i])) continue;
    std::size_t first = i - 1;
    while (first != 0 && top(first - 1) == top(i)) --first;
    while (i + 1 < count && top(i + 1) == top(i)) ++i;
    sort_words(words + first, spare, i + 1 - first, sorted_bits);
  }
}

}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
