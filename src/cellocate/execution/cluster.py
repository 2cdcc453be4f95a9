"""Workers on other machines, through Dask. They are sent every file but the encoder's weights."""

from __future__ import annotations

import logging
import pickle
import threading
import uuid
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from cellocate.encoder.engines import GPU_BATCH
from cellocate.errors import CellocateError, InputError, MissingExtraError
from cellocate.execution.job import (
    Job,
    Recipe,
    can_be_read_again,
    code_digest,
    compute_batch,
    files_of,
)
from cellocate.execution.stream import Workers
from cellocate.io.inputs import Part, parse
from cellocate.parallel import LOOK_AHEAD, in_order
from cellocate.protein import Protein

try:
    import distributed
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError
    from distributed.diagnostics.plugin import WorkerPlugin
    from distributed.utils import silence_logging_cmgr
except ImportError as error:
    raise MissingExtraError("--scheduler", "dask") from error

MIN_BATCH = 4
"""A task costs the scheduler and the client some milliseconds."""
RECOUNT = 5
"""Seconds between counts of the workers, which come and go."""

_building = threading.Lock()


class _Kit(WorkerPlugin):
    """A recipe with its files. The scheduler gives it to every worker, also to one that is late."""

    def __init__(self, recipe: Recipe, chain: str | None) -> None:
        for path in recipe.paths:
            if not can_be_read_again(path):
                raise InputError(f"with --scheduler, {path} must be a file and not a pipe")
        self.recipe, self.chain, self.code = recipe, chain, code_digest()
        self.contents = [
            {file.relative_to(path): file.read_bytes() for file in files_of(path)}
            for path in recipe.paths
        ]
        self.job: Job | None = None

    def build(self) -> Job:
        from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

        if self.code != code_digest():
            raise CellocateError("its cellocate is not this one: install the same version there")
        with TemporaryDirectory(prefix="cellocate-") as scratch:
            given = enumerate(self.contents)

            def unpack(path: Path) -> Path:
                number, contents = next(given)
                copy = Path(scratch, str(number), path.absolute().name)
                for name, data in contents.items():
                    (copy / name).parent.mkdir(parents=True, exist_ok=True)
                    (copy / name).write_bytes(data)
                return copy if contents else path

            files = {
                name: [*map(unpack, each)] if isinstance(each, list) else each and unpack(each)
                for name, each in self.recipe.files.items()
            }
            job = self.recipe.job(**files)
        job.verify()
        threadpool_limits(1)
        return job


@contextmanager
def cluster_workers(
    address: str, recipe: Recipe, batch_size: int, chain: str | None, say: Callable[[str], None]
) -> Iterator[Workers]:
    """The workers of the scheduler at `address`. Dask repeats the work of one that dies."""
    kit, name = _Kit(recipe, chain), f"cellocate-{uuid.uuid4().hex}"
    try:
        client: Any = distributed.Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise CellocateError(f"cannot reach a Dask scheduler at {address} ({error})") from error

    @lru_cache(1)
    def threads(period: float) -> int:
        return sum(client.nthreads().values())

    def run(batches: Iterator[list[Part]]) -> Generator[list[Any], None, None]:
        # As bytes, which Dask does not search for tasks.
        messages = (pickle.dumps([_with_content(x, chain) for x in batch]) for batch in batches)
        futures = (client.submit(_work, name, message, pure=False) for message in messages)
        try:
            results = in_order(futures, lambda: LOOK_AHEAD * (threads(monotonic() // RECOUNT) or 1))
            yield from map(pickle.loads, results)
        except distributed.KilledWorker as error:
            raise CellocateError(
                "several workers died on the same batch, perhaps out of memory or time"
            ) from error
        except (CancelledError, CommClosedError, ClosedClientError) as error:
            raise CellocateError(f"lost the Dask scheduler at {address}") from error

    # Dask would log tracebacks for what is explained here in one line.
    with silence_logging_cmgr(logging.CRITICAL), client:
        try:
            client.register_plugin(kit, name=name)
        except ImportError as error:
            raise CellocateError(
                f"the scheduler and its workers need cellocate installed ({error})"
            ) from error
        try:
            if not threads(monotonic() // RECOUNT):
                say(f"waiting for workers to join {address}")
            on_cpu = recipe.options["device"] == "cpu"
            yield Workers(run, max(batch_size, MIN_BATCH if on_cpu else GPU_BATCH))
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.unregister_worker_plugin(name)


def _with_content(part: Part, chain: str | None) -> Part | list[Protein]:
    """Read here, since workers may not see the input. What cannot be read is judged here too."""
    if isinstance(part, Protein):
        return part
    try:
        return tuple(
            file if file.data is not None else replace(file, data=Path(file.path).read_bytes())
            for file in part
        )
    except OSError:
        return parse(part, chain)


def _work(name: str, message: bytes) -> bytes:
    worker = distributed.get_worker()
    kit: Any = worker.plugins[name]
    try:
        with _building:
            kit.job = kit.job or kit.build()
        return pickle.dumps(compute_batch(kit.job, kit.chain, pickle.loads(message)))
    except Exception as error:
        logging.getLogger(__name__).exception("cellocate failed")
        cause = str(error) if isinstance(error, CellocateError | OSError) else repr(error)
    # Out here it carries no other error with it: one that Dask cannot send would hang the client.
    raise CellocateError(f"on the worker {worker.address}: {cause}")
