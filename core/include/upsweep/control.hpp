// Branches and loops inside a lambda.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <upsweep/detail/expression.hpp>

namespace upsweep {
namespace detail {

/// An item of the host type T that a region can change.
template <class T>
class Variable {
 public:
  template <class X>
  explicit Variable(const X& first) {
    each_field(first, [](Ref& field, Ref value) { field = record_variable(value); });
  }

  template <class X>
  void assign(const X& item) {
    each_field(item, record_assign);
  }

  [[nodiscard]] auto value() const {
    std::size_t next = 0;
    return generate<T>([&]<class F>(std::type_identity<F>) { return Value<F>(record_value_of(fields_[next++])); });
  }

 private:
  template <class X, class Visit>
  void each_field(const X& item, const Visit& visit) {
    std::size_t next = 0;
    for_each_field<T>(
        item, [&]<class F>(std::type_identity<F>, const auto& field) { visit(fields_[next++], record_as<F>(field)); });
  }

  std::array<Ref, kFieldCount<T>> fields_;
};

}  // namespace detail

/// Runs `then()` for the items where the condition holds. Elsewhere it reads and stores nothing.
template <detail::Single C, class Then>
void cond(const C& condition, Then then) {
  static_assert(std::is_void_v<decltype(then())>, "a cond that gives a value needs a callable for each side");
  detail::record_when(detail::record_as<bool>(condition));
  then();
  detail::record_end();
}

/// `condition ? then() : otherwise()`. Only one side runs. They return nothing, or values or tuples as for `select`.
template <detail::Single C, class Then, class Otherwise>
auto cond(const C& condition, Then then, Otherwise otherwise) {
  static_assert(std::is_void_v<decltype(then())> == std::is_void_v<decltype(otherwise())>,
                "both sides of cond must return a value, or neither");
  const Value<bool> holds = condition;
  if constexpr (std::is_void_v<decltype(then())>) {
    cond(holds, then);
    cond(detail::operate<detail::Op::is_zero, detail::Rule::common>(holds), otherwise);
  } else {
    using T = detail::Item<decltype(detail::Select{}(holds, then(), otherwise()))>;
    detail::Variable<T> result(
        detail::generate<T>([]<class F>(std::type_identity<F>) { return Value<F>(constant<0>); }));
    cond(holds, [&] { result.assign(then()); }, [&] { result.assign(otherwise()); });
    return result.value();
  }
}

/// Repeats `state = step(state)` while `test(state)`, and returns the state: a value or a tuple, which keeps its type.
/// A tuple reaches the two functions as separate arguments, unless they take only one.
template <class State, class Test, class Step>
auto loop(const State& first, Test test, Step step) {
  detail::Variable<detail::Item<State>> state(first);
  detail::record_loop();
  const auto current = state.value();
  detail::record_test(detail::record_as<bool>(detail::call_spread(test, current)));
  state.assign(detail::call_spread(step, current));
  detail::record_end();
  return state.value();
}

}  // namespace upsweep
