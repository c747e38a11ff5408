// Sorted inputs as sets. Keys are equal as they are for `sort`. Each call writes to the start of `out`, and returns how
// many results there were. If `out` has no room for them all, the queue's next wait throws `out_of_range`.
#pragma once

#include <cstddef>
#include <type_traits>
#include <upsweep/sort.hpp>
#include <utility>

namespace upsweep {
namespace detail {

UPSWEEP_EXPORT void submit_unique(QueueState& queue, const Sorting& sorting, const View& count);
/// The primitive says which. `second` has only a `load`.
UPSWEEP_EXPORT void submit_set_operation(QueueState& queue, const Sorting& sorting, const Call& second,
                                         const View& count);

template <class A, class B, class Out, class Key>
Scalar<std::size_t> set_operation(const Queue& queue, Primitive primitive, const A& a, const B& b, const Out& out,
                                  const Key& key) {
  using T = InputItem<A>;
  static_assert(std::is_same_v<T, InputItem<B>> || SameEncoding<T, InputItem<B>>,
                "a set operation takes two inputs of one type: convert one with up::cast<T>");
  const Moving<T, T, B, Out> second{b, out};
  Cell count = allocate_cell(queue.state(), primitive, 1);
  with_sorting<T>(primitive, a, a, out, key, [&](const auto& sorting) {
    submit_set_operation(*queue.state(), sorting, second.call(primitive), count.view);
  });
  return Scalar<std::size_t>(std::move(count));
}

/// An order under which items of type T tie where `key` holds, if that is a test of equality.
template <class T, class Key>
decltype(auto) as_order_of_runs(const Key& key) {
  if constexpr (std::is_same_v<Generic<Key>, std::equal_to<>> || std::is_same_v<Key, std::ranges::equal_to>) {
    return Identity{};
  } else if constexpr (takes_two_items<std::remove_cvref_t<decltype(as_order(key))>, ValueOf<T>>()) {
    return compare([&key](const auto& a, const auto& b) {
      return operate<Op::is_zero, Rule::common>(Value<bool>(generic(key)(a, b)));
    });
  } else {
    return key;
  }
}

}  // namespace detail

/// The first item of each run of equal keys. `in` need not be sorted, and `out` may be `in`. In the place of an order
/// it also takes a test of whether two items are equal, as `std::unique` does.
template <Input In, Output Out, class Key = detail::Identity>
Scalar<std::size_t> unique(const Queue& queue, const In& in, const Out& out, const Key& key = {}) {
  detail::Cell count = detail::allocate_cell(queue.state(), detail::Primitive::unique, 1);
  detail::with_sorting<detail::InputItem<In>>(
      detail::Primitive::unique, in, in, out, detail::as_order_of_runs<detail::InputItem<In>>(key),
      [&](const auto& sorting) { detail::submit_unique(*queue.state(), sorting, count.view); });
  return Scalar<std::size_t>(std::move(count));
}

/// Of a key that `a` has m times and `b` n times: all of a's, and then the last n - m of b's.
template <Input A, Input B, Output Out, class Key = detail::Identity>
Scalar<std::size_t> set_union(const Queue& queue, const A& a, const B& b, const Out& out, const Key& key = {}) {
  return detail::set_operation(queue, detail::Primitive::set_union, a, b, out, key);
}

/// Of such a key, the first min(m, n) of a's.
template <Input A, Input B, Output Out, class Key = detail::Identity>
Scalar<std::size_t> set_intersection(const Queue& queue, const A& a, const B& b, const Out& out, const Key& key = {}) {
  return detail::set_operation(queue, detail::Primitive::set_intersection, a, b, out, key);
}

/// Of such a key, the last m - n of a's.
template <Input A, Input B, Output Out, class Key = detail::Identity>
Scalar<std::size_t> set_difference(const Queue& queue, const A& a, const B& b, const Out& out, const Key& key = {}) {
  return detail::set_operation(queue, detail::Primitive::set_difference, a, b, out, key);
}

}  // namespace upsweep
