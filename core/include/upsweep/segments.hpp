// Ways to cut the input of a reduce, scan or sort into segments, each of which is then taken on its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <upsweep/queue.hpp>
#include <upsweep/scalar.hpp>
#include <upsweep/views.hpp>
#include <utility>

namespace upsweep {

/// What `rows`, `columns`, `along`, `by_offsets` and `by_key` return. Only a reduce, scan or sort takes it.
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
UPSWEEP_EXPORT void submit_by_offsets(QueueState& queue, Call call, const Call& offsets);
/// `keys` has a `load`, and a `store` for each run's key. A reduce writes the number of runs to `runs`.
UPSWEEP_EXPORT void submit_by_key(QueueState& queue, const Call& call, const Call& keys, const View& runs);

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

template <class In, class Keys, class KeysOut>
struct ByKey : Segments<In> {
  Keys keys;
  KeysOut keys_out;

  Scalar<std::size_t> submit(const Queue& queue, const Call& call) const {
    // The library gets 16-bit floats as `float`, so that it compares numbers and not bits.
    const auto give = []<class F>(std::type_identity<F>, const auto& field) {
      record_result(record_as<Unpacked<F>>(field));
    };
    const auto take = []<class F>(std::type_identity<F>) { return Value<F>(Value<Unpacked<F>>(record_parameter())); };
    const auto trace = [&](Stage stage) {
      if (stage == Stage::load) {
        for_each_field<InputItem<Keys>>(keys.trace(Direction::forward), give);
      } else {
        keys_out.receive(generate<InputItem<Keys>>(take), Direction::forward);
      }
    };
    Cell runs = call.primitive == Primitive::reduce ? allocate_cell(queue.state(), call.primitive, 1) : Cell{};
    submit_by_key(*queue.state(), call, describe(call.primitive, keys.size(), keys_out.size(), trace), runs.view);
    return Scalar<std::size_t>(std::move(runs));
  }
};

}  // namespace detail

/// Each `length` items in a row. A row has the same bits as if it were the whole input.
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

/// Each run of items whose keys are equal. A reduce also writes each run's key to `keys_out`. If an output has no room
/// for every run, the queue's next wait throws `out_of_range`.
template <Input In, Input Keys, Output KeysOut = std::remove_const_t<decltype(discard)>>
auto by_key(In in, Keys keys, KeysOut keys_out = discard) {
  return detail::ByKey<In, Keys, KeysOut>{{std::move(in)}, std::move(keys), std::move(keys_out)};
}

}  // namespace upsweep
