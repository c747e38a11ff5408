import functools
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import REALS, assert_close, assert_same, axes_in, compose, small_numbers, views

import upsweep as up


def serial(kind, pairs, init, reverse):
    """The second field of a fold of affine maps."""
    states = list(itertools.accumulate(pairs[::-1] if reverse else pairs, compose, initial=init))
    if kind is up.reduce:
        return states[-1][1]
    results = [state[1] for state in (states[1:] if kind is up.inclusive_scan else states[:-1])]
    return results[::-1] if reverse else results


KINDS = st.sampled_from([up.reduce, up.inclusive_scan, up.exclusive_scan])


@pytest.mark.parametrize("name", ["sum", "all", "any", "count_nonzero"])
@given(x=views(), keepdims=st.booleans(), data=st.data())
def test_reduces(name, x, keepdims, data):
    axis = data.draw(axes_in(x))
    assert_same(getattr(up, name)(x, axis=axis, keepdims=keepdims), getattr(np, name)(x, axis=axis, keepdims=keepdims))


@pytest.mark.parametrize("name", ["min", "max", "argmin", "argmax", "mean"])
@given(x=views(REALS, least_extent=1), keepdims=st.booleans(), data=st.data())
def test_reduces_that_need_an_item(name, x, keepdims, data):
    axis = data.draw(axes_in(x).filter(lambda axis: not (name.startswith("arg") and isinstance(axis, tuple))))
    assert_close(getattr(up, name)(x, axis=axis, keepdims=keepdims), getattr(np, name)(x, axis=axis, keepdims=keepdims))


@given(views(least_rank=1), st.booleans(), st.data())
def test_cumulative_sum(x, include_initial, data):
    options = {"axis": data.draw(st.integers(-x.ndim, x.ndim - 1)), "include_initial": include_initial}
    assert_same(up.cumulative_sum(x, **options), np.cumulative_sum(x, **options))


@given(views(["int8", "uint32", "bool", "float64", "complex128"], least_rank=1))
def test_products(x):
    assert_same(
        up.cumulative_prod(x, axis=0, include_initial=True), np.cumulative_prod(x, axis=0, include_initial=True)
    )
    assert_same(up.prod(x, axis=-1), np.prod(x, axis=-1))


@given(KINDS, views(["int64"]), st.booleans(), st.data())
def test_an_operator_that_does_not_commute(kind, b, reverse, data):
    axis = data.draw(axes_in(b))
    a = small_numbers(np.random.default_rng(1), b.shape[-1:], "int64") | 1
    found = kind((a, b), compose, init=(1, 5), axis=axis, reverse=reverse, keep=1)

    axes = sorted(np.lib.array_utils.normalize_axis_tuple(range(b.ndim) if axis is None else axis, b.ndim))
    last = range(b.ndim - len(axes), b.ndim)
    a, b = (np.moveaxis(field, axes, last) for field in np.broadcast_arrays(a, b))
    lines = b.shape[: b.ndim - len(axes)]
    expected = [serial(kind, list(zip(a[at].flat, b[at].flat)), (1, 5), reverse) for at in np.ndindex(lines)]
    expected = np.array(expected, np.int64)
    assert_same(
        found, expected.reshape(lines) if kind is up.reduce else np.moveaxis(expected.reshape(b.shape), last, axes)
    )


@given(KINDS, st.lists(st.integers(0, 40), max_size=6), st.booleans())
def test_offsets(kind, lengths, reverse):
    offsets = np.cumsum([0, *lengths]).astype(np.int32)
    a, b = small_numbers(np.random.default_rng(1), (2, offsets[-1]), "int64") | 1
    found = kind((a, b), compose, init=(1, 5), offsets=offsets, reverse=reverse)[1]
    parts = [serial(kind, list(zip(a[s:e], b[s:e])), (1, 5), reverse) for s, e in itertools.pairwise(offsets)]
    assert found.tolist() == (parts if kind is up.reduce else list(itertools.chain(*parts)))


def test_long_arrays_and_their_transposes_have_the_same_bits(rng):
    x = rng.standard_normal((300, 1001), np.float32)
    for call in (up.sum, up.cumulative_sum, up.softmax):
        for axis in (0, 1):
            assert_same(call(x, axis=axis), call(np.asfortranarray(x), axis=axis))
    assert_same(up.sum(x), up.sum(np.asfortranarray(x)))
    np.testing.assert_allclose(up.inclusive_scan(x).ravel(), np.cumsum(x, dtype=np.float64), atol=2e-3)


@pytest.mark.parametrize("dtype", ["float32", "int16", "complex64"])
def test_large_transposes(rng, dtype):
    x = small_numbers(rng, (300, 257), dtype).T
    assert_same(up.sum(x), np.sum(x))
    assert_same(up.inclusive_scan(x, reverse=True).ravel()[::-1], np.cumsum(x.ravel()[::-1]))
    assert_same(up.copy_if(x, x != 1), x[x != 1])
    assert_same(up.argmax(abs(x) * x.real), np.argmax(abs(x) * x.real))
    assert_same(up.map(lambda a, b: a, *up.inclusive_scan((x, x.copy()), axis=1)[::-1]), np.cumsum(x, axis=1))


def test_the_accumulator():
    narrow = np.array([200, 100], np.uint8)
    assert_same(up.inclusive_scan(narrow, lambda a, b: a + b), np.array([200, 300], np.uint64))
    assert_same(up.inclusive_scan(narrow, dtype=np.uint8), np.array([200, 44], np.uint8))
    assert up.inclusive_scan(narrow, lambda a, b: a + b + 0, out=np.zeros(2, np.uint32)).tolist() == [200, 300]
    assert up.reduce(narrow > 0, lambda a, b: a + b) == 2
    assert up.reduce(narrow, init=0.5) == 300.5
    assert_same(up.inclusive_scan([0, 0], up.logaddexp), [0, math.log(2)])
    assert_same(up.reduce(np.array([2048, 1, 1], np.float16)), np.float16(2050))
    assert_same(up.mean(np.full(4, 60000, np.float16)), np.float16(60000))
    assert_same(up.inclusive_scan(np.array([3.0]), up.logical_and), [True])
    with pytest.raises(OverflowError):
        up.reduce(narrow, up.maximum, init=-1)


@pytest.mark.parametrize("op", [up.maximum, up.max, max, np.maximum, lambda a, b: np.maximum(a, b)])
def test_ways_to_name_an_operator(op):
    assert_same(up.exclusive_scan([1.0, np.nan, 5, 2], op), [-np.inf, 1, np.nan, np.nan])


def test_a_built_in_operator_works_field_by_field():
    total, count = up.reduce(([1.5, 2], [True, True]), up.plus, init=(1, 10))
    assert (total, count) == (4.5, 12)
    (kept,) = up.reduce(([1.5, 2], [1, 1]), keep=[-1])
    assert kept == 2


def test_exact_sum(rng):
    x = rng.standard_normal((3, 500)) * 10.0 ** rng.integers(-20, 20, (3, 500))
    assert up.reduce(x, up.exact_sum) == math.fsum(x.flat)
    assert up.reduce(x, up.exact_sum, axis=1).tolist() == [math.fsum(row) for row in x]
    assert up.reduce(x, up.exact_sum, offsets=[0, 500, 500, 1500])[2] == math.fsum(x[1:].flat)


@given(views(["float16", "float32", "float64", "int8"], least_rank=1), st.data())
def test_softmax(x, data):
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    weights = np.exp(x.astype(np.float64))
    expected = weights / weights.sum(axis, keepdims=True)
    assert_close(up.softmax(x + x.dtype.type(100), axis), expected.astype(x.dtype if x.dtype.kind == "f" else float))


def test_empty_inputs():
    empty = np.zeros((0, 3), np.float32)
    assert_same(up.reduce(empty, up.minimum, axis=0), np.full(3, np.inf, np.float32))
    assert up.reduce(empty, init=7) == 7
    assert up.max(empty, axis=1).shape == (0,)
    assert np.isnan(up.mean(empty))
    assert up.reduce([], offsets=[0, 0], init=2).tolist() == [2]
    assert_same(up.cumulative_sum(np.float32(3)), np.array([3], np.float32))


X = np.ones((2, 3))


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (functools.partial(up.sum, X, axis=2), np.exceptions.AxisError, "axis 2"),
        (functools.partial(up.sum, X, axis=(0, -2)), ValueError, "repeated"),
        (functools.partial(up.cumulative_sum, X), ValueError, "axis is needed"),
        (functools.partial(up.max, X[:0]), ValueError, "no items"),
        (functools.partial(up.argmax, X[:0], axis=0), ValueError, "no items"),
        (functools.partial(up.max, X * 1j), TypeError, "complex"),
        (functools.partial(up.reduce, (X, X.T)), ValueError, "broadcast"),
        (functools.partial(up.reduce, X, 0), TypeError, "init by name"),
        (functools.partial(up.reduce, (1, 2)), TypeError, "only numbers"),
        (functools.partial(up.reduce, (X, X), lambda a, b: a[0]), TypeError, "a tuple of 2"),
        (functools.partial(up.reduce, (X, X), init=(1, 2, 3)), ValueError, "3 fields"),
        (functools.partial(up.reduce, (X, X), keep=2), IndexError, "2 fields"),
        (functools.partial(up.reduce, X, init=X), TypeError, "init has shape"),
        (functools.partial(up.reduce, X, offsets=[0, 4, 2, 6]), ValueError, "offsets"),
        (functools.partial(up.reduce, X, offsets=[0, 5], reverse=True), ValueError, "offsets"),
        (functools.partial(up.reduce, X, offsets=[0.0, 6.0]), TypeError, "integers"),
        (functools.partial(up.reduce, X, offsets=[0, 3], axis=1), ValueError, "neither axis"),
        (functools.partial(up.exclusive_scan, X, lambda a, b: b), ValueError, "no known identity"),
        (functools.partial(up.inclusive_scan, X, up.exact_sum), ValueError, "for reduces"),
        (functools.partial(up.sum, X, dtype=np.longdouble), TypeError, "not supported"),
        (functools.partial(up.sum, X, device="abacus"), ValueError, "abacus"),
    ],
)
def test_bad_calls_name_their_cause(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()
    assert up.sum(X) == 6
