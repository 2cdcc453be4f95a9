"""A run's proteins: where they come from, what is added to them, and whether that has changed."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import chain as concatenate
from itertools import islice
from os import fspath
from pathlib import Path

from cellocate.errors import InputError
from cellocate.execution.job import Job, digest, files_of
from cellocate.execution.stream import Item, Workers, local_workers, stream
from cellocate.io.database import open_database
from cellocate.io.files import File, PathLike
from cellocate.io.inputs import Part, Place, estimate_count, parse, placed_parts
from cellocate.io.tables import Row
from cellocate.protein import Protein

NO_USE_FOR_PROFILES = (
    "--profiles and --blast-db are of use only with the descriptor pseaac or homology"
)


@dataclass(frozen=True)
class Source:
    """The fields are the options of the same names."""

    inputs: Sequence[PathLike] = ()
    chain: str | None = None
    structures: PathLike | None = None
    profiles: PathLike | None = None
    blast_db: PathLike | None = None

    @property
    def paths(self) -> list[PathLike]:
        return [*self.inputs, *filter(None, [self.structures])]

    @property
    def has_profiles(self) -> bool:
        return bool(self.profiles or self.blast_db)

    def count(self) -> int | None:
        """The work items, if that can be known ahead. Also finds a missing or broken file."""
        placed_parts(self.inputs)
        return estimate_count(self.inputs) or None

    def stamp(self) -> str | None:
        """Changes with any file, without reading one. None if there is no file to go by."""
        if self.blast_db:  # which BLAST finds by itself
            return None
        files: Iterable[Path] = (file for path in self.paths for file in files_of(path))
        if self.profiles and Path(self.profiles).is_dir():
            from cellocate.io.profiles import SUFFIXES

            listed = sorted(Path(self.profiles).iterdir())
            files = concatenate(files, (x for x in listed if File(fspath(x)).suffix in SUFFIXES))
        stamps = map(_stamp, files)
        first = next(stamps, None)
        return digest(concatenate([self, first], stamps)) if first else None

    def parts(self, job: Job, start: Place = (0, 0)) -> Iterator[tuple[Place, Part]]:
        """The work items from `start` on."""
        if self.inputs:
            return placed_parts(self.inputs, start)
        return islice(unplaced(job.own_proteins()), start[1], None)

    @contextmanager
    def items(
        self,
        job: Job,
        placed: Iterable[tuple[Place, Part]],
        *,
        cpus: int | None,
        warn: Callable[[str], None] | None = None,
        kept: Path | None = None,
    ) -> Iterator[Iterable[Item]]:
        """The work for `stream`. Structure files are left for the workers where that is faster.

        `kept` is a file for what is learned of `structures`, which a resumed run is given again.
        """
        if self.has_profiles and not job.reads_profiles:
            raise InputError(NO_USE_FOR_PROFILES)
        if not (job.prefers_threads or self.structures or self.has_profiles):
            yield placed
            return
        places: deque[Place | None] = deque()

        def parsed() -> Iterator[Protein]:
            for place, part in placed:
                chains = parse(part, self.chain)
                places.extend([*[None] * (len(chains) - 1), place])
                yield from chains

        proteins = parsed()
        with ExitStack() as stack:
            if self.structures:
                from cellocate.io.matching import with_structures

                proteins = with_structures(
                    proteins, self.structures, chain=self.chain, cpus=cpus, warn=warn, kept=kept
                )
            if self.has_profiles:
                from cellocate.io.profiles import with_profiles

                proteins = with_profiles(proteins, self.profiles, self.blast_db, cpus)
                stack.enter_context(closing(proteins))
            yield ((places.popleft(), protein) for protein in proteins)

    def workers(self, job: Job, cpus: int | None) -> Workers:
        """Those of this machine."""
        if self.blast_db:  # the searches take every CPU, and so long that each row is progress
            return local_workers(job, self.chain, 1)._replace(batch_size=1)
        return local_workers(job, self.chain, cpus)

    def rows(
        self,
        job: Job,
        placed: Iterable[tuple[Place, Part]],
        *,
        cpus: int | None,
        warn: Callable[[str], None] | None = None,
    ) -> Generator[list[Row], None, None]:
        """Batches of rows, computed on this machine and not kept for a later run."""
        with (
            open_database() as database,
            self.items(job, placed, cpus=cpus, warn=warn) as items,
            closing(stream(job, items, self.workers(job, cpus), database)) as batches,
        ):
            yield from (batch.rows for batch in batches)


def unplaced(parts: Iterable[Part]) -> Iterator[tuple[Place, Part]]:
    """Places for work items that come from no file."""
    return (((0, number), part) for number, part in enumerate(parts, 1))


def _stamp(path: Path) -> tuple[object, ...]:
    try:
        found = path.stat()
    except OSError:  # a broken link costs only its own row
        return (fspath(path),)
    # Copying can preserve the time of modification, but not that of the last change.
    return fspath(path), found.st_size, found.st_mtime_ns, found.st_ctime_ns
