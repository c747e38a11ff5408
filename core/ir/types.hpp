// Facts about element types and operations.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <upsweep/detail/types.hpp>

namespace upsweep::ir {

using detail::Op;
using detail::Type;

/// Calls `visit(T{})` with the C++ type that `type` names.
template <class Visit>
constexpr decltype(auto) with_type(Type type, Visit&& visit) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type
  switch (type) {
    case Type::boolean:
      return visit(bool{});
    case Type::i8:
      return visit(std::int8_t{});
    case Type::u8:
      return visit(std::uint8_t{});
    case Type::i16:
      return visit(std::int16_t{});
    case Type::u16:
      return visit(std::uint16_t{});
    case Type::i32:
      return visit(std::int32_t{});
    case Type::u32:
      return visit(std::uint32_t{});
    case Type::i64:
      return visit(std::int64_t{});
    case Type::u64:
      return visit(std::uint64_t{});
    case Type::f32:
      return visit(float{});
    case Type::f64:
      break;
  }
  // NOLINTEND(bugprone-branch-clone)
  return visit(double{});
}

constexpr std::size_t size_of(Type type) {
  return with_type(type, [](auto value) { return sizeof value; });
}

constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }

constexpr bool is_signed(Type type) {
  return with_type(type, [](auto value) { return std::is_signed_v<decltype(value)>; });
}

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
