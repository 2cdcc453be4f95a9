"""Give FASTA proteins the backbones of their structures in a folder or a tar archive.

A file's name only suggests a match. The sequence decides.
"""

from __future__ import annotations

import os
import pickle
import sqlite3
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path, PurePath
from typing import NamedTuple

from cellocate.errors import InputError
from cellocate.io import inputs
from cellocate.io.agreement import Agreement, Fragments, agreement
from cellocate.io.database import open_database
from cellocate.io.files import File, PathLike
from cellocate.io.ids import EXAMPLES, names, other_chain
from cellocate.parallel import batched, map_ordered
from cellocate.protein import Protein
from cellocate.tags import untagged

FILES_FOR_PROCESSES = 500
"""Fewer files are read before processes could start."""
MIN_UNNAMED = 30
"""Residues in common that identify a protein without the help of a name."""

_Files = tuple[File, ...]
# Names are bytes, since they need not be Unicode. An entry of `files` has `read` once its chains
# are in `chains`, and a `problem` if it has none.
_TABLES = """
CREATE TABLE IF NOT EXISTS files (path BLOB, problem BLOB, read INT, matched INT);
CREATE TABLE IF NOT EXISTS contents (part INTEGER PRIMARY KEY, files BLOB);
CREATE TABLE IF NOT EXISTS names (name BLOB, part INT, PRIMARY KEY (name, part)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS chains (fragment INTEGER PRIMARY KEY, part INT, number INT);
"""


class _Match(NamedTuple):
    found: Agreement
    named: bool
    part: int
    chain: int


def with_structures(
    proteins: Iterable[Protein],
    folder: PathLike,
    *,
    chain: str | None = None,
    cpus: int | None = None,
    warn: Callable[[str], None] | None = None,
    kept: Path | None = None,
) -> Iterator[Protein]:
    """Yield the proteins in order, each with the backbone that covers most of it, if any does.

    `warn` is told at the end of the files that were not used. Raises InputError at once if the
    folder holds no structure. What is learned of the folder goes on disk: into the file `kept`, if
    a later call is to continue this one.
    """

    def stream() -> Iterator[Protein | None]:
        with open_database(kept) as database:
            structures = _Structures(folder, database, chain, cpus)
            yield None
            yield from map(structures.attach, proteins)
            if warn:
                for message in structures.leftovers():
                    warn(message)

    # Started now, it lists the folder, and closes the database even if no protein is asked for.
    next(started := stream())
    return (protein for protein in started if protein is not None)


class _Structures:
    """Knows the files by name at first, and reads them all only when a name does not suffice."""

    def __init__(
        self, folder: PathLike, database: sqlite3.Connection, chain: str | None, cpus: int | None
    ) -> None:
        self._database, self._run, self._chain, self._cpus = database, database.execute, chain, cpus
        database.executescript(_TABLES)
        self._fragments, self._is_indexed = Fragments(database), False
        self._read = lru_cache(4)(self._parse)
        if self._run("SELECT 1 FROM contents").fetchone():
            return
        for part in inputs.parts(folder):
            if not isinstance(part, Protein):
                self._add(part)
            elif part.problem.startswith("cannot be read"):
                texts = map(os.fsencode, (part.source, part.problem))
                self._run("INSERT INTO files VALUES (?, ?, 1, 0)", (*texts,))
        if not self._run("SELECT 1 FROM contents").fetchone():
            raise InputError(f"cannot read {folder}: it holds no structure files")
        database.commit()

    def attach(self, protein: Protein) -> Protein:
        if protein.backbone is not None or protein.problem:
            return protein
        query = "SELECT part FROM names WHERE name = ?"
        named = {x for name in names(protein.id) for (x,) in self._run(query, [os.fsencode(name)])}
        matches, notes = [], []
        for part in sorted(named):
            path, _ = self._file(part)
            if other_chain(protein.id, File(path).stem):
                continue
            own = [
                _Match(found, True, part, number)
                for number, residues in self._residues(part, self._read(part))
                if (found := agreement(residues, protein.sequence))
            ]
            why = self._file(part)[1] or "its sequence differs"
            notes += [] if own else [f"structure {PurePath(path).name} is not used: {why}"]
            matches += own
        if all(match.found.identical < len(protein.sequence) for match in matches):
            matches += self._by_sequence(protein.sequence)
        for match in matches:
            self._run("UPDATE files SET matched = 1 WHERE rowid = ?", [match.part])
        self._database.commit()
        if matches:
            best = max(matches, key=lambda m: (m.found.identical, m.named, -m.found.other, -m.part))
            source = self._read(best.part)[best.chain]
            is_chain = protein.sequence in source.sequence and _is_construct(protein.sequence)
            protein = replace(protein, backbone=source.backbone, is_chain=is_chain)
            notes += [
                f"structure {source.id} covers {best.found.covered} of {len(protein.sequence)} "
                f"residues at {best.found.identical * 100 // best.found.covered}% identity",
                # The FASTA record, not the chain, says whether the sequence is whole.
                *(note for note in source.notes if "partial" not in note),
            ]
        return replace(protein, notes=(*protein.notes, *notes)) if notes else protein

    def leftovers(self) -> Iterator[str]:
        if len(unread := self._parts("NOT read AND NOT matched")) < FILES_FOR_PROCESSES:
            for part in unread:
                self._residues(part, self._parse(part))
        for what, condition in (
            ("were matched to no protein", "problem IS NULL AND NOT matched"),
            ("cannot be used", "problem IS NOT NULL"),
        ):
            if parts := self._parts(condition):
                files = map(self._file, parts[:EXAMPLES])
                first = [PurePath(path).name + (why and f": {why}") for path, why in files]
                yield f"structure files that {what}: {len(parts):,} (first {', '.join(first)})"

    def _add(self, files: _Files) -> None:
        path = os.fsencode(files[0].path)
        part = self._run("INSERT INTO files VALUES (?, NULL, 0, 0)", [path]).lastrowid
        # With their data, for members of an archive, which can only be read in order.
        self._run("INSERT INTO contents VALUES (?, ?)", (part, pickle.dumps(files)))
        for name in names(files[0].stem):
            self._run("INSERT OR IGNORE INTO names VALUES (?, ?)", (os.fsencode(name), part))

    def _parts(self, condition: str) -> Sequence[int]:
        found = self._run(f"SELECT rowid FROM files WHERE {condition} ORDER BY rowid")
        return array("q", (part for (part,) in found))

    def _file(self, part: int) -> tuple[str, str]:
        """Its path, and why it cannot be used if that is known."""
        found = self._run("SELECT path, problem FROM files WHERE rowid = ?", [part]).fetchone()
        return os.fsdecode(found[0]), os.fsdecode(found[1] or "")

    def _load(self, part: int) -> _Files:
        (data,) = self._run("SELECT files FROM contents WHERE part = ?", [part]).fetchone()
        files: _Files = pickle.loads(data)
        return files

    def _parse(self, part: int) -> list[Protein]:
        return inputs.parse(self._load(part), self._chain)

    def _residues(self, part: int, chains: list[Protein]) -> list[tuple[int, str]]:
        """The observed residues of each usable chain. A file without one is put on record."""
        usable = [
            (number, chain.backbone.residues if chain.backbone else chain.sequence)
            for number, chain in enumerate(chains)
            if not chain.problem
        ]
        if not usable:
            problem = os.fsencode(chains[0].problem)
            self._run("UPDATE files SET problem = ? WHERE rowid = ?", (problem, part))
        return usable

    def _by_sequence(self, sequence: str) -> Iterator[_Match]:
        if not self._is_indexed:
            self._index()
        align = cache(partial(agreement, sequence=sequence))  # many files hold the same chain
        for fragment, residues in self._fragments.within(sequence):
            found = align(residues)
            if found and found.identical >= min(MIN_UNNAMED, len(sequence)):
                place = self._run("SELECT part, number FROM chains WHERE fragment = ?", [fragment])
                yield _Match(found, False, *place.fetchone())

    def _index(self) -> None:
        unread = self._parts("NOT read")
        batches = batched(map(self._load, unread), 16)
        many = len(unread) >= FILES_FOR_PROCESSES
        read = map_ordered(partial(_outline, self._chain), batches, cpus=self._cpus, processes=many)
        for batch, parts in zip(read, batched(unread, 16), strict=True):
            for chains, part in zip(batch, parts, strict=True):
                for number, residues in self._residues(part, chains):
                    fragment = self._fragments.add(residues)
                    self._run("INSERT INTO chains VALUES (?, ?, ?)", (fragment, part, number))
                self._run("UPDATE files SET read = 1 WHERE rowid = ?", [part])
            self._database.commit()
        self._is_indexed = True


def _is_construct(sequence: str) -> bool:
    """A whole protein can be solved too, and must not be read as a fragment."""
    return not sequence.startswith("M") or sequence[untagged(sequence)] != sequence


def _outline(chain: str | None, batch: list[_Files]) -> list[list[Protein]]:
    """Each file's chains, with the observed residues as their sequence and no coordinates."""
    return [
        [
            Protein(p.id, p.backbone.residues if p.backbone else "", problem=p.problem)
            for p in inputs.parse(files, chain)
        ]
        for files in batch
    ]
