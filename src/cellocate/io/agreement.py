"""Whether the observed residues of a chain are those of a protein.

A solved chain is a fragment with missing loops, a few mutations and perhaps an expression tag.
"""

from __future__ import annotations

import sqlite3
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
    """Chains, indexed on disk by every `WORD`th word, to find those that a sequence may hold."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS fragments (residues TEXT, words INT)")
        database.execute(
            "CREATE TABLE IF NOT EXISTS words (word INT, fragment INT, "
            "PRIMARY KEY (word, fragment)) WITHOUT ROWID"
        )

    def add(self, residues: str) -> int:
        """Index a chain, and give its number."""
        words = np.unique(_words(residues)[::WORD]).tolist()
        added = self._database.execute(
            "INSERT INTO fragments VALUES (?, ?)", (residues, len(words))
        )
        number = int(added.lastrowid or 0)
        self._database.executemany("INSERT INTO words VALUES (?, ?)", ((x, number) for x in words))
        return number

    def within(self, sequence: str) -> list[tuple[int, str]]:
        """The chains of whose words the sequence has a third; it has more of any that agrees."""
        return self._database.execute(
            "SELECT fragment, residues FROM (SELECT fragment, count(*) AS shared FROM words "
            "WHERE word IN (SELECT value FROM json_each(?)) GROUP BY fragment) "
            "JOIN fragments ON fragments.rowid = fragment WHERE 3 * shared >= words "
            "ORDER BY fragment",
            (str(_words(sequence).tolist()),),
        ).fetchall()


def _words(sequence: str) -> NDArray[np.int64]:
    """The eight letters from each position, read as one number."""
    data = sequence.encode()
    return np.ndarray((max(len(data) - WORD + 1, 0),), np.int64, data, strides=(1,))
