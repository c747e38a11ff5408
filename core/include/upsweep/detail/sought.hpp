// What a search looks for, made ready to compare with the keys of its items.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <upsweep/detail/nearest.hpp>
#include <upsweep/order.hpp>
#include <utility>

namespace upsweep::detail {

/// One number of a key: a host number or a Value.
template <class X, bool IsDescending>
struct KeyField {
  using Number = Item<X>;
  static constexpr bool kIsDescending = IsDescending;

  X number;
};

/// A tuple of the numbers that for_each_key_field visits, for code that needs their types.
template <bool IsDescending = false, class X>
auto key_fields(const X& key) {
  if constexpr (kIsDescending<X>) {
    return key_fields<!IsDescending>(key.key);
  } else if constexpr (Compound<X>) {
    return std::apply([](const auto&... fields) { return std::tuple_cat(key_fields<IsDescending>(fields)...); },
                      fields_of(key));
  } else if constexpr (Baked<X>) {
    return key_fields<IsDescending>(X::kValue);
  } else if constexpr (Uniform<X>) {
    return key_fields<IsDescending>(key.trace());
  } else {
    static_assert(Single<X>, "a key is a number, or a tuple or struct of keys, or up::descending(key)");
    return std::tuple(KeyField<decltype(without_enum(key)), IsDescending>{without_enum(key)});
  }
}

/// One number of what is sought, beside a field of the items' key.
struct SoughtField {
  Ref sortable;     ///< Of the nearest number that the field can hold.
  Ref goes_before;  ///< Whether that goes before the number itself.
  Ref goes_after;
};

/// Whether a key's first fields go before those that are sought, or tie with them if `ties_go_before`. The key is as
/// record_sortable gives it.
UPSWEEP_EXPORT Ref record_goes_before(const Ref* key, const SoughtField* sought, std::size_t fields,
                                      bool ties_go_before);

/// `condition ? a : b`.
UPSWEEP_EXPORT SoughtField record_either(Ref condition, const SoughtField& a, const SoughtField& b);

/// `Fields` is the type of the items' key_fields, which alone say what descends. `key` may have fewer.
template <class Fields, class X>
auto sought_key(const X& key) {
  const auto given = key_fields(key);
  constexpr std::size_t kCount = std::tuple_size_v<decltype(given)>;
  static_assert(kCount <= std::tuple_size_v<Fields>,
                "a search looks for an item, a key, or the first fields of a key, and this has too many fields");
  const auto beside = []<class K>(std::type_identity<K>, const auto& number) {
    const auto [value, is_lower, is_higher] = nearest<typename K::Number>(number);
    return SoughtField{record_sortable(value.ref(), infinity_of<typename K::Number>(), K::kIsDescending),
                       (K::kIsDescending ? is_higher : is_lower).ref(),
                       (K::kIsDescending ? is_lower : is_higher).ref()};
  };
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::array<SoughtField, kCount>{
        beside(std::type_identity<Field<I, Fields>>{}, std::get<I>(given).number)...};
  }(std::make_index_sequence<kCount>{});
}

/// The key of something that has the shape of a T. A key function may wrap or round by its argument's type, so it is
/// given a T wherever one has that value.
template <class Fields, class T, class F, class X>
auto sought_item(const F& key, const X& item) {
  auto sought = sought_key<Fields>(key_of(key, lift(item)));
  if constexpr (!std::is_same_v<Item<X>, T> && !SameEncoding<Item<X>, T>) {
    std::array<Ref, kFieldCount<T>> fields;
    std::size_t next = 0;
    Value<bool> differs = constant<false>;
    for_each_field<T>(item, [&]<class N>(std::type_identity<N>, const auto& field) {
      const auto [value, is_lower, is_higher] = nearest<N>(std::get<0>(key_fields(field)).number);
      fields[next++] = value.ref();
      differs = differs || is_lower || is_higher;
    });
    const auto converted = sought_key<Fields>(key_of(key, values_from<T>(fields.data())));
    for (std::size_t f = 0; f < sought.size(); ++f) sought[f] = record_either(differs.ref(), sought[f], converted[f]);
  }
  return sought;
}

}  // namespace upsweep::detail
