"""The closest homologue of a protein in the user's own labelled set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import fspath
from typing import Self

from cellocate.errors import InputError
from cellocate.io import fasta, inputs
from cellocate.io.files import File, PathLike
from cellocate.io.labels import read as read_labels
from cellocate.io.pairing import pair
from cellocate.protein import Protein
from cellocate.search import Index


@dataclass(frozen=True, slots=True)
class Hit:
    """A reference protein that is homologous to the query."""

    id: str
    identity: float
    """The share of the query's residues that are identical in the alignment, from 0 to 1."""
    locations: tuple[str, ...]


class Reference:
    """Labelled proteins, ready to be searched from any number of threads."""

    def __init__(
        self, entries: Iterable[tuple[Protein, Sequence[str]]], warnings: Iterable[str] = ()
    ) -> None:
        self._entries = list(entries)
        self._index = Index([protein.sequence for protein, _ in self._entries])
        self.warnings = tuple(warnings)
        """What `load` had to leave out, for the user to be told."""

    def __len__(self) -> int:
        return len(self._entries)

    @classmethod
    def load(cls, path: PathLike, labels: PathLike | None = None) -> Self:
        """Read one table of ids, sequences and locations, or proteins and a table of `labels`."""
        if labels is None and File(fspath(path)).suffix in fasta.SUFFIXES:
            raise InputError(f"{path} has no locations: give a table of labels with it")
        table = read_labels(path if labels is None else labels)
        proteins = None if labels is None else inputs.read(path)
        paired = pair(proteins, table, user="the reference", noun="location")
        locations = (label.locations for label in paired.labels)
        return cls(zip(paired.proteins, locations, strict=True), paired.warnings)

    def closest(self, sequence: str) -> Hit | None:
        """The best-scoring homologue, or None if no match is significant."""
        match = self._index.best(sequence)
        if match is None:
            return None
        protein, locations = self._entries[match.target]
        return Hit(protein.id, match.identity, tuple(locations))
