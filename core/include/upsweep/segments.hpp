// Ways to cut the input of a reduce, scan or sort into segments, each of which is then taken on its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <upsweep/detail/standard_functions.hpp>
#include <upsweep/queue.hpp>
#include <upsweep/scalar.hpp>
#include <upsweep/views.hpp>
#include <utility>

namespace upsweep {

/// What `rows`, `by_offsets`, `group_by` and their like return. Only a reduce, scan or sort takes it.
template <class T>
concept Segmented = requires { requires T::kIsSegmented; };

namespace detail {

template <class T>
concept Foldable = Input<T> || Segmented<T>;

/// A copy of an array's extents. It goes to the library, which a std::vector may not: see detail/facts.hpp.
class Extents {
 public:
  Extents() = default;
  template <class Iterator>
  Extents(Iterator first, Iterator last)
      : count_(static_cast<std::size_t>(last - first)), items_(new std::size_t[count_]) {
    std::uninitialized_copy(first, last, items_.get());
  }

  [[nodiscard]] const std::size_t* begin() const { return items_.get(); }
  [[nodiscard]] const std::size_t* end() const { return items_ ? begin() + count_ : nullptr; }
  std::size_t operator[](std::size_t axis) const { return begin()[axis]; }

 private:
  std::size_t count_ = 0;
  std::shared_ptr<std::size_t[]> items_;  // NOLINT(modernize-avoid-c-arrays)
};

/// Lines of equal length, as the user gave them. The call checks them.
struct Cut {
  enum class Form : std::uint8_t { rows, columns, along };

  Form form;
  std::size_t number;  ///< The length, the width or the axis.
  Extents extents;
};

UPSWEEP_EXPORT Cut cut_along(std::span<const std::size_t> extents, std::size_t axis);

/// The position of an item in its line. The call must have checked the cut.
UPSWEEP_EXPORT Ref record_position(const Cut& cut, Ref index);

UPSWEEP_EXPORT void submit_lines(QueueState& queue, const Call& call, const Cut& cut);
/// `offsets` has only a `load`.
UPSWEEP_EXPORT void submit_by_offsets(QueueState& queue, const Call& call, const Call& offsets);
/// The `load` of `ranges` gives a start and a stop.
UPSWEEP_EXPORT void submit_by_ranges(QueueState& queue, const Call& call, const Call& ranges, std::size_t stops);

/// The keys of `by_key`.
struct Keys {
  Call call;  ///< `load` gives a key, `store` takes a run's, and `order` says whether two neighbours are of one run.
  bool are_equal;  ///< The test is `==`.
};

/// A reduce writes the number of runs to `runs`.
UPSWEEP_EXPORT void submit_by_key(QueueState& queue, const Call& call, const Keys& keys, const View& runs);

/// Where a reduce counts its segments. A scan needs none.
inline Cell cell_for_count(const Queue& queue, const Call& call) {
  const bool is_scan = call.primitive == Primitive::inclusive_scan || call.primitive == Primitive::exclusive_scan;
  return is_scan ? Cell{} : allocate_cell(queue.state(), call.primitive, 1);
}

template <class In>
struct Segments {
  static constexpr bool kIsSegmented = true;

  In items;
};

template <Foldable In>
const auto& items_of(const In& in) {
  if constexpr (Segmented<In>) {
    return in.items;
  } else {
    return in;
  }
}

template <Foldable In>
using ItemsOf = std::remove_cvref_t<decltype(items_of(std::declval<const In&>()))>;

template <class In>
struct Lined : Segments<In> {
  Cut cut;

  void submit(const Queue& queue, const Call& call) const { submit_lines(*queue.state(), call, cut); }
};

template <class In, class Offsets>
struct ByOffsets : Segments<In> {
  static_assert(std::is_integral_v<InputItem<Offsets>>, "offsets are integers");

  Offsets offsets;

  [[nodiscard]] auto offsets_trace() const {
    return [this](Stage /*load*/) { record_results<std::size_t>(offsets.trace(Direction::forward)); };
  }

  void submit(const Queue& queue, const Call& call) const {
    const auto trace = offsets_trace();
    submit_by_offsets(*queue.state(), call, describe(call.primitive, offsets.size(), kAnySize, trace));
  }
};

template <class In, class Starts, class Stops>
struct ByRanges : Segments<In> {
  static_assert(std::is_integral_v<InputItem<Starts>> && std::is_integral_v<InputItem<Stops>>,
                "the bounds of ranges are integers");

  Starts starts;
  Stops stops;

  void submit(const Queue& queue, const Call& call) const {
    const auto trace = [this](Stage /*load*/) {
      record_results<std::size_t>(starts.trace(Direction::forward));
      record_results<std::size_t>(stops.trace(Direction::forward));
    };
    submit_by_ranges(*queue.state(), call, describe(call.primitive, starts.size(), kAnySize, trace), stops.size());
  }
};

template <class F>
struct SameRun {
  F test;
};

struct EqualFields {
  template <class X>
  Value<bool> operator()(const X& a, const X& b) const {
    if constexpr (Compound<X>) {
      Value<bool> all = constant<true>;
      const auto note = [&](const auto& x, const auto& y) {
        return all = operate<Op::bit_and, Rule::logical>(all, (*this)(x, y));
      };
      field_by_field(fields_of(a), fields_of(b), note);
      return all;
    } else {
      return operate<Op::equal, Rule::common>(a, b);
    }
  }
};

template <class In, class KeysIn, class KeysOut, class F>
struct ByKey : Segments<In> {
  KeysIn keys;
  KeysOut keys_out;
  SameRun<F> same_run;

  Scalar<std::size_t> submit(const Queue& queue, const Call& call) const {
    using K = InputItem<KeysIn>;
    const auto trace = [this](Stage stage) {
      if (stage == Stage::load) return record_results<K>(keys.trace(Direction::forward));
      const auto first = record_parameters<K>();
      if (stage == Stage::store) return keys_out.receive(first, Direction::forward);
      record_results<bool>(generic(same_run.test)(first, record_parameters<K>()));
    };
    Cell runs = cell_for_count(queue, call);
    submit_by_key(*queue.state(), call,
                  {describe(call.primitive, keys.size(), keys_out.size(), trace), std::is_same_v<F, EqualFields>},
                  runs.view);
    return Scalar<std::size_t>(std::move(runs));
  }
};

using Discard = std::remove_const_t<decltype(discard)>;

}  // namespace detail

// Every segment gives the bits that its items would give as a whole input.

/// Each `length` items in a row.
template <Input In>
auto rows(In in, std::size_t length) {
  return detail::Lined<In>{{std::move(in)}, {detail::Cut::Form::rows, length, {}}};
}

/// Each column of a row-major matrix that is `width` items wide.
template <Input In>
auto columns(In in, std::size_t width) {
  return detail::Lined<In>{{std::move(in)}, {detail::Cut::Form::columns, width, {}}};
}

/// Each line along one axis of a row-major array. A reduce gives the array with that axis left out.
template <Input In>
auto along(In in, std::span<const std::size_t> extents, std::size_t axis) {
  return detail::Lined<In>{{std::move(in)}, detail::cut_along(extents, axis)};
}

template <Input In>
auto along(In in, std::initializer_list<std::size_t> extents, std::size_t axis) {
  return along(std::move(in), std::span(extents), axis);
}

/// Segment s runs from `offsets[s]` up to `offsets[s + 1]`, as in CSR. The offsets go from 0 to the size and never
/// fall; if they do not, the queue's next wait throws `invalid_argument`. An empty segment reduces to `init`, else to
/// the operator's identity.
template <Input In, Input Offsets>
auto by_offsets(In in, Offsets offsets) {
  return detail::ByOffsets<In, Offsets>{{std::move(in)}, std::move(offsets)};
}

/// For a reduce or for_each: segment s runs from `starts[s]` up to `stops[s]`. They may overlap, or leave gaps. If one
/// runs backwards or past the end, the queue's next wait throws `invalid_argument`.
template <Input In, Input Starts, Input Stops>
auto by_ranges(In in, Starts starts, Stops stops) {
  return detail::ByRanges<In, Starts, Stops>{{std::move(in)}, std::move(starts), std::move(stops)};
}

/// Has `by_key` put two neighbours in one run where `test(earlier key, later key)` holds.
template <class F>
constexpr auto same_run(F test) {
  return detail::SameRun<F>{std::move(test)};
}

/// Each run of items whose keys are equal. A reduce also writes each run's key to `keys_out`: with `same_run`, its
/// first. If an output has no room for every run, the queue's next wait throws `out_of_range`.
template <Input In, Input Keys, Output KeysOut = detail::Discard, class F = detail::EqualFields>
auto by_key(In in, Keys keys, KeysOut keys_out = discard, detail::SameRun<F> test = {}) {
  return detail::ByKey<In, Keys, KeysOut, F>{{std::move(in)}, std::move(keys), std::move(keys_out), std::move(test)};
}

template <Input In, Input Keys, class F>
auto by_key(In in, Keys keys, detail::SameRun<F> test) {
  return by_key(std::move(in), std::move(keys), discard, std::move(test));
}

}  // namespace upsweep
