"""Give FASTA proteins the backbones of their structures in a folder or a tar archive.

A file's name only suggests a match. The sequence decides.
"""

from __future__ import annotations

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import PurePath
from typing import IO, NamedTuple

from cellocate.errors import InputError
from cellocate.io import inputs
from cellocate.io.agreement import Agreement, Fragments, agreement
from cellocate.io.files import File, PathLike
from cellocate.io.ids import counted, names, other_chain
from cellocate.parallel import batched, map_ordered
from cellocate.protein import Protein

FILES_FOR_PROCESSES = 500
"""Fewer files are read before processes could start."""
MIN_UNNAMED = 30
"""Residues in common that identify a protein without the help of a name."""

_Files = tuple[File, ...]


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
) -> Iterator[Protein]:
    """Yield the proteins in order, each with the backbone that covers most of it, if any does.

    `warn` is told at the end of the files that were not used. Raises InputError at once if the
    folder holds no structure.
    """

    def stream() -> Iterator[Protein | None]:
        with tempfile.TemporaryFile() as spool:
            structures = _Structures(folder, spool, chain, cpus)
            yield None
            yield from map(structures.attach, proteins)
            if warn:
                for message in structures.leftovers():
                    warn(message)

    started = stream()
    next(started)  # lists the folder now, and the spool is closed even if no protein is asked for
    return (protein for protein in started if protein is not None)


class _Structures:
    """Knows the files by name at first, and reads them all only when a name does not suffice."""

    def __init__(self, folder: PathLike, spool: IO[bytes], chain: str | None, cpus: int | None):
        self._spool, self._chain, self._cpus = spool, chain, cpus
        self._parts: list[_Files | int] = []
        self._files: list[str] = []
        self._named: defaultdict[str, list[int]] = defaultdict(list)
        self._unreadable: dict[str, str] = {}
        self._matched: set[int] = set()
        self._fragments: Fragments | None = None
        self._places: dict[str, list[tuple[int, int]]] = {}
        self._read = lru_cache(4)(self._parse)
        for part in inputs.parts(folder):
            if not isinstance(part, Protein):
                self._add(part)
            elif part.problem.startswith("cannot be read"):
                self._unreadable[part.source] = part.problem
        if not self._parts:
            raise InputError(f"cannot read {folder}: it holds no structure files")

    def attach(self, protein: Protein) -> Protein:
        if protein.backbone is not None or protein.problem:
            return protein
        named = sorted({part for name in names(protein.id) for part in self._named.get(name, ())})
        matches, notes = [], []
        for part in named:
            if other_chain(protein.id, File(self._files[part]).stem):
                continue
            own = [
                _Match(found, True, part, number)
                for number, residues in self._residues(part, self._read(part))
                if (found := agreement(residues, protein.sequence))
            ]
            why = self._unreadable.get(self._files[part], "its sequence differs")
            notes += [] if own else [f"structure {self._name(part)} is not used: {why}"]
            matches += own
        if all(match.found.identical < len(protein.sequence) for match in matches):
            matches += self._by_sequence(protein.sequence)
        self._matched.update(match.part for match in matches)
        if matches:
            best = max(matches, key=lambda m: (m.found.identical, m.named, -m.found.other, -m.part))
            source = self._read(best.part)[best.chain]
            protein = replace(protein, backbone=source.backbone)
            notes += [
                f"structure {source.id} covers {best.found.covered} of {len(protein.sequence)} "
                f"residues at {best.found.identical * 100 // best.found.covered}% identity",
                # The FASTA record, not the chain, says whether the sequence is whole.
                *(note for note in source.notes if "partial" not in note),
            ]
        return replace(protein, notes=(*protein.notes, *notes)) if notes else protein

    def leftovers(self) -> Iterator[str]:
        spare = [part for part in range(len(self._parts)) if part not in self._matched]
        if self._fragments is None and len(spare) < FILES_FOR_PROCESSES:
            for part in spare:
                self._residues(part, self._parse(part))
        if unmatched := [self._name(p) for p in spare if self._files[p] not in self._unreadable]:
            yield f"structure files that were matched to no protein: {counted(unmatched)}"
        if causes := [f"{PurePath(path).name}: {why}" for path, why in self._unreadable.items()]:
            yield f"structure files that cannot be used: {counted(causes)}"

    def _add(self, files: _Files) -> None:
        for name in names(files[0].stem):
            self._named[name].append(len(self._parts))
        self._files.append(files[0].path)
        if files[0].data is None:
            self._parts.append(files)
        else:  # a compressed archive can only be read in order, so its members wait on disk
            self._parts.append(self._spool.tell())
            pickle.dump(files, self._spool)

    def _load(self, part: int) -> _Files:
        if isinstance(place := self._parts[part], tuple):
            return place
        self._spool.seek(place)
        files: _Files = pickle.load(self._spool)
        return files

    def _parse(self, part: int) -> list[Protein]:
        return inputs.parse(self._load(part), self._chain)

    def _name(self, part: int) -> str:
        return PurePath(self._files[part]).name

    def _residues(self, part: int, chains: list[Protein]) -> list[tuple[int, str]]:
        """The observed residues of each usable chain. A file without one is put on record."""
        usable = [
            (number, chain.backbone.residues if chain.backbone else chain.sequence)
            for number, chain in enumerate(chains)
            if not chain.problem
        ]
        if not usable:
            self._unreadable[self._files[part]] = chains[0].problem
        return usable

    def _by_sequence(self, sequence: str) -> Iterator[_Match]:
        if self._fragments is None:
            self._fragments = self._index()
        for residues in self._fragments.within(sequence):
            found = agreement(residues, sequence)
            if found and found.identical >= min(MIN_UNNAMED, len(sequence)):
                yield from (_Match(found, False, *place) for place in self._places[residues])

    def _index(self) -> Fragments:
        batches = batched(map(self._load, range(len(self._parts))), 16)
        many = len(self._parts) >= FILES_FOR_PROCESSES
        read = map_ordered(partial(_outline, self._chain), batches, cpus=self._cpus, processes=many)
        for part, chains in enumerate(chains for batch in read for chains in batch):
            for number, residues in self._residues(part, chains):
                self._places.setdefault(residues, []).append((part, number))
        return Fragments(list(self._places))


def _outline(chain: str | None, batch: list[_Files]) -> list[list[Protein]]:
    """Each file's chains, with the observed residues as their sequence and no coordinates."""
    return [
        [
            Protein(p.id, p.backbone.residues if p.backbone else "", problem=p.problem)
            for p in inputs.parse(files, chain)
        ]
        for files in batch
    ]
