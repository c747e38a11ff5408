// Inputs and outputs that take some of another's items, or take them in another order.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <type_traits>
#include <upsweep/scalar.hpp>
#include <upsweep/views.hpp>
#include <utility>

namespace upsweep {
namespace detail {

/// Extents or strides, as a list in braces or a range, of any integers.
class Integers {
 public:
  static constexpr std::size_t kMost = 16;

  struct Any {
    template <std::integral I>
    Any(I number) : value(static_cast<std::int64_t>(number)) {}

    std::int64_t value;
  };

  Integers(std::initializer_list<Any> numbers) {
    for (const Any number : numbers) add(number);
  }
  template <std::ranges::range Range>
  Integers(const Range& numbers) {
    for (const Any number : numbers) add(number);
  }

  /// It may be more than kMost, which the call refuses.
  [[nodiscard]] std::size_t size() const { return size_; }
  std::int64_t operator[](std::size_t axis) const { return values_[axis]; }

 private:
  void add(Any number) {
    if (size_ < kMost) values_[size_] = number.value;
    ++size_;
  }

  std::array<std::int64_t, kMost> values_{};
  std::size_t size_ = 0;
};

/// Which items of an array a view takes. The call checks them.
struct Strides {
  Integers extents;
  Integers strides;
  std::size_t offset = 0;
};

UPSWEEP_EXPORT std::size_t items_in(const Strides& strides);

/// Until the matching `record_return`, streams have `count` items, of which these pick some. They give the direction in
/// which to trace them.
UPSWEEP_EXPORT Direction record_strided(const Strides& strides, std::size_t count, Direction direction, bool writes);
UPSWEEP_EXPORT Direction record_slice(std::size_t offset, std::size_t size, std::size_t count, Direction direction,
                                      bool writes);
/// Has the kernel stop after as many of its `size` items as the Scalar says.
UPSWEEP_EXPORT void record_first(const View& count, Type type, std::size_t size, Direction direction);

struct Slicing {
  std::size_t offset;
  std::size_t count;

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] Direction record(std::size_t whole, Direction direction, bool writes) const {
    return record_slice(offset, count, whole, direction, writes);
  }
};

struct Striding {
  Strides strides;

  [[nodiscard]] std::size_t size() const { return items_in(strides); }
  [[nodiscard]] Direction record(std::size_t whole, Direction direction, bool writes) const {
    return record_strided(strides, whole, direction, writes);
  }
};

/// The items of X that `Picking` picks.
template <class X, class Picking>
class Picked : public Expression {
 public:
  using Target = typename TargetOf<X>::Is;
  static constexpr bool kIsInput = Input<X>;
  static constexpr bool kIsOutput = Output<X>;
  static_assert(Input<X> || kHasSize<Target>, "a sink has no size, and so no parts: store at the index that you want");

  Picked(X whole, const Picking& picking) : whole_(std::move(whole)), picking_(picking) {}

  [[nodiscard]] std::size_t size() const { return picking_.size(); }

  [[nodiscard]] auto trace(Direction direction) const {
    auto item = whole_.trace(picking_.record(whole_.size(), direction, false));
    record_return();
    return item;
  }

  template <class Y>
  void receive(const Y& item, Direction direction) const {
    whole_.receive(item, picking_.record(whole_.size(), direction, true));
    record_return();
  }

 private:
  X whole_;
  Picking picking_;
};

template <class In, class Count>
class First : public Expression {
 public:
  using Item = InputItem<In>;
  static constexpr bool kIsInput = true;

  First(In items, Scalar<Count> count) : items_(std::move(items)), count_(std::move(count)) {}

  [[nodiscard]] std::size_t size() const { return items_.size(); }

  [[nodiscard]] auto trace(Direction direction) const {
    record_first(count_.cell().field(0), type_of<Count>(), size(), direction);
    return items_.trace(direction);
  }

 private:
  In items_;
  Scalar<Count> count_;
};

}  // namespace detail

/// The `count` items from `offset` on, of an input or output.
template <class X>
  requires Input<X> || Output<X>
auto slice(X whole, std::size_t offset, std::size_t count) {
  return detail::Picked(std::move(whole), detail::Slicing{offset, count});
}

/// An array of these extents, in row-major order, whose item (i, j, ...) is `whole[offset + i * strides[0] + j *
/// strides[1] + ...]`. Strides may be negative. An output may name no item twice.
template <class X>
  requires Input<X> || Output<X>
auto strided(X whole, const detail::Integers& extents, const detail::Integers& strides, std::size_t offset = 0) {
  return detail::Picked(std::move(whole), detail::Striding{{extents, strides, offset}});
}

/// The transpose of a row-major matrix that has `height` rows of `width` items.
template <class X>
  requires Input<X> || Output<X>
auto transposed(X matrix, std::size_t height, std::size_t width) {
  return strided(std::move(matrix), {width, height}, {1, width});
}

/// The first `count` items, where only the device knows how many that is. It has the size of `in`, and the call that
/// takes it stops at `count`, so later items of its output are left alone.
template <Input In, class Count>
auto first(In in, Scalar<Count> count) {
  static_assert(std::is_integral_v<Count>, "a count is an integer: convert it with up::evaluate(q, up::cast<T>(x))");
  return detail::First<In, Count>(std::move(in), std::move(count));
}

}  // namespace upsweep
