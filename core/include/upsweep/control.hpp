// Branches and loops inside a lambda.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <upsweep/buffer.hpp>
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

/// A `cond` with no result acts only by its stores. Whatever else its body changes is on the host, for every item.
template <class Record>
void require_stores(const Record& record) {
  const std::size_t before = stores_recorded();
  record();
  if (stores_recorded() == before) refuse_idle_cond();
}

}  // namespace detail

/// Runs `then()` for the items where the condition holds. Elsewhere it reads and stores nothing.
template <detail::Single C, class Then>
void cond(const C& condition, Then then) {
  static_assert(std::is_void_v<decltype(then())>, "a cond that gives a value needs a callable for each side");
  detail::require_stores([&] { detail::when(condition, [&] { then(); }); });
}

/// `condition ? then() : otherwise()`. Only one side runs. They return nothing, or values or tuples as for `select`.
template <detail::Single C, class Then, class Otherwise>
auto cond(const C& condition, Then then, Otherwise otherwise) {
  static_assert(std::is_void_v<decltype(then())> == std::is_void_v<decltype(otherwise())>,
                "both sides of cond must return a value, or neither");
  const Value<bool> holds = condition;
  const auto record_sides = [&](const auto& first, const auto& second) {
    detail::when(holds, first);
    detail::when(detail::operate<detail::Op::is_zero, detail::Rule::common>(holds), second);
  };
  if constexpr (std::is_void_v<decltype(then())>) {
    detail::require_stores([&] { record_sides([&] { then(); }, [&] { otherwise(); }); });
  } else {
    using T = detail::Item<decltype(detail::Select{}(holds, then(), otherwise()))>;
    detail::Variable<T> result(
        detail::generate<T>([]<class F>(std::type_identity<F>) { return Value<F>(constant<0>); }));
    record_sides([&] { result.assign(then()); }, [&] { result.assign(otherwise()); });
    return result.value();
  }
}

/// Repeats `state = step(state)` while `test(state)`, and returns the state: a value or a tuple, which keeps its type.
/// A tuple reaches the two functions as separate arguments, unless they take only one.
template <class State, class Test, class Step>
auto loop(const State& first, Test test, Step step) {
  detail::Variable<detail::Item<State>> state(first);
  detail::record_loop();
  detail::record_body([&] {
    const auto current = state.value();
    detail::record_test(detail::record_as<bool>(detail::call_spread(test, current)));
    state.assign(detail::call_spread(step, current));
  });
  return state.value();
}

}  // namespace upsweep
