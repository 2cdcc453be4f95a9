"""A Dask scheduler and worker processes on this machine, started as a user would start them."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_LOCAL = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    add_worker: Callable[..., subprocess.Popen]
    """Takes further options, and environment variables by name."""


@contextmanager
def cluster(folder: Path) -> Iterator[Cluster]:
    """A scheduler without workers. All processes run in `folder`, and log there."""
    processes: list[subprocess.Popen] = []

    def start(*arguments: object, **environment: str) -> subprocess.Popen:
        command = [sys.executable, "-m", "dask", *map(str, arguments), *_LOCAL]
        variables = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)} | environment
        with (folder / f"{len(processes)}.log").open("w") as log:
            processes.append(subprocess.Popen(command, cwd=folder, env=variables, stderr=log))
        return processes[-1]

    def add_worker(*options: object, **environment: str) -> subprocess.Popen:
        return start("worker", address, "--nthreads", 1, "--no-nanny", *options, **environment)

    try:
        file = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", 0, "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            if scheduler.poll() is not None:
                raise RuntimeError((folder / "0.log").read_text())
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        yield Cluster(address, scheduler, add_worker)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def wait_for_workers(address: str, count: int) -> None:
    from distributed import Client

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(count, timeout=120)
