// The maths functions, each beside a wider reference and the arguments at which it is hard. The conformance suite and
// upsweep-accuracy share them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <upsweep/value.hpp>
#include <vector>

namespace accuracy {

/// The type of the reference. It has at least 11 more bits than T on x86-64 and on AArch64 Linux.
template <class T>
using Wider = std::conditional_t<std::is_same_v<T, float>, double, long double>;

/// The second operands that test a function best.
enum class Pairing : std::uint8_t {
  none,   ///< It ignores y.
  power,  ///< Most keep pow(x, y) in range, and spread it over the whole of that.
  alike,  ///< Half are drawn as x is, and half are within a few powers of two of it.
};

template <class T>
struct Function {
  std::string_view name;
  Pairing pairing;
  upsweep::Value<T> (*traced)(upsweep::Value<T> x, upsweep::Value<T> y);
  T (*host)(T x, T y);
  Wider<T> (*reference)(T x, T y);
  double bound = 2;      ///< The error stays below it.
  bool cancels = false;  ///< Its error is in ulps of the operand nearer to 0, where that is larger than the result.

  /// How far `got` is from the reference, in units of the last place of a T near that. It is infinite unless the two
  /// agree on NaN, on whether the result overflows and, unless it cancels, on the sign.
  [[nodiscard]] double error_of(T got, T x, T y) const;
};

template <class T>
const std::vector<Function<T>>& functions();

template <class T>
struct Arguments {
  std::vector<T> x;
  std::vector<T> y;
};

/// x is a mixture of any bits at all, moderate numbers, numbers near 1 and -1, and neighbours of multiples of pi / 2.
template <class T>
Arguments<T> random_arguments(std::size_t count, std::uint64_t seed, Pairing pairing);

}  // namespace accuracy
