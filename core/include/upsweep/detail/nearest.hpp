// Where a number lies among those of another type, by its true value. A host number is placed on the host, so a
// `double` among floats needs no `double` of the device.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>
#include <upsweep/arithmetic.hpp>

namespace upsweep::detail {

/// Whether every number of type `From` is also a `To`.
template <Element To, Element From>
consteval bool holds_every() {
  using Wide = std::numeric_limits<To>;
  using Narrow = std::numeric_limits<From>;
  return Wide::digits >= Narrow::digits && (Wide::is_signed || !Narrow::is_signed) &&
         (Narrow::is_integer || Wide::max_exponent >= Narrow::max_exponent);
}

/// `a < b` with no rounding of either. Two host numbers give a `bool`.
template <class A, class B>
auto is_truly_less(const A& a, const B& b) {
  using X = decltype(+Unpacked<Item<A>>{});
  using Y = decltype(+Unpacked<Item<B>>{});
  if constexpr (std::is_integral_v<X> && std::is_integral_v<Y>) {
    return operate<Op::less, Rule::common>(a, b);
  } else if constexpr (std::is_integral_v<X>) {
    // Converting `whole` back is exact, unless it saturated: the greatest X may round up to `limit`.
    const auto whole = cast<X>(b);
    const Y limit = 2 * static_cast<Y>(std::uint64_t{1} << (std::numeric_limits<X>::digits - 1));
    return a < whole || (a == whole && (is_truly_less(cast<Y>(whole), b) || cast<Y>(b) >= limit));
  } else if constexpr (std::is_integral_v<Y>) {
    const auto whole = cast<Y>(a);
    return whole < b || (whole == b && is_truly_less(a, cast<X>(whole)));
  } else {
    using Wider = std::common_type_t<X, Y>;
    return operate<Op::less, Rule::common>(cast<Wider>(a), cast<Wider>(b));
  }
}

/// A T such that no other lies between it and some number. NaN is above every integer.
template <Element T>
struct Nearest {
  Value<T> value;
  Value<bool> is_lower;   ///< Than the number.
  Value<bool> is_higher;  ///< If it is neither, it is the number.
};

/// `number` is a host number or a Value.
template <Element T, class X>
Nearest<T> nearest(const X& number) {
  if constexpr (holds_every<T, Item<X>>()) {
    return {number, constant<false>, constant<false>};
  } else if constexpr (!std::is_integral_v<T>) {
    const auto value = cast<T>(number);
    return {value, is_truly_less(value, number), is_truly_less(number, value)};
  } else {
    constexpr T kLowest = std::numeric_limits<T>::lowest();
    constexpr T kHighest = std::numeric_limits<T>::max();
    const auto is_nan = operate<Op::not_equal, Rule::common>(number, number);
    const auto is_beyond = is_nan || is_truly_less(kHighest, number);
    const auto value = select(is_beyond, kHighest, select(is_truly_less(number, kLowest), kLowest, cast<T>(number)));
    return {value, is_beyond || is_truly_less(value, number), !is_beyond && is_truly_less(number, value)};
  }
}

}  // namespace upsweep::detail
