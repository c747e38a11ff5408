#!/usr/bin/env python3
"""Times PyTorch's topk on a GPU, on the shape of upsweep-bench's order/top_k/rows."""

import statistics

import torch  # type: ignore[import-not-found, unused-ignore]

ROWS, COLUMNS, K = 4096, 50_257, 50
REPEATS = 11


def microseconds(logits: torch.Tensor, out: tuple[torch.Tensor, torch.Tensor]) -> float:
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.topk(logits, K, out=out)  # keeps the GPU busy while the timed call is launched
    start.record()
    torch.topk(logits, K, out=out)
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) * 1e3


def main() -> None:
    torch.manual_seed(0)
    logits = torch.rand(ROWS, COLUMNS, device="cuda") * 2 - 1
    best, where = torch.topk(logits, K)
    median = statistics.median(microseconds(logits, (best, where)) for _ in range(REPEATS))
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
    print(f"top {K} of each of {ROWS} rows of {COLUMNS} float: {median:.1f} µs, the median of {REPEATS}")


if __name__ == "__main__":
    main()
