// Lazy inputs that see a flat array as a row-major matrix. Each costs a multiply an item, and no division.
#pragma once

#include <cstddef>
#include <upsweep/arithmetic.hpp>
#include <upsweep/parts.hpp>
#include <utility>

namespace upsweep {
namespace detail {

template <class In>
class PerRow : public Expression {
 public:
  using Item = InputItem<In>;
  static constexpr bool kIsInput = true;

  PerRow(In values, std::size_t length) : values_(std::move(values)), length_(length) {}

  [[nodiscard]] std::size_t size() const { return items_in({{values_.size(), length_}, {1, 0}}); }

  [[nodiscard]] auto trace(Direction direction) const {
    record_visit_of_row(values_.size(), length_, direction);
    auto item = values_.trace(Direction::forward);
    record_return();
    return item;
  }

 private:
  In values_;
  std::size_t length_;
};

}  // namespace detail

/// The matrix in which every item of row r is `values[r]`, as in `x - per_row(maxima, length)`.
template <Input In>
auto per_row(In values, std::size_t length) {
  return detail::PerRow<In>(std::move(values), length);
}

/// The matrix of `height` rows, each of which is `values`.
template <Input In>
auto per_column(In values, std::size_t height) {
  const std::size_t length = values.size();
  return strided(std::move(values), {height, length}, {0, 1});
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
