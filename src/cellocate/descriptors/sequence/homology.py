"""Composition, profile statistics, and class scores transferred from labelled homologues.

After Hum-mPLoc 3.0 (Zhou, Yang and Shen 2017), with the training set in place of its databases.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellocate.alignment import MASKED, Codes, align, encode
from cellocate.clusters import cluster
from cellocate.descriptors.base import Description, Descriptor, as_proteins
from cellocate.errors import InputError, ModelError, UnsuitableError
from cellocate.protein import AMINO_ACIDS, Protein
from cellocate.search import LETTERS, MATRIX
from cellocate.seeds import Block, blocks

NOISE_BITS = 10.0
"""One unrelated pair in a thousand reaches this, so only the excess counts."""
DOUBT = 100.0
"""The weight that abstains in every vote: that of one homologue at an E-value of 1e-6."""

_BLOSUM = MATRIX[:, [LETTERS.index(letter) for letter in AMINO_ACIDS]].astype(np.int8)


class Homology(Descriptor):
    """20 amino-acid shares, 20 profile means if trained with profiles, and a score a class.

    A class's score, from 0 to 1, is its share of the vote of the protein's homologues among the
    training proteins. A homologue's weight is the square of its bits above the noise.
    """

    supervised: ClassVar[bool] = True
    reads_profile: ClassVar[bool] = True
    _voters: tuple[_Library, NDArray[np.intp]] | None = None

    @classmethod
    def default(cls) -> Self:
        raise InputError("homology needs labelled proteins: train a model and give it as --model")

    def fit(
        self, X: Iterable[Protein], y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Keep the sequences and their classes. `y` is a label a protein, or a 0/1 matrix."""
        proteins, labels = as_proteins(X), np.asarray(y)
        if labels.ndim not in (1, 2) or len(labels) != len(proteins):
            raise InputError("homology needs a label for each protein that it is fitted to")
        classes = np.unique(labels) if labels.ndim == 1 else np.arange(labels.shape[1])
        self.classes_ = [str(name) for name in classes]
        self.members_ = labels[:, None] == classes if labels.ndim == 1 else labels > 0
        self.sequences_ = "\n".join(protein.sequence for protein in proteins).encode()
        self.profiles_ = any(protein.profile is not None for protein in proteins)
        self._voters = None
        return self

    def fit_transform(
        self, X: Iterable[Protein], y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> NDArray[np.float64]:
        """Fit, and describe each protein as if its cluster had been left out of training."""
        proteins = as_proteins(X)
        matrix = self.fit(proteins, y).transform(proteins)
        clusters = cluster([p.sequence for p in proteins]) if groups is None else np.asarray(groups)
        for row, protein, own in zip(matrix, proteins, clusters, strict=True):
            if not np.isnan(row[0]):
                row[-len(self.classes_) :] = self._vote(protein.sequence, clusters != own)
        return matrix

    @property
    def columns(self) -> list[str]:
        kinds = ("composition", "profile") if self.profiles_ else ("composition",)
        names = [f"{kind}_{letter}" for kind in kinds for letter in AMINO_ACIDS]
        return [f"homology_{name}" for name in (*names, *(f"class_{c}" for c in self.classes_))]

    def _describe(self, protein: Protein) -> Description:
        counts = np.array([protein.sequence.count(letter) for letter in AMINO_ACIDS])
        if not counts.any():
            raise UnsuitableError("no standard amino acid")
        composition, scores = counts / counts.sum(), self._vote(protein.sequence)
        if not self.profiles_:
            return Description(np.concatenate([composition, scores]))
        profile, notes = protein.profile, tuple[str, ...]()
        if profile is None:  # PSI-BLAST too gives BLOSUM62's rows when it finds no homologue
            profile = _BLOSUM[encode(protein.sequence) % MASKED]
            notes = ("the model was trained with profiles, and this protein has none",)
        means = (1 / (1 + np.exp(-profile.astype(np.float64)))).mean(axis=0)
        return Description(np.concatenate([composition, means, scores]), notes)

    def _vote(self, sequence: str, allowed: NDArray[np.bool_] | bool = True) -> NDArray[np.float64]:
        if self._voters is None:
            sequences = self.sequences_.decode(errors="replace").split("\n")
            if self.members_.shape != (len(sequences), len(self.classes_)):
                raise ModelError("the model's homology reference is damaged")
            self._voters = _shelve(sequences)
        library, numbers = self._voters
        weights = library.weights(sequence)[numbers] * allowed
        voting = np.flatnonzero(weights)
        return np.asarray(weights[voting] @ self.members_[voting] / (weights[voting].sum() + DOUBT))

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_voters": None}


class _Library:
    """Sequences and how alike they are, shared by all folds. It knows no label.

    A pair's weight depends on that pair alone, so a fold gets what it would have found by itself.
    """

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self._codes: list[Codes] = []
        self._blocks: list[Block] = []
        self._found: dict[tuple[str, int], tuple[NDArray[np.intp], NDArray[np.float64]]] = {}

    def add(self, sequences: list[str]) -> NDArray[np.intp]:
        """The sequences' numbers."""
        first = len(self._codes)
        for sequence in sequences:
            if sequence not in self.numbers:
                self._codes.append(encode(sequence))
                self.numbers[sequence] = len(self._codes) - 1
        self._blocks = [*self._blocks, *blocks(self._codes, first)]
        return np.array([self.numbers[sequence] for sequence in sequences])

    def weights(self, sequence: str) -> NDArray[np.float64]:
        """The weight of each of our sequences as a homologue of this one."""
        shelved, number = self._blocks, self.numbers.get(sequence)
        query = encode(sequence) if number is None else self._codes[number]
        weights = np.zeros(shelved[-1].stop)
        for block in shelved:
            if (found := self._found.get((sequence, block.first))) is None:
                found = self._search(query, block)
                if number is not None:  # a stream of other proteins must not pile up here
                    self._found[sequence, block.first] = found
            weights[found[0]] = found[1]
        return weights

    def _search(self, query: Codes, block: Block) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        anchors = block.anchors(query, NOISE_BITS + DOUBT**0.5)
        bits = np.array([align(query, self._codes[t], i, j).bits for t, i, j in anchors.tolist()])
        above = bits > NOISE_BITS
        return anchors[above, 0], (bits[above] - NOISE_BITS) ** 2


_latest, _lock = _Library(), threading.Lock()


def _shelve(sequences: list[str]) -> tuple[_Library, NDArray[np.intp]]:
    """The library of the last reference set if this is another fold of it, or else a new one."""
    global _latest
    with _lock:
        shared = len(_latest.numbers.keys() & sequences)
        if 3 * shared < len(_latest.numbers):
            _latest = _Library()
        return _latest, _latest.add(sequences)
