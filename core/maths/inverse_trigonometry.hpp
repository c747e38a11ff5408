// asin, acos, atan and atan2, with no branch. Each is a multiple of pi / 2, plus an odd series in a small argument.
#pragma once

#include "maths/floats.hpp"

namespace upsweep::maths {

/// quadrants * pi / 2 + w + w z series.
template <class T>
Term<T> quadrants_plus_series(Term<T> quadrants, Term<T> w, Term<T> z, Term<T> series) {
  // With pi / 2 cut at 3/2, the first sum is exact wherever the arcsine falls just below 1.
  constexpr T kRest = (Constants<T>::kHalfPi[0] - T{1.5}) + Constants<T>::kHalfPi[1];
  const Term<T> product = w * z;
  const Term<T> tail = fma(product, series, quadrants * kRest);
  return fma(quadrants, T{1.5}, w) + tail;
}

/// Above 1/2, asin(a) is pi / 2 - 2 asin(sqrt(z)), for z = (1 - a) / 2. Up to there, z is a^2.
template <class T>
struct Arcsine {
  Term<bool> is_far;
  Term<T> z;
  Term<T> twice_root;
  Term<T> series;
};

template <class T>
Arcsine<T> arcsine_parts(Term<T> a) {
  const Term<bool> is_far = a > T{0.5};
  const Term<T> square = a * a;
  const Term<T> z = select(is_far, fma(a, T{-0.5}, T{0.5}), square);
  return {is_far, z, 2 * sqrt(z), polynomial(z, Constants<T>::kAsin)};
}

template <class T>
Term<T> asin(Term<T> x) {
  const Term<T> a = abs(x);
  const auto [is_far, z, twice_root, series] = arcsine_parts(a);
  const Term<T> w = select(is_far, -twice_root, a);
  return copysign(quadrants_plus_series(select(is_far, Term<T>(1), 0), w, z, series), x);
}

template <class T>
Term<T> acos(Term<T> x) {
  const auto [is_far, z, twice_root, series] = arcsine_parts(abs(x));
  const Term<T> if_far = copysign(twice_root, x);
  const Term<T> w = select(is_far, if_far, -x);
  return quadrants_plus_series(select(is_far, select(x < 0, Term<T>(2), 0), 1), w, z, series);
}

/// quadrants * pi / 2 + atan(w), for |w| <= 1.
template <class T>
Term<T> quadrants_plus_atan(Term<T> quadrants, Term<T> w) {
  const Term<T> square = w * w;
  return quadrants_plus_series(quadrants, w, square, polynomial(square - T{0.5}, Constants<T>::kAtan));
}

template <class T>
Term<T> atan(Term<T> x) {
  const Term<T> a = abs(x);
  const Term<bool> is_steep = a > 1;
  const Term<T> w = select(is_steep, -1 / a, a);
  return copysign(quadrants_plus_atan(select(is_steep, Term<T>(1), 0), w), x);
}

template <class T>
Term<T> atan2(Term<T> y, Term<T> x) {
  const Term<T> rise = abs(y);
  const Term<T> run = abs(x);
  const Term<bool> is_steep = run < rise;
  const auto [lower, higher] = lower_and_higher(rise, run);
  // Two zeros, and two infinities, have no quotient.
  const Term<T> if_equal = select(run == 0, Term<T>(0), 1);
  const Term<T> quotient = lower / higher;
  const Term<T> slope = copysign(select(run == rise, if_equal, quotient), x);

  const Term<T> w = select(is_steep, -slope, slope);
  const Term<T> quadrants = select(is_steep, 1, 1 - copysign(Term<T>(1), x));
  return copysign(quadrants_plus_atan(quadrants, w), y);
}

}  // namespace upsweep::maths
