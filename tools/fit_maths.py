#!/usr/bin/env python3
"""Prints core/maths/constants.hpp. It needs mpmath.

tools/fit_maths.py | clang-format --assume-filename=core/maths/constants.hpp > core/maths/constants.hpp
"""

import itertools
from collections.abc import Callable
from typing import Any

import mpmath as mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

Real = Any  # an mp.mpf
Function = Callable[[Real], Real]

mp.mp.prec = 240


def crowded(fraction: float) -> Real:
    return (1 - mp.cospi(fraction)) / 2


def remez(target: Function, weight: Function, low: Real, high: Real, count: int) -> tuple[list[Real], Real]:
    """The `count` coefficients that minimise the largest weight * |polynomial - target|, and that error."""
    steps = [(i + 0.5) / 1000 for i in range(1000)]
    starts = [(i + 0.6) / (count + 1) for i in range(count + 1)]
    # The error's peaks crowd towards the ends. For a long polynomial the grid must too, to tell them apart.
    if count > 11:
        steps = [crowded(step) for step in steps]
    else:
        starts = [crowded(start) for start in starts]
    grid = [low + (high - low) * step for step in steps]
    points = [(x, target(x), abs(weight(x))) for x in grid]
    chosen = [points[int(999 * start)] for start in starts]
    for _ in range(12):
        rows = [[x**j for j in range(count)] + [(-1) ** i / w] for i, (x, _, w) in enumerate(chosen)]
        coefficients = list(mp.lu_solve(rows, [y for _, y, _ in chosen]))[:count]
        errors = [(w * (mp.polyval(coefficients[::-1], x) - y), (x, y, w)) for x, y, w in points]
        runs = itertools.groupby(errors, key=lambda error: error[0] > 0)
        peaks = [max(run, key=lambda error: abs(error[0])) for _, run in runs]
        while len(peaks) > count + 1:
            peaks.pop(0 if abs(peaks[0][0]) < abs(peaks[-1][0]) else -1)
        chosen = [point for _, point in peaks]
    return coefficients, max(abs(error) for error, _ in errors)


def of_square(f: Function) -> Function:
    return lambda z: f(mp.sqrt(z))


def about(centre: Real, f: Function) -> Function:
    """A polynomial in the distance from the centre has smaller terms, which lose less in rounding."""
    return lambda distance: f(centre + distance)


def erfc_exponent(u: Real) -> Real:
    a = 2 * u / (1 - u)
    return mp.log(mp.erfc(a) * (1 + 2 * a)) + a**2


def erfinv_ratio(u: Real) -> Real:
    w = 8 * u / (1 - u)
    return mp.erfinv(mp.sqrt(-mp.expm1(-w))) ** 2 / w


HALF = mp.mpf("0.5")
ERFINV_CENTRE = mp.mpf("0.375")
EXP_END = mp.mpf("0.3467")  # just over ln(2) / 2
LOG_END = mp.mpf("0.1716")  # just over (sqrt(2) - 1) / (sqrt(2) + 1)
SIN_END = mp.mpf("0.792")  # pi / 4, and what a quadrant chosen in float can be out by
TANH_END = mp.mpf("0.625")

# name, value, pieces
NUMBERS = [
    ("kLn2", mp.log(2), 2),
    ("kTwoThirds", mp.mpf(2) / 3, 2),
    ("kHalfPi", mp.pi / 2, 3),
    ("kLog2OfE", 1 / mp.log(2), 2),
    ("kLog10OfE", 1 / mp.log(10), 2),
    ("kLog10Of2", mp.log10(2), 2),
    ("kHalfRootPi", mp.sqrt(mp.pi) / 2, 2),
]

# name, form, P, the weight that makes an error in P a relative error of the form, interval, terms for each type.
# An interval that differs between the types is a list of the two.
FITS = [
    (
        "kExp",
        "expm1(r) = r + r^2 P(r)",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.expm1(r),
        (-EXP_END, EXP_END),
        (5, 10),
    ),
    (
        "kLog",
        "2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2)",
        of_square(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
        of_square(lambda s: s**5 / (2 * mp.atanh(s))),
        (0, LOG_END**2),
        (3, 8),
    ),
    (
        "kTanh",
        "tanh(x) = x + x^3 P(x^2)",
        of_square(lambda x: (mp.tanh(x) - x) / x**3),
        of_square(lambda x: x**3 / mp.tanh(x)),
        (0, TANH_END**2),
        (5, 11),
    ),
    (
        "kSin",
        "sin(r) = r + r^3 P(r^2)",
        of_square(lambda r: (mp.sin(r) - r) / r**3),
        of_square(lambda r: r**3 / mp.sin(r)),
        (0, SIN_END**2),
        (3, 6),
    ),
    (
        "kCos",
        "cos(r) = 1 + r^2 P(r^2)",
        of_square(lambda r: (mp.cos(r) - 1) / r**2),
        of_square(lambda r: r**2 / mp.cos(r)),
        (0, SIN_END**2),
        (4, 7),
    ),
    (
        "kExp2",
        "2^r = 1 + r P(r)",
        lambda r: (2**r - 1) / r,
        lambda r: r / 2**r,
        (-HALF, HALF),
        (6, 11),
    ),
    (
        "kSinh",
        "sinh(x) = x + x^3 P(x^2)",
        of_square(lambda x: (mp.sinh(x) - x) / x**3),
        of_square(lambda x: x**3 / mp.sinh(x)),
        (0, mp.mpf("2.25")),
        (4, 8),
    ),
    (
        "kLog1p",
        "log1p(t) = t + t^2 P(t - 1/2)",
        about(HALF, lambda t: (mp.log1p(t) - t) / t**2),
        about(HALF, lambda t: t**2 / mp.log1p(t)),
        (-HALF, HALF),
        (9, 21),
    ),
    (
        "kTan",
        "tan(r) = r + r^3 P(r^2)",
        of_square(lambda r: (mp.tan(r) - r) / r**3),
        of_square(lambda r: r**3 / mp.tan(r)),
        (0, SIN_END**2),
        (7, 15),
    ),
    (
        "kAsin",
        "asin(x) = x + x^3 P(x^2)",
        of_square(lambda x: (mp.asin(x) - x) / x**3),
        of_square(lambda x: x**3 / mp.asin(x)),
        (0, HALF**2),
        (5, 13),
    ),
    (
        "kAtan",
        "atan(x) = x + x^3 P(x^2 - 1/2)",
        about(HALF, of_square(lambda x: (mp.atan(x) - x) / x**3)),
        about(HALF, of_square(lambda x: x**3 / mp.atan(x))),
        (-HALF, HALF),
        (9, 20),
    ),
    (
        "kErf",
        "erf(x) = x + x P(x^2)",
        of_square(lambda x: mp.erf(x) / x - 1),
        of_square(lambda x: x / mp.erf(x)),
        (0, mp.mpf(1)),
        (7, 12),
    ),
    (
        "kErfTail",
        "erf(1 + t) = 1 - 2^P(t)",
        lambda t: mp.log(mp.erfc(1 + t), 2),
        lambda t: mp.log(2) * mp.erfc(1 + t) / mp.erf(1 + t),
        [(0, mp.mpf(3)), (0, mp.mpf(5))],
        (7, 18),
    ),
    (
        "kErfc",
        "erfc(x) = exp(u P(u - 1/2) - x^2) / (1 + 2 x), with u = x / (x + 2)",
        about(HALF, lambda u: erfc_exponent(u) / u),
        about(HALF, lambda u: u),
        [(-HALF, mp.mpf("0.335")), (-HALF, mp.mpf("0.432"))],
        (14, 32),
    ),
    (
        "kErfinv",
        "erfinv(x)^2 = w (pi/4 + u P(u - 3/8)), with w = -log(1 - x^2) and u = w / (w + 8)",
        about(ERFINV_CENTRE, lambda u: (erfinv_ratio(u) - mp.pi / 4) / u),
        about(ERFINV_CENTRE, lambda u: u / 1.6),
        [(-ERFINV_CENTRE, mp.mpf("0.292")), (-ERFINV_CENTRE, mp.mpf("0.444"))],
        (11, 32),
    ),
    (
        "kSquaredRadius",
        "-2 log1p(f) = f P(f)",
        lambda f: -2 * mp.log1p(f) / f,
        lambda f: f / (2 * mp.log1p(f)),
        (mp.sqrt(HALF) - 1, mp.sqrt(2) - 1),
        (8, 20),
    ),
    (
        "kSinPi",
        "sin(pi t) = t P(t^2)",
        of_square(lambda t: mp.sinpi(t) / t),
        of_square(lambda t: t / mp.sinpi(t)),
        (0, HALF**2),
        (5, 9),
    ),
    (
        "kCosPi",
        "cos(pi t) = P(t^2), by its absolute error",
        of_square(mp.cospi),
        lambda _: 1,
        (0, HALF**2),
        (5, 9),
    ),
]


def rounded(value: Real, digits: int) -> Real:
    with mp.workprec(digits):
        return +value


def pieces(value: Real, count: int, digits: int) -> list[Real]:
    head = rounded(value, digits)
    return [head] + (pieces(value - head, count - 1, digits) if count > 1 else [])


def print_array(name: str, values: list[Real], digits: int) -> None:
    def literal(value: Real) -> str:
        significand, exponent = float(rounded(value, digits)).hex().split("p")
        return f"{significand.rstrip('0')}p{exponent}{'F' if digits == 24 else ''}"

    print(f"static constexpr std::array {name} = {{{', '.join(map(literal, values))}}};")


print("""// Written by tools/fit_maths.py.
//
// Each polynomial P is listed from its constant term up. It is the minimax fit, by Remez exchange in 240-bit arithmetic,
// for the relative error of the form above it. The error given is that before its coefficients were rounded.
#pragma once

#include <array>
#include <cstdint>

namespace upsweep::maths {

template <class T>
struct Constants;

// NOLINTBEGIN(modernize-use-std-numbers): a first piece belongs with the others""")
for column, (name, digits) in enumerate([("float", 24), ("double", 53)]):
    print(f"template <>\nstruct Constants<{name}> {{\n// Each piece is the rounding of what those before it leave.")
    for constant, value, count in NUMBERS:
        print_array(constant, pieces(value, count, digits), digits)
    for constant, form, target, weight, interval, counts in FITS:
        low, high = interval[column] if isinstance(interval, list) else interval
        coefficients, error = remez(target, weight, low, high, counts[column])
        print(f"\n// {form}, for P on [{float(low):.4g}, {float(high):.4g}]: 2^{float(mp.log(error, 2)):.1f}")
        print_array(constant, coefficients, digits)
    print("};\n")

print("// NOLINTEND(modernize-use-std-numbers)\n")

WORDS = 20
with mp.workprec(64 * WORDS + 64):
    bits = int(mp.ldexp(2 / mp.pi, 64 * (WORDS - 1)))
words = ", ".join(f"0x{bits >> 64 * i & 2**64 - 1:016X}" for i in reversed(range(WORDS)))
print("/// The bits of 2 / pi. The binary point follows the first word.")
print(f"inline constexpr std::array<std::uint64_t, {WORDS}> kTwoOverPi = {{{words}}};")
print("\n}  // namespace upsweep::maths")
