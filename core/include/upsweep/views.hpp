// Lazy inputs and outputs. They belong to no queue, hold their operands by value, and fuse into the kernel that uses
// them.
#pragma once

#include <cstddef>
#include <tuple>
#include <upsweep/detail/expression.hpp>
#include <utility>

namespace upsweep {
namespace detail {

/// The Target of an output that is not a buffer.
struct NoBuffer {};

template <class X>
struct TargetOf {
  using Is = NoBuffer;
};
template <Output X>
struct TargetOf<X> {
  using Is = typename X::Target;
};

/// Whether an output with this Target has a buffer in it.
template <class Target>
inline constexpr bool kHasSize = !std::is_same_v<Target, NoBuffer>;
template <class... Targets>
inline constexpr bool kHasSize<std::tuple<Targets...>> = (kHasSize<Targets> || ...);

template <Input In>
using InputItem = Item<decltype(std::declval<const In&>().trace(Direction::forward))>;

template <class F>
struct Spread {
  F f;

  template <class X>
  auto operator()(const X& item) const {
    return lift(call_spread(f, item));
  }
};

template <Element T>
class Iota : public Expression {
 public:
  using Item = T;
  static constexpr bool kIsInput = true;

  explicit Iota(std::size_t count) : count_(count) {}

  [[nodiscard]] std::size_t size() const { return count_; }

  [[nodiscard]] Value<T> trace(Direction direction) const {
    return Value<std::size_t>(record_input_index(count_, direction));
  }

 private:
  std::size_t count_;
};

template <class X>
class Reversed : public Expression {
 public:
  using Target = typename TargetOf<X>::Is;
  static constexpr bool kIsInput = Input<X>;
  static constexpr bool kIsOutput = Output<X>;

  explicit Reversed(X inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::size_t size() const { return inner_.size(); }
  [[nodiscard]] auto trace(Direction direction) const { return inner_.trace(flipped(direction)); }

  template <class Y>
  void receive(const Y& item, Direction direction) const {
    inner_.receive(item, flipped(direction));
  }

 private:
  static Direction flipped(Direction direction) {
    return direction == Direction::forward ? Direction::backward : Direction::forward;
  }

  X inner_;
};

template <class... Xs>
class Zipped : public Expression {
 public:
  using Target = std::tuple<typename TargetOf<Xs>::Is...>;
  static constexpr bool kIsInput = (Input<Xs> && ...);
  static constexpr bool kIsOutput = (Output<Xs> && ...);

  explicit Zipped(Xs... parts) : parts_(std::move(parts)...) {}

  /// The size of the first part that has one. The others are checked when they are traced.
  [[nodiscard]] std::size_t size() const {
    std::size_t found = kAnySize;
    std::apply([&](const auto&... parts) { ((found = found == kAnySize ? parts.size() : found), ...); }, parts_);
    return found;
  }

  [[nodiscard]] auto trace(Direction direction) const {
    return std::apply(
        [&](const auto&... parts) {
          return std::tuple<decltype(parts.trace(direction))...>{parts.trace(direction)...};
        },
        parts_);
  }

  template <class Y>
  void receive(const Y& item, Direction direction) const {
    if constexpr (StructOfValues<Y>) {
      receive(fields_of(item), direction);
    } else {
      static_assert(SameLength<Y, Target>, "a zip of outputs takes a tuple or struct with one field for each output");
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        (std::get<I>(parts_).receive(std::get<I>(item), direction), ...);
      }(std::index_sequence_for<Xs...>{});
    }
  }

 private:
  std::tuple<Xs...> parts_;
};

template <class F>
class Sink {
 public:
  using Target = NoBuffer;
  static constexpr bool kIsOutput = true;

  constexpr explicit Sink(F f) : f_(std::move(f)) {}

  [[nodiscard]] std::size_t size() const { return kAnySize; }

  template <class Y>
  void receive(const Y& item, Direction direction) const {
    record_stores_allowed(true);
    call_spread(f_, item, Value<std::size_t>(record_output_index(direction)));
    record_stores_allowed(false);
  }

 private:
  F f_;
};

struct Ignore {
  void operator()(const auto&... /*values*/) const {}
};

}  // namespace detail

/// The input whose items are `f(item)`. `f` is pure, and may be evaluated more than once.
template <Input In, class F>
auto transform(const In& in, F f) {
  return detail::Lazy<detail::Spread<F>, In>({std::move(f)}, in);
}

/// Pairs up inputs, or outputs, of one size. Items reach a function as separate arguments and an operator as tuples.
template <class... Xs>
auto zip(Xs... parts) {
  static_assert(sizeof...(Xs) > 0 && ((Input<Xs> && ...) || (Output<Xs> && ...)),
                "zip takes all inputs or all outputs");
  return detail::Zipped<Xs...>(std::move(parts)...);
}

/// The input 0, 1, ..., count - 1.
template <Element T = std::size_t>
auto iota(std::size_t count) {
  return detail::Iota<T>(count);
}

/// The input of `count` items that are all `value`: a number, a Scalar, or a tuple or struct.
template <class X>
auto repeat(const X& value, std::size_t count) {
  return transform(iota(count), [value](auto /*index*/) { return value; });
}

/// An input or output, from its last item to its first.
template <class X>
  requires Input<X> || Output<X>
auto reverse(X x) {
  return detail::Reversed<X>(std::move(x));
}

/// The output that calls `f(index, value)` exactly once an item. `f` may use `store`.
template <class F>
auto sink(F f) {
  return detail::Sink<F>(std::move(f));
}

/// The output that keeps nothing.
inline constexpr detail::Sink<detail::Ignore> discard{detail::Ignore{}};

}  // namespace upsweep
