// An item is one number, or a tuple or registered struct of items. These helpers walk that shape.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <upsweep/detail/standard_functions.hpp>
#include <upsweep/value.hpp>
#include <utility>

/// Makes argument-dependent lookup search the global namespace too, for what UPSWEEP_STRUCT declares.
struct UpsweepLookup {};

namespace upsweep {

/// A struct that UPSWEEP_STRUCT has registered.
template <class T>
concept Struct = std::is_class_v<T> && requires { upsweep_struct(std::type_identity<T>{}, UpsweepLookup{}); };

}  // namespace upsweep

namespace upsweep::detail {

template <Struct T>
using Description = decltype(upsweep_struct(std::type_identity<T>{}, UpsweepLookup{}));

/// What stands for a struct inside a lambda.
template <class T>
concept StructOfValues = requires(const T& item) { item.upsweep_fields(); };

template <class T>
inline constexpr bool kIsTuple = false;
template <class... Ts>
inline constexpr bool kIsTuple<std::tuple<Ts...>> = true;
template <class A, class B>
inline constexpr bool kIsTuple<std::pair<A, B>> = true;

template <class T>
concept Tuple = kIsTuple<T>;

template <class T>
concept Compound = Tuple<T> || Struct<T> || StructOfValues<T>;

template <Compound X>
constexpr auto fields_of(const X& x) {
  if constexpr (Struct<X>) {
    return std::apply([&](auto... members) { return std::make_tuple(x.*members...); }, Description<X>::members());
  } else if constexpr (StructOfValues<X>) {
    return x.upsweep_fields();
  } else {
    return x;
  }
}

template <Compound X>
using FieldsOf = decltype(fields_of(std::declval<X>()));

template <class T>
using Indices = std::make_index_sequence<std::tuple_size_v<T>>;

template <std::size_t I, class T>
using Field = std::remove_cvref_t<std::tuple_element_t<I, T>>;

template <class A, class B>
concept SameLength = Tuple<A> && Tuple<B> && std::tuple_size_v<A> == std::tuple_size_v<B>;

/// The host type that X stands for: `float` for a Value<float> or a Scalar<float>, and so on through tuples.
template <class X>
struct ItemOf {
  static_assert(Element<X> || Struct<X>,
                "an item is a number, a traced value, a Scalar, or a std::tuple of those; to use a struct, register it "
                "with UPSWEEP_STRUCT(Name, fields...)");
  using Is = X;
};
template <class X>
using Item = typename ItemOf<std::remove_cvref_t<X>>::Is;
template <class X>
  requires(!Struct<X>) && requires { typename X::Item; }
struct ItemOf<X> {
  using Is = typename X::Item;
};
template <Enumerator X>
struct ItemOf<X> {
  using Is = decltype(without_enum(X{}));
};
template <class... Xs>
struct ItemOf<std::tuple<Xs...>> {
  using Is = std::tuple<Item<Xs>...>;
};
template <class A, class B>
struct ItemOf<std::pair<A, B>> {
  using Is = std::tuple<Item<A>, Item<B>>;
};

/// Whether two host types are both numbers, the same struct, or tuples whose fields match in this way.
template <class A, class B>
inline constexpr bool kSameShape = Compound<A> || Compound<B> ? std::is_same_v<A, B> : true;
template <class... As, class... Bs>
  requires(sizeof...(As) == sizeof...(Bs))
inline constexpr bool kSameShape<std::tuple<As...>, std::tuple<Bs...>> = (kSameShape<As, Bs> && ...);

/// The number of plain numbers in the host type T.
template <class T>
inline constexpr std::size_t kFieldCount = 1;
template <class... Ts>
inline constexpr std::size_t kFieldCount<std::tuple<Ts...>> = (kFieldCount<Ts> + ... + 0);
template <Struct T>
inline constexpr std::size_t kFieldCount<T> = kFieldCount<FieldsOf<T>>;

/// Builds an item in the shape of T from `make(std::type_identity<field>)`, called from left to right.
template <class T, class Make>
constexpr auto generate(Make&& make) {
  if constexpr (Tuple<T>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::tuple<decltype(generate<Field<I, T>>(make))...>{generate<Field<I, T>>(make)...};
    }(Indices<T>{});
  } else if constexpr (Struct<T>) {
    auto fields = generate<FieldsOf<T>>(make);
    if constexpr (std::is_same_v<decltype(fields), FieldsOf<T>>) {
      T item{};
      std::apply([&](auto... members) { std::tie(item.*members...) = fields; }, Description<T>::members());
      return item;
    } else {
      return std::apply([](const auto&... values) { return typename Description<T>::Values{values...}; }, fields);
    }
  } else {
    return make(std::type_identity<T>{});
  }
}

/// Calls `visit(std::type_identity<field of T>, field of x)` from left to right.
template <class T, class X, class Visit>
constexpr void for_each_field(const X& x, Visit&& visit) {
  if constexpr (Uniform<X> && !Baked<X>) {
    for_each_field<T>(x.trace(), visit);
  } else if constexpr (Struct<T> && (Tuple<X> || std::is_same_v<Item<X>, T>)) {
    for_each_field<FieldsOf<T>>(fields_of(x), visit);
  } else if constexpr (SameLength<T, X>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (for_each_field<Field<I, T>>(std::get<I>(x), visit), ...);
    }(Indices<T>{});
  } else if constexpr (!Compound<T> && Single<X>) {
    visit(std::type_identity<T>{}, x);
  } else {
    static_assert(kNever<T, X>,
                  "an operator's result and init must have the same shape as the input's items, a loop's step as its "
                  "state, and a stored value or a fallback as the buffer's items: give one value for each field");
  }
}

/// Records `item`, converted to the host type T.
template <class T, class X>
constexpr auto record_fields(const X& item) {
  std::array<Ref, kFieldCount<T>> fields;
  std::size_t next = 0;
  for_each_field<T>(item,
                    [&]<class F>(std::type_identity<F>, const auto& field) { fields[next++] = record_as<F>(field); });
  return fields;
}

/// The Values, in the shape of T, that `fields` name.
template <class T>
constexpr auto values_from(const Ref* fields) {
  return generate<T>([&]<class F>(std::type_identity<F>) { return Value<F>(*fields++); });
}

/// Gives `item`, converted to the host type T, as what the function being traced returns.
template <class T, class X>
void record_results(const X& item) {
  for (const Ref field : record_fields<T>(item)) record_result(field);
}

/// The next item, in the shape of T, that the function being traced is called with.
template <class T>
auto record_parameters() {
  return generate<T>([]<class F>(std::type_identity<F>) { return Value<F>(record_parameter()); });
}

/// Whether X is plain numbers throughout.
template <class X>
concept OnHost = std::is_same_v<Item<X>, X>;

/// The struct T with these fields, converted. It is a plain T if they are all plain numbers.
template <Struct T, Tuple Fields>
constexpr auto assemble(const Fields& fields) {
  if constexpr (OnHost<Fields>) {
    std::array<std::uint64_t, kFieldCount<T>> bits{};
    std::size_t next = 0;
    for_each_field<T>(fields, [&]<class F>(std::type_identity<F>, const auto& field) {
      bits[next++] = compute_cast(number_for<F>(field), type_of<F>());
    });
    next = 0;
    return generate<T>([&]<class F>(std::type_identity<F>) { return from_bits<F>(bits[next++]); });
  } else {
    return values_from<T>(record_fields<T>(fields).data());
  }
}

/// Applies `f` to the matching fields of two tuples, or of two structs.
template <Tuple A, Tuple B, class F>
constexpr auto field_by_field(const A& a, const B& b, const F& f) {
  static_assert(SameLength<A, B>, "the two tuples must have the same number of fields");
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::tuple<decltype(f(std::get<I>(a), std::get<I>(b)))...>{f(std::get<I>(a), std::get<I>(b))...};
  }(Indices<A>{});
}

template <Compound A, Compound B, class F>
  requires(!Tuple<A>)
constexpr auto field_by_field(const A& a, const B& b, const F& f) {
  static_assert(std::is_same_v<Item<A>, Item<B>>, "the two structs must be of one type");
  return assemble<Item<A>>(field_by_field(fields_of(a), fields_of(b), f));
}

/// Turns what a lambda returned into Values. A host number keeps its own type.
template <class X>
auto lift(const X& x) {
  static_assert(!Input<X>, "a whole array is not a value inside a lambda: read one item with buffer[i]");
  if constexpr (Uniform<X>) {
    return x.trace();
  } else if constexpr (Tuple<X>) {
    return std::apply([](const auto&... fields) { return std::tuple<decltype(lift(fields))...>{lift(fields)...}; }, x);
  } else if constexpr (Struct<Item<X>>) {
    return values_from<Item<X>>(record_fields<Item<X>>(x).data());
  } else {
    return Value<Item<X>>(x);
  }
}

template <class F, class X, class... Leading>
inline constexpr bool kTakesFields = false;
template <class F, class... Xs, class... Leading>
inline constexpr bool kTakesFields<F, std::tuple<Xs...>, Leading...> = std::is_invocable_v<F, Leading..., Xs...>;

template <class X>
inline constexpr bool kHoldsReference = std::is_reference_v<X>;
template <class... Xs>
inline constexpr bool kHoldsReference<std::tuple<Xs...>> = (kHoldsReference<Xs> || ...);
template <class A, class B>
inline constexpr bool kHoldsReference<std::pair<A, B>> = kHoldsReference<A> || kHoldsReference<B>;

/// A copy that no longer points to anything, as what std::tie gives does.
template <class X>
constexpr auto owned(const X& x) {
  if constexpr (kHoldsReference<X>) {
    return std::apply([](const auto&... fields) { return std::tuple<decltype(owned(fields))...>{owned(fields)...}; },
                      x);
  } else {
    return x;
  }
}

/// For arguments that will not outlive the result.
template <class F, class... Arguments>
auto call_owning(F& f, Arguments&&... arguments) {
  if constexpr (kHoldsReference<std::invoke_result_t<F&, Arguments...>>) {
    return owned(f(std::forward<Arguments>(arguments)...));
  } else {
    return f(std::forward<Arguments>(arguments)...);
  }
}

/// Calls `f(leading..., item)`. A tuple is spread over separate arguments, unless `f` takes only the whole.
template <class F, class X, class... Leading>
auto call_spread(F& f, X item, Leading... leading) {
  if constexpr (TypedStandard<F>) {
    using T = ArgumentOf<F>;
    const auto converting = [](const auto&... values) {
      return Value<std::invoke_result_t<F&, decltype(void(values), T{})...>>(Generic<F>{}(Value<T>(values)...));
    };
    return call_spread(converting, std::move(item), std::move(leading)...);
  } else if constexpr (kTakesFields<F&, X, Leading...>) {
    return std::apply([&](auto... fields) { return call_owning(f, std::move(leading)..., std::move(fields)...); },
                      item);
  } else {
    static_assert(std::is_invocable_v<F&, Leading..., X>,
                  "the function cannot take this input's items: give it one `auto` parameter for each, as it is called "
                  "with up::Value<T> and not with plain numbers");
    return call_owning(f, std::move(leading)..., std::move(item));
  }
}

}  // namespace upsweep::detail

namespace upsweep {

/// What stands for a T inside a lambda: a Value, or a tuple or struct of them.
template <class T>
using ValueOf = decltype(detail::values_from<detail::Item<T>>(nullptr));

}  // namespace upsweep
