// The type in which a reduce or scan works. It starts as the input's item, with a 16-bit float as `float`. It only ever
// widens, and keeps its kind (integer or floating) and its sign.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <upsweep/operators.hpp>
#include <upsweep/views.hpp>

namespace upsweep::detail {

struct NoInit {};

template <class A, class B>
concept SameKind = Element<A> && Element<B> && std::is_integral_v<A> == std::is_integral_v<B>;

/// `bool` is narrower than every other integer.
template <class T>
inline constexpr std::size_t kWidth = std::is_same_v<T, bool> ? 0 : sizeof(T);

template <std::size_t Bytes>
using SignedOfWidth =
    std::tuple_element_t<Bytes == 8 ? 3 : Bytes / 2, std::tuple<std::int8_t, std::int16_t, std::int32_t, std::int64_t>>;

/// T, at the width of Other if that is of the same kind and wider.
template <class T, class Other>
auto widen() {
  if constexpr (!SameKind<T, Other> || kWidth<Other> <= kWidth<T>) {
    return T{};
  } else if constexpr (std::is_floating_point_v<T> || std::is_signed_v<T> == std::is_signed_v<Other>) {
    return Other{};
  } else if constexpr (std::is_signed_v<T>) {
    return SignedOfWidth<sizeof(Other)>{};
  } else {
    return std::make_unsigned_t<SignedOfWidth<sizeof(Other)>>{};
  }
}

/// Field I of X, where X has the shape of T. A sink, or a missing init, has no fields.
template <std::size_t I, class T, class X>
auto matching_field() {
  if constexpr (SameLength<T, X>) {
    return Field<I, X>{};
  } else {
    return NoBuffer{};
  }
}

/// Each field takes the width of its output buffer or, with none of its kind, of its init.
template <class T, class Target, class Init>
auto widen_fields() {
  if constexpr (Tuple<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return std::tuple<decltype(widen_fields<Field<I, T>, decltype(matching_field<I, T, Target>()),
                                              decltype(matching_field<I, T, Init>())>())...>{};
    }(Indices<T>{});
  } else {
    return widen<Unpacked<T>, std::conditional_t<SameKind<T, Target>, Target, Init>>();
  }
}

template <class F, class... Fs>
concept OneOf = (std::is_same_v<F, std::remove_const_t<Fs>> || ...);

/// A lone narrow integer with no buffer to give it a width widens further, so that sums and counts do not wrap.
template <class T, class Target, class Init, class F>
auto accumulator() {
  using A = decltype(widen_fields<T, Target, Init>());
  if constexpr (!std::is_integral_v<T> || sizeof(T) > 2 || SameKind<T, Target>) {
    return A{};
  } else if constexpr (OneOf<F, decltype(plus), decltype(times), std::plus<>, std::multiplies<>>) {
    return widen<A, std::int64_t>();
  } else {
    return widen<A, Item<std::invoke_result_t<F&, Value<T>, Value<T>>>>();
  }
}

template <class Init>
using InitItem = typename std::conditional_t<std::is_same_v<Init, NoInit>, TargetOf<NoInit>, ItemOf<Init>>::Is;

template <Input In, class Target, class F, class Init>
using Accumulator = decltype(accumulator<InputItem<In>, Target, InitItem<Init>, F>());

}  // namespace upsweep::detail
