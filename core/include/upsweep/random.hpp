// Random numbers, as pure functions of a seed and a position. Both are 64-bit integers, and may be values, arrays,
// Scalars or plain numbers. The bits are the same on every device and on the host. docs/maths.md defines them.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <upsweep/detail/expression.hpp>

namespace upsweep {
namespace detail {

/// Each gives a `uint32_t`, a `float` or a `double`. A 16-bit float holds its own uniform number exactly.
enum class Draw : std::uint8_t {
  word_0,
  word_1,
  word_2,
  word_3,
  uniform_half,
  uniform_bfloat16,
  uniform_float,
  uniform_double,
  normal_float,
  normal_double
};

/// As record_operation and compute_operation. The operands are the seed and the position.
UPSWEEP_EXPORT Ref record_draw(Draw draw, const Ref* operands);
UPSWEEP_EXPORT std::uint64_t compute_draw(Draw draw, std::uint64_t seed, std::uint64_t i);

/// Philox4x32-10, of the counter that has these halves.
UPSWEEP_EXPORT std::array<std::uint32_t, 4> compute_philox(std::uint64_t key, std::uint64_t low, std::uint64_t high);

template <class S, class I>
consteval void require_integers() {
  static_assert(std::is_integral_v<Item<S>> && std::is_integral_v<Item<I>>,
                "a random number's seed and position are integers: convert with up::cast<T> first");
}

template <Element T, Draw Which>
struct RandomNumber {
  template <class S, class I>
  auto operator()(const S& seed, const I& i) const {
    require_integers<S, I>();
    if constexpr (Element<S> && Element<I>) {
      const std::uint64_t bits = compute_draw(Which, static_cast<std::uint64_t>(+seed), static_cast<std::uint64_t>(+i));
      return T(from_bits<Unpacked<T>>(bits));
    } else {
      const std::array refs{record_as<std::uint64_t>(seed), record_as<std::uint64_t>(i)};
      return Value<T>(Value<Unpacked<T>>(record_draw(Which, refs.data())));
    }
  }
};

struct RandomBits {
  template <class S, class I>
  auto operator()(const S& seed, const I& i) const {
    require_integers<S, I>();
    if constexpr (Element<S> && Element<I>) {
      const auto words = compute_philox(static_cast<std::uint64_t>(+seed), static_cast<std::uint64_t>(+i), 0);
      return std::tuple(words[0], words[1], words[2], words[3]);
    } else {
      const std::array refs{record_as<std::uint64_t>(seed), record_as<std::uint64_t>(i)};
      const auto word = [&](Draw draw) { return Value<std::uint32_t>(record_draw(draw, refs.data())); };
      return std::tuple{word(Draw::word_0), word(Draw::word_1), word(Draw::word_2), word(Draw::word_3)};
    }
  }
};

template <class T>
consteval Draw uniform_draw() {
  if (ShortFloat<T>) return std::is_same_v<T, half> ? Draw::uniform_half : Draw::uniform_bfloat16;
  return sizeof(T) == 4 ? Draw::uniform_float : Draw::uniform_double;
}

}  // namespace detail

namespace random {

/// A tuple of four `uint32_t`: Philox4x32-10 with `seed` as its key and `i` as the low half of its counter.
template <detail::Operand S, detail::Operand I>
auto bits(const S& seed, const I& i) {
  return detail::elementwise(detail::RandomBits{}, seed, i);
}

/// Uniform in [0, 1).
template <Element T, detail::Operand S, detail::Operand I>
auto uniform(const S& seed, const I& i) {
  static_assert(!std::is_integral_v<T>, "random::uniform gives a float: for integers, use random::bits");
  return detail::elementwise(detail::RandomNumber<T, detail::uniform_draw<T>()>{}, seed, i);
}

/// Normal, with mean 0 and variance 1. It is finite, and independent of `bits` and `uniform`.
template <Element T, detail::Operand S, detail::Operand I>
auto normal(const S& seed, const I& i) {
  static_assert(!std::is_integral_v<T>, "random::normal gives a float: for integers, use random::bits");
  constexpr detail::Draw kDraw = sizeof(T) == 8 ? detail::Draw::normal_double : detail::Draw::normal_float;
  return detail::elementwise(detail::RandomNumber<T, kDraw>{}, seed, i);
}

}  // namespace random
}  // namespace upsweep
