"""Letters as shares of the 20 amino acids, so that a rare letter keeps its place in a sequence."""

import numpy as np
from numpy.typing import NDArray

from cellocate.protein import AMINO_ACIDS

_STANDS_FOR = {"U": "C", "O": "K", "B": "DN", "Z": "EQ", "J": "IL"} | {x: x for x in AMINO_ACIDS}


def _row(letter: str) -> list[float]:
    options = _STANDS_FOR.get(letter.upper(), AMINO_ACIDS)
    return [options.count(acid) / len(options) for acid in AMINO_ACIDS]


ROWS = np.array([_row(chr(code)) for code in range(128)])
"""Shape (128, 20), by ASCII code. Each row sums to 1, and that of X is flat."""


def letters(sequence: str) -> NDArray[np.uint8]:
    """Each residue's index in ROWS."""
    return np.frombuffer(sequence.encode("ascii", "replace"), dtype=np.uint8)
