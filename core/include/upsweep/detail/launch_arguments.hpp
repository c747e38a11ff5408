// How the arguments of a launch become those of a kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <upsweep/buffer.hpp>
#include <upsweep/detail/native.hpp>
#include <upsweep/error.hpp>
#include <utility>

namespace upsweep::detail {

template <class Arg>
inline constexpr bool kIsBuffer = false;
template <class T>
inline constexpr bool kIsBuffer<Buffer<T>> = true;

/// Stops the build with a hint where Arg has no meaning outside traced code.
template <class Arg>
consteval bool is_passable() {
  constexpr bool kIsLazy = std::is_base_of_v<Expression, Arg> && !kIsBuffer<Arg>;
  static_assert(!kIsLazy,
                "only a Buffer is passed to a kernel as a pointer: write a Scalar or an expression to one with "
                "up::fill or up::map, or pass scalar.get()");
  return !kIsLazy;
}

template <class Arg>
View view_of(const Arg& arg) {
  if constexpr (kIsBuffer<Arg>) {
    return arg.view();
  } else {
    return {};
  }
}

inline void* address_or_null(Vendor vendor, const View& view) {
  return view.count == 0 ? nullptr : address_of(vendor, view, Recipient::launch);
}

/// What the kernel receives.
template <class Arg>
auto passed(Vendor vendor, const Arg& arg) {
  if constexpr (kIsBuffer<Arg>) {
    return static_cast<typename Arg::Item*>(address_or_null(vendor, arg.view()));
  } else {
    return arg;
  }
}

template <class Arg>
using Passed = decltype(passed(Vendor::cpu, std::declval<const Arg&>()));

/// Converts as a call would, but refuses an integer that the parameter cannot hold. `position` counts from 0.
template <class Param, class X>
Param as_parameter(const X& x, std::size_t position) {
  if constexpr (std::is_integral_v<Param> && std::is_integral_v<X> && !std::is_same_v<Param, bool>) {
    if (!std::cmp_equal(+static_cast<Param>(x), +x)) {
      throw Error(Errc::invalid_argument, "argument " + std::to_string(position) + " is " + std::to_string(x) +
                                              ", which the kernel's parameter cannot hold; give that a wider type");
    }
  }
  return static_cast<Param>(x);
}

/// An argument for a kernel whose parameters C++ does not know. `value` points to what is passed, or to the View of a
/// buffer, in which case `bytes` is the size of an item.
struct Argument {
  enum class Kind : std::uint8_t { value, pointer, buffer };

  const void* value;
  std::size_t bytes;
  Kind kind;
};

template <class Arg>
Argument argument_of(const Arg& arg) {
  if constexpr (kIsBuffer<Arg>) {
    return {&arg.view(), sizeof(typename Arg::Item), Argument::Kind::buffer};
  } else {
    static_assert(std::is_trivially_copyable_v<Arg> && !std::is_array_v<Arg>,
                  "a kernel's handle takes Buffers, numbers and plain structs");
    constexpr bool kIsPointer = std::is_pointer_v<Arg> || std::is_null_pointer_v<Arg>;
    const auto kind = kIsPointer ? Argument::Kind::pointer : Argument::Kind::value;
    return {static_cast<const void*>(&arg), sizeof(Arg), kind};  // NOLINT(bugprone-sizeof-expression)
  }
}

inline void check_argument_count(std::size_t parameters, std::size_t arguments, const char* note = "") {
  if (parameters == arguments) return;
  throw Error(Errc::invalid_argument, "the kernel has " + std::to_string(parameters) + " parameters, but was given " +
                                          std::to_string(arguments) + " arguments" + note);
}

/// Launches one type of vendor's handle. Each specialisation has `kVendor`, `kKind` (the type's name),
/// `kTakesPointer<Pointer>` and `enqueue(handle, policy, stream, arguments)`.
template <class Handle>
struct Launcher;

}  // namespace upsweep::detail
