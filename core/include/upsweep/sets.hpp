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

}  // namespace detail

/// The first item of each run of equal keys. `in` need not be sorted, and `out` may be `in`.
template <Input In, Output Out, class Key = detail::Identity>
Scalar<std::size_t> unique(const Queue& queue, const In& in, const Out& out, const Key& key = {}) {
  detail::Cell count = detail::allocate_cell(queue.state(), detail::Primitive::unique, 1);
  detail::with_sorting<detail::InputItem<In>>(detail::Primitive::unique, in, in, out, key, [&](const auto& sorting) {
    detail::submit_unique(*queue.state(), sorting, count.view);
  });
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
