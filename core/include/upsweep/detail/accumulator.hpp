// The type in which a reduce or scan works: the rule of widening.hpp, for each field of a tuple or array, and for the
// parts of a complex number. A struct or an enum stays as it is.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>
#include <upsweep/carry.hpp>
#include <upsweep/detail/standard_functions.hpp>
#include <upsweep/detail/widening.hpp>
#include <upsweep/operators.hpp>
#include <upsweep/views.hpp>

namespace upsweep::detail {

struct NoInit {};

template <class T>
using Shapes = std::array<Shape, kFieldCount<T>>;

template <class T>
constexpr Shapes<T> all_shaped(Shape shape) {
  Shapes<T> shapes{};
  for (Shape& field : shapes) field = shape;
  return shapes;
}

template <class F, class T>
concept TakesTwo = std::is_invocable_v<F&, ValueOf<T>, ValueOf<T>>;

/// It is a constant only for an operator that has no state, and uses nothing but arithmetic.
template <class T, class F>
constexpr Shapes<T> sketch() {
  const auto operand = [](Sketch::Side side) {
    std::uint32_t next = 0;
    return generate<T>([&]<class X>(std::type_identity<X>) { return Value<X>(Sketch{next++, side}.ref()); });
  };
  Shapes<T> shapes{};
  std::uint32_t next = 0;
  // A lambda that starts with `[&]` has no constructor, even if it captures nothing.
  auto op = std::bit_cast<std::remove_const_t<F>>(NoInit{});
  for_each_field<T>(op(operand(Sketch::left), operand(Sketch::right)), [&]<class X>(auto /*type*/, const X& result) {
    if constexpr (kIsValue<X>) shapes[next] = Sketch::in(result.ref()).shape_as(next);
    ++next;
  });
  return shapes;
}

template <class F, class T>
concept Sketchable = std::is_empty_v<F> && sizeof(F) == 1 && std::is_trivially_copyable_v<F> && TakesTwo<F, T> &&
                     requires { typename std::bool_constant<sketch<T, F>().empty()>; };

/// What the operator does to each field of a T.
template <class T, class F>
inline constexpr Shapes<T> kShapes{};
template <class T, Sketchable<T> F>
inline constexpr Shapes<T> kShapes<T, F> = sketch<T, F>();

/// Where any field is more than one built-in operation, the others may count on how it wraps, and so are left alone.
template <class T, class F>
consteval Shapes<T> built_in_shapes() {
  for (const Shape shape : kShapes<T, F>) {
    if (shape == Shape::other) return {};
  }
  return kShapes<T, F>;
}

template <class X>
consteval std::optional<Type> type_if_any() {
  if constexpr (Element<X>) {
    return type_of<Unpacked<X>>();
  } else if constexpr (HostComplex<X>) {
    return type_of<typename X::value_type>();
  } else {
    return std::nullopt;
  }
}

template <std::size_t I, class T, class X>
auto matching_field() {
  if constexpr (Record<X>) {
    return matching_field<I, T, FieldsOf<X>>();
  } else if constexpr (SameLength<T, X>) {
    return Field<I, X>{};
  } else {
    return NoBuffer{};
  }
}

/// Field I of X, where X has the shape of T. A sink, or a missing init, has no fields.
template <std::size_t I, class T, class X>
using Matching = decltype(matching_field<I, T, X>());

/// Whether `test(FieldTypes)` holds for each number in T, with the matching ones of X and Y.
template <class T, class X, class Y, class Test>
constexpr bool all_fields(const Test& test) {
  if constexpr (Tuple<T>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return (all_fields<Field<I, T>, Matching<I, T, X>, Matching<I, T, Y>>(test) && ...);
    }(Indices<T>{});
  } else if constexpr (StdArray<T>) {
    return all_fields<FieldsOf<T>, X, Y>(test);
  } else if constexpr (HostComplex<T>) {
    return all_fields<typename T::value_type, X, Y>(test);
  } else if constexpr (Record<T>) {
    return true;
  } else {
    return test(FieldTypes{type_of<Unpacked<T>>(), type_if_any<X>(), type_if_any<Y>()});
  }
}

template <class T, std::size_t... I>
consteval std::size_t numbers_in(std::index_sequence<I...> /*fields*/) {
  return (kFieldCount<Field<I, T>> + ... + 0);
}

/// The elements of an array have one type, so all take the first of the largest.
template <class... Ts>
auto array_for(const std::tuple<Ts...>& /*elements*/) {
  constexpr std::size_t kLargest = [] {
    const std::array sizes{sizeof(Ts)...};
    std::size_t found = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) found = sizes[i] > sizes[found] ? i : found;
    return found;
  }();
  return std::array<Field<kLargest, std::tuple<Ts...>>, sizeof...(Ts)>{};
}

/// T, with a complex number wherever it has a real one and X a complex one.
template <class T, class X>
auto complex_where() {
  if constexpr (Tuple<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return std::tuple<decltype(complex_where<Field<I, T>, Matching<I, T, X>>())...>{};
    }(Indices<T>{});
  } else if constexpr (Element<T> && HostComplex<X>) {
    return std::conditional_t<std::is_integral_v<T>, X, std::complex<std::common_type_t<Unpacked<T>, float>>>{};
  } else {
    return T{};
  }
}

template <class T, class X>
using ComplexWhere = decltype(complex_where<T, X>());

/// T's numbers start at `First` in `AllShapes`. If that is null, each just takes its `widest` type.
template <class T, class Target, class Init, class Returned, auto AllShapes, std::size_t First = 0>
auto widen_fields() {
  if constexpr (Tuple<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return std::tuple<
          decltype(widen_fields<Field<I, T>, Matching<I, T, Target>, Matching<I, T, Init>, Matching<I, T, Returned>,
                                AllShapes, First + numbers_in<T>(std::make_index_sequence<I>{})>())...>{};
    }(Indices<T>{});
  } else if constexpr (StdArray<T>) {
    return array_for(widen_fields<FieldsOf<T>, Target, Init, Returned, AllShapes, First>());
  } else if constexpr (HostComplex<T>) {
    using Part = std::conditional_t<Tuple<Target>, Matching<0, FieldsOf<T>, Target>, Target>;
    return std::complex<decltype(widen_fields<typename T::value_type, Part, Init, NoBuffer, nullptr>())>{};
  } else if constexpr (Record<T>) {
    return T{};
  } else {
    constexpr FieldTypes kField{type_of<Unpacked<T>>(), type_if_any<Target>(), type_if_any<Init>()};
    if constexpr (std::is_null_pointer_v<decltype(AllShapes)>) {
      return Named<widest(kField), T, Target, Init>{};
    } else {
      return Named<accumulator_type(kField, AllShapes[First], type_if_any<Returned>()), T, Target, Init>{};
    }
  }
}

template <class F, class T>
using Returned = Item<std::invoke_result_t<F&, ValueOf<T>, ValueOf<T>>>;

template <class T, class Target, class Init, class F>
auto widen_for_operator() {
  using First = decltype(widen_fields<T, Target, Init, NoBuffer, nullptr>());
  if constexpr (!TakesTwo<F, First>) {
    return First{};
  } else if constexpr (!std::is_same_v<ComplexWhere<T, Returned<F, First>>, T>) {
    return widen_for_operator<ComplexWhere<T, Returned<F, First>>, Target, Init, F>();
  } else {
    using Proposed = decltype(widen_fields<T, Target, Init, Returned<F, First>, built_in_shapes<First, F>()>());
    using Modest = decltype(widen_fields<T, Target, Init, Returned<F, First>, all_shaped<T>(Shape::bounded)>());
    if constexpr (TakesTwo<F, Proposed>) {
      constexpr bool kFollows = all_fields<Proposed, First, Returned<F, Proposed>>([](const FieldTypes& field) {
        const auto [proposed, first, returned] = field;
        return follows(first.value_or(proposed), proposed, returned);
      });
      return std::conditional_t<kFollows, Proposed, Modest>{};
    } else {
      return Modest{};
    }
  }
}

template <class T, class Target, class F, class Init>
auto accumulator() {
  if constexpr (kIsCarry<Init>) {
    using Carried = typename Init::Item;
    static_assert(all_fields<T, Target, Carried>(can_carry) &&
                      std::is_same_v<Carried, decltype(widen_fields<Carried, NoBuffer, NoBuffer, NoBuffer, nullptr>())>,
                  "a Carry<T> sets the accumulator, so T must hold the items and be as wide as the output: change T, "
                  "or convert the input with up::cast<T>");
    return Carried{};
  } else {
    using Given = typename std::conditional_t<std::is_same_v<Init, NoInit>, TargetOf<NoInit>, ItemOf<Init>>::Is;
    // `std::plus<long>` asks for its width, whatever else is given, and `std::plus<double>` for floats too.
    constexpr bool kConverts = std::is_integral_v<T> && std::is_floating_point_v<ArgumentOf<F>>;
    using Asked = std::conditional_t<
        kConverts, ArgumentOf<F>,
        decltype(widen_fields<ComplexWhere<T, ArgumentOf<F>>, ArgumentOf<F>, NoBuffer, NoBuffer, nullptr>())>;
    return widen_for_operator<ComplexWhere<Asked, Given>, Target, Given, Generic<F>>();
  }
}

template <Input In, class Target, class F, class Init>
using Accumulator = decltype(accumulator<InputItem<In>, Target, F, Init>());

}  // namespace upsweep::detail
