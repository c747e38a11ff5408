#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <upsweep/detail/recorder.hpp>
#include <upsweep/detail/sketch.hpp>
#include <upsweep/detail/types.hpp>

namespace upsweep {

template <Element T>
class Value;

/// The base of every input, output and Scalar, through which argument-dependent lookup finds the operators.
struct Expression {};

/// An array that a primitive can read: a Buffer, or an expression over buffers.
template <class T>
concept Input = requires { requires T::kIsInput; };

/// Somewhere that a primitive can write.
template <class T>
concept Output = requires { requires T::kIsOutput; };

/// One value that lives on the device: a Scalar, or arithmetic on Scalars.
template <class T>
concept Uniform = requires { requires T::kIsUniform; };

namespace detail {

template <class T>
inline constexpr bool kIsValue = false;
template <class T>
inline constexpr bool kIsValue<Value<T>> = true;

template <class T>
concept Baked = requires { T::kValue; };

/// A value of a plain `enum`. As in C++, it stands for an integer.
template <class T>
concept Enumerator = std::is_enum_v<T> && std::is_convertible_v<T, int>;

template <class X>
constexpr auto without_enum(const X& x) {
  if constexpr (Enumerator<X>) {
    return +x;
  } else {
    return x;
  }
}

template <class T>
concept HostNumber = Element<T> || Enumerator<T>;

/// One number that a lambda can use.
template <class T>
concept Single = HostNumber<T> || kIsValue<T> || Uniform<T>;

template <Element T>
Number to_number(T value) {
  Number number{type_of<T>(), 0};
  std::memcpy(&number.bits, &value, sizeof value);
  return number;
}

template <Element T>
T from_bits(std::uint64_t bits) {
  T value;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

/// A host number that the library is to convert to T. It does not know the 16-bit floats, so those are converted here.
template <Element T, Element X>
Number number_for(X x) {
  return to_number(static_cast<std::conditional_t<ShortFloat<T>, T, Unpacked<X>>>(x));
}

/// Records `x` converted to T.
template <Element T, Single X>
constexpr Ref record_as(const X& x) {
  if constexpr (HostNumber<X>) {
    return record_argument(number_for<T>(without_enum(x)), type_of<T>());
  } else if constexpr (Baked<X>) {
    return record_constant(number_for<T>(X::kValue), type_of<T>());
  } else if constexpr (Uniform<X>) {
    return record_as<T>(x.trace());
  } else if constexpr (SameEncoding<typename X::Item, T>) {
    return x.ref();
  } else if constexpr (ShortFloat<typename X::Item>) {
    const Ref bits = x.ref();
    const Op op = std::is_same_v<typename X::Item, half> ? Op::from_half : Op::from_bfloat16;
    return record_as<T>(Value<Unpacked<typename X::Item>>(record_operation(op, Type::f32, &bits)));
  } else if constexpr (ShortFloat<T>) {
    return record_narrowing(std::is_same_v<T, half> ? Op::to_half : Op::to_bfloat16, x.ref());
  } else {
    return std::is_constant_evaluated()
               ? sketch_cast(Sketch::in(x.ref()), type_of<typename X::Item>(), type_of<T>()).ref()
               : record_cast(x.ref(), type_of<T>());
  }
}

/// For what would change `buffer[i]`, which is const. Exists only to explain itself.
template <class X>
void refuse_assignment_to_item() {
  static_assert(kNever<X>, "buffer[i] only reads: write with up::store(buffer, i, value), or up::atomic_add");
}

/// The same, as a parameter, for a local class, which can have no template.
struct AssignedToItem {
  template <class X>
  AssignedToItem(const X& /*value*/) {
    refuse_assignment_to_item<X>();
  }
};

}  // namespace detail

/// What a lambda is called with. It stands for one item on the device, and records what is done to it.
/// It is valid only until the function that received or made it returns.
template <Element T>
class Value {
 public:
  using Item = T;

  Value() = default;
  constexpr explicit Value(detail::Ref ref) : ref_(ref) {}
  constexpr Value(const Value& other) : ref_(other.ref_) {}
  ~Value() = default;

  /// Converts a host number, another Value or a Scalar, as `cast<T>` does.
  template <detail::Single X>
  constexpr Value(const X& x) : ref_(detail::record_as<T>(x)) {}

  /// This happens once, on the host, so the body of a `cond` or `loop` may assign only to its own variables.
  constexpr Value& operator=(const Value& other) & {  // NOLINT(bugprone-unhandled-self-assignment,cert-oop54-cpp)
    if (depth_ < depth_now()) detail::refuse_outer_assignment();
    ref_ = other.ref_;
    return *this;
  }

  template <class X>
  void operator=(const X& /*value*/) const&& {  // NOLINT(misc-unconventional-assign-operator)
    detail::refuse_assignment_to_item<X>();
  }

  explicit operator bool() const {
    static_assert(detail::kNever<T>,
                  "a traced value cannot steer `if`, `?:`, std::min or std::max: use up::select(condition, a, b), "
                  "up::min or up::max");
    return false;
  }

  /// Exists only to explain itself.
  operator std::conditional_t<std::is_same_v<T, bool>, int, detail::Unpacked<T>>() const {
    static_assert(detail::kNever<T>,
                  "a traced value is not a plain number: declare parameters and variables `auto`, convert with "
                  "up::cast<T>, call up::sqrt and the like, index an array with a host number, and build a "
                  "std::array{a, b}, up::make_complex(re, im), or a struct with up::make<Name> after "
                  "UPSWEEP_STRUCT(Name, fields...)");
    return {};
  }

  [[nodiscard]] constexpr detail::Ref ref() const { return ref_; }

 private:
  static constexpr std::uint32_t depth_now() { return std::is_constant_evaluated() ? 0 : detail::region_depth; }

  detail::Ref ref_;
  std::uint32_t depth_ = depth_now();  // at which this variable was declared
};

/// The type of `constant`.
template <auto V>
  requires Element<std::remove_const_t<decltype(V)>>
struct Constant : Expression {
  using Item = std::remove_const_t<decltype(V)>;
  static constexpr bool kIsUniform = true;
  static constexpr Item kValue = V;

  [[nodiscard]] Value<Item> trace(detail::Direction /*direction*/ = {}) const {
    return Value<Item>(detail::record_as<Item>(*this));
  }
};

/// A number that is compiled into the kernel, where a host number would be passed to it. It mixes with values as one
/// does.
template <auto V>
inline constexpr Constant<V> constant;

}  // namespace upsweep
