// Jobs that are one reduce or scan underneath.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <upsweep/arithmetic.hpp>
#include <upsweep/primitives.hpp>
#include <upsweep/structs.hpp>

namespace upsweep {

/// An item, and where it was found.
template <class T>
struct Indexed {
  T value;
  std::size_t index;

  friend bool operator==(const Indexed&, const Indexed&) = default;
};

template <class T>
UPSWEEP_STRUCT(Indexed<T>, value, index);

namespace detail {

/// `call` has a `load`, which gives an item and then whether to keep it, and a `store`.
UPSWEEP_EXPORT void submit_copy_if(QueueState& queue, const Call& call, const View& count);

/// Hands the winning pair on as an Indexed. `cut` is null for a whole array.
template <class T, class Out>
struct Winner {
  const Out& out;
  const Cut* cut;

  [[nodiscard]] std::size_t size() const { return out.size(); }

  template <class Pair>
  void receive(const Pair& pair, Direction direction) const {
    Value<std::size_t> index = std::get<1>(pair);
    if (cut != nullptr) index = Value<std::size_t>(record_position(*cut, index.ref()));
    out.receive(make<Indexed<T>>(std::get<0>(pair), index), direction);
  }
};

template <Primitive Which, class In, class Out>
void find_extreme(const Queue& queue, const In& in, const Out& out) {
  using T = InputItem<std::remove_cvref_t<decltype(items_of(in))>>;
  static_assert(Element<T>, "argmin and argmax take numbers: use up::transform to pick a field");
  auto better = [](auto earlier, auto later) {
    const auto a = std::get<0>(earlier);
    const auto b = std::get<0>(later);
    // A NaN fails both comparisons, so a later one wins and an earlier one stays.
    return select(a == a && !(Which == Primitive::argmax ? b <= a : b >= a), later,
                  earlier);  // NOLINT(misc-redundant-expression)
  };
  const std::size_t size = items_of(in).size();
  const auto find_with = [&]<class I>(I /*index*/) {
    const auto pairs = zip(items_of(in), iota<I>(size));
    if constexpr (Input<In>) {
      fold_as<std::tuple<T, I>>(queue, Which, pairs, Winner<T, Out>{out, nullptr}, better, NoInit{});
    } else {
      const Lined<decltype(pairs)> lines{{pairs}, in.cut};
      fold_as<std::tuple<T, I>>(queue, Which, lines, Winner<T, Out>{out, &in.cut}, better, NoInit{});
    }
  };
  if (size <= UINT32_MAX) {
    find_with(std::uint32_t{});
  } else {
    find_with(std::uint64_t{});
  }
}

template <Primitive Which, class In>
auto extreme_of(const Queue& queue, const In& in) {
  CellOutput<Indexed<InputItem<In>>> out(queue, Which);
  find_extreme<Which>(queue, in, out);
  return out.release();
}

}  // namespace detail

/// Copies the items for which `predicate` holds to the start of `out`, in order, and returns how many there were. If
/// `out` has no room for them all, the queue's next wait throws `out_of_range`. `out` may be `in`.
template <Input In, Output Out, class Predicate>
Scalar<std::size_t> copy_if(const Queue& queue, const In& in, const Out& out, Predicate predicate) {
  using T = detail::InputItem<In>;
  const auto trace = [&](detail::Stage stage) {
    if (stage == detail::Stage::load) {
      const auto item = in.trace(detail::Direction::forward);
      detail::record_results<T>(item);
      detail::record_results<bool>(detail::call_spread(predicate, item));
    } else {
      out.receive(detail::record_parameters<T>(), detail::Direction::forward);
    }
  };
  detail::Cell count = detail::allocate_cell(queue.state(), detail::Primitive::copy_if, 1);
  detail::submit_copy_if(*queue.state(), detail::describe(detail::Primitive::copy_if, in.size(), out.size(), trace),
                         count.view);
  return Scalar<std::size_t>(std::move(count));
}

/// The least item and its index, as a `Scalar<Indexed<T>>`: the first of equals, or the first NaN. `in` is not empty.
template <Input In>
[[nodiscard]] auto argmin(const Queue& queue, const In& in) {
  return detail::extreme_of<detail::Primitive::argmin>(queue, in);
}

/// The same for the greatest item.
template <Input In>
[[nodiscard]] auto argmax(const Queue& queue, const In& in) {
  return detail::extreme_of<detail::Primitive::argmax>(queue, in);
}

/// For each line of `rows`, `columns` or `along`, with the index counted within the line. `out` is a buffer of
/// `Indexed<T>`, or `zip(values, indices)`.
template <class In, Output Out>
void argmin(const Queue& queue, const detail::Lined<In>& in, const Out& out) {
  detail::find_extreme<detail::Primitive::argmin>(queue, in, out);
}

template <class In, Output Out>
void argmax(const Queue& queue, const detail::Lined<In>& in, const Out& out) {
  detail::find_extreme<detail::Primitive::argmax>(queue, in, out);
}

}  // namespace upsweep
