"""The wheel beside Triton, PyTorch and CuPy. Install it, and run this on a GPU with pytest -s.

BENCH is the path of build/bench, if that has moved.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cupy
import pytest
import torch
import triton
import triton.language as tl
import warpwatch
from running import BUILD, HERE


@triton.jit
def spin(nanoseconds: tl.constexpr) -> None:
    start = tl.extra.cuda.globaltimer()
    while tl.extra.cuda.globaltimer() - start < nanoseconds:
        pass


def beside_do_bench(function: Callable[[], object]) -> warpwatch.Result:
    warpwatch.measure(function)
    triton.testing.do_bench(function)
    start = time.perf_counter()
    ours = warpwatch.measure(function)
    middle = time.perf_counter()
    theirs = triton.testing.do_bench(function, return_mode="median")
    end = time.perf_counter()
    print(f"{ours.seconds * 1e6:.2f} us in {(middle - start) * 1e3:.0f} ms;", end=" ")
    print(f"do_bench {theirs * 1e3:.2f} us in {(end - middle) * 1e3:.0f} ms")
    assert middle - start <= (end - middle) / 2
    return ours


def test_a_triton_kernel_reads_as_its_twin_in_cpp() -> None:
    bench = os.environ.get("BENCH", BUILD / "bench")
    flags = ["--benchmark_filter=Timer/held/us:10/", "--benchmark_format=json"]
    [twin] = json.loads(subprocess.check_output([bench, *flags]))["benchmarks"]
    result = beside_do_bench(lambda: spin[(1,)](10_000, num_warps=1))
    assert result.seconds * 1e6 == pytest.approx(twin["real_time"], abs=0.3)
    assert [each.name for each in result.kernels] == ["spin"]


def test_pythons_gaps_do_not_count() -> None:
    x = torch.ones(1 << 16, device="cuda")

    def operations(gap: int) -> None:
        for _ in range(20):
            x.neg_()
            sum(range(gap))

    without = beside_do_bench(lambda: operations(0))
    with_gaps = beside_do_bench(lambda: operations(1000))
    assert with_gaps.seconds == pytest.approx(without.seconds, rel=0.03)
    assert with_gaps.host_seconds > 1.5 * without.host_seconds


def test_an_exception_reaches_the_caller_and_a_wait_is_unheld() -> None:
    x = torch.ones(1 << 20, device="cuda")
    calls = iter(range(10))
    with pytest.raises(StopIteration):
        warpwatch.measure(lambda: x.add_(next(calls)))
    assert warpwatch.measure(x.neg_).held
    assert not warpwatch.measure(lambda: x.sum().item()).held


def test_streams_cupy_and_compiled_functions() -> None:
    x, y = torch.ones(1 << 24, device="cuda"), cupy.ones(1 << 24, cupy.float32)
    plain = warpwatch.measure(x.neg_).seconds
    with torch.cuda.stream(torch.cuda.Stream()):
        assert warpwatch.measure(x.neg_).seconds == pytest.approx(plain, rel=0.05)
    negated = warpwatch.measure(lambda: cupy.negative(y, y))
    assert [each.name[:13] for each in negated.kernels] == ["cupy_negative"]
    with cupy.cuda.Stream(non_blocking=True):
        on_its_own = warpwatch.measure(lambda: cupy.negative(y, y))
    assert on_its_own.seconds == pytest.approx(negated.seconds, rel=0.05)
    compiled = torch.compile(lambda values: values.sin().cos())
    result = warpwatch.measure(lambda: compiled(x))
    assert result.held and [each.name[:7] for each in result.kernels] == ["triton_"]


@pytest.mark.parametrize("warps, gates", [("8", 1), ("", 10)])
def test_a_gate_of_a_triton_suite(tmp_path: Path, warps: str, gates: int) -> None:
    sides = [f"--{side}={sys.executable} -m pytest" for side in ("base", "head")]
    words = ["warpwatch", "gate", *sides, f"--head-env=WARPS={warps}", "--format=json"]
    suite = HERE.parent.parent / "examples" / "pytest"
    for _ in range(gates):
        ran = subprocess.run([*words, "--", suite], cwd=tmp_path, stdout=subprocess.PIPE)
        failing = [each for each in json.loads(ran.stdout)["benchmarks"] if each["fails"]]
        print(
            ran.returncode, [(each["name"], each["ratio"], each.get("cause")) for each in failing]
        )
        assert ran.returncode == len(failing) == (1 if warps else 0)
        assert all("columns:32768" in each["name"] and each["cause"] for each in failing)
