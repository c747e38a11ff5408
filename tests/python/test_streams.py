"""Streams, graphs and delayed errors, which need a GPU."""

import concurrent.futures
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from strategies import compose

import upsweep as up

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

COUNT = 1 << 20
LONG = 200_000_000
"""Cycles, for a kernel that holds up its stream."""


def test_a_call_joins_pytorchs_stream_and_does_not_wait():
    x = torch.zeros(COUNT, device="cuda")
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        up.cumulative_sum(x) + 1
        x.fill_(0)
        torch.cuda.synchronize()
        torch.cuda._sleep(LONG)
        sums = up.cumulative_sum(x.fill_(1)) + 1
        assert not stream.query()
        assert sums[-1].item() == COUNT + 1


def test_a_call_joins_cupys_stream_which_may_then_go():
    cupy = pytest.importorskip("cupy")
    for round in range(100):
        with cupy.cuda.Stream(non_blocking=True):
            assert int(up.cumulative_sum(cupy.full(COUNT, round, "int64"))[-1]) == round * COUNT
    up.synchronize()
    with pytest.raises(TypeError, match="two libraries"):
        up.map(up.plus, cupy.ones(2), torch.ones(2, device="cuda"))


def test_jax_neither_reads_a_result_early_nor_frees_an_input():
    jnp = pytest.importorskip("jax.numpy")
    lasts = [up.sort(up.cumulative_sum(jnp.full(1 << 24, round, "int32") * 2))[-1] for round in range(20)]
    assert [int(last) for last in lasts] == [round << 25 for round in range(20)]


def test_jax_waits_for_a_slow_call_on_each_of_its_streams():
    jnp = pytest.importorskip("jax.numpy")
    x = jnp.arange(1 << 27, dtype="int32")
    for round in range(1, 20):
        sums = up.sum(up.sort(x * round % 3)[None], axis=1, dtype="int32")
        assert sums.tolist() == [int((x * round % 3).sum())]


def test_devices_do_not_mix():
    x = torch.ones(2, device="cuda")
    assert up.map(lambda v, w: v + w * torch.tensor(2), x, np.ones(2, np.float32), device=x.device).tolist() == [3, 3]
    with pytest.raises(ValueError, match="two devices"):
        up.map(up.plus, x, x.cpu())
    with pytest.raises(ValueError, match="arrays are on cuda:0"):
        up.sum(x, device="cpu")


def test_graphs_replay_a_forward_and_backward_pass():
    def step():
        h = up.inclusive_scan((a, b), compose, axis=1, keep=1)
        loss = up.sum(up.reduce_by_index(up.softmax(h), bins, 4) ** 2)
        return up.sort(h.detach()), *torch.autograd.grad(loss, (a, b))

    a, b = (torch.rand(8, 50_000, device="cuda", requires_grad=True) for _ in range(2))
    bins = torch.arange(8, device="cuda") % 4
    step()
    graphs = [torch.cuda.CUDAGraph() for _ in range(2)]
    results = []
    for graph in graphs:
        with torch.cuda.graph(graph):
            results.append(step())
    for _ in range(20):
        with torch.no_grad():
            b.normal_()
        torch.cuda.synchronize()
        for graph in graphs:
            with torch.cuda.stream(torch.cuda.Stream()):
                graph.replay()
        torch.cuda.synchronize()
        for captured in results:
            assert all(map(torch.equal, captured, step()))


def test_a_new_kernel_can_be_captured_and_its_errors_are_raised():
    bins = torch.zeros(9, dtype=torch.int16, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        counts = up.histogram(bins, 2)
    graph.replay()
    up.synchronize()
    assert counts.tolist() == [9, 0]
    bins[3] = 2
    graph.replay()
    with pytest.raises(IndexError):
        up.synchronize()
    up.synchronize()


@pytest.mark.parametrize("later", [up.synchronize, lambda: up.sum(torch.ones(2, device="cuda"))])
def test_a_delayed_error_is_raised_once(later):
    counts = up.histogram(torch.tensor([0, 5], device="cuda"), 2)
    assert counts.tolist() == [1, 0]
    with pytest.raises(IndexError, match="an earlier call failed.*5"):
        later()
    later()


def test_a_delayed_error_is_not_raised_again_on_its_own_thread():
    up.histogram(torch.tensor([5], device="cuda"), 2)
    with concurrent.futures.ThreadPoolExecutor(1) as pool, pytest.raises(IndexError):
        pool.submit(up.synchronize).result()
    up.synchronize()


def test_a_delayed_error_that_nothing_raises_is_written_out():
    program = "import torch, upsweep; upsweep.histogram(torch.tensor([7], device='cuda'), 2)"
    assert "never thrown" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr


def test_trim_gives_back_temporaries():
    up.sort(torch.rand(1 << 24, device="cuda"))
    up.trim()
    assert up.statistics("cuda").cached_bytes == 0


@pytest.mark.skipif("PYTEST_XDIST_WORKER" in os.environ, reason="it fills the GPU, which other tests are using")
def test_temporaries_may_take_what_pytorch_has_cached():
    x = torch.rand(1 << 27, device="cuda")
    up.sort(x)  # the next result takes this one's place
    up.trim()
    torch.empty(torch.cuda.mem_get_info()[0] - (1 << 27), dtype=torch.uint8, device="cuda")
    assert up.sort(x)[-1] == x.max()
