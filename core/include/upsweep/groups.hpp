// Segments whose items may lie anywhere: those that name one bin, or have one key. Each is taken in its input order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <upsweep/sort.hpp>
#include <utility>

namespace upsweep {
namespace detail {

/// The `load` of `indices` gives an integer of any type. With `rows`, there is one for each of those.
UPSWEEP_EXPORT void submit_by_index(QueueState& queue, const Call& call, const Call& indices, const Cut* rows);
/// The same `load`. Its `store` takes a count, which may be at most `most`.
UPSWEEP_EXPORT void submit_histogram(QueueState& queue, const Call& call, std::uint64_t most);
/// A reduce stores each group's key through `keys`, and their number to `groups`.
UPSWEEP_EXPORT void submit_group_by(QueueState& queue, const Call& call, const Sorting& keys, const View& groups);

template <class Indices, class Out>
using Indexing = Moving<InputItem<Indices>, std::size_t, Indices, Out>;

template <class Indices>
consteval bool are_indices() {
  static_assert(std::is_integral_v<InputItem<Indices>>,
                "the indices of bins are integers: convert them with up::cast<T>, or use up::group_by for other keys");
  return true;
}

template <class In, class Indices, class Rows>
struct ByIndex : Segments<In> {
  static_assert(are_indices<Indices>());

  Indices indices;
  Rows rows;  ///< A Cut, or null.

  [[nodiscard]] Indexing<Indices, Discard> indexing() const { return {indices, discard}; }

  [[nodiscard]] const Cut* cut_of_rows() const {
    const Cut* cut = nullptr;
    if constexpr (std::is_same_v<Rows, Cut>) cut = &rows;
    return cut;
  }

  void submit(const Queue& queue, const Call& call) const {
    submit_by_index(*queue.state(), call, indexing().call(call.primitive), cut_of_rows());
  }
};

template <class In, class KeysIn, class KeysOut>
struct GroupBy : Segments<In> {
  KeysIn group_keys;
  KeysOut keys_out;

  Scalar<std::size_t> submit(const Queue& queue, const Call& call) const {
    Cell groups = cell_for_count(queue, call);
    with_sorting<InputItem<KeysIn>>(call.primitive, group_keys, group_keys, keys_out, identity, [&](const auto& keys) {
      submit_group_by(*queue.state(), call, keys, groups.view);
    });
    return Scalar<std::size_t>(std::move(groups));
  }
};

/// Calls `submit(call, most)`, with the last arguments of submit_histogram.
template <class Indices, class Out, class Submit>
void with_histogram(const Indices& indices, const Out& counts, const Submit& submit) {
  using Target = typename Out::Target;
  static_assert(are_indices<Indices>());
  static_assert(kHasSize<Target>, "the output's size is the number of bins, and a sink has no size");
  std::uint64_t most = UINT64_MAX;
  if constexpr (std::is_integral_v<Target>) most = std::numeric_limits<Target>::max();
  const Indexing<Indices, Out> indexing{indices, counts};
  submit(indexing.call(Primitive::histogram), most);
}

}  // namespace detail

/// Item i goes to bin `indices[i]`. A reduce has as many bins as its output has items, and an empty one gets `init`,
/// else the operator's identity. An item that names no bin is left out, and the queue's next wait throws
/// `out_of_range`. A scan writes each item's running result, among those with its index, at its own position.
template <Input In, Input Indices>
auto by_index(In in, Indices indices) {
  return detail::ByIndex<In, Indices, std::nullptr_t>{{std::move(in)}, std::move(indices), nullptr};
}

/// The same with an index for each of some `rows`. A bin is a row too, and each column is combined alone.
template <class In, Input Indices>
auto by_index(detail::Lined<In> rows, Indices indices) {
  return detail::ByIndex<In, Indices, detail::Cut>{{std::move(rows.items)}, std::move(indices), std::move(rows.cut)};
}

/// The items whose keys are equal as for `sort`, wherever they lie. A reduce writes the groups' results, and their keys
/// to `keys_out`, in ascending order of key. If an output has no room for them all, the queue's next wait throws
/// `out_of_range`. A scan writes each item's running result at its own position.
template <Input In, Input Keys, Output KeysOut = detail::Discard>
auto group_by(In in, Keys keys, KeysOut keys_out = discard) {
  return detail::GroupBy<In, Keys, KeysOut>{{std::move(in)}, std::move(keys), std::move(keys_out)};
}

/// Sets `counts[b]` to the number of indices that are b. An index outside the bins is left out, and the queue's next
/// wait throws `out_of_range`, as it does for a count that an integer output cannot hold.
template <Input Indices, Output Out>
void histogram(const Queue& queue, const Indices& indices, const Out& counts) {
  detail::with_histogram(indices, counts, [&](const detail::Call& call, std::uint64_t most) {
    detail::submit_histogram(*queue.state(), call, most);
  });
}

}  // namespace upsweep
