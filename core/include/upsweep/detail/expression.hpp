// How one operation applies to host numbers, traced values, Scalars and arrays.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <upsweep/detail/items.hpp>
#include <upsweep/detail/mixed_signs.hpp>
#include <utility>

namespace upsweep::detail {

template <class T>
concept Operand = Single<T> || Input<T> || Indivisible<T>;

template <class T>
concept HostOperand = HostNumber<T> || HostComplex<T> || ScopedEnum<T>;

/// An operand that exists only inside a lambda.
template <class T>
concept ValueOperand = kIsValue<T> || kIsComplexValue<T> || kIsEnumValue<T>;

/// Operands for a C++ operator, which leaves plain numbers to the language.
template <class... Ts>
concept Traced = (Operand<Ts> && ...) && !(HostOperand<Ts> && ...);

/// A host number stays one until an operation has chosen its type.
template <class X>
constexpr auto trace_operand(const X& x, Direction direction) {
  if constexpr (Input<X> || (Uniform<X> && !Baked<X>)) {
    return x.trace(direction);
  } else {
    return without_enum(x);
  }
}

/// The size of the first array among the operands. The others are checked when they are traced.
template <class First, class... Rest>
std::size_t first_size(const First& first, const Rest&... rest) {
  if constexpr (Input<First>) {
    return first.size();
  } else {
    return first_size(rest...);
  }
}

/// `f(operands...)`, put off until a kernel uses it. It is an array if any operand is, and otherwise one value.
template <class F, class... Operands>
class Lazy : public Expression {
 public:
  static constexpr bool kIsInput = (Input<Operands> || ...);
  static constexpr bool kIsUniform = !kIsInput;
  using Item = detail::Item<std::invoke_result_t<const F&, decltype(trace_operand(std::declval<Operands>(), {}))...>>;

  explicit Lazy(F f, const Operands&... operands) : f_(std::move(f)), operands_(operands...) {}

  [[nodiscard]] std::size_t size() const {
    return std::apply([](const auto&... operands) { return first_size(operands...); }, operands_);
  }

  [[nodiscard]] auto trace(Direction direction = Direction::forward) const {
    return std::apply([&](const auto&... operands) { return lift(f_(trace_operand(operands, direction)...)); },
                      operands_);
  }

 private:
  F f_;
  std::tuple<Operands...> operands_;
};

/// Applies `f` now where it can be: to plain numbers, or inside a lambda. Otherwise returns an expression.
template <class F, class... Xs>
constexpr auto elementwise(F f, const Xs&... xs) {
  if constexpr ((ValueOperand<Xs> || ...) || (HostOperand<Xs> && ...)) {
    static_assert(!(Input<Xs> || ...), "a whole array is not a value inside a lambda: read one item with buffer[i]");
    return f(trace_operand(xs, Direction::forward)...);
  } else {
    return Lazy<F, Xs...>(f, xs...);
  }
}

template <class T, class... Xs>
inline constexpr bool kHasValue = ((kIsValue<Xs> && std::is_same_v<Unpacked<Item<Xs>>, T>) || ...);

/// The type in which operands meet: as in C++, except that a host `double` takes the type of a traced `float`.
template <class... Xs>
using Common = std::conditional_t<kHasValue<float, Xs...> && !kHasValue<double, Xs...>, float,
                                  std::common_type_t<Unpacked<Item<Xs>>...>>;

template <class T, class... Xs>
inline constexpr bool kAllAre = (std::is_same_v<Item<Xs>, T> && ...);

/// The type of a result that is one of the operands. Only there does a 16-bit float stay one, if all are alike.
template <class... Xs>
using Chosen = std::conditional_t<kAllAre<half, Xs...>, half,
                                  std::conditional_t<kAllAre<bfloat16, Xs...>, bfloat16, Common<Xs...>>>;

/// The rules that choose the type in which an operation works.
enum class Rule : std::uint8_t {
  common,    ///< Common.
  promoted,  ///< Common, and at least `int`.
  first,     ///< The first operand, and at least `int`.
  floating,  ///< Common, with `double` for integers.
  logical,   ///< `bool`.
};

template <Rule R, class First, class... Rest>
auto working_type() {
  using C = Common<First, Rest...>;
  if constexpr (R == Rule::promoted) {
    return +C{};
  } else if constexpr (R == Rule::first) {
    return +Item<First>{};
  } else if constexpr (R == Rule::floating && !std::is_floating_point_v<C>) {
    return double{};
  } else if constexpr (R == Rule::logical) {
    return bool{};
  } else {
    return C{};
  }
}

/// Whether an integer operand may be negative. A `constant` is known not to be.
template <class X>
consteval bool may_be_negative() {
  if constexpr (Baked<X> && std::is_signed_v<Item<X>>) {
    return X::kValue < 0;
  } else {
    return std::is_signed_v<Item<X>>;
  }
}

/// An operation on a signed and an unsigned integer, which C++ would convert to the unsigned W.
template <Op Code, class W, class A, class B>
auto operate_on_true_values(const A& a, const B& b) {
  using Signed = std::make_signed_t<W>;
  using T = Named<mixed_result(Code, type_of<W>(), may_be_negative<A>()), W, Signed>;
  if constexpr (Element<A> && Element<B>) {
    const std::array numbers{to_number(a), to_number(b)};
    return from_bits<T>(compute_operation(Code, type_of<W>(), numbers.data()));
  } else {
    const std::array refs{record_as<std::conditional_t<may_be_negative<A>(), Signed, W>>(a),
                          record_as<std::conditional_t<may_be_negative<B>(), Signed, W>>(b)};
    return Value<T>(record_operation(Code, type_of<T>(), refs.data()));
  }
}

/// It is in complex.hpp.
template <Op Code, Rule R>
struct ComplexOperation;

/// One row of operations.def, applied to host numbers and Values.
template <Op Code, Rule R>
struct Operation {
  template <class... Xs>
  constexpr auto operator()(const Xs&... xs) const {
    static_assert(!(Compound<Xs> || ...), "arithmetic takes single values: use the fields of a tuple or struct");
    constexpr Signature kSignature = signature_of(Code);
    static_assert(kSignature.domain != Domain::integer || R == Rule::logical || (std::is_integral_v<Item<Xs>> && ...),
                  "%, the shifts and the bit operators take integers: convert with up::cast<T> first (a floating "
                  "output or init makes an operator's operands floating)");
    using W = decltype(working_type<R, Xs...>());
    using T = std::conditional_t<kSignature.result == Result::boolean, bool, W>;
    using Given = std::conditional_t<R == Rule::common && kSignature.result == Result::same, Chosen<Xs...>, T>;
    if constexpr (mixes_signs(Code, type_of<W>(), (may_be_negative<Xs>() || ...))) {
      return operate_on_true_values<Code, W>(xs...);
    } else if constexpr ((Element<Xs> && ...)) {
      const std::array numbers{number_for<W>(xs)...};
      return Given(from_bits<T>(compute_operation(Code, type_of<W>(), numbers.data())));
    } else {
      const std::array refs{record_as<W>(xs)...};
      return Value<Given>(Value<T>(std::is_constant_evaluated()
                                       ? sketch_operation(Code, Sketch::in(refs.front()), Sketch::in(refs.back())).ref()
                                       : record_operation(Code, type_of<T>(), refs.data())));
    }
  }

  template <class... Xs>
    requires(Indivisible<Xs> || ...)
  constexpr auto operator()(const Xs&... xs) const {
    using First = Item<Field<0, std::tuple<Xs...>>>;
    constexpr bool kIsOfOneEnum = ScopedEnum<First> && kAllAre<First, Xs...> && R == Rule::common;
    if constexpr (!(AnyEnum<Xs> || ...)) {
      return ComplexOperation<Code, R>{}(xs...);
    } else if constexpr (kIsOfOneEnum && (Code == Op::min || Code == Op::max)) {
      return enum_from<First>((*this)(number_of(xs)...));
    } else if constexpr (kIsOfOneEnum && sizeof...(Xs) == 2 && signature_of(Code).result == Result::boolean) {
      return (*this)(number_of(xs)...);
    } else {
      refuse_mixed_enum<Xs...>();
      return First{};
    }
  }
};

template <Op Code, Rule R, class... Xs>
constexpr auto operate(const Xs&... xs) {
  return elementwise(Operation<Code, R>{}, xs...);
}

template <Element T>
struct Cast {
  template <class X>
  constexpr auto operator()(const X& x) const {
    if constexpr (Element<X>) {
      return from_bits<T>(compute_cast(number_for<T>(x), type_of<T>()));
    } else if constexpr (AnyEnum<X>) {
      return (*this)(number_of(x));
    } else if constexpr (AnyComplex<X>) {
      return values_as<T>(x);  // which explains why not
    } else {
      return Value<T>(x);
    }
  }
};

template <ScopedEnum E>
struct CastToEnum {
  constexpr auto operator()(const auto& x) const { return enum_from<E>(Cast<std::underlying_type_t<E>>{}(x)); }
};

struct Select {
  template <class C, class A, class B>
  auto operator()(const C& condition, const A& a, const B& b) const {
    constexpr bool kMatch = kSameShape<Item<A>, Item<B>, true>;
    static_assert(kMatch,
                  "the two sides of select or cond must have one shape: two numbers, two tuples or arrays of one "
                  "length, or two structs or enums of one type");
    if constexpr (!kMatch) {
      return a;
    } else if constexpr (HostComplex<Item<A>> || HostComplex<Item<B>>) {
      using T = Common<decltype(real_part(a)), decltype(real_part(b))>;
      const auto re = Select{}(condition, Cast<T>{}(real_part(a)), Cast<T>{}(real_part(b)));
      return complex_from<T>(re, Select{}(condition, Cast<T>{}(imaginary_part(a)), Cast<T>{}(imaginary_part(b))));
    } else if constexpr (Compound<Item<A>> && (Uniform<A> || Uniform<B>)) {
      return Select{}(condition, lift(a), lift(b));
    } else if constexpr (Compound<A> && Compound<B>) {
      return field_by_field(a, b, [&](const auto& x, const auto& y) {
        return Select{}(condition, trace_operand(x, Direction::forward), trace_operand(y, Direction::forward));
      });
    } else if constexpr (Element<C> && Element<A> && Element<B>) {
      return condition ? Cast<Chosen<A, B>>{}(a) : Cast<Chosen<A, B>>{}(b);
    } else {
      using T = Chosen<A, B>;
      const std::array refs{record_as<T>(a), record_as<T>(b), record_as<bool>(condition)};
      return Value<T>(record_operation(Op::select, type_of<T>(), refs.data()));
    }
  }
};

}  // namespace upsweep::detail
