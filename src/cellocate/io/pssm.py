"""PSI-BLAST's ASCII profiles, as `psiblast -out_ascii_pssm` and the older blastpgp write them."""

import io
from collections.abc import Iterator
from itertools import takewhile
from typing import IO, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import InputError
from cellocate.protein import AMINO_ACIDS

Profile: TypeAlias = NDArray[np.int8]
"""Shape (residues, 20): log-odds scores, in the order of AMINO_ACIDS."""

_WIDTH = len(AMINO_ACIDS)


def read(stream: IO[bytes], sequence: str) -> Profile:
    """The scores, not the percentages beside them. Raises InputError unless they fit `sequence`."""
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as text:
        # blastpgp leaves no space between scores such as -10-11.
        lines = filter(None, (line.upper().replace("-", " -").split() for line in text))
        order = _column_order(lines)
        rows = list(takewhile(lambda words: words[0].isdigit(), lines))
    if rows and rows[-1][1:2] == ["*"]:
        rows.pop()
    try:
        scores = np.array([row[2 : 2 + _WIDTH] for row in rows], dtype=np.int32)
        scores = scores.reshape(len(rows), _WIDTH)
    except (ValueError, OverflowError):
        raise InputError("a row does not start with a residue and 20 whole numbers") from None
    _check_residues([row[1] for row in rows], sequence)
    profile: Profile = scores[:, order].clip(-128, 127).astype(np.int8)
    return profile


def _column_order(lines: Iterator[list[str]]) -> list[int]:
    for words in lines:
        if sorted(words[:_WIDTH]) == list(AMINO_ACIDS):
            return [words.index(letter) for letter in AMINO_ACIDS]
    raise InputError("no line names the 20 amino acids, as psiblast -out_ascii_pssm writes them")


def _check_residues(residues: list[str], sequence: str) -> None:
    if len(residues) != len(sequence):
        raise InputError(f"it has {len(residues):,} residues, and the sequence {len(sequence):,}")
    for position, (found, expected) in enumerate(zip(residues, sequence, strict=True), 1):
        # Depending on its version, BLAST rewrites rare letters such as U and O.
        if found != expected and expected in AMINO_ACIDS:
            raise InputError(f"it has {found} at position {position}, and the sequence {expected}")
