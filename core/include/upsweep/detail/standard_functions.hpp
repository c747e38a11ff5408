// `std::plus<int>` and its like take plain numbers, so the forms that take anything, such as `std::plus<>`, stand in.
#pragma once

#include <functional>
#include <type_traits>
#include <upsweep/detail/records.hpp>
#include <upsweep/detail/types.hpp>

namespace upsweep::detail {

template <class F, template <class> class... Families>
concept OfFamily = (std::is_same_v<F, Families<void>> || ...);

template <class F>
concept Transparent =
    OfFamily<F, std::plus, std::minus, std::multiplies, std::divides, std::modulus, std::negate, std::equal_to,
             std::not_equal_to, std::less, std::less_equal, std::greater, std::greater_equal, std::logical_and,
             std::logical_or, std::logical_not, std::bit_and, std::bit_or, std::bit_xor, std::bit_not>;

template <class F>
struct StandardFunction {
  using Generic = F;
  using Argument = void;
};

template <template <class> class Family, class T>
  requires(Element<T> || HostComplex<T> || ScopedEnum<T>) && Transparent<Family<void>>
struct StandardFunction<Family<T>> {
  using Generic = Family<void>;
  using Argument = T;
};

/// The `int` of `std::plus<int>`, and `void` for any other function.
template <class F>
using ArgumentOf = typename StandardFunction<std::remove_const_t<F>>::Argument;

template <class F>
concept TypedStandard = !std::is_void_v<ArgumentOf<F>>;

template <class F>
using Generic = std::conditional_t<TypedStandard<F>, typename StandardFunction<std::remove_const_t<F>>::Generic, F>;

template <class F>
decltype(auto) generic(F& f) {
  if constexpr (TypedStandard<F>) {
    return Generic<F>{};
  } else {
    return f;
  }
}

}  // namespace upsweep::detail
