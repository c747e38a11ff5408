// Putting items in order. Every sort is stable, so its bits are the same on every device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>
#include <upsweep/order.hpp>
#include <upsweep/primitives.hpp>

namespace upsweep {
namespace detail {

/// Items, and the order to put them in.
struct Sorting {
  Call items;  ///< `load` gives an item, and `store` takes one.
  Order order;
  std::size_t item_bytes;
  const Cut* cut = nullptr;
  const Call* offsets = nullptr;  ///< As for submit_by_offsets.
};

UPSWEEP_EXPORT void submit_sort(QueueState& queue, const Sorting& sorting);
/// Here `store` takes a position, which may be at most `most`.
UPSWEEP_EXPORT void submit_argsort(QueueState& queue, const Sorting& sorting, std::uint64_t most);
UPSWEEP_EXPORT void submit_top_k(QueueState& queue, const Sorting& sorting);
UPSWEEP_EXPORT void submit_nth_element(QueueState& queue, const Sorting& sorting, std::size_t n);
/// `second` has only a `load`.
UPSWEEP_EXPORT void submit_merge(QueueState& queue, const Sorting& sorting, const Call& second);
/// The order's key is whether an item fails the test.
UPSWEEP_EXPORT void submit_partition(QueueState& queue, const Sorting& sorting, const View& count);

template <class T>
inline constexpr std::size_t kFieldBytes = sizeof(T);
template <class... Ts>
inline constexpr std::size_t kFieldBytes<std::tuple<Ts...>> = (kFieldBytes<Ts> + ... + 0);
template <Record T>
inline constexpr std::size_t kFieldBytes<T> = kFieldBytes<FieldsOf<T>>;
template <class T, std::size_t N>
inline constexpr std::size_t kFieldBytes<std::array<T, N>> = N * kFieldBytes<T>;

template <class In>
using ItemIn = InputItem<ItemsOf<In>>;

/// Records a call that loads a T, and stores a `Stored`. What it is given must outlive it.
template <class T, class Stored, class In, class Out>
struct Moving {
  const In& in;
  const Out& out;

  void operator()(Stage stage) const {
    if (stage == Stage::load) {
      record_results<T>(in.trace(Direction::forward));
    } else {
      out.receive(record_parameters<Stored>(), Direction::forward);
    }
  }

  /// It points to this.
  [[nodiscard]] Call call(Primitive primitive) const { return describe(primitive, in.size(), out.size(), *this); }
};

/// Calls `submit(sorting)` for items that are cut as `keys` is, and begin with its fields.
template <class Stored, class Keys, class In, class Out, class Key, class Submit>
void with_sorting(Primitive primitive, const Keys& keys, const In& in, const Out& out, const Key& key,
                  const Submit& submit) {
  const Moving<InputItem<In>, Stored, In, Out> moving{in, out};
  const OrderOf<ItemIn<Keys>, Key> order(key);
  Sorting sorting{moving.call(primitive), order.order(primitive), kFieldBytes<InputItem<In>>};
  if constexpr (requires { keys.offsets; }) {
    const auto offsets = keys.offsets_trace();
    const Call call = describe(primitive, keys.offsets.size(), kAnySize, offsets);
    sorting.offsets = &call;
    submit(sorting);
  } else if constexpr (requires { keys.cut; }) {
    sorting.cut = &keys.cut;
    submit(sorting);
  } else {
    static_assert(Input<Keys>, "a sort takes a whole input, or its rows, columns, along or by_offsets");
    submit(sorting);
  }
}

/// The greatest position that an output holds exactly.
template <class Target>
consteval std::uint64_t most_position() {
  if constexpr (std::is_integral_v<Target>) {
    return std::numeric_limits<Target>::max();
  } else if constexpr (Element<Target>) {
    static_assert(kNever<Target>, "argsort writes positions: give it a buffer of integers");
    return 0;
  } else {
    return UINT64_MAX;
  }
}

}  // namespace detail

/// Writes the items in ascending order of `key(item)`, with equals in their first order. -0 equals +0, and NaNs are
/// equal and last. Each segment is sorted alone. `out` may be `in`.
template <detail::Foldable In, Output Out, class Key = detail::Identity>
void sort(const Queue& queue, const In& in, const Out& out, const Key& key = {}) {
  detail::with_sorting<detail::ItemIn<In>>(detail::Primitive::sort, in, detail::items_of(in), out, key,
                                           [&](const auto& sorting) { detail::submit_sort(*queue.state(), sorting); });
}

/// Sorts `keys`, and moves each value with its key. Either output may be `discard`. Only `keys` names any segments.
template <detail::Foldable Keys, detail::Foldable Values, Output KeysOut, Output ValuesOut,
          class Key = detail::Identity>
void sort_by_key(const Queue& queue, const Keys& keys, const Values& values, const KeysOut& keys_out,
                 const ValuesOut& values_out, const Key& key = {}) {
  static_assert(Input<Values>, "the values are cut as the keys are: pass them whole, with no rows or by_offsets");
  detail::with_sorting<std::tuple<detail::ItemIn<Keys>, detail::ItemIn<Values>>>(
      detail::Primitive::sort_by_key, keys, zip(detail::items_of(keys), detail::items_of(values)),
      zip(keys_out, values_out), key, [&](const auto& sorting) { detail::submit_sort(*queue.state(), sorting); });
}

/// Writes where each item of the sorted order comes from, counted within its segment.
template <detail::Foldable In, Output Out, class Key = detail::Identity>
void argsort(const Queue& queue, const In& in, const Out& indices, const Key& key = {}) {
  detail::with_sorting<std::size_t>(
      detail::Primitive::argsort, in, detail::items_of(in), indices, key, [&](const auto& sorting) {
        detail::submit_argsort(*queue.state(), sorting, detail::most_position<typename Out::Target>());
      });
}

/// Writes the first `out.size()` items of a stable descending sort. For `rows`, `columns` or `along`, `out` is the
/// array with that axis cut short.
template <detail::Foldable In, Output Out, class Key = detail::Identity>
void top_k(const Queue& queue, const In& in, const Out& out, const Key& key = {}) {
  static_assert(!requires { in.offsets; }, "top_k takes lines of one length: use rows, columns or along");
  static_assert(detail::kHasSize<typename Out::Target>, "the output's size is top_k's k, and a sink has no size");
  detail::with_sorting<detail::ItemIn<In>>(detail::Primitive::top_k, in, detail::items_of(in), out, key,
                                           [&](const auto& sorting) { detail::submit_top_k(*queue.state(), sorting); });
}

/// Item `n` of the stable ascending sort, as a Scalar. `in` is left as it is.
template <Input In, class Key = detail::Identity>
[[nodiscard]] auto nth_element(const Queue& queue, const In& in, std::size_t n, const Key& key = {}) {
  using T = detail::InputItem<In>;
  detail::CellOutput<T> out(queue, detail::Primitive::nth_element);
  detail::with_sorting<T>(detail::Primitive::nth_element, in, in, out, key,
                          [&](const auto& sorting) { detail::submit_nth_element(*queue.state(), sorting, n); });
  return out.release();
}

/// Writes the items of two sorted inputs in sorted order. Of equals, those of `a` come first.
template <Input A, Input B, Output Out, class Key = detail::Identity>
void merge(const Queue& queue, const A& a, const B& b, const Out& out, const Key& key = {}) {
  using T = detail::InputItem<A>;
  static_assert(std::is_same_v<T, detail::InputItem<B>> || detail::SameEncoding<T, detail::InputItem<B>>,
                "merge takes two inputs of one type: convert one with up::cast<T>");
  const detail::Moving<T, T, B, Out> second{b, out};
  detail::with_sorting<T>(detail::Primitive::merge, a, a, out, key, [&](const auto& sorting) {
    detail::submit_merge(*queue.state(), sorting, second.call(detail::Primitive::merge));
  });
}

/// Writes the items for which `predicate` holds, and then the rest, each in order. Returns how many there were of the
/// first. `out` may be `in`.
template <Input In, Output Out, class Predicate>
Scalar<std::size_t> partition(const Queue& queue, const In& in, const Out& out, Predicate predicate) {
  using T = detail::InputItem<In>;
  const auto fails = [&](const auto& item) {
    return detail::operate<detail::Op::is_zero, detail::Rule::common>(
        Value<bool>(detail::call_spread(predicate, item)));
  };
  detail::Cell count = detail::allocate_cell(queue.state(), detail::Primitive::partition, 1);
  detail::with_sorting<T>(detail::Primitive::partition, in, in, out, fails,
                          [&](const auto& sorting) { detail::submit_partition(*queue.state(), sorting, count.view); });
  return Scalar<std::size_t>(std::move(count));
}

}  // namespace upsweep
