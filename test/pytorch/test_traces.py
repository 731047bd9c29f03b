"""Traces of real PyTorch programs. It needs a GPU: pytest -s test/pytorch/test_traces.py"""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from running import HERE, WARPWATCH, Words, compare, output_of, row_of, trace

TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
NEIGHBOUR = """
import torch
matrix = torch.ones(4096, 4096, device="cuda")
while True:
    print((matrix @ matrix)[0, 0].item(), flush=True)
"""


@pytest.mark.parametrize("kind", ["daemon", "pool", "rank"])
def test_a_slower_worker_fails(tmp_path: Path, kind: str) -> None:
    launcher = TORCHRUN if kind == "rank" else []
    for side, factor in ("base", "1"), ("new", "3"):
        results = trace(tmp_path / side, [*launcher, HERE / "workers.py", kind], SLOWER=factor)
        assert row_of(results, "spin_kernel")["calls"] == 40
        assert results["context"]["other_processes"] == "0"
    row = row_of(compare(tmp_path / "base", tmp_path / "new"), "spin_kernel")
    assert row["fails"]
    assert row["ratio"] == pytest.approx(2, rel=0.05)


def test_the_spilling_build_is_named_in_either_order(tmp_path: Path) -> None:
    program: Words = [HERE / "triton_builds.py"]
    before = row_of(trace(tmp_path / "base", program), "softmax")["kernels"]
    assert [each["local_bytes"] for each in before] == [0, 0]
    for spills in 0, 1:
        after = row_of(trace(tmp_path / "new", program, SPILLS=str(spills)), "softmax")["kernels"]
        assert after[1 - spills]["code_hash"] == before[1 - spills]["code_hash"]
        assert after[1 - spills]["local_bytes"] == 0
        row = row_of(compare(tmp_path / "base", tmp_path / "new"), "softmax")
        assert row["fails"]
        assert f"{after[spills]['local_bytes']} bytes a thread in local memory" in row["cause"]


def test_a_neighbour_is_a_reason_and_no_regression(tmp_path: Path) -> None:
    program: Words = [HERE / "models.py", "llama"]
    trace(tmp_path / "base", program)
    with subprocess.Popen([sys.executable, "-c", NEIGHBOUR], stdout=subprocess.PIPE) as neighbour:
        try:
            assert neighbour.stdout and neighbour.stdout.readline()
            trace(tmp_path / "new", program)
            words: Words = [WARPWATCH, "record", "--trace", "--wait-idle=1", f"--out={tmp_path}/no"]
            waited = subprocess.run([*words, "--", "true"], capture_output=True, text=True)
        finally:
            neighbour.kill()
    verdict = compare(tmp_path / "base", tmp_path / "new")
    assert verdict["inconclusive"]
    assert "other_neighbours" in verdict["reasons"]
    assert (waited.returncode, "still has another process" in waited.stderr) == (2, True)


@pytest.mark.parametrize("model", ["resnet", "llama", "audio"])
def test_the_total_agrees_with_the_profiler(tmp_path: Path, model: str) -> None:
    printed = output_of([sys.executable, HERE / "models.py", model, "profile"])
    [milliseconds] = re.findall(r"profiler: (\S+) ms", printed)
    total = row_of(trace(tmp_path / "trace", [HERE / "models.py", model]), "Trace/total")
    assert total["real_time"] / 1e6 == pytest.approx(float(milliseconds), rel=0.03)
