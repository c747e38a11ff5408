// The names that the headers and the library share for element types and operations.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <upsweep/half.hpp>

namespace upsweep {

/// What a Buffer can hold: `bool`, `char`, an integer of 8 to 64 bits, `float`, `double`, `half` or `bfloat16`.
template <class T>
concept Element = (std::is_integral_v<T> && sizeof(T) <= 8 && std::is_same_v<T, std::remove_cv_t<T>>) ||
                  std::is_same_v<T, float> || std::is_same_v<T, double> || detail::ShortFloat<T>;

namespace detail {

enum class Type : std::uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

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

/// `bool` is narrower than every other integer.
constexpr std::size_t width_of(Type type) { return type == Type::boolean ? 0 : size_of(type); }

constexpr Type integer_type(std::size_t bytes, bool has_sign) {
  if (bytes == 1) return has_sign ? Type::i8 : Type::u8;
  if (bytes == 2) return has_sign ? Type::i16 : Type::u16;
  if (bytes == 4) return has_sign ? Type::i32 : Type::u32;
  return has_sign ? Type::i64 : Type::u64;
}

/// To the library a 16-bit float is its bits, a u16.
template <Element T>
consteval Type type_of() {
  if (std::is_same_v<T, bool>) return Type::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::f32 : Type::f64;
  return integer_type(sizeof(T), std::is_signed_v<T>);
}

template <Type Which, class First, class... Rest>
auto first_of_type() {
  if constexpr (Element<First> && !ShortFloat<First>) {
    if constexpr (type_of<First>() == Which) {
      return First{};
    } else {
      return first_of_type<Which, Rest...>();
    }
  } else {
    return first_of_type<Which, Rest...>();
  }
}

/// The C++ type for `Which`. Of several, such as `long` and `long long`, it is the first that is preferred.
template <Type Which, class... Preferred>
using Named = decltype(first_of_type<Which, Preferred..., bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                                     std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double>());

/// Whether the same bits mean the same number in both, as they do in `long` and `long long`.
template <class A, class B>
concept SameEncoding = Element<A> && Element<B> && type_of<A>() == type_of<B>() &&
                       (std::is_same_v<A, B> || !(ShortFloat<A> || ShortFloat<B>));

/// The rows of operations.def, then the nodes that are not arithmetic (see ir/program.hpp). Those after `load`
/// have an effect, or depend on one.
enum class Op : std::uint8_t {
#define UPSWEEP_OPERATION(name, ...) name,
#include <upsweep/detail/operations.def>
#undef UPSWEEP_OPERATION
  constant,
  argument,
  parameter,
  index,
  size,
  load,
  store,
  atomic_add,
  atomic_min,
  atomic_max,
  atomic_or,
  atomic_and,
  atomic_compare_exchange,
  fault,
  variable,
  read,
  assign,
  when,
  loop,
  test,
  end,
  begin,
  result,
  call,
  operands,
};

/// The `result` and `domain` columns of operations.def. `packed` is from f32 to u16 only, and `unpacked` the reverse.
enum class Result : std::uint8_t { same, boolean, any_float, any_integer, packed, unpacked };
enum class Domain : std::uint8_t { any, integer, floating };

struct Signature {
  std::uint8_t operands;
  Result result;
  Domain domain;
};

inline constexpr std::array kSignatures = {
#define UPSWEEP_OPERATION(name, operands, result, domain, ...) Signature{operands, Result::result, Domain::domain},
#include <upsweep/detail/operations.def>
#undef UPSWEEP_OPERATION
};

constexpr Signature signature_of(Op op) { return kSignatures[static_cast<std::size_t>(op)]; }

/// Lets a static_assert wait until its template is instantiated.
template <class...>
inline constexpr bool kNever = false;

}  // namespace detail
}  // namespace upsweep
