// Exponentials, logarithms, trigonometry and so on. Like the functions of arithmetic.hpp they take values, arrays,
// Scalars and plain numbers, and convert integers to `double`. Special values are as in <cmath>, the error is under 2
// ulp, and the bits are the same on every device and on the host.
#pragma once

#include <array>
#include <cstdint>
#include <upsweep/detail/expression.hpp>
#include <upsweep/detail/plain.hpp>

namespace upsweep {
namespace detail {

enum class Maths : std::uint8_t {
#define UPSWEEP_COMPOSED(name, count) name,
#include <upsweep/detail/maths.def>
};

/// As record_operation and compute_operation, for a function that the library builds from many operations.
UPSWEEP_EXPORT Ref record_maths(Maths function, Type type, const Ref* operands);
UPSWEEP_EXPORT std::uint64_t compute_maths(Maths function, Type type, const Number* operands);

template <Maths Function>
struct MathsCall {
  template <class... Xs>
  auto operator()(const Xs&... xs) const {
    static_assert(!(Compound<Xs> || ...), "arithmetic takes single values: use the fields of a tuple or struct");
    using T = decltype(working_type<Rule::floating, Xs...>());
    if constexpr ((Element<Xs> && ...)) {
      const std::array numbers{number_for<T>(xs)...};
      return from_bits<T>(compute_maths(Function, type_of<T>(), numbers.data()));
    } else {
      const std::array refs{record_as<T>(xs)...};
      return Value<T>(record_maths(Function, type_of<T>(), refs.data()));
    }
  }
};

}  // namespace detail

#define UPSWEEP_COMPOSED(name, count)                                            \
  template <detail::Operand... Xs>                                               \
    requires(sizeof...(Xs) == (count))                                           \
  auto name(const Xs&... xs) {                                                   \
    return detail::elementwise(detail::MathsCall<detail::Maths::name>{}, xs...); \
  }
#define UPSWEEP_YIELDING(name, count)                                            \
  template <detail::Operand... Xs>                                               \
    requires(sizeof...(Xs) == (count) && !(detail::PlainNumber<Xs> && ...))      \
  auto name(const Xs&... xs) {                                                   \
    return detail::elementwise(detail::MathsCall<detail::Maths::name>{}, xs...); \
  }                                                                              \
  UPSWEEP_DETAIL_PLAIN_##count(name, detail::compute_maths, detail::Maths::name)
#define UPSWEEP_OPERATOR(name, count)
#include <upsweep/detail/maths.def>

}  // namespace upsweep
