// Test data, comparison by bits, and outputs with sentinels. The templates are compiled once, in items.cpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "harness.hpp"

/// Expands `apply(T)` for each element type.
#define FOR_EACH_ELEMENT(apply)                                                                                 \
  apply(bool) apply(char) apply(I8) apply(U8) apply(I16) apply(U16) apply(I32) apply(U32) apply(I64) apply(U64) \
      apply(float) apply(double)

namespace conformance {

using I8 = std::int8_t;
using U8 = std::uint8_t;
using I16 = std::int16_t;
using U16 = std::uint16_t;
using I32 = std::int32_t;
using U32 = std::uint32_t;
using I64 = std::int64_t;
using U64 = std::uint64_t;

/// A size that spans many GPU tiles and several CPU chunks, and ends in a partial vector.
inline constexpr std::size_t kManyTiles = 150'001;

/// Kinds of random data. Each keeps the prefixes of some operator changing, where uniform noise would soon fix them.
enum class Data : std::uint8_t {
  noise,    ///< Any integer. Floats of both signs and several magnitudes, whose sums round.
  whole,    ///< 0 to 3, whose float sums are exact in any order.
  factors,  ///< Odd integers, and floats near 1.
  rising,   ///< New maxima keep coming.
  falling,  ///< New minima keep coming.
  sparse,   ///< 0, but for a few single bits.
  dense,    ///< The complement of `sparse`.
};

/// The same items on every machine, for a given seed.
template <class T>
std::vector<T> random_items(std::size_t count, U64 seed = 1, Data data = Data::noise);

/// Whether `got` equals the items of `want` from `first` on, bit for bit, except that any NaN equals any NaN.
template <class T>
testing::AssertionResult same_from(const std::vector<T>& got, const std::vector<T>& want, std::size_t first);

template <class T>
testing::AssertionResult same(const std::vector<T>& got, const std::vector<T>& want) {
  if (got.size() != want.size()) return testing::AssertionFailure() << got.size() << " items, not " << want.size();
  return same_from(got, want, 0);
}

template <class T>
testing::AssertionResult same_value(T got, T want) {
  return same<T>({got}, {want});
}

/// A buffer that starts full of sentinels, and has more on both sides.
template <class T>
class Guarded {
 public:
  /// The buffer starts `shift` items past a well aligned address.
  Guarded(const up::Queue& q, std::size_t count, std::size_t shift = 0);

  static Guarded copy_of(const up::Queue& q, const std::vector<T>& items, std::size_t shift = 0);

  [[nodiscard]] const up::Buffer<T>& buffer() const { return buffer_; }

  /// Each of these waits, and also checks the sentinels on both sides.
  [[nodiscard]] testing::AssertionResult holds(const std::vector<T>& want) const;
  [[nodiscard]] testing::AssertionResult holds_part_of(const std::vector<T>& want, std::size_t first) const;
  [[nodiscard]] testing::AssertionResult is_untouched() const;

  /// What a buffer of this size holds before it is written.
  static std::vector<T> sentinels(std::size_t count);

 private:
  up::Queue queue_;
  std::size_t start_;
  up::Buffer<T> whole_;
  up::Buffer<T> buffer_;
};

/// `items`, in a guarded buffer of `count` whose rest was not written.
template <class T>
std::vector<T> with_room(std::vector<T> items, std::size_t count) {
  const auto rest = Guarded<T>::sentinels(count - items.size());
  items.insert(items.end(), rest.begin(), rest.end());
  return items;
}

/// The vector of `f(0)` to `f(count - 1)`.
template <class F>
auto tabulate(std::size_t count, F f) {
  std::vector<decltype(f(count))> items(count);
  for (std::size_t i = 0; i < count; ++i) items[i] = f(i);
  return items;
}

template <class To, class From>
std::vector<To> converted(const std::vector<From>& items) {
  return tabulate(items.size(), [&](std::size_t i) { return static_cast<To>(items[i]); });
}

template <class T>
std::vector<T> reversed(const std::vector<T>& items) {
  return {items.rbegin(), items.rend()};
}

template <class... Ts>
std::vector<std::tuple<Ts...>> zipped(const std::vector<Ts>&... columns) {
  return tabulate(std::min({columns.size()...}), [&](std::size_t i) { return std::tuple<Ts...>(columns[i]...); });
}

template <std::size_t I, class Tuple>
auto column(const std::vector<Tuple>& items) {
  return tabulate(items.size(), [&](std::size_t i) { return std::get<I>(items[i]); });
}

}  // namespace conformance
