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

/// To the library a 16-bit float is its bits, a u16.
template <Element T>
consteval Type type_of() {
  if (std::is_same_v<T, bool>) return Type::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::f32 : Type::f64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? Type::i8 : Type::u8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? Type::i16 : Type::u16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? Type::i32 : Type::u32;
  return std::is_signed_v<T> ? Type::i64 : Type::u64;
}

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
  load,
  store,
  atomic_add,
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
