// The traced language as the maths functions use it. A Term is a number that is known now or a value of the current
// trace. Operations on known numbers are done at once, by the same rows of operations.def that a device runs, and a
// known number that meets a traced one is baked in. So one definition serves both a kernel and a host number.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <upsweep/value.hpp>

#include "ir/semantics.hpp"

namespace upsweep::maths {

using detail::Op;

template <class T>
class Term;

/// One operation that gives an R. Inlined, it would make each function long to compile and no faster to record.
template <Op Code, class R, class S, class... Rest>
[[gnu::noinline]] Term<R> apply(Term<S> first, Term<Rest>... rest) {
  if (first.is_known() && (rest.is_known() && ...)) {
    // A row takes three operands, and ignores those that it does not have.
    const std::tuple all(first.known(), rest.known()..., S{}, S{});
    return static_cast<R>(ir::Semantics<Code, S, R>::apply(std::get<0>(all), std::get<1>(all), std::get<2>(all)));
  }
  const std::array refs{first.ref(), rest.ref()...};
  return Term<R>(detail::record_operation(Code, detail::type_of<R>(), refs.data()));
}

/// Nothing is promoted: both operands have the type T, to which a plain number converts.
template <class T>
class Term {
 public:
  Term(T known = {}) : known_(known) {}
  explicit Term(detail::Ref ref) : ref_(ref), is_known_(false) {}

  [[nodiscard]] bool is_known() const { return is_known_; }
  [[nodiscard]] T known() const { return known_; }
  [[nodiscard]] detail::Ref ref() const {
    return is_known_ ? detail::record_constant(detail::to_number(known_), detail::type_of<T>()) : ref_;
  }

  friend Term operator+(Term a, Term b) { return apply<Op::add, T>(a, b); }
  friend Term operator-(Term a, Term b) { return apply<Op::subtract, T>(a, b); }
  friend Term operator*(Term a, Term b) { return apply<Op::multiply, T>(a, b); }
  friend Term operator/(Term a, Term b) { return apply<Op::divide, T>(a, b); }
  friend Term operator-(Term a) { return apply<Op::negate, T>(a); }
  friend Term operator&(Term a, Term b) { return apply<Op::bit_and, T>(a, b); }
  friend Term operator|(Term a, Term b) { return apply<Op::bit_or, T>(a, b); }
  friend Term operator^(Term a, Term b) { return apply<Op::bit_xor, T>(a, b); }
  friend Term operator<<(Term a, Term b) { return apply<Op::shift_left, T>(a, b); }
  friend Term operator>>(Term a, Term b) { return apply<Op::shift_right, T>(a, b); }
  friend Term<bool> operator==(Term a, Term b) { return apply<Op::equal, bool>(a, b); }
  friend Term<bool> operator!=(Term a, Term b) { return apply<Op::not_equal, bool>(a, b); }
  friend Term<bool> operator<(Term a, Term b) { return apply<Op::less, bool>(a, b); }
  friend Term<bool> operator>(Term a, Term b) { return b < a; }

  friend Term select(Term<bool> condition, Term a, Term b) { return apply<Op::select, T>(a, b, condition); }
  friend Term fma(Term a, Term b, Term c) { return apply<Op::fma, T>(a, b, c); }
  friend Term abs(Term a) { return apply<Op::abs, T>(a); }
  friend Term sqrt(Term a) { return apply<Op::sqrt, T>(a); }
  friend Term trunc(Term a) { return apply<Op::trunc, T>(a); }
  friend Term copysign(Term a, Term b) { return apply<Op::copysign, T>(a, b); }
  friend Term multiply_high(Term a, Term b) { return apply<Op::multiply_high, T>(a, b); }
  friend Term countl_zero(Term a) { return apply<Op::leading_zeros, T>(a); }

 private:
  T known_{};
  detail::Ref ref_;
  bool is_known_ = true;
};

template <class R, class S>
Term<R> convert(Term<S> x) {
  if constexpr (std::is_same_v<R, S>) {
    return x;
  } else {
    return apply<ir::cast_to(detail::type_of<R>()), R>(x);
  }
}

/// The unsigned integer that is as wide as the float T.
template <class T>
using Bits = ir::Wrapping<T>;

template <class T>
Term<Bits<T>> bits_of(Term<T> x) {
  return apply<Op::float_bits, Bits<T>>(x);
}

template <class U>
Term<ir::Floating<U>> with_bits(Term<U> bits) {
  return apply<Op::bits_as_float, ir::Floating<U>>(bits);
}

/// `condition ? rare() : usual`, for tuples of Terms. `rare` runs only where it is needed.
template <class Rare, class... Ts>
std::tuple<Term<Ts>...> cond(Term<bool> condition, Rare rare, const std::tuple<Term<Ts>...>& usual) {
  if (condition.is_known()) return condition.known() ? rare() : usual;
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    const std::array variables{detail::record_variable(std::get<I>(usual).ref())...};
    detail::record_when(condition.ref());
    const std::tuple<Term<Ts>...> instead = rare();
    (detail::record_assign(variables[I], std::get<I>(instead).ref()), ...);
    detail::record_end();
    return std::tuple<Term<Ts>...>{Term<Ts>(detail::record_value_of(variables[I]))...};
  }(std::index_sequence_for<Ts...>{});
}

/// Sets `state = step(state)` while `test(state)`. Those two may use traced Terms only if `state` is one.
template <class T, class Test, class Step>
Term<T> loop(Term<T> state, Test test, Step step) {
  if (state.is_known()) {
    while (test(state).known()) state = step(state);
    return state;
  }
  const detail::Ref variable = detail::record_variable(state.ref());
  detail::record_loop();
  const Term<T> current(detail::record_value_of(variable));
  detail::record_test(test(current).ref());
  detail::record_assign(variable, step(current).ref());
  detail::record_end();
  return Term<T>(detail::record_value_of(variable));
}

}  // namespace upsweep::maths
