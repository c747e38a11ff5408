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
  explicit Variable(const X& first) : fields_(record_fields<T>(first)) {
    for (Ref& field : fields_) field = record_variable(field);
  }

  template <class X>
  void assign(const X& item) {
    const auto values = record_fields<T>(item);
    for (std::size_t f = 0; f < fields_.size(); ++f) record_assign(fields_[f], values[f]);
  }

  [[nodiscard]] auto value() const {
    auto values = fields_;
    for (Ref& field : values) field = record_value_of(field);
    return values_from<T>(values.data());
  }

 private:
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
