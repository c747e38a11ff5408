// An item is one number or a tuple of items. These helpers walk that shape.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <upsweep/value.hpp>
#include <utility>

namespace upsweep::detail {

template <class T>
inline constexpr bool kIsTuple = false;
template <class... Ts>
inline constexpr bool kIsTuple<std::tuple<Ts...>> = true;
template <class A, class B>
inline constexpr bool kIsTuple<std::pair<A, B>> = true;

template <class T>
concept Tuple = kIsTuple<T>;

template <class T>
using Indices = std::make_index_sequence<std::tuple_size_v<T>>;

template <std::size_t I, class T>
using Field = std::remove_cvref_t<std::tuple_element_t<I, T>>;

template <class A, class B>
concept SameLength = Tuple<A> && Tuple<B> && std::tuple_size_v<A> == std::tuple_size_v<B>;

/// The host type that X stands for: `float` for a Value<float> or a Scalar<float>, and so on through tuples.
template <class X>
struct ItemOf {
  static_assert(Element<X>, "an item is a number, a traced value, a Scalar, or a std::tuple of those");
  using Is = X;
};
template <class X>
using Item = typename ItemOf<std::remove_cvref_t<X>>::Is;
template <class X>
  requires requires { typename X::Item; }
struct ItemOf<X> {
  using Is = typename X::Item;
};
template <class... Xs>
struct ItemOf<std::tuple<Xs...>> {
  using Is = std::tuple<Item<Xs>...>;
};
template <class A, class B>
struct ItemOf<std::pair<A, B>> {
  using Is = std::tuple<Item<A>, Item<B>>;
};

/// The number of plain numbers in the host type T.
template <class T>
inline constexpr std::size_t kFieldCount = 1;
template <class... Ts>
inline constexpr std::size_t kFieldCount<std::tuple<Ts...>> = (kFieldCount<Ts> + ... + 0);

/// Builds an item in the shape of T from `make(std::type_identity<field>)`, called from left to right.
template <class T, class Make>
auto generate(Make&& make) {
  if constexpr (Tuple<T>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::tuple<decltype(generate<Field<I, T>>(make))...>{generate<Field<I, T>>(make)...};
    }(Indices<T>{});
  } else {
    return make(std::type_identity<T>{});
  }
}

/// Calls `visit(std::type_identity<field of T>, field of x)` from left to right.
template <class T, class X, class Visit>
void for_each_field(const X& x, Visit&& visit) {
  if constexpr (Uniform<X> && !Baked<X>) {
    for_each_field<T>(x.trace(), visit);
  } else if constexpr (SameLength<T, X>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (for_each_field<Field<I, T>>(std::get<I>(x), visit), ...);
    }(Indices<T>{});
  } else if constexpr (!Tuple<T> && Single<X>) {
    visit(std::type_identity<T>{}, x);
  } else {
    static_assert(kNever<T, X>, "the operator's result and init must have the same shape as the input's items");
  }
}

/// Gives `item`, converted to the host type T, as what the function being traced returns.
template <class T, class X>
void record_results(const X& item) {
  for_each_field<T>(item,
                    []<class F>(std::type_identity<F>, const auto& field) { record_result(record_as<F>(field)); });
}

/// The next item, in the shape of T, that the function being traced is called with.
template <class T>
auto record_parameters() {
  return generate<T>([]<class F>(std::type_identity<F>) { return Value<F>(record_parameter()); });
}

/// Applies `f` to the matching fields of two tuples.
template <Tuple A, Tuple B, class F>
auto field_by_field(const A& a, const B& b, const F& f) {
  static_assert(SameLength<A, B>, "the two tuples must have the same number of fields");
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::tuple<decltype(f(std::get<I>(a), std::get<I>(b)))...>{f(std::get<I>(a), std::get<I>(b))...};
  }(Indices<A>{});
}

/// Turns what a lambda returned into Values. A host number keeps its own type.
template <class X>
auto lift(const X& x) {
  static_assert(!Input<X>, "a whole array is not a value inside a lambda: read one item with buffer[i]");
  if constexpr (Uniform<X>) {
    return x.trace();
  } else if constexpr (Tuple<X>) {
    return std::apply([](const auto&... fields) { return std::tuple<decltype(lift(fields))...>{lift(fields)...}; }, x);
  } else {
    return Value<Item<X>>(x);
  }
}

template <class F, class X, class... Leading>
inline constexpr bool kTakesFields = false;
template <class F, class... Xs, class... Leading>
inline constexpr bool kTakesFields<F, std::tuple<Xs...>, Leading...> = std::is_invocable_v<F, Leading..., Xs...>;

/// Calls `f(leading..., item)`. A tuple is spread over separate arguments, unless `f` takes only the whole.
template <class F, class X, class... Leading>
auto call_spread(F& f, X item, Leading... leading) {
  if constexpr (kTakesFields<F&, X, Leading...>) {
    return std::apply([&](auto... fields) { return f(std::move(leading)..., std::move(fields)...); }, item);
  } else {
    static_assert(std::is_invocable_v<F&, Leading..., X>,
                  "the function cannot take this input's items: give it one `auto` parameter for each, as it is called "
                  "with up::Value<T> and not with plain numbers");
    return f(std::move(leading)..., std::move(item));
  }
}

}  // namespace upsweep::detail
