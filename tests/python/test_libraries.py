"""The same calls on each library's arrays, on the CPU and on a GPU."""

import concurrent.futures
import gc
import importlib
import itertools
import multiprocessing
import os
import sys
import threading
import time

import ml_dtypes
import numpy as np
import pytest
import torch
from strategies import assert_same, compose, small_numbers

import upsweep as up


class Arrays:
    """Moves NumPy's arrays to a library and device, and back."""

    def __init__(self, name):
        self.library, self.device = name.split("-")
        self.options = {"device": self.device} if self.library == "numpy" else {}
        if self.library == "numpy" and not any(info.id == f"{self.device}:0" for info in up.devices()):
            pytest.skip(f"there is no {self.device} device")
        if self.library != "numpy" and self.device == "cuda" and not torch.cuda.is_available():
            pytest.skip("there is no GPU")
        self.module = pytest.importorskip("cupy") if self.library == "cupy" else importlib.import_module(self.library)

    def put(self, x):
        if self.library == "torch":
            return torch.tensor(x, device=self.device)
        if self.library == "jax":
            return self.module.device_put(x, self.module.devices(self.device)[0])
        return self.module.array(x)

    def get(self, result, like):
        assert type(result) is type(like)
        assert result.device == like.device
        if self.library == "cupy":
            return result.get()
        return result.cpu().numpy() if self.library == "torch" else np.asarray(result)


@pytest.fixture(params="torch-cpu jax-cpu numpy-opencl torch-cuda cupy-cuda jax-cuda numpy-cuda".split())
def xp(request):
    return Arrays(request.param)


CALLS = {
    "map": lambda x, b, **o: up.map(lambda v, w: up.where(v > 0, 3 * up.sqrt(v), w**2 // 0.3), x, x[:1], **o),
    "transposed": lambda x, b, **o: up.cumulative_sum(x.T, axis=1, include_initial=True, **o),
    "strided": lambda x, b, **o: up.inclusive_scan((x[::2] / 4, x[1::2]), compose, axis=1, reverse=True, keep=1, **o),
    "zero-dimensional": lambda x, b, **o: up.map(lambda v: v * x[1, 2], up.sum(x, **o), **o),
    "empty": lambda x, b, **o: up.sum(x[:0], axis=0, **o),
    "offsets": lambda x, b, **o: up.reduce(x, up.maximum, offsets=[0, 7, 7, 40 * 300], **o),
    "softmax": lambda x, b, **o: up.softmax(x, **o),
    "bins": lambda x, b, **o: up.reduce_by_index(x, b, 9, up.exact_sum, **o),
    "histogram": lambda x, b, **o: up.histogram(b, 9, **o),
    "argsort": lambda x, b, **o: up.argsort(x, **o),
    "top_k": lambda x, b, **o: up.top_k(x, 3, axis=0, **o).values,
    "argmax": lambda x, b, **o: up.argmax(x, axis=1, **o),
    "copy_if": lambda x, b, **o: up.copy_if(x, lambda v: v > 1, **o),
    "unique": lambda x, b, **o: up.unique_counts(b, **o).counts,
    "group_by": lambda x, b, **o: up.group_by(x, b, **o).totals,
    "searchsorted": lambda x, b, **o: up.searchsorted(up.sort(x[0], **o), x, **o),
}
SLOW_TO_COMPILE = {"softmax", "bins", "argsort", "top_k", "unique", "group_by", "searchsorted", "offsets", "histogram"}


def test_every_library_and_device_gives_the_same_bits(xp, rng):
    x, bins = rng.standard_normal((40, 300), np.float32), rng.integers(0, 8, (40, 300), np.int32)
    theirs = xp.put(x), xp.put(bins)
    for name, call in CALLS.items():
        if xp.device == "opencl" and name in SLOW_TO_COMPILE:
            continue
        found, expected = xp.get(call(*theirs, **xp.options), theirs[0]), call(x, bins)
        if xp.library == "jax" and expected.dtype == np.int64:
            expected = expected.astype(np.int32)
        assert (found.dtype, found.shape, found.tobytes()) == (expected.dtype, expected.shape, expected.tobytes()), name


@pytest.mark.parametrize("dtype", ["bool", "float16", "complex64"])
def test_types(xp, rng, dtype):
    x = small_numbers(rng, 50, dtype)
    theirs = xp.put(x)
    assert xp.get(up.cumulative_sum(theirs, **xp.options), theirs).tolist() == np.cumsum(x).tolist()


def test_bfloat16(device):
    import jax.numpy as jnp

    items = [256, 1, 1]
    for x in (
        torch.tensor(items, dtype=torch.bfloat16, device=device),
        np.array(items, ml_dtypes.bfloat16),
        jnp.array(items, jnp.bfloat16),
    ):
        sums = up.cumulative_sum(x)
        assert sums.dtype == up.sort(x).dtype == x.dtype
        assert sums.tolist() == [256, 256, 258], type(x)


def test_outs_on_another_device_leave_their_gaps_alone():
    xp = Arrays("numpy-opencl")
    both = np.full((4, 3), 9, np.float32)
    up.map(lambda v: (v, -v), np.arange(4, dtype=np.float32), out=(both[:, 0], both[::-1, 2]), **xp.options)
    assert both.tolist() == [[0, 9, -3], [1, 9, -2], [2, 9, -1], [3, 9, 0]]


def test_the_variable_chooses_a_device_for_host_arrays(monkeypatch):
    Arrays("numpy-opencl")
    kernels = up.statistics("opencl").kernels
    monkeypatch.setenv("UPSWEEP_BACKEND", " OpenCL:0\r\n")
    assert up.map(lambda v: v ^ 5, np.arange(3, dtype=np.int16), device="cpu").tolist() == [5, 4, 7]
    assert up.statistics("opencl").kernels == kernels
    assert up.map(lambda v: v ^ 5, np.arange(3, dtype=np.int16)).tolist() == [5, 4, 7]
    assert up.statistics("opencl").kernels == kernels + 1


def test_numpys_odd_arrays():
    records = np.array([(1, 2.5), (3, 4.5)], "u1,f8")
    unaligned = np.zeros(17, np.uint8)[1:].view(np.float64)
    unaligned[:] = 2.5, 4.5
    for x in (records["f1"], unaligned, np.array([2.5, 4.5], ">f8"), [2.5, 4.5], memoryview(np.array([2.5, 4.5]))):
        assert_same(up.cumulative_sum(x), [2.5, 7])
    assert up.sum(np.ones((1,) * 30 + (2,) * 10).T) == 1024
    for bad, cause in [
        (np.ma.array([1], mask=[1]), "mask"),
        (["a"], "numbers"),
        (np.zeros(1, "M8[s]"), "not supported"),
    ]:
        with pytest.raises(TypeError, match=cause):
            up.sum(bad)


def test_pytorchs_lazy_views(device):
    z = torch.tensor([1 + 2j, 3 - 1j], device=device)
    assert up.sum(z.conj()) == 4 - 1j
    assert up.sum(z.conj().imag) == -1
    assert up.sum(z.real[:1].expand(5)) == 5
    assert up.cumulative_sum(torch.ones(3, 4, device=device).T, axis=0).stride() == (1, 4)
    for x in (torch.ones(2).to_sparse(), torch.ones(2, device="meta"), torch.ones(2).to(torch.float8_e5m2)):
        with pytest.raises((RuntimeError, TypeError, ValueError, BufferError)):
            up.sum(x)


def test_jax_refuses_what_it_cannot_do():
    import jax

    with pytest.raises(TypeError, match="jax.jit"):
        jax.jit(up.sum)(jax.numpy.ones(3))
    with pytest.raises(TypeError, match="never change"):
        up.map(lambda v: v, np.ones(3), out=jax.numpy.ones(3))


def test_each_jax_result_has_memory_of_its_own(xp):
    sums = [up.sum(xp.put(np.full(3, n, np.float32)), **xp.options) for n in range(4)]
    assert [float(total) for total in sums] == [0, 3, 6, 9]


def test_arrays_are_neither_copied_nor_kept():
    x = np.ones(10)
    count = sys.getrefcount(x)
    gc.disable()
    try:
        for call in (up.sum, up.sort, up.softmax, lambda x: up.map(lambda v: v, x, out=x)):
            call(x)
        assert sys.getrefcount(x) == count
    finally:
        gc.enable()
    assert up.sum(np.broadcast_to(np.int8(1), (2**13, 2**13))) == 2**26


def test_threads_get_their_own_results_and_errors():
    def work(n):
        with pytest.raises(IndexError):
            up.histogram([n], n)
        return up.cumulative_sum(np.ones(n * 1000, int))[-1]

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(1, 200))) == list(range(1000, 200_000, 1000))


def test_other_threads_run_during_a_call():
    """With so long an interval, only a call that lets go of the GIL gives them a turn."""
    turns, stop = itertools.count(), threading.Event()

    def spin():
        while not stop.is_set():
            next(turns)
            time.sleep(0)

    x = np.broadcast_to(np.float32(1), 2**22)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    thread = threading.Thread(target=spin)
    thread.start()
    try:
        before = next(turns)
        assert any(up.sum(x) is not None and next(turns) > before + call + 1 for call in range(1000))
    finally:
        stop.set()
        thread.join()
        sys.setswitchinterval(interval)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_works_on():
    x = np.ones(2**20)
    assert up.sum(x) == x.size
    child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(int(up.sum(x) != x.size)))
    child.start()
    child.join(60)
    assert child.exitcode == 0
