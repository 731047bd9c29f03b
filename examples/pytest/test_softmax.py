"""A Triton kernel's tests, which are also its benchmarks.

WARPS sets num_warps for the widest rows, to try a change with the gate's --head-env.
"""

import os

import pytest
import torch
import triton
import triton.language as tl
from warpwatch.plugin import GpuBenchmark


@triton.jit
def softmax_rows(out: tl.tensor, values: tl.tensor, columns: tl.constexpr) -> None:
    places = tl.program_id(0) * columns + tl.arange(0, columns)
    row = tl.load(values + places)
    powers = tl.exp(row - tl.max(row))
    tl.store(out + places, powers / tl.sum(powers))


def softmax(values: torch.Tensor) -> torch.Tensor:
    rows, columns = values.shape
    out = torch.empty_like(values)
    warps = int(os.environ.get("WARPS") or 16) if columns > 8192 else 8
    softmax_rows[(rows,)](out, values, columns, num_warps=warps)
    return out


@pytest.mark.parametrize("columns", [1024, 8192, 32768])
def test_softmax(gpu_benchmark: GpuBenchmark, columns: int) -> None:
    x = torch.randn(4096, columns, device="cuda")
    torch.testing.assert_close(softmax(x), x.softmax(1))
    gpu_benchmark(lambda: softmax(x), bytes=2 * x.nbytes)
