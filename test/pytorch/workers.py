"""Two workers on one card, started and stopped as Python programs usually do it.

Usage: workers.py daemon|pool, or torchrun --standalone --nproc-per-node=2 workers.py rank

The second worker's kernels run SLOWER times as long. Only the workers use the GPU, and the first
has finished before the second starts, as they would otherwise take turns on the card.
"""

import multiprocessing
import os
import sys
import time
from multiprocessing.connection import Connection

LAUNCHES = 20


def work(rank: int) -> None:
    import torch

    cycles = 1_000_000 * (int(os.environ.get("SLOWER", 1)) if rank == 1 else 1)
    for _ in range(LAUNCHES):
        torch.cuda._sleep(cycles)
    torch.cuda.synchronize()


def serve(requests: Connection) -> None:
    import torch  # noqa: F401  Both workers load it at once.

    work(requests.recv())
    requests.send("done")
    time.sleep(600)


def run_daemons() -> None:
    pipes = [multiprocessing.Pipe() for _ in range(2)]
    for _, theirs in pipes:
        multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    for rank, (ours, _) in enumerate(pipes):
        ours.send(rank)
        ours.recv()


def run_pool() -> None:
    import torch  # noqa: F401  The workers are forks, and inherit it.

    with multiprocessing.Pool(2) as pool:
        for rank in range(2):
            pool.apply(work, (rank,))


def run_rank() -> None:
    from torch import distributed

    distributed.init_process_group("gloo")
    for rank in range(2):
        if rank == distributed.get_rank():
            work(rank)
        distributed.barrier()
    distributed.destroy_process_group()


if __name__ == "__main__":
    {"daemon": run_daemons, "pool": run_pool, "rank": run_rank}[sys.argv[1]]()
