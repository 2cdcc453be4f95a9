"""What `predict` and `features` have in common, and how to set either up on another machine."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from cellocate.io.files import STDIN, PathLike, walk
from cellocate.io.inputs import Part, parse
from cellocate.io.output import is_stream
from cellocate.io.tables import Columns, Row
from cellocate.protein import Protein

_CODE_SUFFIXES = (".py", ".json", ".npy", ".cellocate")


class Job(Protocol):
    """Makes one row of each protein, from that protein alone."""

    columns: Columns
    batch_size: int
    prefers_threads: bool
    """Whether a library does nearly all the work, so that reading files is little beside it."""
    max_threads: int | None
    reads_profiles: bool
    warnings: Sequence[str]

    def key(self, protein: Protein) -> bytes:
        """A digest of all that `compute` reads of a protein."""

    def compute(self, proteins: Sequence[Protein]) -> list[Any]:
        """The costly part, as plain values and arrays."""

    def row(self, protein: Protein, computed: Any) -> Row:
        """The cheap part."""

    def own_proteins(self) -> Iterable[Protein]:
        """What to run on when no input is given. Raises InputError if there is nothing."""

    def verify(self) -> None:
        """Check this machine's copy of the encoder's weights against their checksum."""


def protein_key(protein: Protein, *, header: bool, structure: bool) -> bytes:
    """A digest of the sequence and the profile, and if asked of the header and the backbone."""
    named = (protein.id, protein.description, protein.source) if header else ()
    found = hashlib.sha256(ascii((named, protein.sequence, protein.problem)).encode())
    if protein.profile is not None:
        found.update(protein.profile.tobytes())
    if structure and (backbone := protein.backbone) is not None:
        found.update(ascii((protein.is_chain, backbone.residues, backbone.origin)).encode())
        for array in (backbone.atoms, backbone.confidence, backbone.positions):
            found.update(b"-" if array is None else array.tobytes())
    return found.digest()


def compute_batch(job: Job, chain: str | None, batch: Sequence[Part | list[Protein]]) -> list[Any]:
    """The unit of work of a thread, a process or a Dask worker.

    Gives what was computed for each protein, and for each structure file, read or not, its chains
    with the same.
    """
    chains = [part if isinstance(part, list) else parse(part, chain) for part in batch]
    computed = iter(job.compute([protein for proteins in chains for protein in proteins]))
    return [
        next(computed)
        if isinstance(part, Protein)
        else [(replace(protein, backbone=None), next(computed)) for protein in proteins]
        for part, proteins in zip(batch, chains, strict=True)
    ]


@dataclass(frozen=True)
class Recipe:
    """Everything that a job's results depend on. `make` takes the other fields by name."""

    make: Callable[..., Job]
    options: Mapping[str, Any]
    """Values that their `repr` tells apart."""
    files: Mapping[str, Path | list[Path] | None] = field(default_factory=dict)
    """They count by their names and contents, wherever they lie."""
    weights: Path | None = None

    def job(self, **changed: Any) -> Job:
        return self.make(**{**self.options, **self.files, "weights": self.weights, **changed})

    @property
    def paths(self) -> list[Path]:
        given = (each for each in self.files.values() if each is not None)
        return [path for each in given for path in (each if isinstance(each, list) else [each])]

    def digest(self) -> str:
        given = [(name, bool(each)) for name, each in self.files.items()]
        contents = [_content(file) for path in self.paths for file in files_of(path)]
        return digest([code_digest(), self.make.__name__, self.options, given, contents])


def can_be_read_again(path: PathLike) -> bool:
    return os.fspath(path) != STDIN and (Path(path).is_dir() or not is_stream(Path(path)))


def files_of(path: PathLike) -> Iterator[Path]:
    """The file itself, or those that would be read of a folder; none for an accession."""
    if Path(path).is_dir():
        yield from (Path(file.path) for file in walk(os.fspath(path)))
    elif Path(path).exists():
        yield Path(path)


def digest(values: Iterable[object]) -> str:
    found = hashlib.sha256()
    for value in values:
        found.update(ascii(value).encode() + b"\n")
    return found.hexdigest()


@cache
def code_digest() -> str:
    """Of the code and the shipped models, since two installations from git can share a version."""
    files = sorted(Path(__file__).parents[1].rglob("*"))
    return digest(_content(file) for file in files if file.suffix in _CODE_SUFFIXES)


def _content(path: Path) -> tuple[str, str]:
    with path.open("rb") as file:
        return path.name, hashlib.file_digest(file, "sha256").hexdigest()
