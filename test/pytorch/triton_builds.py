"""Two builds of one Triton kernel, with one launch shape.

SPILLS=0 or 1 gives that build too few registers.
"""

import os

import torch
import triton
import triton.language as tl

ROWS, WIDTH = 4096, 8192


@triton.jit
def softmax(source: tl.tensor, target: tl.tensor, width: tl.constexpr, scale: tl.constexpr) -> None:
    places = tl.program_id(0) * width + tl.arange(0, width)
    row = tl.load(source + places) * scale
    powers = tl.exp(row - tl.max(row))
    tl.store(target + places, powers / tl.sum(powers))


def main() -> None:
    source = torch.randn(ROWS, WIDTH, device="cuda")
    target = torch.empty_like(source)
    torch.cuda.profiler.start()
    for _ in range(10):
        for build in range(2):
            registers = 32 if os.environ.get("SPILLS") == str(build) else None
            softmax[(ROWS,)](source, target, WIDTH, 2.0 + build, num_warps=4, maxnreg=registers)
    torch.cuda.synchronize()
    torch.cuda.profiler.stop()


if __name__ == "__main__":
    main()
