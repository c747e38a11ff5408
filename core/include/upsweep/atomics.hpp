// Changes to an item that many others may be changing at once. Each returns what the item held before, and which of
// them goes first is not defined. They are stores in every other way: where a `mask` is false, they do nothing, check
// nothing and return 0.
#pragma once

#include <initializer_list>
#include <type_traits>
#include <upsweep/arithmetic.hpp>
#include <upsweep/buffer.hpp>

namespace upsweep {
namespace detail {

template <class T, Single I, Single X, Single... Expected>
Value<T> update(Op op, const Buffer<T>& buffer, const I& index, const X& value, const Expected&... expected) {
  static_assert(std::is_integral_v<T> && sizeof(T) >= 4,
                "an atomic operation takes a buffer of 32- or 64-bit integers: a sum of floats in any order would not "
                "have the same bits twice, so use a reduce");
  const Ref position = record_index(index);
  const std::initializer_list<Ref> operands{record_as<T>(value), record_as<T>(expected)...};
  return Value<T>(record_atomic(op, buffer.view(), position, operands.begin()));
}

/// Gives `otherwise` where the mask is false.
template <class T, Single M, Single Otherwise, class Update>
Value<T> masked(const M& mask, const Otherwise& otherwise, const Update& update) {
  const Ref held = record_variable(record_as<T>(otherwise));
  when(mask, [&] { record_assign(held, update().ref()); });
  return Value<T>(record_value_of(held));
}

}  // namespace detail

#define UPSWEEP_DETAIL_ATOMIC(name)                                                          \
  template <class T, detail::Single I, detail::Single X>                                     \
  Value<T> name(const Buffer<T>& buffer, const I& index, const X& value) {                   \
    return detail::update(detail::Op::name, buffer, index, value);                           \
  }                                                                                          \
  template <class T, detail::Single I, detail::Single X, detail::Single M>                   \
  Value<T> name(const Buffer<T>& buffer, const I& index, const X& value, const M& mask) {    \
    return detail::masked<T>(mask, constant<0>, [&] { return name(buffer, index, value); }); \
  }

UPSWEEP_DETAIL_ATOMIC(atomic_add)
UPSWEEP_DETAIL_ATOMIC(atomic_min)
UPSWEEP_DETAIL_ATOMIC(atomic_max)
UPSWEEP_DETAIL_ATOMIC(atomic_or)
UPSWEEP_DETAIL_ATOMIC(atomic_and)

#undef UPSWEEP_DETAIL_ATOMIC

/// Writes `desired` if the item holds `expected`, which is then what it returns.
template <class T, detail::Single I, detail::Single E, detail::Single X>
Value<T> atomic_compare_exchange(const Buffer<T>& buffer, const I& index, const E& expected, const X& desired) {
  return detail::update(detail::Op::atomic_compare_exchange, buffer, index, desired, expected);
}

/// Where the mask is false it returns `~expected`, as no exchange was made.
template <class T, detail::Single I, detail::Single E, detail::Single X, detail::Single M>
Value<T> atomic_compare_exchange(const Buffer<T>& buffer, const I& index, const E& expected, const X& desired,
                                 const M& mask) {
  return detail::masked<T>(mask, ~Value<T>(expected),
                           [&] { return atomic_compare_exchange(buffer, index, expected, desired); });
}

}  // namespace upsweep
