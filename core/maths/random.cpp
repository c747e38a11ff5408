// The numbers of <upsweep/random.hpp>. Neighbouring positions share a block of Philox, and only selects look at a
// position's low bits. So a compiler that knows those bits works out each block, radius and angle once for them all.

#include <array>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>
#include <upsweep/random.hpp>

#include "ir/float_mode.hpp"
#include "maths/logarithm.hpp"
#include "trace/trace.hpp"

namespace upsweep::maths {
namespace {

using U32 = Term<std::uint32_t>;
using U64 = Term<std::uint64_t>;
using Block = std::array<U32, 4>;

U32 low_half(U64 x) { return convert<std::uint32_t>(x); }
U32 high_half(U64 x) { return convert<std::uint32_t>(x >> 32); }

U64 joined(U32 low, U32 high) {
  const U64 shifted = convert<std::uint64_t>(high) << 32;
  return shifted | convert<std::uint64_t>(low);
}

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw.
Block philox(U64 seed, U64 low, U64 high) {
  const std::array<U32, 2> multipliers = {0xD251'1F53, 0xCD9E'8D57};
  std::array key = {low_half(seed), high_half(seed)};
  Block x = {low_half(low), high_half(low), low_half(high), high_half(high)};
  for (int round = 0; round < 10; ++round) {
    if (round > 0) key = {key[0] + 0x9E37'79B9, key[1] + 0xBB67'AE85};
    x = {multiply_high(x[2], multipliers[1]) ^ x[1] ^ key[0], x[2] * multipliers[1],
         multiply_high(x[0], multipliers[0]) ^ x[3] ^ key[1], x[0] * multipliers[0]};
  }
  return x;
}

Term<bool> has_bit(U64 i, std::uint32_t bit) { return (low_half(i) & bit) != 0; }

/// The random bits of the even position at or before `i`, and of the odd one after that.
template <class T>
std::array<Term<Bits<T>>, 2> words_of_pair(U64 seed, U64 i, std::uint64_t stream) {
  const Block x = philox(seed, i >> (kIsFloat<T> ? 2 : 1), stream);
  if constexpr (kIsFloat<T>) {
    const Term<bool> is_second = has_bit(i, 2);
    return {select(is_second, x[2], x[0]), select(is_second, x[3], x[1])};
  } else {
    return {joined(x[0], x[1]), joined(x[2], x[3])};
  }
}

template <class T>
Term<T> uniform(U64 seed, U64 i) {
  const auto [even, odd] = words_of_pair<T>(seed, i, 0);
  const auto word = select(has_bit(i, 1), odd, even);
  // Processors convert a signed integer more quickly.
  const auto leading = convert<std::make_signed_t<Bits<T>>>(word >> (8 * sizeof(T) - std::numeric_limits<T>::digits));
  return convert<T>(leading) * (std::numeric_limits<T>::epsilon() / 2);
}

/// The uniform `float`, rounded towards 0 to the digits of a T.
template <class T>
Term<float> short_uniform(U64 seed, U64 i) {
  constexpr int kDropped = std::numeric_limits<float>::digits - std::numeric_limits<T>::digits;
  return with_bits(bits_of(uniform<float>(seed, i)) & UINT32_MAX << kDropped);
}

/// Box and Muller's method. The angle spans half a turn, and so needs no reduction. A random sign makes up the rest.
template <class T>
Term<T> normal(U64 seed, U64 i) {
  using C = Constants<T>;
  constexpr int kWidth = 8 * sizeof(T);
  const auto [for_radius, for_angle] = words_of_pair<T>(seed, i, 1);

  // The whole word takes part, so that the tails are long.
  const auto [k, f] = factor_normal<T>(convert<T>(for_radius) + T{0.5}, kBias<T> + kWidth);
  const Term<T> of_fraction = f * polynomial(f, C::kSquaredRadius);
  const auto magnitude = bits_of(sqrt(fma(k, -2 * std::numbers::ln2_v<T>, of_fraction)));
  const Term<T> radius = with_bits(magnitude ^ for_angle << (kWidth - 1));

  const Term<T> half_turns = convert<T>(convert<std::make_signed_t<Bits<T>>>(for_angle)) * (T{0.5} / T{kSignBit<T>});
  const Term<T> square = half_turns * half_turns;
  const Term<T> sine = half_turns * polynomial(square, C::kSinPi);
  const Term<T> cosine = polynomial(square, C::kCosPi);
  return radius * select(has_bit(i, 1), sine, cosine);
}

/// Gives `finish(term)`.
template <class Finish>
auto with_draw(detail::Draw draw, U64 seed, U64 i, Finish finish) {
  using enum detail::Draw;
  switch (draw) {
    case word_0:
    case word_1:
    case word_2:
    case word_3:
      break;
    case uniform_half:
      return finish(short_uniform<half>(seed, i));
    case uniform_bfloat16:
      return finish(short_uniform<bfloat16>(seed, i));
    case uniform_float:
      return finish(uniform<float>(seed, i));
    case uniform_double:
      return finish(uniform<double>(seed, i));
    case normal_float:
      return finish(normal<float>(seed, i));
    case normal_double:
      return finish(normal<double>(seed, i));
  }
  return finish(philox(seed, i, 0)[static_cast<std::size_t>(draw)]);
}

}  // namespace
}  // namespace upsweep::maths

namespace upsweep::detail {

Ref record_draw(Draw draw, const Ref* operands) {
  static_assert(ir::Subroutine::random + static_cast<int>(Draw::normal_double) < ir::Subroutine::end);
  return Trace::current().call(
      ir::Subroutine::random + static_cast<int>(draw), {operands, 2}, [&](Trace& /*trace*/, auto own) {
        return maths::with_draw(draw, maths::U64(own[0]), maths::U64(own[1]), [](auto term) { return term.ref(); });
      });
}

std::uint64_t compute_draw(Draw draw, std::uint64_t seed, std::uint64_t i) {
  const ir::StandardFloatMode mode;
  return maths::with_draw(draw, seed, i, [](auto term) { return to_number(term.known()).bits; });
}

std::array<std::uint32_t, 4> compute_philox(std::uint64_t key, std::uint64_t low, std::uint64_t high) {
  const maths::Block x = maths::philox(key, low, high);
  return {x[0].known(), x[1].known(), x[2].known(), x[3].known()};
}

}  // namespace upsweep::detail
