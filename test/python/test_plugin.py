"""The plugin, as pytest and the command drive it. scripts/test-wheel runs these tests."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PYTEST = f"{sys.executable} -m pytest -p no:cacheprovider"
SUITE = """
import os, pytest

@pytest.mark.parametrize("rows", [1, 4096])
def test_softmax(gpu_benchmark, rows):
    gpu_benchmark(lambda: ({device} if rows == 4096 else 200_000, {host}), bytes=2e6)
    {after}

def test_plain():
    pass
"""
SOFTMAX = "tests.test_kernels.test_softmax"


def write_suite(folder, device=200_000, host=30_000, after="", text=SUITE, has_gpu=True):
    (folder / "tests").mkdir(parents=True)
    (folder / "pytest.ini").touch()
    (folder / "tests/test_kernels.py").write_text(
        text.format(device=device, host=host, after=after)
    )
    if has_gpu:
        shutil.copy(Path(__file__).with_name("stand_in.py"), folder / "conftest.py")
    return folder


def run(folder, *words):
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


def run_pytest(folder, *flags):
    return run(folder, *PYTEST.split(), *flags)


def gate(folder, **changes):
    write_suite(folder / "old")
    sides = ["--base-dir=../old", f"--base={PYTEST}", f"--head={PYTEST}", "--format=json"]
    ran = run(write_suite(folder / "new", **changes), "warpwatch", "gate", *sides, "--", "tests/")
    failing = [row for row in json.loads(ran.stdout)["benchmarks"] if row["fails"]]
    return ran.returncode, {row["name"]: row for row in failing}


def test_plain_pytest_prints_a_table_and_runs_the_other_tests(tmp_path):
    ran = run_pytest(write_suite(tmp_path))
    assert "3 passed" in ran.stdout
    [line] = (each for each in ran.stdout.splitlines() if each.endswith("rows:4096"))
    assert line.split() == ["200.00", "0.1%", "30.0", "10.0", f"{SOFTMAX}/rows:4096"]


def test_the_listing_has_only_names_and_obeys_the_filter(tmp_path):
    write_suite(tmp_path)
    assert len(run_pytest(tmp_path, "--benchmark_list_tests=true").stdout.splitlines()) == 4
    for text in "host_time", r"-softmax/rows":
        ran = run_pytest(tmp_path, "--benchmark_list_tests=true", f"--benchmark_filter={text}")
        assert ran.stdout.split() == [f"{SOFTMAX}/host_time/rows:{rows}" for rows in (1, 4096)]
    assert "--benchmark_filter=(" in run_pytest(tmp_path, "--benchmark_filter=(").stderr


def test_cases_whose_values_do_not_name_them_go_by_their_ids(tmp_path):
    text = (
        "import pytest\nclass TestAll:\n"
        "  @pytest.mark.parametrize('x', [object(), 1, '1', 'a\\nb', 'c[d]'])\n"
        "  def test_it(self, gpu_benchmark, x): gpu_benchmark(lambda: (9000, 9000))"
    )
    write_suite(tmp_path, text=text)
    assert (
        run(
            tmp_path, "warpwatch", "record", "--rounds=1", "--out=r.json", "--", *PYTEST.split()
        ).returncode
        == 0
    )
    names = [row["name"] for row in json.loads((tmp_path / "r.json").read_text())["benchmarks"]]
    assert len(set(names)) == 10
    assert {"tests.test_kernels.TestAll.test_it/" + each for each in ("case:x0", "x:c[d]")} < set(
        names
    )


def test_an_unchanged_gate_passes(tmp_path):
    assert gate(tmp_path) == (0, {})


def test_a_gate_names_the_slower_shape_with_its_cause(tmp_path):
    status, failing = gate(tmp_path, device=240_000)
    assert (status, list(failing)) == (1, [f"{SOFTMAX}/rows:4096"])
    assert "240" in failing[f"{SOFTMAX}/rows:4096"]["cause"]


def test_the_hosts_time_is_gated_too(tmp_path):
    status, failing = gate(tmp_path, host=45_000)
    assert (status, sorted(failing)) == (
        1,
        [f"{SOFTMAX}/host_time/rows:{rows}" for rows in (1, 4096)],
    )


@pytest.mark.parametrize(
    "after, words",
    [("assert rows == 1, 'wrong sum'", "wrong sum"), ("rows == 1 or os._exit(9)", "status 9")],
)
def test_a_failed_assertion_or_a_crash_is_a_failed_benchmark(tmp_path, after, words):
    status, failing = gate(tmp_path, after=after)
    assert status == 1
    assert words in failing[f"{SOFTMAX}/rows:4096"]["note"]
    assert f"{SOFTMAX}/rows:1" not in failing


def test_without_a_gpu_the_tests_skip_and_a_gate_refuses(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    write_suite(tmp_path, has_gpu=False)
    assert "1 passed, 2 skipped" in run_pytest(tmp_path).stdout
    ran = run(tmp_path, "warpwatch", "gate", f"--base={PYTEST}", f"--head={PYTEST}")
    assert (ran.returncode, "GPU benchmarks did not run" in ran.stderr) == (2, True)


def test_a_pytest_without_the_plugin_is_named(tmp_path):
    sides = [f"--{side}={sys.executable} -m pytest -p no:warpwatch" for side in ("base", "head")]
    words = ["warpwatch", "gate", *sides]
    ran = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 2
    assert "pytest needs warpwatch installed in its own Python" in ran.stderr
