// What an operator does to each field, as far as that decides the accumulator's type. A type must be known before the
// call is traced, so the compiler runs the operator itself, on Values whose Refs hold these sketches and record
// nothing.
#pragma once

#include <cstdint>
#include <upsweep/detail/recorder.hpp>

namespace upsweep::detail {

/// All but the first are one built-in operation on the same field of the two operands.
enum class Shape : std::uint8_t {
  other,
  sum,
  product,
  extreme,   ///< `min`, `max`, `fmin` or `fmax`.
  bounded,   ///< A bit operator, whose result too fits wherever its operands do.
  logical,   ///< It takes numbers as true or false.
  floating,  ///< `logaddexp`, whose result is a float whatever its operands are.
};

/// An operand, or a result. Anything else is the empty sketch, whose shape is `other`.
struct Sketch {
  enum Side : std::uint8_t { neither, left, right };

  std::uint32_t field = 0;
  Side side = neither;
  Shape shape = Shape::other;  ///< For an operand, `logical` once it has been converted to `bool`.

  static constexpr Sketch in(Ref ref) {
    return {ref.node, static_cast<Side>(ref.scope % 4), static_cast<Shape>(ref.scope / 4)};
  }
  [[nodiscard]] constexpr Ref ref() const { return {field, side + 4 * static_cast<std::uint32_t>(shape)}; }

  /// Of the operator, if it returns this as that field.
  [[nodiscard]] constexpr Shape shape_as(std::uint32_t result) const {
    return side == neither && field == result ? shape : Shape::other;
  }
};

constexpr Sketch sketch_cast(Sketch value, Type from, Type to) {
  if (value.side != Sketch::neither && to == Type::boolean) return {value.field, value.side, Shape::logical};
  const bool loses_nothing = is_float(from) == is_float(to) && width_of(to) >= width_of(from);
  return loses_nothing || value.shape == Shape::logical ? value : Sketch{};
}

constexpr bool are_counterparts(Sketch a, Sketch b) {
  return a.field == b.field && a.side + b.side == Sketch::left + Sketch::right && a.shape == b.shape;
}

constexpr Sketch sketch_operation(Op op, Sketch a, Sketch b) {
  if (!are_counterparts(a, b)) return {};
  const bool is_bounded = op == Op::min || op == Op::max || op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor;
  Shape shape = is_bounded ? Shape::bounded : Shape::other;
  if (a.shape == Shape::logical) {
    if (is_bounded || op == Op::equal || op == Op::not_equal) shape = Shape::logical;
  } else if (op == Op::add || op == Op::multiply) {
    shape = op == Op::add ? Shape::sum : Shape::product;
  } else if (op == Op::min || op == Op::max || op == Op::fmin || op == Op::fmax) {
    shape = Shape::extreme;
  }
  return {a.field, Sketch::neither, shape};
}

/// For operands that are not yet converted to floats.
constexpr Sketch sketch_logaddexp(Sketch a, Sketch b) {
  return are_counterparts(a, b) && a.shape == Shape::other ? Sketch{a.field, Sketch::neither, Shape::floating}
                                                           : Sketch{};
}

}  // namespace upsweep::detail
