#include "items.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
#include <string>
#include <type_traits>

namespace conformance {
namespace {

/// Wider than any vector store, and a multiple of 16 bytes in every type.
constexpr std::size_t kGuardItems = 128;

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, U32, U64>;

template <class T>
T from_random_bits(U64 bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else {
    return static_cast<T>(bits);
  }
}

/// Spreads [0, 1) over the range of an integer type, and over [-1, 1) for floats.
template <class T>
T from_fraction(double fraction) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(2 * fraction - 1);
  } else {
    const auto bits =
        static_cast<U64>(fraction * 0x1p64) >> (64 - std::numeric_limits<T>::digits - std::is_signed_v<T>);
    return static_cast<T>(bits + static_cast<U64>(std::numeric_limits<T>::lowest()));
  }
}

template <class T>
T random_item(U64 bits, Data data, std::size_t index, std::size_t count) {
  constexpr bool kIsFloat = std::is_floating_point_v<T>;
  const double fraction = static_cast<double>(bits >> 11) * 0x1p-53;
  const auto trend = [&] { return (fraction * static_cast<double>(index) + 0.5) / static_cast<double>(count); };
  const auto rare_bit = [&] { return (bits >> 8) % count < 12 ? U64{1} << (bits % (8 * sizeof(T))) : 0; };
  switch (data) {
    case Data::noise:
      return kIsFloat ? static_cast<T>((2 * fraction - 1) * (1 << (bits % 8))) : from_random_bits<T>(bits);
    case Data::whole:
      return static_cast<T>(bits % 4);
    case Data::factors:
      return kIsFloat ? static_cast<T>(1 + (fraction - 0.5) / 256) : from_random_bits<T>(bits | 1);
    case Data::rising:
      return from_fraction<T>(trend());
    case Data::falling:
      return from_fraction<T>(1 - trend());
    case Data::sparse:
      return static_cast<T>(rare_bit());
    case Data::dense:
      return std::is_same_v<T, bool> ? static_cast<T>(rare_bit() == 0) : static_cast<T>(~rare_bit());
  }
  return {};
}

template <class T>
bool same_bits(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Bits<T>>(a) == std::bit_cast<Bits<T>>(b) || (std::isnan(a) && std::isnan(b));
  } else {
    return a == b;
  }
}

template <class T>
std::string describe(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "%.17g (%a)", static_cast<double>(value), static_cast<double>(value));
    return text.data();
  } else {
    return std::to_string(value);
  }
}

testing::AssertionResult failure(const std::string& message) { return testing::AssertionFailure() << message; }

testing::AssertionResult mismatch(std::size_t index, std::size_t count, const std::string& got,
                                  const std::string& want) {
  return testing::AssertionFailure() << "item " << index << " of " << count << " is " << got << ", not " << want;
}

}  // namespace

template <class T>
std::vector<T> random_items(std::size_t count, U64 seed, Data data) {
  std::mt19937_64 random(seed);
  return tabulate(count, [&](std::size_t i) { return random_item<T>(random(), data, i, count); });
}

template <class T>
testing::AssertionResult same_from(const std::vector<T>& got, const std::vector<T>& want, std::size_t first) {
  if (first + got.size() > want.size()) return failure("there are more items than expected");
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!same_bits<T>(got[i], want[first + i])) {
      return mismatch(i, got.size(), describe<T>(got[i]), describe<T>(want[first + i]));
    }
  }
  return testing::AssertionSuccess();
}

template <class T>
Guarded<T>::Guarded(const up::Queue& q, std::size_t count, std::size_t shift)
    : queue_(q),
      start_(kGuardItems + shift),
      whole_(q.upload(sentinels(start_ + count + kGuardItems))),
      buffer_(whole_.slice(start_, count)) {}

template <class T>
Guarded<T> Guarded<T>::copy_of(const up::Queue& q, const std::vector<T>& items, std::size_t shift) {
  Guarded copy(q, items.size(), shift);
  q.write(copy.buffer_, items);
  return copy;
}

template <class T>
testing::AssertionResult Guarded<T>::holds(const std::vector<T>& want) const {
  if (want.size() != buffer_.size()) return failure("the buffer is not of the expected size");
  return holds_part_of(want, 0);
}

template <class T>
testing::AssertionResult Guarded<T>::holds_part_of(const std::vector<T>& want, std::size_t first) const {
  const std::vector<T> guard = sentinels(start_);
  if (!same_from(queue_.download(whole_.slice(0, start_)), guard, 0)) {
    return failure("a sentinel before the buffer was overwritten");
  }
  if (!same_from(queue_.download(whole_.slice(start_ + buffer_.size(), kGuardItems)), guard, 0)) {
    return failure("a sentinel after the buffer was overwritten");
  }
  return same_from(queue_.download(buffer_), want, first);
}

template <class T>
testing::AssertionResult Guarded<T>::is_untouched() const {
  return holds(sentinels(buffer_.size()));
}

template <class T>
std::vector<T> Guarded<T>::sentinels(std::size_t count) {
  return std::vector<T>(count, from_random_bits<T>(0xA5C3'96E1'B4D2'87A5));
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                                                    \
  template std::vector<T> random_items(std::size_t, U64, Data);                                           \
  template testing::AssertionResult same_from(const std::vector<T>&, const std::vector<T>&, std::size_t); \
  template class Guarded<T>;
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_ELEMENT(INSTANTIATE)

}  // namespace conformance
