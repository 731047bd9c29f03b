"""The wall time of real programs. It needs a GPU: pytest -s test/pytorch/test_wall_time.py

SCENARIOS names the folder in which examples/scenarios is built, if that is not build/scenarios.
"""

import os
import re
import sys
from pathlib import Path

import pytest
from running import HERE, WARPWATCH, Words, compare, output_of, row_of, trace

SCENARIOS = Path(os.environ.get("SCENARIOS", HERE.parent.parent / "build" / "scenarios"))


def record(out: Path, command: Words) -> Path:
    output_of([WARPWATCH, "record", "--trace", "--rounds=3", f"--out={out}", "--", *command])
    return out


def expect_cause(good: Path, bad: Path, cause: str) -> None:
    verdict = compare(good, bad)
    assert not verdict["pass"] and not verdict["inconclusive"]
    assert re.search(cause, verdict["wall"][0]["causes"][0]["text"])
    assert compare(bad, good)["pass"]


@pytest.mark.parametrize(
    "program, cause",
    [
        ("first_call", "cudnnConvolutionForward"),
        ("skinny_gemm", "Matmul/"),
        ("plan_each_call", "cufftPlan1d"),
        ("tiny_kernels", "2,980 new launches|cudaMemcpy.*1,000 new calls"),
        ("slow_query", "cudaDeviceGetAttribute"),
    ],
)
def test_a_scenarios_mistake_is_named(tmp_path: Path, program: str, cause: str) -> None:
    good = record(tmp_path / "base", [SCENARIOS / program, "remedy"])
    expect_cause(good, record(tmp_path / "new", [SCENARIOS / program, "mistake"]), cause)


@pytest.fixture(scope="module")
def faultless(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("faultless")
    return record(folder / "base", [sys.executable, HERE / "slow_host.py", "none"])


@pytest.mark.parametrize(
    "fault, cause",
    [
        ("item", "slow_host.py:"),
        ("loader", "own code"),
        ("stall", "own code"),
        ("cache", "cudaFree"),
    ],
)
def test_a_slow_host_is_explained(tmp_path: Path, faultless: Path, fault: str, cause: str) -> None:
    bad = record(tmp_path / "new", [sys.executable, HERE / "slow_host.py", fault])
    expect_cause(faultless, bad, cause)


@pytest.mark.parametrize(
    "program, steps",
    [
        (["models.py", "resnet", "unmarked"], 20),
        (["models.py", "llama", "unmarked"], 20),
        (["models.py", "audio", "unmarked"], 20),
        (["generate.py", "37"], 37),
    ],
)
def test_steps_are_found_without_marks(tmp_path: Path, program: list[str], steps: int) -> None:
    results = trace(tmp_path / "trace", [HERE / program[0], *program[1:]])
    assert row_of(results, "Wall/total")["steps"] == steps
