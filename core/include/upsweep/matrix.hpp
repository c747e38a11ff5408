// Lazy inputs that see a flat array as a row-major matrix. Each costs a multiply an item, and no division.
#pragma once

#include <cstddef>
#include <upsweep/arithmetic.hpp>
#include <upsweep/views.hpp>
#include <utility>

namespace upsweep {
namespace detail {

/// An input with each of its items, or the whole of it, repeated.
template <class In, bool RepeatsItems>
class Repeated : public Expression {
 public:
  using Item = InputItem<In>;
  static constexpr bool kIsInput = true;

  Repeated(In values, std::size_t times) : values_(std::move(values)), times_(times) {}

  /// A size that overflows stays too large for any call.
  [[nodiscard]] std::size_t size() const {
    std::size_t product = 0;
    return __builtin_mul_overflow(values_.size(), times_, &product) ? kAnySize - 1 : product;
  }

  [[nodiscard]] auto trace(Direction direction) const {
    const Value<std::size_t> index(record_input_index(size(), direction));
    record_visit((RepeatsItems ? index / times_ : index % values_.size()).ref(), values_.size());
    auto item = values_.trace(Direction::forward);
    record_return();
    return item;
  }

 private:
  In values_;
  std::size_t times_;
};

}  // namespace detail

/// The matrix in which every item of row r is `values[r]`, as in `x - per_row(maxima, length)`.
template <Input In>
auto per_row(In values, std::size_t length) {
  return detail::Repeated<In, true>(std::move(values), length);
}

/// The matrix of `height` rows, each of which is `values`.
template <Input In>
auto per_column(In values, std::size_t height) {
  return detail::Repeated<In, false>(std::move(values), height);
}

/// The row of each item, in a matrix of `height` rows of `length` items.
template <Element T = std::size_t>
auto row_index(std::size_t height, std::size_t length) {
  return per_row(iota<T>(height), length);
}

/// The column of each item, in the same matrix.
template <Element T = std::size_t>
auto column_index(std::size_t height, std::size_t length) {
  return per_column(iota<T>(length), height);
}

}  // namespace upsweep
