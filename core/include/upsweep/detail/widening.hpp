// The rule for the type of one field of an accumulator, as docs/order.md states it. The templates apply it while they
// compile, and the bindings as they run.
#pragma once

#include <optional>
#include <upsweep/detail/sketch.hpp>

namespace upsweep::detail {

/// A 16-bit float counts as `float`. A sink and a Scalar have no type as outputs.
struct FieldTypes {
  Type item;
  std::optional<Type> output;
  std::optional<Type> init;

  [[nodiscard]] constexpr bool has_integer_output() const { return output && !is_float(*output); }
};

/// `type`, at the width of `other` if that is of the same kind and wider. It keeps its sign.
constexpr Type widen(Type type, std::optional<Type> other) {
  if (!other || is_float(type) != is_float(*other) || width_of(*other) <= width_of(type)) return type;
  return is_float(type) ? *other : integer_type(size_of(*other), is_signed(type));
}

/// The type at which the operator is first looked at.
constexpr Type widest(const FieldTypes& field) { return widen(widen(field.item, field.output), field.init); }

/// Whether integer items with no integer output are combined as floats.
constexpr bool turns_floating(const FieldTypes& field, Shape shape) {
  if (shape == Shape::logical) return false;
  if (field.init && is_float(*field.init)) return true;
  // 64-bit integers hold this sum exactly, and a device with no `double` has them.
  const bool is_exact_sum = shape == Shape::sum && size_of(field.item) <= 4 && field.output == Type::f32;
  return field.output && shape != Shape::extreme && shape != Shape::bounded && !is_exact_sum;
}

/// Where `type` has room for a sign beside the items, and the output and init have one, it takes that too.
constexpr Type with_outputs_sign(Type type, const FieldTypes& field, Shape shape) {
  const bool allows_either = shape == Shape::sum || shape == Shape::product || shape == Shape::extreme;
  const bool is_wanted = field.output && is_signed(*field.output) && field.init && is_signed(*field.init);
  return allows_either && is_wanted && width_of(type) > width_of(field.item) ? integer_type(size_of(type), true) : type;
}

/// `shape` and `returned` are what the operator does and gives at the `widest` type.
constexpr Type accumulator_type(const FieldTypes& field, Shape shape, std::optional<Type> returned) {
  const bool grows = shape == Shape::sum || shape == Shape::product;
  if (is_float(field.item)) return widest(field);
  if (shape == Shape::floating && (field.has_integer_output() || !turns_floating(field, shape))) return Type::f64;
  if (field.has_integer_output())
    return with_outputs_sign(grows ? widen(field.item, field.output) : widest(field), field, shape);
  if (turns_floating(field, shape)) {
    return widest({grows || size_of(field.item) >= 4 ? Type::f64 : Type::f32, field.output, field.init});
  }
  if (grows) return with_outputs_sign(widen(field.item, Type::i64), field, shape);
  return with_outputs_sign(size_of(field.item) <= 2 ? widen(widest(field), returned) : widest(field), field, shape);
}

/// Whether an operator that gives `returned` for operands of the `proposed` type has worked in that. One with
/// parameters or casts of a fixed type has not, and the field is then taken as `bounded`.
constexpr bool follows(Type first, Type proposed, std::optional<Type> returned) {
  return proposed == first || !returned ||
         (is_float(*returned) == is_float(proposed) && width_of(*returned) >= width_of(proposed));
}

/// Whether a Carry's field, given as the init, holds the items and is as wide as an output of its kind.
constexpr bool can_carry(const FieldTypes& field) {
  if (!field.init || widen(widen(*field.init, field.item), field.output) != *field.init) return false;
  if (is_float(*field.init)) return is_float(field.item) || !field.has_integer_output();
  const bool holds_signs = is_signed(*field.init) == is_signed(field.item) ||
                           (is_signed(*field.init) && width_of(*field.init) > width_of(field.item));
  return !is_float(field.item) && holds_signs;
}

}  // namespace upsweep::detail
