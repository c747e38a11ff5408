"""Arrays of every type and layout, an operator that does not commute, and how to compare results."""

import numpy as np
from hypothesis import strategies as st

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
REALS = ["bool", *INTEGERS, *FLOATS]
DTYPES = [*REALS, "complex64", "complex128"]


def edge_values(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        wanted = [0, 1, 2, 3, 7, 8, 31, 32, 64, 100, -1, -2, -7, limits.min, limits.max]
        return np.array([n for n in wanted if limits.min <= n <= limits.max], dtype)
    if dtype.kind == "c":
        return np.array([0, 1, -2.5, 1j, 3 - 4j, -0.5 + 0.25j], dtype)
    return np.array([0.0, -0.0, 1, -1, 0.1, 0.5, 1.5, 2, 2.5, -2.5, -7, 30.75, np.inf, -np.inf, np.nan], dtype)


def small_numbers(rng, shape, dtype):
    """Whole numbers, whose sums are exact in any order."""
    dtype = np.dtype(dtype)
    values = rng.integers(0 if dtype.kind in "bu" else -2, 2 if dtype.kind == "b" else 3, shape)
    return np.asarray(values + 1j * rng.integers(-2, 3, shape) if dtype.kind == "c" else values).astype(dtype)


@st.composite
def views(draw, dtypes=DTYPES, least_rank=0, least_extent=0, fill=small_numbers):
    """An array that may be transposed, sliced, reversed, broadcast or read-only."""
    shape = draw(st.lists(st.sampled_from([0, 1, 2, 3, 3, 5, 5, 17][least_extent:]), min_size=least_rank, max_size=3))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1, -3, 0])) for _ in shape]
    order = draw(st.permutations(range(len(shape))))
    whole = fill(
        rng, [shape[axis] * abs(steps[axis]) if steps[axis] else 1 for axis in order], draw(st.sampled_from(dtypes))
    )
    view = whole.transpose(np.argsort(order))[(*(slice(None, None, step or 1) for step in steps), ...)]
    return np.broadcast_to(view, shape) if 0 in steps else view


def axes_in(x):
    if x.ndim == 0:
        return st.none()
    several = st.lists(st.integers(0, x.ndim - 1), unique=True).map(tuple)
    return st.one_of(st.none(), st.integers(-x.ndim, x.ndim - 1), several)


def compose(earlier, later):
    """The operator on affine maps."""
    return earlier[0] * later[0], earlier[1] * later[0] + later[1]


def assert_same(found, expected):
    np.testing.assert_array_equal(found, np.asarray(expected), strict=True)


def assert_close(found, expected, ulps=8):
    expected = np.asarray(expected)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind not in "fc":
        return assert_same(found, expected)
    limits = np.finfo(expected.dtype)
    np.testing.assert_allclose(found, expected, rtol=ulps * limits.eps, atol=limits.smallest_normal)
