"""Runs layers in bench and in PyTorch, and compares their kernels.

Usage: compare_layers.py BENCH [CASES]

Both use PyTorch's copies of the libraries, and read three times L2 before
each call. It exits 1 if a layer has other kernels, or differs by over 5%.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import torch
from torch_layers import call_of

CALLS = 20
TOLERANCE = 0.05


def library_folders() -> list[str]:
    torch.backends.cudnn.version()
    maps = Path("/proc/self/maps").read_text().split()
    paths = [Path(word) for word in maps if "/libcu" in word]
    return sorted({str(path.parent) for path in paths if "nvidia" in path.parts[:-1]})


def run_bench(bench: str, cases: str) -> list[dict]:
    folders = [*library_folders(), os.environ.get("LD_LIBRARY_PATH", "")]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.json")
        subprocess.run(
            [bench, f"--cases={cases}", f"--benchmark_out={out}"],
            env={**os.environ, "LD_LIBRARY_PATH": ":".join(filter(None, folders))},
            stdout=subprocess.DEVNULL,
        )
        results = json.loads(out.read_text())
    context = results["context"]
    print(*(context[key] for key in ("gpu_name", "cublas_version", "cudnn_version")), sep=", ")
    print("PyTorch", torch.__version__, "with cuDNN", torch.backends.cudnn.version())
    return results["benchmarks"]


def profile_in_torch(name: str) -> tuple[Counter[str], float]:
    """The kernels of one call, and the median of their summed durations in microseconds."""
    call = call_of(name)
    call()
    l2_bytes = torch.cuda.get_device_properties(0).L2_cache_size
    eviction = torch.ones(3 * l2_bytes // 4, device="cuda")
    on_card = [torch.profiler.ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=on_card, acc_events=True) as profile:
        for _ in range(CALLS):
            eviction.sum()
            call()
            torch.cuda.synchronize()
    calls: list[list] = []
    for event in sorted(profile.events() or [], key=lambda each: each.time_range.start):
        if event.device_type.name != "CUDA" or event.name.startswith(("Memset", "Memcpy")):
            continue
        if "at::native::reduce_kernel" in event.name:
            calls.append([])
        elif calls:
            calls[-1].append(event)
    durations = [sum(event.device_time for event in each) for each in calls]
    return Counter(event.name for event in calls[-1]), statistics.median(durations)


def agrees(row: dict) -> bool:
    name = row["name"].removesuffix("/manual_time")
    if row.get("error_occurred"):
        print(name, row["error_message"])
        return False
    theirs, their_time = profile_in_torch(name)
    ours: Counter[str] = Counter()
    for kernel in row["kernels"]:
        ours[kernel["name"]] += kernel["launches"]
    our_time = row["kernel_ns"] / 1000
    change = our_time / their_time - 1
    kernels = "same" if ours == theirs else "OTHER"
    print(f"{kernels:7} {our_time:8.1f} {their_time:8.1f} {change:+7.1%}  {name}")
    for side, only in (("bench", ours - theirs), ("PyTorch", theirs - ours)):
        for kernel_name in only:
            print(f"  only {side}: {kernel_name[:160]}")
    return ours == theirs and abs(change) <= TOLERANCE


def main() -> int:
    if len(sys.argv) not in (2, 3):
        print(__doc__, file=sys.stderr)
        return 2
    cases = sys.argv[2] if len(sys.argv) == 3 else str(Path(__file__).with_name("layers.txt"))
    rows = run_bench(sys.argv[1], cases)
    print("kernels    bench  PyTorch  change  layer, with times in microseconds")
    agreeing = sum(agrees(row) for row in rows)
    print(f"{agreeing} of {len(rows)} agree")
    return 0 if agreeing == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
