// The maths functions, each beside a wider reference and the arguments at which it is hard. The conformance suite and
// upsweep-accuracy share them.
#pragma once

#include <array>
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

/// All but `pow` ignore y.
template <class T>
struct Function {
  std::string_view name;
  upsweep::Value<T> (*traced)(upsweep::Value<T> x, upsweep::Value<T> y);
  T (*host)(T x, T y);
  Wider<T> (*reference)(T x, T y);
};

template <class T>
const std::array<Function<T>, 8>& functions();

template <class T>
struct Arguments {
  std::vector<T> x;
  std::vector<T> y;
};

/// A mixture of any bits at all, moderate numbers, numbers near 1 and -1, and neighbours of multiples of pi / 2. Most
/// of the y keep pow(x, y) in range, and spread it over the whole of that.
template <class T>
Arguments<T> random_arguments(std::size_t count, std::uint64_t seed);

/// How far `got` is from `want`, in units of the last place of a T near `want`. It is infinite unless the two agree on
/// NaN, on the sign, and on whether the result overflows.
template <class T>
double error_in_ulps(T got, Wider<T> want);

}  // namespace accuracy
