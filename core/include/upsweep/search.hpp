// Binary searches of a sorted input. Like `exp`, they record inside a lambda, and elsewhere make lazy expressions.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <upsweep/detail/sought.hpp>
#include <upsweep/views.hpp>
#include <utility>

namespace upsweep {
namespace detail {

/// Items of which those that go before something come first.
struct Partitioned {
  std::size_t count;
  Ref (*goes_before)(const void* context);  ///< Records that test of the item at hand.
  const void* context;
};

/// The position of the first item that does not go before. `part` is null, or the two bounds of what is searched.
UPSWEEP_EXPORT Ref record_partition_point(const Partitioned& items, const Ref* part);

template <class X>
inline constexpr bool kHoldsValue = kIsValue<X> || StructOfValues<X>;
template <class... Xs>
inline constexpr bool kHoldsValue<std::tuple<Xs...>> = (kHoldsValue<Xs> || ...);
template <class A, class B>
inline constexpr bool kHoldsValue<std::pair<A, B>> = kHoldsValue<A> || kHoldsValue<B>;
template <class X>
inline constexpr bool kHoldsValue<Descending<X>> = kHoldsValue<X>;

/// Whether X stands for a T. A key with `descending` in it never does.
template <class X, class T>
consteval bool is_shaped_like() {
  if constexpr (SameLength<X, T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (is_shaped_like<Field<I, X>, Field<I, T>>() && ...);
    }(Indices<T>{});
  } else if constexpr (Tuple<X> || kIsDescending<X>) {
    return false;
  } else {
    return kSameShape<Item<X>, T>;
  }
}

enum class Bound : bool { lower, upper };

template <Bound Which, class Sorted, class Key>
class Search {
 public:
  Search(Sorted sorted, Key key) : sorted_(std::move(sorted)), key_(std::move(key)) {}

  /// Now if it is inside a lambda, and otherwise as an expression.
  template <class... Xs>
  [[nodiscard]] auto on(const Xs&... xs) const {
    if constexpr ((kHoldsValue<Xs> || ...)) {
      static_assert(!(Input<Xs> || ...), "a whole array is not a value inside a lambda: read one item with buffer[i]");
      return (*this)(xs...);
    } else {
      return Lazy<Search, Xs...>(*this, xs...);
    }
  }

  template <class X>
  Value<std::size_t> operator()(const X& v) const {
    return find(v, nullptr);
  }

  template <class First, class Last, class X>
  Value<std::size_t> operator()(const First& first, const Last& last, const X& v) const {
    const std::array part{record_index(first), record_index(last)};
    return find(v, part.data());
  }

 private:
  using T = InputItem<Sorted>;
  using Function = std::remove_cvref_t<decltype(as_order(std::declval<const Key&>()))>;

  template <class X>
  Value<std::size_t> find(const X& v, const Ref* part) const {
    const auto test = [&, goes_before = test_for(v)] { return goes_before(lift(sorted_.trace(Direction::forward))); };
    const auto thunk = [](const void* context) { return (*static_cast<decltype(&test)>(context))(); };
    return Value<std::size_t>(record_partition_point({sorted_.size(), thunk, &test}, part));
  }

  /// What records whether an item goes before the bound. All that depends only on `v` is recorded here, once.
  template <class X>
  [[nodiscard]] auto test_for(const X& v) const {
    if constexpr (kIsComparison<Key>) {
      return [this, sought = lift(v)](const auto& item) {
        if constexpr (Which == Bound::lower) {
          return record_as<bool>(generic(key_.is_before)(item, sought));
        } else {
          return (!Value<bool>(generic(key_.is_before)(sought, item))).ref();
        }
      };
    } else {
      using Fields = decltype(key_fields(key_of(std::declval<const Function&>(), std::declval<ValueOf<T>>())));
      return [this, sought = sought_for<Fields>(v)](const auto& item) {
        std::array<Ref, std::tuple_size_v<Fields>> key;
        std::size_t next = 0;
        for_each_key_field(key_of(as_order(key_), item), false, [&]<class F>(const Value<F>& number, bool descends) {
          key[next++] = record_sortable(number.ref(), infinity_of<F>(), descends);
        });
        return record_goes_before(key.data(), sought.data(), sought.size(), Which == Bound::upper);
      };
    }
  }

  template <class Fields, class X>
  [[nodiscard]] auto sought_for(const X& v) const {
    if constexpr (is_shaped_like<X, T>() && !std::is_same_v<Function, Identity> &&
                  !std::is_same_v<Function, Reversal>) {
      return sought_item<Fields, T>(key_, v);
    } else {
      return sought_key<Fields>(v);
    }
  }

  Sorted sorted_;
  Key key_;
};

}  // namespace detail

/// `lower_bound` gives how many items of `sorted` go before `v`, and `upper_bound` how many do not go after it. `key`
/// is the order that they are in. If `v` has an item's shape, the key is applied to it; otherwise it is a key, or the
/// first fields of one. Numbers of different types compare by their true values.
///
/// With `first` and `last`, only the items from the one up to the other are searched, and the result lies between them.
///
/// The third form is the first again. It goes before the function of `std` where argument-dependent lookup finds both.
#define UPSWEEP_SEARCH(name, bound)                                                                           \
  template <Input Sorted, class V, class Key = detail::Identity>                                              \
  [[nodiscard]] auto name(const Sorted& sorted, const V& v, const Key& key = {}) {                            \
    return detail::Search<detail::Bound::bound, Sorted, Key>(sorted, key).on(v);                              \
  }                                                                                                           \
  template <Input Sorted, detail::Operand First, detail::Operand Last, class V, class Key = detail::Identity> \
  [[nodiscard]] auto name(const Sorted& sorted, const First& first, const Last& last, const V& v,             \
                          const Key& key = {}) {                                                              \
    return detail::Search<detail::Bound::bound, Sorted, Key>(sorted, key).on(first, last, v);                 \
  }                                                                                                           \
  template <Input Sorted, class Key>                                                                          \
  [[nodiscard]] auto name(Sorted sorted, Sorted v, const Key& key) {                                          \
    return detail::Search<detail::Bound::bound, Sorted, Key>(std::move(sorted), key).on(v);                   \
  }

// NOLINTBEGIN(performance-unnecessary-value-param): the third form must have the parameters of the standard's
UPSWEEP_SEARCH(lower_bound, lower)
UPSWEEP_SEARCH(upper_bound, upper)
// NOLINTEND(performance-unnecessary-value-param)

#undef UPSWEEP_SEARCH

}  // namespace upsweep
