// Facts about element types and operations.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <upsweep/detail/types.hpp>

namespace upsweep::ir {

using detail::is_float;
using detail::is_signed;
using detail::Op;
using detail::size_of;
using detail::Type;
using detail::with_type;

/// The largest value of an integer type.
constexpr std::uint64_t highest(Type type) {
  if (type == Type::boolean) return 1;
  return UINT64_MAX >> (64 - 8 * size_of(type) + (is_signed(type) ? 1 : 0));
}

constexpr std::string_view name_of(Type type) {
  constexpr std::array kNames = {"boolean", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"};
  return kNames[static_cast<std::size_t>(type)];
}

/// Whether `op` is a row of operations.def.
constexpr bool is_arithmetic(Op op) { return op < Op::constant; }

constexpr std::size_t operand_count(Op op) { return detail::signature_of(op).operands; }

/// The operation that converts to `type`.
constexpr Op cast_to(Type type) {
  if (type == Type::boolean) return Op::is_nonzero;
  return is_float(type) ? Op::to_float : Op::to_integer;
}

}  // namespace upsweep::ir
