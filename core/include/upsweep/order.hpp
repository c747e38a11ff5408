// What the sorts and searches put items in order by: a key function, or a comparison.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <upsweep/operators.hpp>
#include <utility>

namespace upsweep {
namespace detail {

template <class X>
struct Descending {
  X key;
};

template <class X>
inline constexpr bool kIsDescending = false;
template <class X>
inline constexpr bool kIsDescending<Descending<X>> = true;

template <class F>
struct Comparison {
  F is_before;
};

template <class F>
inline constexpr bool kIsComparison = false;
template <class F>
inline constexpr bool kIsComparison<Comparison<F>> = true;

struct Reversal {
  template <class X>
  constexpr auto operator()(const X& key) const {
    return Descending<decltype(owned(key))>{owned(key)};
  }
};

using Identity = std::remove_const_t<decltype(identity)>;

/// The unsigned integer whose order is the number's. For a float, `infinity` is the bits of that, and otherwise 0.
UPSWEEP_EXPORT Ref record_sortable(Ref number, std::uint64_t infinity, bool is_descending);

template <Element T>
consteval std::uint64_t infinity_of() {
  if (std::is_same_v<T, half>) return 0x7C00;
  if (std::is_same_v<T, bfloat16>) return 0x7F80;
  if (std::is_same_v<T, float>) return 0x7F80'0000;
  return std::is_same_v<T, double> ? 0x7FF0'0000'0000'0000 : 0;
}

/// Calls `visit(number, is_descending)` for each number of a key, the most significant first.
template <class X, class Visit>
void for_each_key_field(const X& key, bool is_descending, const Visit& visit) {
  if constexpr (kIsDescending<X>) {
    for_each_key_field(key.key, !is_descending, visit);
  } else if constexpr (StdArray<X>) {
    for (const auto& element : key) for_each_key_field(element, is_descending, visit);
  } else if constexpr (Compound<X>) {
    std::apply([&](const auto&... fields) { (for_each_key_field(fields, is_descending, visit), ...); }, fields_of(key));
  } else if constexpr (Uniform<X>) {
    for_each_key_field(key.trace(), is_descending, visit);
  } else {
    static_assert(Single<X>, "a key is a number, or a tuple or struct of keys, or up::descending(key)");
    visit(Value<Item<X>>(key), is_descending);
  }
}

/// `std::less` and `std::greater` stand for the two orders of whole items, which also have a place for NaN.
template <class Key>
decltype(auto) as_order(const Key& key) {
  if constexpr (std::is_same_v<Generic<Key>, std::less<>> || std::is_same_v<Key, std::ranges::less>) {
    return Identity{};
  } else if constexpr (std::is_same_v<Generic<Key>, std::greater<>> || std::is_same_v<Key, std::ranges::greater>) {
    return Reversal{};
  } else {
    return key;
  }
}

/// Whether F takes two items, and not one.
template <class F, class X>
consteval bool takes_two_items() {
  // To ask that compiles a function's body for them, which a function of two fields may not bear.
  if constexpr (kTakesFields<const Generic<F>&, X> || std::is_invocable_v<const Generic<F>&, X>) {
    return false;
  } else {
    return std::is_invocable_v<const Generic<F>&, X, X>;
  }
}

template <class F, class X>
auto key_of(const F& key, const X& item) {
  static_assert(!takes_two_items<F, X>(), "a key function takes one item: wrap a comparison of two in up::compare");
  return call_spread(key, item);
}

template <class T>
inline constexpr bool kIsIntegers = std::is_integral_v<T>;
template <class... Ts>
inline constexpr bool kIsIntegers<std::tuple<Ts...>> = (kIsIntegers<Ts> && ...);
template <Record T>
inline constexpr bool kIsIntegers<T> = kIsIntegers<FieldsOf<T>>;
template <class T, std::size_t N>
inline constexpr bool kIsIntegers<std::array<T, N>> = kIsIntegers<T>;

/// An order, as the library takes it.
struct Order {
  enum class Form : std::uint8_t {
    key,         ///< `call` takes an item, and gives record_sortable of each number of its key.
    whole_key,   ///< The same, where items with equal keys are the same.
    comparison,  ///< `call` takes two items, and gives whether the first goes before the second.
  };

  Call call;  ///< It has only Stage::order.
  Form form;
  std::size_t fields;  ///< How many of an item's fields it takes, from the first.
};

/// Records the order of items of the host type T.
template <class T, class Key>
class OrderOf {
 public:
  /// The key must outlive this.
  explicit OrderOf(const Key& key) : key_(as_order(key)) {}

  void operator()(Stage /*order*/) const {
    const auto first = record_parameters<T>();
    if constexpr (kIsComparison<Function>) {
      const auto second = record_parameters<T>();
      record_results<bool>(generic(key_.is_before)(first, second));
    } else {
      for_each_key_field(key_of(key_, first), false, []<class F>(const Value<F>& number, bool is_descending) {
        record_result(record_sortable(number.ref(), infinity_of<F>(), is_descending));
      });
    }
  }

  /// It points to this.
  [[nodiscard]] Order order(Primitive primitive) const {
    constexpr bool kIsWhole =
        kIsIntegers<T> && (std::is_same_v<Function, Identity> || std::is_same_v<Function, Reversal>);
    constexpr auto kKeyed = kIsWhole ? Order::Form::whole_key : Order::Form::key;
    return {describe(primitive, 0, 0, *this), kIsComparison<Function> ? Order::Form::comparison : kKeyed,
            kFieldCount<T>};
  }

 private:
  using Held = decltype(as_order(std::declval<const Key&>()));
  using Function = std::remove_cvref_t<Held>;

  Held key_;
};

}  // namespace detail

/// Reverses the order of keys, but not of ties. Pass it as the key function, or call it on a key or a field of one.
inline constexpr detail::Reversal descending;  // NOLINT(readability-identifier-naming): it is used as a function

/// Orders by `is_before(a, b)`, a strict weak order of whole items. A key function is quicker.
template <class F>
constexpr auto compare(F is_before) {
  return detail::Comparison<F>{std::move(is_before)};
}

}  // namespace upsweep
