#include "arithmetic.hpp"

#include <upsweep/reference.hpp>

namespace conformance {
namespace {

namespace reference = upsweep::reference;

// The host's side, for `int` and wider.

template <class T>
T negated(T a) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(~static_cast<U64>(a) + 1);
  } else {
    return -a;
  }
}

template <class T>
T magnitude(T a) {
  return std::signbit(a) ? negated(a) : a;
}

template <class T>
T quotient(T a, T b) {
  if (std::is_integral_v<T> && b == 0) return 0;
  if (std::is_integral_v<T> && std::is_signed_v<T> && b == static_cast<T>(-1)) return negated(a);
  return a / b;
}

template <class T>
T remainder_of(T a, T b) {
  return b == 0 ? 0 : reference::plus(a, negated(reference::times(quotient(a, b), b)));
}

template <class T>
U64 shift_count(T b) {
  return static_cast<U64>(b) % (8 * sizeof(T));
}

// The macro takes expressions of a, b and c.
#define OPERATION(traced, host)                                                                                     \
  Operation<T> {                                                                                                    \
    #traced, []([[maybe_unused]] V a, [[maybe_unused]] V b, [[maybe_unused]] V c) { return up::Value<P>(traced); }, \
        []([[maybe_unused]] P a, [[maybe_unused]] P b, [[maybe_unused]] P c) { return static_cast<P>(host); }       \
  }

template <class T, class V = up::Value<T>, class P = Promoted<T>>
std::vector<Operation<T>> list_operations() {
  std::vector<Operation<T>> all = {
      OPERATION(a + b, reference::plus(a, b)),
      OPERATION(a - b, reference::plus(a, negated(b))),
      OPERATION(a * b, reference::times(a, b)),
      OPERATION(a / b, quotient(a, b)),
      OPERATION(a * b + c, reference::plus(reference::times(a, b), c)),
      OPERATION(-a, negated(a)),
      OPERATION(+a, a),
      OPERATION(up::abs(a), magnitude(a)),
      OPERATION(up::fmin(a, b), reference::fmin(a, b)),
      OPERATION(up::fmax(a, b), reference::fmax(a, b)),
      OPERATION(up::min(a, b), reference::min(a, b)),
      OPERATION(up::max(a, b), reference::max(a, b)),
      OPERATION(up::select(c, a, b), c != 0 ? a : b),
      OPERATION(up::select(a < c, b, c), a < c ? b : c),
      OPERATION(a == b, a == b),
      OPERATION(a != b, a != b),
      OPERATION(a < b, a < b),
      OPERATION(a <= b, a <= b),
      OPERATION(a > b, a > b),
      OPERATION(a >= b, a >= b),
      OPERATION(!a, a == 0),
      OPERATION(a && b, a != 0 && b != 0),
      OPERATION(a || b, a != 0 || b != 0),
      OPERATION(up::equal(a, b), (a != 0) == (b != 0)),
  };
  if constexpr (std::is_integral_v<T>) {
    all.insert(all.end(), {
                              OPERATION(a % b, remainder_of(a, b)),
                              OPERATION(a & b, a & b),
                              OPERATION(a | b, a | b),
                              OPERATION(a ^ b, a ^ b),
                              OPERATION(~a, ~a),
                              OPERATION(a << b, static_cast<U64>(a) << shift_count(b)),
                              OPERATION(a >> b, a >> shift_count(b)),
                          });
  } else {
    // The sign of a NaN is not promised, so `copysign` is not given one to copy.
    all.insert(all.end(),
               {
                   OPERATION(up::sqrt(a), std::sqrt(a)),
                   OPERATION(up::floor(a), std::floor(a)),
                   OPERATION(up::ceil(a), std::ceil(a)),
                   OPERATION(up::trunc(a), std::trunc(a)),
                   OPERATION(up::round(a), std::round(a)),
                   OPERATION(up::isnan(a), std::isnan(a)),
                   OPERATION(up::isinf(a), std::isinf(a)),
                   OPERATION(up::fma(a, b, c), std::fma(a, b, c)),
                   OPERATION(up::fma(a, b, -(a * b)), std::fma(a, b, -(a * b))),
                   OPERATION(up::select(up::isnan(b), b, up::copysign(a, b)), std::isnan(b) ? b : std::copysign(a, b)),
               });
  }
  return all;
}

template <class T>
std::vector<T> float_edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {0,
                           Limits::denorm_min(),
                           Limits::min(),
                           Limits::epsilon(),
                           Limits::max(),
                           Limits::infinity(),
                           T{1} / 10,
                           T{1.5},
                           T{2.5},
                           3};
  // Where rounding to a whole number, or to `float`, changes its mind, and the ends of the integer types.
  for (const int exponent : {-1, 0, 7, 8, 15, 16, Limits::digits - 1, 31, 32, 63, 64}) {
    const T power = std::ldexp(T{1}, exponent);
    values.insert(values.end(), {std::nextafter(power, T{0}), power, std::nextafter(power, 2 * power)});
  }
  if constexpr (std::is_same_v<T, double>)
    values.insert(values.end(), {1 + 0x1p-24, 0x1p-150, 0x3p-150, 0x1.ffffffp127});
  for (std::size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  values.push_back(Limits::quiet_NaN());
  return values;
}

template <class T>
std::vector<T> integer_edges() {
  std::vector<T> values = {0, 1, 2, 3, 7, 31, 32, 33, 63, 64, 65};
  for (const unsigned exponent : {7U, 8U, 15U, 16U, 24U, 31U, 32U, 53U, 63U}) {
    if (exponent >= 8 * sizeof(T)) break;
    const U64 power = U64{1} << exponent;
    for (const U64 value : {power - 1, power, power + 1}) values.push_back(static_cast<T>(value));
  }
  // Just past a tie in `float`, by less than a `double` can hold: converting through `double` rounds it down.
  if (sizeof(T) == 8) values.push_back(static_cast<T>((U64{1} << 62) + (U64{1} << 38) + 1));
  for (std::size_t i = values.size(); i-- > 1;) values.push_back(static_cast<T>(0 - static_cast<U64>(values[i])));
  return values;
}

}  // namespace

template <class T>
const std::vector<Operation<T>>& operations() {
  static const std::vector<Operation<T>> all = list_operations<T>();
  return all;
}

template <class T>
std::vector<T> edge_values() {
  if constexpr (std::is_same_v<T, bool>) {
    return {false, true};
  } else if constexpr (std::is_integral_v<T>) {
    return integer_edges<T>();
  } else {
    return float_edges<T>();
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                    \
  template const std::vector<Operation<T>>& operations(); \
  template std::vector<T> edge_values();
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_ELEMENT(INSTANTIATE)

}  // namespace conformance
