// An item is one number, or a tuple or record of items. These helpers walk that shape.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <upsweep/detail/records.hpp>
#include <upsweep/detail/standard_functions.hpp>
#include <upsweep/detail/typed_values.hpp>
#include <upsweep/value.hpp>
#include <utility>

namespace upsweep::detail {

template <class T>
inline constexpr bool kHasValueFields = kIsComplexValue<T> || requires(const T& item) { item.upsweep_fields(); };
template <class T, std::size_t N>
inline constexpr bool kHasValueFields<std::array<T, N>> = kIsValue<T> || kHasValueFields<T>;

/// What stands for a record inside a lambda.
template <class T>
concept StructOfValues = kHasValueFields<T>;

template <class T>
inline constexpr bool kIsTuple = false;
template <class... Ts>
inline constexpr bool kIsTuple<std::tuple<Ts...>> = true;
template <class A, class B>
inline constexpr bool kIsTuple<std::pair<A, B>> = true;

template <class T>
concept Tuple = kIsTuple<T>;

template <class T>
concept Compound = Tuple<T> || Record<T> || StructOfValues<T>;

/// What the built-in operators take field by field.
template <class T>
concept Divisible = Compound<T> && !Indivisible<T>;

/// As a tuple. One of a long array is slow to compile, so what walks an item goes through an array by a loop.
template <Compound X>
constexpr auto fields_of(const X& x) {
  if constexpr (Struct<X>) {
    return std::apply([&](auto... members) { return std::make_tuple(as_field(x.*members)...); },
                      Description<X>::members());
  } else if constexpr (StdArray<X>) {
    return std::apply([](const auto&... elements) { return std::make_tuple(elements...); }, x);
  } else if constexpr (AnyComplex<X>) {
    return std::make_tuple(x.real(), x.imag());
  } else if constexpr (ScopedEnum<X>) {
    return std::make_tuple(number_of(x));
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

template <class A, class B>
concept ArraysOfOneLength = StdArray<A> && StdArray<B> && std::tuple_size_v<A> == std::tuple_size_v<B>;

/// The host type that X stands for: `float` for a Value<float> or a Scalar<float>, and so on through tuples.
template <class X>
struct ItemOf {
  static_assert(Element<X> || Record<X>,
                "an item is a number, a std::complex of float or double, a traced value, a Scalar, or a std::tuple or "
                "std::array of those; to use a struct, register it with UPSWEEP_STRUCT(Name, fields...)");
  using Is = X;
};
template <class X>
using Item = typename ItemOf<std::remove_cvref_t<X>>::Is;
template <class X>
  requires(!Struct<X>) && requires { typename X::Item; }
struct ItemOf<X> {
  using Is = typename X::Item;
};
template <Input X>
  requires(!requires { typename X::Item; })
struct ItemOf<X> {
  using Is = Item<decltype(std::declval<const X&>().trace(Direction::forward))>;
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
template <class X, std::size_t N>
struct ItemOf<std::array<X, N>> {
  using Is = std::array<Item<X>, N>;
};
template <std::floating_point T>
struct ItemOf<std::complex<Value<T>>> {
  using Is = std::complex<T>;
};

/// Whether two host types are both real, both complex, the same record, or tuples or arrays whose fields match in this
/// way. With `MixesReal`, a real number also matches a complex one.
template <class A, class B, bool MixesReal = false>
inline constexpr bool kSameShape =
    std::is_same_v<A, B> ||
    ((Element<A> || HostComplex<A>) && (Element<B> || HostComplex<B>) && (MixesReal || Element<A> == Element<B>));
template <class... As, class... Bs, bool MixesReal>
  requires(sizeof...(As) == sizeof...(Bs))
inline constexpr bool kSameShape<std::tuple<As...>, std::tuple<Bs...>, MixesReal> =
    (kSameShape<As, Bs, MixesReal> && ...);
template <class A, class B, std::size_t N, bool MixesReal>
inline constexpr bool kSameShape<std::array<A, N>, std::array<B, N>, MixesReal> = kSameShape<A, B, MixesReal>;

/// The number of plain numbers in the host type T.
template <class T>
inline constexpr std::size_t kFieldCount = 1;
template <class... Ts>
inline constexpr std::size_t kFieldCount<std::tuple<Ts...>> = (kFieldCount<Ts> + ... + 0);
template <Record T>
inline constexpr std::size_t kFieldCount<T> = kFieldCount<FieldsOf<T>>;
template <class T, std::size_t N>
inline constexpr std::size_t kFieldCount<std::array<T, N>> = N * kFieldCount<T>;

/// Builds an item in the shape of T from `make(std::type_identity<field>)`, called from left to right.
template <class T, class Make>
constexpr auto generate(Make&& make) {
  if constexpr (Tuple<T>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::tuple<decltype(generate<Field<I, T>>(make))...>{generate<Field<I, T>>(make)...};
    }(Indices<T>{});
  } else if constexpr (StdArray<T>) {
    std::array<decltype(generate<typename T::value_type>(make)), std::tuple_size_v<T>> elements{};
    for (auto& element : elements) element = generate<typename T::value_type>(make);
    return elements;
  } else if constexpr (HostComplex<T>) {
    const auto [re, im] = generate<FieldsOf<T>>(make);
    return complex_from<typename T::value_type>(re, im);
  } else if constexpr (ScopedEnum<T>) {
    return enum_from<T>(make(std::type_identity<std::underlying_type_t<T>>{}));
  } else if constexpr (Struct<T>) {
    auto fields = generate<FieldsOf<T>>(make);
    if constexpr (std::is_same_v<decltype(fields), FieldsOf<T>>) {
      T item{};
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        (copy_field(item.*std::get<I>(Description<T>::members()), std::get<I>(fields)), ...);
      }(Indices<FieldsOf<T>>{});
      return item;
    } else {
      return std::apply([](const auto&... values) { return typename Description<T>::Values{values...}; }, fields);
    }
  } else {
    return make(std::type_identity<T>{});
  }
}

template <class... Xs>
constexpr void refuse_mixed_enum() {
  static_assert(kNever<Xs...>,
                "an enum class is not a number, and only compares with its own type: convert with up::cast<int>(value) "
                "or up::cast<Name>(number)");
}

/// Calls `visit(std::type_identity<field of T>, field of x)` from left to right.
template <class T, class X, class Visit>
constexpr void for_each_field(const X& x, Visit&& visit) {
  if constexpr (Uniform<X> && !Baked<X>) {
    for_each_field<T>(x.trace(), visit);
  } else if constexpr (ArraysOfOneLength<T, X>) {
    for (const auto& element : x) for_each_field<typename T::value_type>(element, visit);
  } else if constexpr (HostComplex<T> && (AnyComplex<X> || Single<X>)) {
    visit(std::type_identity<typename T::value_type>{}, real_part(x));
    visit(std::type_identity<typename T::value_type>{}, imaginary_part(x));
  } else if constexpr (Record<T> && (Tuple<X> || StdArray<X> || std::is_same_v<Item<X>, T>)) {
    for_each_field<FieldsOf<T>>(fields_of(x), visit);
  } else if constexpr (Tuple<T> && StdArray<X>) {
    for_each_field<T>(fields_of(x), visit);
  } else if constexpr (SameLength<T, X>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (for_each_field<Field<I, T>>(std::get<I>(x), visit), ...);
    }(Indices<T>{});
  } else if constexpr (!Compound<T> && Single<X>) {
    visit(std::type_identity<T>{}, x);
  } else if constexpr (Element<T> && AnyComplex<X>) {
    static_assert(kNever<T, X>, "a complex number does not convert to a real one: take up::real, up::imag or up::abs");
  } else if constexpr (ScopedEnum<T> || AnyEnum<X>) {
    refuse_mixed_enum<T, X>();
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

/// `item`, converted to the host type T, as Values.
template <class T, class X>
constexpr auto values_as(const X& item) {
  return values_from<T>(record_fields<T>(item).data());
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
inline constexpr bool kIsOnHost = Enumerator<X> || std::is_same_v<Item<X>, X>;
template <class... Xs>
inline constexpr bool kIsOnHost<std::tuple<Xs...>> = (kIsOnHost<std::remove_cvref_t<Xs>> && ...);
template <class A, class B>
inline constexpr bool kIsOnHost<std::pair<A, B>> = kIsOnHost<std::tuple<A, B>>;
template <class X, std::size_t N>
inline constexpr bool kIsOnHost<std::array<X, N>> = kIsOnHost<X>;

/// The record T with these fields, converted. It is a plain T if they are all plain numbers.
template <Record T, Tuple Fields>
constexpr auto assemble(const Fields& fields) {
  if constexpr (kIsOnHost<Fields>) {
    std::array<std::uint64_t, kFieldCount<T>> bits{};
    std::size_t next = 0;
    for_each_field<T>(fields, [&]<class F>(std::type_identity<F>, const auto& field) {
      bits[next++] = compute_cast(number_for<F>(without_enum(field)), type_of<F>());
    });
    next = 0;
    return generate<T>([&]<class F>(std::type_identity<F>) { return from_bits<F>(bits[next++]); });
  } else {
    return values_as<T>(fields);
  }
}

/// Applies `f` to the matching fields of two tuples, two arrays or two structs.
template <Tuple A, Tuple B, class F>
constexpr auto field_by_field(const A& a, const B& b, const F& f) {
  static_assert(SameLength<A, B>, "the two tuples must have the same number of fields");
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::tuple<decltype(f(std::get<I>(a), std::get<I>(b)))...>{f(std::get<I>(a), std::get<I>(b))...};
  }(Indices<A>{});
}

template <class A, std::size_t N, class B, std::size_t M, class F>
constexpr auto field_by_field(const std::array<A, N>& a, const std::array<B, M>& b, const F& f) {
  static_assert(N == M, "the two arrays must have the same length");
  std::array<decltype(f(a[0], b[0])), N> results{};
  for (std::size_t i = 0; i < N; ++i) results[i] = f(a[i], b[i]);
  return results;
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
  } else if constexpr (Record<Item<X>>) {
    return values_as<Item<X>>(x);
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
auto call_spread(F& f, X item, Leading... leading) {  // NOLINT(performance-unnecessary-value-param): f may take it
  if constexpr (TypedStandard<F>) {
    using T = ArgumentOf<F>;
    const auto converting = []<class... Xs>(const Xs&... values) {
      using Given = std::invoke_result_t<F&, std::conditional_t<true, T, Xs>...>;
      return values_as<Given>(Generic<F>{}(values_as<T>(values)...));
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

/// What stands for a T inside a lambda: a Value, or a tuple, array or struct of them.
template <class T>
using ValueOf = decltype(detail::values_from<detail::Item<detail::AsField<std::remove_reference_t<T>>>>(nullptr));

}  // namespace upsweep
