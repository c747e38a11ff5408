// The rows of operations.def as C++ functions.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "ir/types.hpp"

namespace upsweep::ir {

/// How a T is held in memory. Loops over bytes vectorise where loops over `bool` do not.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

/// `Semantics<Code, S, T>::apply(a, b, c)` takes operands of type S and gives a T. Unused operands are ignored.
template <Op Code, class S, class T>
struct Semantics;

template <class S>
using Wrapping = std::conditional_t<sizeof(S) == 8, std::uint64_t, std::uint32_t>;

template <class T>
using Floating = std::conditional_t<sizeof(T) == 8, double, float>;

using u64 = std::uint64_t;  // NOLINT(readability-identifier-naming): the table's name for it

inline u64 high_product(u64 a, u64 b) { return static_cast<u64>(__uint128_t{a} * b >> 64); }
inline int count_ones(u64 a) { return std::popcount(a); }
inline int count_leading_zeros(u64 a) { return std::countl_zero(a); }

// The table is written for two languages and all types at once, so some of its terms are idle for some types.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wunused-local-typedefs"
// NOLINTBEGIN
#define UPSWEEP_OPERATION(name, operands, result, domain, on_integers, on_floats)                                 \
  template <class S, class T>                                                                                     \
  struct Semantics<Op::name, S, T> {                                                                              \
    using Third = std::conditional_t<Op::name == Op::select, std::uint8_t, S>;                                    \
    [[gnu::always_inline]] static T apply([[maybe_unused]] S a, [[maybe_unused]] S b, [[maybe_unused]] Third c) { \
      using U = Wrapping<S>;                                                                                      \
      using std::ceil, std::copysign, std::fabs, std::floor, std::fma, std::sqrt, std::trunc;                     \
      [[maybe_unused]] constexpr T lowest = std::numeric_limits<T>::lowest();                                     \
      [[maybe_unused]] constexpr T highest = std::numeric_limits<T>::max();                                       \
      [[maybe_unused]] const auto from_bits = [](auto x) {                                                        \
        return std::bit_cast<Floating<T>>(Wrapping<Floating<T>>(x));                                              \
      };                                                                                                          \
      if constexpr (std::is_floating_point_v<S>) {                                                                \
        [[maybe_unused]] const auto to_bits = [](S x) { return std::bit_cast<U>(x); };                            \
        return (T)(on_floats);                                                                                    \
      } else {                                                                                                    \
        return (T)(on_integers);                                                                                  \
      }                                                                                                           \
    }                                                                                                             \
  };
#include <upsweep/detail/operations.def>
#undef UPSWEEP_OPERATION
// NOLINTEND
#pragma GCC diagnostic pop

namespace semantics_detail {

template <Op Code, class R, class Visit>
R with_types(Type source, Type result, Visit& visit) {
  using detail::Domain, detail::Result;
  constexpr detail::Signature kSignature = detail::signature_of(Code);
  return with_type(source, [&]<class Source>(Source) -> R {
    using S = Stored<Source>;
    constexpr Domain kOutside = std::is_floating_point_v<S> ? Domain::integer : Domain::floating;
    if constexpr (kSignature.domain == kOutside) {
      return R{};
    } else if constexpr (kSignature.result == Result::same) {
      return visit.template operator()<Code, S, S>();
    } else if constexpr (kSignature.result == Result::boolean) {
      return visit.template operator()<Code, S, std::uint8_t>();
    } else if constexpr (kSignature.result == Result::packed || kSignature.result == Result::unpacked) {
      using From = std::conditional_t<kSignature.result == Result::packed, float, std::uint16_t>;
      using To = std::conditional_t<kSignature.result == Result::packed, std::uint16_t, float>;
      return std::is_same_v<S, From> ? visit.template operator()<Code, From, To>() : R {};
    } else {
      return with_type(result, [&]<class T>(T) -> R {
        if constexpr (std::is_floating_point_v<T> == (kSignature.result == Result::any_float)) {
          return visit.template operator()<Code, S, Stored<T>>();
        } else {
          return R{};
        }
      });
    }
  });
}

}  // namespace semantics_detail

/// Calls `visit.operator()<Code, S, T>()` for an arithmetic operation and its types. Gives R{} outside its domain.
template <class R, class Visit>
R with_semantics(Op op, Type source, Type result, Visit visit) {
  switch (op) {
#define UPSWEEP_OPERATION(name, ...) \
  case Op::name:                     \
    return semantics_detail::with_types<Op::name, R>(source, result, visit);
#include <upsweep/detail/operations.def>
#undef UPSWEEP_OPERATION
    default:
      return R{};
  }
}

}  // namespace upsweep::ir
