"""From work items to rows, in order and in bounded memory, computing equal proteins once."""

from __future__ import annotations

import sqlite3
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain as concatenate
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from cellocate.execution.job import Job, compute_batch
from cellocate.execution.store import Store
from cellocate.io.database import SeenIds
from cellocate.io.inputs import Part, Place
from cellocate.io.tables import Row
from cellocate.parallel import available_cpus, map_ordered
from cellocate.protein import Protein

Item: TypeAlias = tuple[Place | None, Part]
"""With the place after it in the input, or None if more chains of its file follow."""

MAX_ITEMS = 256
"""In a batch, counting those that need no computing."""
BATCHES_FOR_PROCESSES = 24
"""Less work than this is left to threads, which finish it before processes could start."""


class Workers(NamedTuple):
    """`map` is an ordered, lazy `compute_batch` over batches of `batch_size`."""

    map: Callable[[Iterator[list[Part]]], Generator[list[Any], None, None]]
    batch_size: int


class Done(NamedTuple):
    """A finished batch."""

    proteins: list[Protein]
    rows: list[Row]
    items: int
    """How many records and structure files of the input it completes."""
    place: Place


@dataclass
class _Batch:
    keyed: list[tuple[Part, bytes | None]] = field(default_factory=list)
    needed: list[Part] = field(default_factory=list)
    items: int = 0
    place: Place = (0, 0)


def local_workers(job: Job, chain: str | None, cpus: int | None) -> Workers:
    """This machine's threads or processes."""

    def run(batches: Iterator[list[Part]]) -> Generator[list[Any], None, None]:
        work = partial(compute_batch, job, chain)
        if job.prefers_threads:
            limit = job.max_threads and min(job.max_threads, cpus or available_cpus())
            yield from map_ordered(work, batches, cpus=limit or cpus)
            return
        from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

        first = [] if cpus == 1 else list(islice(batches, BATCHES_FOR_PROCESSES))
        many = len(first) == BATCHES_FOR_PROCESSES
        with threadpool_limits(1):  # threads within a product would only compete
            yield from map_ordered(work, concatenate(first, batches), cpus=cpus, processes=many)

    return Workers(run, job.batch_size)


def stream(
    job: Job, items: Iterable[Item], workers: Workers, database: sqlite3.Connection
) -> Generator[Done, None, None]:
    """Yield batches in input order. After each, `database` holds just what led up to its end.

    A stream that starts from there forms the same batches, which matters to a GPU's last digits.
    """
    store, ids = Store(database), SeenIds(database)
    waiting: deque[_Batch] = deque()
    under_way: set[bytes] = set()

    def batches() -> Iterator[_Batch]:
        batch = _Batch()
        for place, part in items:
            key = job.key(part) if isinstance(part, Protein) else None
            if key is None or not (key in under_way or key in store):
                batch.needed.append(part)
                under_way.update([key] if key else [])
            batch.keyed.append((part, key))
            if place is not None:
                batch.place, batch.items = place, batch.items + 1
                if len(batch.needed) >= workers.batch_size or len(batch.keyed) >= MAX_ITEMS:
                    yield batch
                    batch = _Batch()
        if batch.keyed:
            yield batch

    def needed() -> Iterator[list[Part]]:
        for batch in batches():
            waiting.append(batch)
            yield batch.needed

    with closing(workers.map(needed())) as results:
        for fresh in map(iter, results):
            batch, pairs = waiting.popleft(), []
            for part, key in batch.keyed:
                if key is None:
                    pairs += next(fresh)
                elif key in under_way:
                    under_way.remove(key)
                    store[key] = computed = next(fresh)
                    pairs.append((part, computed))
                else:
                    pairs.append((part, store[key]))
            proteins = [ids.noted(protein) for protein, _ in pairs]
            rows = [
                job.row(protein, pair[1]) for protein, pair in zip(proteins, pairs, strict=True)
            ]
            yield Done(proteins, rows, batch.items, batch.place)
