// Conversions to the 16-bit floats. Devices convert only from `float`, and rounding to that first could turn a number
// near a tie into the tie itself. So a wider number is rounded to odd: cut short, with its last bit set if that lost
// anything. It then lies on the same side of every tie as before.

#include <bit>
#include <cstdint>
#include <type_traits>
#include <upsweep/half.hpp>

#include "maths/term.hpp"
#include "trace/trace.hpp"

namespace upsweep::detail {
namespace {

using maths::convert;
using maths::Term;

Term<float> round_to_odd(Term<double> x) {
  const Term<float> nearest = convert<float>(x);
  const Term<double> back = convert<double>(nearest);
  const Term<double> magnitude = abs(x);
  const auto overshoot = convert<std::uint32_t>(magnitude < abs(back));
  const auto cut = bits_of(nearest) - overshoot;
  return with_bits(cut | convert<std::uint32_t>(back != x));
}

template <class T>
Term<float> round_to_odd(Term<T> x) {
  if constexpr (std::is_signed_v<T>) {
    const Term<float> magnitude = round_to_odd(convert<std::make_unsigned_t<T>>(abs(x)));
    return copysign(magnitude, convert<float>(x));
  } else {
    // All but the 24 leading bits. Setting the lowest bit keeps the count under the width.
    const Term<T> lost = (~T{0} >> 24) >> countl_zero(x | 1);
    const Term<T> sticky = (x & lost) + lost;
    return convert<float>((x | sticky) & (lost ^ ~T{0}));
  }
}

}  // namespace

Ref record_narrowing(Op op, Ref value) {
  Trace& trace = Trace::current();
  if (const auto bits = trace.known_double(value)) {
    const auto number = std::bit_cast<double>(*bits);
    return trace.derived_from(value, Type::u16, op == Op::to_half ? half(number).bits : bfloat16(number).bits);
  }
  const Ref single = ir::with_type(trace.type_of(value), [&]<class T>(T) {
    if constexpr (sizeof(T) > 2 && !std::is_same_v<T, float>) {
      // An integer that a float cannot hold is far too large for a half.
      if (std::is_floating_point_v<T> || op == Op::to_bfloat16) return round_to_odd(Term<T>(value)).ref();
    }
    return trace.cast(value, Type::f32);
  });
  return record_operation(op, Type::u16, &single);
}

}  // namespace upsweep::detail
