// The functions of <bit>, for values, arrays and plain numbers.
#pragma once

#include <cstdint>
#include <type_traits>
#include <upsweep/arithmetic.hpp>

namespace upsweep {
namespace detail {

template <Element T>
struct BitCast {
  template <class X>
  auto operator()(const X& x) const {
    using S = Item<X>;
    static_assert(sizeof(S) == sizeof(T) && !std::is_same_v<T, bool>,
                  "bit_cast takes and gives types of one size, and cannot give a bool");
    if constexpr (Element<X>) {
      return from_bits<T>(to_number(x).bits);
    } else if constexpr (std::is_floating_point_v<S> == std::is_floating_point_v<T>) {
      return Value<T>(record_cast(record_as<S>(x), type_of<T>()));
    } else {
      const Ref operand = record_as<S>(x);
      return Value<T>(
          record_operation(std::is_floating_point_v<S> ? Op::float_bits : Op::bits_as_float, type_of<T>(), &operand));
    }
  }
};

/// Counts among the bits of the operand's own type, which for a negative number are those of its two's complement.
template <Op Code>
struct BitCount {
  template <class X>
  auto operator()(const X& x) const {
    using S = Item<X>;
    static_assert(std::is_integral_v<S> && !std::is_same_v<S, bool>, "popcount and countl_zero take integers");
    using Wide = std::conditional_t<sizeof(S) == 8, std::uint64_t, std::uint32_t>;
    const auto count = cast<int>(Operation<Code, Rule::common>{}(cast<Wide>(Cast<std::make_unsigned_t<S>>{}(x))));
    if constexpr (Code == Op::leading_zeros && sizeof(S) < 4) {
      return count - static_cast<int>(32 - 8 * sizeof(S));
    } else {
      return count;
    }
  }
};

/// `x | -x` has every bit set from the lowest 1 up.
struct TrailingZeros {
  template <class X>
  auto operator()(const X& x) const {
    static_assert(std::is_integral_v<Item<X>> && !std::is_same_v<Item<X>, bool>, "countr_zero takes integers");
    const auto upwards = Operation<Op::bit_or, Rule::promoted>{}(x, Operation<Op::negate, Rule::promoted>{}(x));
    return BitCount<Op::popcount>{}(Cast<Item<X>>{}(Operation<Op::bit_not, Rule::promoted>{}(upwards)));
  }
};

}  // namespace detail

/// The T that has the same bits.
template <Element T, detail::Operand X>
auto bit_cast(const X& x) {
  return detail::elementwise(detail::BitCast<T>{}, x);
}

/// The number of bits that are 1, as an `int`.
template <detail::Operand X>
auto popcount(const X& x) {
  return detail::elementwise(detail::BitCount<detail::Op::popcount>{}, x);
}

/// The number of zeros above the highest 1, as an `int`. For 0 it is the type's width.
template <detail::Operand X>
auto countl_zero(const X& x) {
  return detail::elementwise(detail::BitCount<detail::Op::leading_zeros>{}, x);
}

/// The number of zeros below the lowest 1, as an `int`. For 0 it is the type's width. It takes a pack so that it yields
/// to `std::countr_zero`.
template <detail::Operand... Xs>
  requires(sizeof...(Xs) == 1)
auto countr_zero(const Xs&... xs) {
  return detail::elementwise(detail::TrailingZeros{}, xs...);
}

}  // namespace upsweep
