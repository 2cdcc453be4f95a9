"""Proteins from whatever the user names: files, folders, archives, accessions or a pipe.

`read` does everything in one process. `parts` leaves structure files for workers to `parse`.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import TypeAlias

from cellocate.errors import InputError, MissingExtraError
from cellocate.io import accessions, alphafold_db, fasta
from cellocate.io.accessions import Accession
from cellocate.io.database import SeenIds, open_database
from cellocate.io.files import (
    ARCHIVE_SUFFIXES,
    STDIN,
    STRUCTURE_SUFFIXES,
    File,
    PathLike,
    open_archive,
    read_all,
    walk,
)
from cellocate.io.sequences import checked, from_text
from cellocate.protein import Protein

__all__ = [
    "Part",
    "Place",
    "estimate_count",
    "from_text",
    "note_duplicates",
    "parse",
    "parts",
    "placed_parts",
    "read",
    "read_files",
]

Part: TypeAlias = Protein | tuple[File, ...]
"""A picklable work item: a finished record, or a structure file (several, if fragments)."""

Place: TypeAlias = tuple[int, int]
"""How far the inputs have been read: whole files, and work items of the next file."""

_STRUCTURE_LINE = re.compile(rb"^(data_|HEADER  |TITLE  |REMARK |CRYST1 |ATOM  )", re.MULTILINE)


def read(*inputs: PathLike, chain: str | None = None) -> Iterator[Protein]:
    """Yield the proteins of FASTA and structure files, folders, tar archives or `-`, in order.

    `uniprot:P11021` and `pdb:1HTI` are fetched, unless a file has that name. A record that cannot
    be used is yielded with its `problem`. `chain` picks one chain of each structure file. Raises
    InputError at once for a missing path, and on reaching a named file that cannot be read.
    """
    return _proteins(parts(*inputs), chain)


def read_files(files: Sequence[File], chain: str | None = None) -> Iterator[Protein]:
    """Like `read`, for files that carry their content: no path is opened and nothing is fetched."""
    return _proteins((part for group in alphafold_db.group(files) for part in _split(group)), chain)


def parts(*inputs: PathLike) -> Iterator[Part]:
    """Split the inputs into work items for `parse`, leaving structure files unparsed."""
    return (part for _, part in placed_parts(inputs))


def placed_parts(inputs: Iterable[PathLike], start: Place = (0, 0)) -> Iterator[tuple[Place, Part]]:
    """The work items from `start` on, each with the place just after it."""
    sources = _sources(inputs)
    for path in sources:
        if isinstance(path, str) and path != STDIN and not os.access(path, os.F_OK):
            raise InputError(f"cannot read {path}: no such file or folder")
    return _placed(sources, *start)


def _placed(sources: list[str | Accession], files: int, skip: int) -> Iterator[tuple[Place, Part]]:
    for index, group in islice(enumerate(_groups(sources)), files, None):
        found = [accessions.fetch(group)] if isinstance(group, Accession) else _split(group, skip)
        for number, part in islice(enumerate(found, 1), skip, None):
            yield (index, number), part
        skip = 0


def parse(part: Part, chain: str | None = None) -> list[Protein]:
    """The proteins of one work item: at least one, if only to carry a `problem`."""
    if isinstance(part, Protein):
        return [part]
    proteins = [protein for file in part for protein in _read_structure(file, chain)]
    if alphafold_db.is_model(part[0]) and len(proteins) == len(part):  # not a complex
        proteins = [alphafold_db.rejoin(part, proteins)]
    return [protein if protein.problem else checked(protein) for protein in proteins]


def note_duplicates(proteins: Iterable[Protein]) -> Iterator[Protein]:
    """Pass proteins on, with a note on each whose id an earlier one had."""
    with open_database() as database:
        yield from map(SeenIds(database).noted, proteins)


def estimate_count(inputs: Iterable[PathLike]) -> int | None:
    """The number of records, counting a structure as one; None if it cannot be known ahead.

    A named FASTA file that cannot be read raises InputError here, before any long work.
    """
    sources = _sources(inputs)
    paths = (path for path in sources if isinstance(path, str))
    if not all(path != STDIN and (Path(path).is_file() or Path(path).is_dir()) for path in paths):
        return None
    return sum(1 if isinstance(each, Accession) else _count(each[0]) for each in _groups(sources))


def _proteins(work: Iterable[Part], chain: str | None) -> Iterator[Protein]:
    return note_duplicates(protein for part in work for protein in parse(part, chain))


def _sources(inputs: Iterable[PathLike]) -> list[str | Accession]:
    texts = (os.fspath(each) for each in inputs)
    return [accessions.parse(text) or text for text in texts]


def _groups(sources: list[str | Accession]) -> Iterator[tuple[File, ...] | Accession]:
    """Each accession, and every file under the paths with one protein's fragments together."""
    for are_files, run in groupby(sources, _is_one_file):
        if are_files:
            yield from alphafold_db.group([File(str(path), named=True) for path in run])
            continue
        for source in run:
            if isinstance(source, Accession):
                yield source
            elif files := list(walk(source)):
                yield from alphafold_db.group(files)
            else:
                raise InputError(f"cannot read {source}: it holds no FASTA or structure files")


def _is_one_file(source: str | Accession) -> bool:
    return isinstance(source, str) and (source == STDIN or not Path(source).is_dir())


def _count(file: File) -> int:
    if file.suffix in STRUCTURE_SUFFIXES:
        return 1
    if file.suffix in ARCHIVE_SUFFIXES:
        # Counted without loading its structures. If it is broken, `_split` says so below.
        with suppress(InputError), open_archive(file) as archive:
            return sum(
                1 if first.suffix in STRUCTURE_SUFFIXES else _count(archive.load(first))
                for first, *_ in alphafold_db.group(archive.files)
            )
    return sum(1 for _ in _split((file,), skip=sys.maxsize))


def _split(files: tuple[File, ...], skip: int = 0) -> Iterator[Part]:
    """A file's work items, of which the first `skip` may be stand-ins."""
    file = files[0]
    if file.suffix in STRUCTURE_SUFFIXES:
        yield files
        return
    try:
        is_archive = file.suffix in ARCHIVE_SUFFIXES
        yield from _split_archive(file) if is_archive else _split_text(file, skip)
    except InputError as error:
        yield _unreadable(file, error)


def _split_archive(file: File) -> Iterator[Part]:
    with open_archive(file) as archive:
        if not archive.files:
            raise InputError("it holds no FASTA or structure files")
        for files in alphafold_db.group(archive.files, archive.load):
            yield from _split(files)


def _split_text(file: File, skip: int) -> Iterator[Part]:
    with file.open() as stream:
        start = stream.peek()
        if not start.startswith(b">") and _STRUCTURE_LINE.search(start):
            yield (replace(file, data=read_all(stream)),)
        else:
            yield from fasta.read(stream, file.path, skip)


def _read_structure(file: File, chain: str | None) -> list[Protein]:
    from cellocate.io import structure  # gemmi and NumPy would slow a FASTA file's start

    try:
        return structure.read(file, chain)
    except (InputError, MissingExtraError) as error:
        return [_unreadable(file, error)]


def _unreadable(file: File, error: Exception) -> Protein:
    """Stop for a file that the user named; one of many in a folder only loses its own row."""
    if file.named:
        raise InputError(f"cannot read {file.path}: {error}") from error
    return Protein(file.stem, "", source=file.path, problem=f"cannot be read: {error}")
