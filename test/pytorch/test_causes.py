"""The causes of test/causes' commits. It needs a GPU and Nsight Compute: pytest -s test_causes.py

DOZENS is the folder of their programs, if that is not build/test.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from running import BUILD, WARPWATCH

DOZENS = Path(os.environ.get("DOZENS", BUILD / "test"))
# As many as a gate reads the counters of.
AT_ONCE = 4

CAUSES = {
    "first": {
        "literal_loses_its_f": "double-precision",
        "indices_swapped": "uncoalesced",
        "atomic_for_each_thread": "atomics contend",
        "stride_in_shared_memory": "bank conflicts",
        "branch_within_a_warp": "diverge",
        "true_division": "division became",
        "product_by_hand": "tensor-core",
        "blocking_prefetch": "asynchronous copies",
        "barrier_in_a_loop": "barriers",
        "table_outgrows_the_cache": "more bytes",
        "more_iterations": "more instructions",
        "larger_scratch": "occupancy fell.*shared memory",
    },
    "second": {
        "tighter_bounds": "local memory",
        "array_by_variable": "local memory",
        "packed_struct": "became 1-byte",
        "array_of_structs": "uncoalesced",
        "fewer_shared_bins": "atomics on shared memory contend",
        "one_counter_for_all": "atomics contend",
        "accurate_cosine": "cosine",
        "remainder_for_mask": "division",
        "fence_after_each_store": "fences",
        "power_of_doubles": "double-precision",
        "too_few_blocks": "occupancy fell.*launch",
        "unsorted_lengths": "diverge",
    },
}


@pytest.mark.parametrize("dozen, needed", [("first", 12), ("second", 10)])
def test_the_true_cause_comes_first(tmp_path: Path, dozen: str, needed: int) -> None:
    causes, right = CAUSES[dozen], 0
    sides = [f"--base={DOZENS / dozen}_dozen_0", f"--head={DOZENS / dozen}_dozen_1"]
    for start in range(0, len(causes), AT_ONCE):
        names = "|".join(list(causes)[start:][:AT_ONCE])
        words = [WARPWATCH, "gate", *sides, "--rounds=3", "--format=json", f"--filter={names}"]
        ran = subprocess.run(words, cwd=tmp_path, stdout=subprocess.PIPE)
        for row in json.loads(ran.stdout)["benchmarks"]:
            name, cause = row["name"].split("/")[0], row.get("cause", "")
            is_right = row["fails"] and bool(re.search(causes[name], cause.split(";")[0]))
            print("right" if is_right else "WRONG", name, f"{row['ratio']:.2f}x:", cause)
            right += is_right
    assert right >= needed
