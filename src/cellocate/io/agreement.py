"""Whether the observed residues of a chain are those of a protein.

A solved chain is a fragment with missing loops, a few mutations and perhaps an expression tag.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyopal
from numpy.typing import NDArray
from scoring_matrices.lib import ScoringMatrix

MIN_IDENTITY = 0.95
MAX_TAG = 40
"""Residues of a chain, and at most a third of it, that the protein need not have."""
MAX_CELLS = 60_000_000
"""Of one alignment. Only an exact fragment agrees beyond this."""
WORD = 8

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_SCORES = np.where(np.eye(len(_LETTERS)), 10, -10)
_SCORES[_LETTERS.index("X")] = _SCORES[:, _LETTERS.index("X")] = 0
# A gap is dear to open and cheap to extend, since a missing loop may be long.
_ALIGNER = pyopal.Aligner(
    ScoringMatrix(_SCORES.tolist(), alphabet=_LETTERS), gap_open=30, gap_extend=1
)


class Agreement(NamedTuple):
    identical: int
    covered: int
    """The protein's residues that the chain has, mutated or not."""
    other: int
    """The chain's residues that the protein lacks."""


def agreement(residues: str, sequence: str) -> Agreement | None:
    """How a chain lies on a protein's sequence, or None if it is another protein's."""
    if residues in sequence:
        return Agreement(len(residues), len(residues), 0)
    if len(residues) > len(sequence) + MAX_TAG or len(residues) * len(sequence) > MAX_CELLS:
        return None
    database = pyopal.Database([sequence], alphabet=_ALIGNER.alphabet)
    if not _ALIGNER.align(residues, database)[0].score:  # there is nothing to trace back
        return None
    (result,) = _ALIGNER.align(residues, database, mode="full")
    identical, differing = result.alignment.count("M"), result.alignment.count("X")
    covered = identical + differing
    other = len(residues) - covered
    known = covered - min(differing, residues.count("X"))
    if other > min(MAX_TAG, len(residues) / 3) or identical < MIN_IDENTITY * known:
        return None
    return Agreement(identical, covered, other)


class Fragments:
    """Chains, indexed by every `WORD`th word, to find those that may be part of a sequence."""

    def __init__(self, chains: Sequence[str]) -> None:
        self._chains = chains
        words = [np.unique(_words(chain)[::WORD]) for chain in chains]
        self._sizes = np.array([len(own) for own in words], np.intp)
        joined = np.concatenate([np.zeros(0, np.uint64), *words])
        order = np.argsort(joined)
        self._words = joined[order]
        self._owners = np.repeat(np.arange(len(chains), dtype=np.int32), self._sizes)[order]

    def within(self, sequence: str) -> list[str]:
        """The chains of whose words the sequence has a third; it has more of any that agrees."""
        words = np.unique(_words(sequence))
        starts, stops = (self._words.searchsorted(words, side) for side in ("left", "right"))
        hit = stops > starts
        if not hit.any():
            return []
        owners = [self._owners[a:b] for a, b in zip(starts[hit], stops[hit], strict=True)]
        chains, shared = np.unique(np.concatenate(owners), return_counts=True)
        return [self._chains[chain] for chain in chains[3 * shared >= self._sizes[chains]]]


def _words(sequence: str) -> NDArray[np.uint64]:
    """The eight letters from each position, read as one number."""
    data = sequence.encode()
    return np.ndarray((max(len(data) - WORD + 1, 0),), np.uint64, data, strides=(1,))
