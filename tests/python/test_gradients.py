import itertools

import numpy as np
import pytest
import torch
from strategies import compose
from torch.autograd import gradcheck, gradgradcheck

import upsweep as up


def leaf(*shape, device="cpu", dtype=torch.float64, low=0.2, high=0.9):
    generator = torch.Generator().manual_seed(sum(shape) + next(SEEDS))
    return (low + (high - low) * torch.rand(shape, dtype=dtype, generator=generator)).to(device).requires_grad_()


SEEDS = itertools.count()


@pytest.fixture(autouse=True)
def seeds_of_its_own():
    global SEEDS
    SEEDS = itertools.count()


def check(f, *inputs, twice=False):
    """gradcheck also runs the backward pass again, and wants the same bits."""
    assert gradcheck(f, inputs, check_forward_ad=False)
    assert not twice or gradgradcheck(f, inputs, fast_mode=True)


def matrix_product(size):
    def multiply(a, b):
        cells = itertools.product(range(size), repeat=2)
        return tuple(sum(a[i * size + k] * b[k * size + j] for k in range(size)) for i, j in cells)

    return multiply


UNARY = """abs negative sign square reciprocal floor round sqrt cbrt exp exp2 expm1 log log2 log10 log1p sigmoid sin cos
    tan asin acos atan sinh cosh tanh erf erfc erfinv""".split()
BINARY = """add subtract multiply divide floor_divide remainder fmod pow minimum maximum fmin fmax hypot atan2 copysign
    logaddexp make_complex""".split()


@pytest.mark.parametrize("name", UNARY + BINARY + ["fma"])
def test_each_function(name):
    count = 1 if name in UNARY else 2 if name in BINARY else 3
    check(getattr(up, name), *(leaf(4) for _ in range(count)), twice=True)


def test_complex_functions():
    z, w, x = leaf(3, dtype=torch.complex128), leaf(3, dtype=torch.complex128), leaf(3)
    check(lambda *a: up.map(lambda z, w, x: (up.exp(z) * w.conj() / (x + z), abs(z) + w.imag, z**3), *a), z, w, x)


def test_map_broadcasts_and_captures(device):
    x, row, gain = leaf(3, 4, low=-1, device=device), leaf(4, device=device), leaf(device=device)
    check(lambda x, w, gain: up.map(lambda v, w: up.where(v > 0, gain * up.sqrt(v), w), x.T.T, w), x, row, gain)


def test_take(device):
    index = torch.tensor([2, -1, 0, 2], device=device)
    check(
        lambda t, x: up.map(lambda i, v: v * up.take(t.T, i), index, x),
        leaf(2, 3, device=device),
        leaf(2, 1, device=device),
    )


def test_powers_and_ties_at_zero():
    x = torch.tensor([0.0, -3], requires_grad=True)
    up.map(lambda v: v**2 + v**0 + up.maximum(v, 0) + up.sigmoid(v * 0), x).sum().backward()
    assert x.grad.tolist() == [0.5, -6]


def test_slopes_at_special_places():
    def gradient(f, items):
        x = torch.tensor(items, requires_grad=True)
        return torch.autograd.grad(f(x).sum(), x)[0].tolist()

    assert gradient(lambda x: up.clip(x, 0, 1), [-1, 0, 0.5, 1]) == [0, 1, 1, 1]
    assert gradient(lambda x: up.atan2(x[0], x[1]), [0.0, 0]) == [0, 0]
    assert gradient(up.max, [1, torch.nan, 3]) == [0, 1, 0]
    assert gradient(lambda x: up.inclusive_scan(x, up.maximum), [1, torch.nan, 2]) == [1, 2, 0]
    assert gradient(lambda x: up.reduce(x, up.logaddexp), [-torch.inf, -torch.inf, 0]) == [0, 0, 1]
    check(lambda x: up.reduce(x, up.logaddexp), torch.zeros(3, dtype=torch.float64, requires_grad=True), twice=True)


def test_the_gradient_of_a_long_logsumexp_does_not_drift():
    x = (leaf(100_000, dtype=torch.float32).detach() - 1000).requires_grad_()
    up.reduce(x, up.logaddexp).backward()
    assert abs(x.grad.sum() - 1) < 1e-2


def test_slopes_that_overflow_spoil_no_unused_result():
    a, b = torch.full((1000,), 1.5), torch.zeros(1000, requires_grad=True)
    up.inclusive_scan((a, b), compose, keep=1)[:3].sum().backward()
    assert b.grad.tolist() == [4.75, 2.5, 1] + [0] * 997


FOLDS = [up.reduce, up.inclusive_scan, up.exclusive_scan]
CUTS = [
    {},
    {"axis": 0},
    {"axis": -1, "reverse": True},
    {"offsets": [0, 1, 1, 4, 6]},
    {"offsets": [0, 2, 6], "reverse": True},
]


@pytest.mark.parametrize("cut", CUTS, ids=str)
@pytest.mark.parametrize("fold", FOLDS, ids=lambda fold: fold.__name__)
def test_folds(fold, cut):
    a, b, first = leaf(2, 3), leaf(2, 3), leaf()
    for op in (up.plus, up.times, up.maximum, up.logaddexp):
        check(lambda x, op=op: fold(x, op, **cut).clamp(min=-9), a)
    check(lambda a, b, first: fold((a, b), compose, init=(2, first), **cut), a, b, first, twice=True)
    check(lambda a, first: fold(a, init=first, **cut), a, first)
    if fold is up.inclusive_scan or (fold is up.reduce and "offsets" not in cut):
        check(lambda a, b: fold((a[0], b), compose, keep=1, **cut), a, b, twice=True)
        check(lambda a, b: fold((a, b), compose, keep=0, **cut), a, b)


def test_a_recurrence(device):
    for dtype in (torch.float64, torch.complex128):
        a, b = leaf(2, 4, device=device, dtype=dtype), leaf(2, 4, device=device, dtype=dtype)
        check(lambda a, b: up.inclusive_scan((a, b), compose, axis=1, keep=1), a, b)


def test_an_operator_with_a_parameter():
    check(lambda x, c: up.inclusive_scan(x, lambda a, b: a + b + c * a * b), leaf(5), leaf(), twice=True)


def test_an_operator_with_an_integer_field():
    def better(earlier, later):
        wins = later[0] > earlier[0]
        return tuple(up.where(wins, b, a) for a, b in zip(earlier, later))

    check(lambda x, y: up.inclusive_scan((x, torch.arange(5), y), better, keep=(0, 2)), leaf(5), leaf(5))


@pytest.mark.parametrize("size", [2, 3])
def test_matrix_products(size):
    check(lambda m: up.inclusive_scan(tuple(m), matrix_product(size)), leaf(size * size, 3))


@pytest.mark.parametrize("fold", FOLDS, ids=lambda fold: fold.__name__)
@pytest.mark.parametrize("reverse", [False, True])
def test_jacobians_that_no_accumulator_holds(fold, reverse):
    def couple(a, b):
        """It is associative, and each field of its result depends on every field of both operands."""
        mixed = sum(a) * sum(b)
        return tuple(x + y + (k + 1) * mixed / 21 for k, (x, y) in enumerate(zip(a, b)))

    def f(m, first):
        return fold(tuple(m), couple, init=first, axis=1, reverse=reverse)

    assert gradcheck(f, (leaf(6, 2, 5, high=0.3), leaf()), fast_mode=True)


@pytest.mark.parametrize("axis", [None, 1, (0, 2)])
def test_the_standard_reduces(axis):
    x = leaf(2, 3, 2)
    for call in (up.sum, up.prod, up.mean, up.min, up.max):
        check(lambda x, call=call: call(x.permute(2, 1, 0), axis=axis, keepdims=axis == 1), x, twice=True)


def test_the_standard_scans(device):
    x = torch.tensor([[2, 0, 3], [0, 0, 5]], dtype=torch.float64, device=device, requires_grad=True)
    for call, include_initial in itertools.product([up.cumulative_sum, up.cumulative_prod], [False, True]):
        check(lambda x: call(x, axis=1, include_initial=include_initial), x, twice=device == "cpu")  # noqa: B023


def test_empty_tensors():
    x, first = leaf(0, 3), leaf()
    (up.reduce(x, up.times, axis=0, init=first).sum() + up.cumulative_prod(x, axis=0).sum()).backward()
    assert (x.grad.shape, first.grad) == ((0, 3), 3)


def test_ties_share_a_gradient():
    x = torch.tensor([1.0, 5, 5, 5, 5], requires_grad=True)
    up.max(x).backward()
    assert x.grad.tolist() == [0, 0.25, 0.25, 0.25, 0.25]


@pytest.mark.parametrize("row", [(), (2,)])
def test_reduce_by_index(device, row):
    bins = torch.tensor([2, 0, 2, 2, 0], device=device)
    for op in (up.plus, up.exact_sum, up.times, up.maximum):
        check(lambda x, op=op: up.reduce_by_index(x, bins, 4, op).clamp(min=-9), leaf(5, *row, device=device))
    if device == "cpu":
        f = lambda a, b, first: up.reduce_by_index((a, b), bins.numpy(), 4, compose, init=(1, first))  # noqa: E731
        check(f, leaf(5, *row), leaf(5, *row), leaf(), twice=True)


@pytest.mark.parametrize("axis", [0, 1])
def test_softmax(device, axis):
    check(lambda x: up.softmax(x, axis), leaf(3, 4, device=device), twice=device == "cpu")


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_gradients_have_the_same_bits_everywhere_and_are_close_to_a_loops(device, dtype):
    def gradients(device, dtype, f):
        a, b = (x.detach().to(device, dtype).requires_grad_() for x in inputs)
        return torch.autograd.grad(f(a, b), (a, b), weights.to(device, dtype))

    def loop(a, b):
        return torch.stack(list(itertools.accumulate(zip(a, b), lambda h, ab: ab[0] * h + ab[1], initial=0))[1:])

    def scan(a, b):
        return up.inclusive_scan((a, b), compose, axis=0, keep=1)

    *inputs, weights = (leaf(300, 70).detach().to(dtype) for _ in range(3))
    found = gradients(device, dtype, scan)
    for ours, on_cpu, true in zip(found, gradients("cpu", dtype, scan), gradients("cpu", torch.float64, loop)):
        assert torch.equal(ours.cpu(), on_cpu)
        torch.testing.assert_close(on_cpu, true.to(dtype))


def test_the_backward_pass_uses_the_numbers_of_the_forward_pass():
    x, gain, boxed = leaf(2), 2.0, np.array(5.0)
    y = up.map(lambda v: gain * boxed * v, x)
    gain, boxed[...] = 3.0, 7
    y.sum().backward()
    assert x.grad.tolist() == [10, 10]


def test_changes_in_place_are_noticed_where_they_matter():
    x = leaf(3) * 1
    sums, squares = up.cumulative_sum(x), up.map(lambda v: v * v, x)
    with torch.no_grad():
        up.map(lambda v: v + 1, x, out=x)
    sums += 1
    sums.sum().backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="inplace"):
        squares.sum().backward()


@pytest.mark.parametrize(
    "call",
    [
        up.sort,
        up.unique_values,
        lambda x: up.top_k(x, 1),
        lambda x: up.copy_if(x, x > 0),
        lambda x: up.group_by(x, [1, 1, 2]),
        lambda x: up.inclusive_scan(x, out=torch.empty_like(x)),
        lambda x: up.map(lambda v: v, x.detach(), out=x),
    ],
)
def test_nothing_is_detached_in_silence(call):
    x = leaf(3)
    with pytest.raises(RuntimeError, match="gradient"):
        call(x)
    with torch.no_grad():
        call(x)


def test_other_kinds_of_differentiation_are_refused():
    x = torch.ones(3)
    with torch.autograd.forward_ad.dual_level(), pytest.raises(NotImplementedError, match="forward-mode"):
        up.sum(torch.autograd.forward_ad.make_dual(x, x))
    for transform in (torch.func.grad, torch.func.vmap):
        with pytest.raises((RuntimeError, NotImplementedError), match="torch.func"):
            transform(up.sum)(x)
    assert not up.argsort(leaf(3)).requires_grad


def test_inside_torch_compile(device, recwarn, capfd):
    def f(a, b, gain):
        h = up.inclusive_scan((a.sigmoid(), b), compose, axis=1, keep=1)
        return up.softmax(up.map(lambda v: gain * up.tanh(v), h)).cos() + up.mean(h)

    compiled = torch.compile(f, backend="inductor" if device == "cuda" else "aot_eager")
    inputs = leaf(2, 9, device=device), leaf(2, 9, device=device)
    for gain in (2.0, 3.0):
        found, expected = (call(*inputs, gain) for call in (compiled, f))
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(
            torch.autograd.grad(found.sum(), inputs), torch.autograd.grad(expected.sum(), inputs)
        )
    assert "recompile" not in capfd.readouterr().err
    assert not [warning for warning in recwarn if "Dynamo" in str(warning.message)]
