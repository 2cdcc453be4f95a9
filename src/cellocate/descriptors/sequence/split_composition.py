"""Split amino-acid composition, the descriptor of ERPred (Kumar, Kumari and Kumar, 2017)."""

import numpy as np

from cellocate.descriptors.base import Description, Descriptor
from cellocate.descriptors.sequence.residues import ROWS, letters
from cellocate.descriptors.settings import require
from cellocate.io.sequences import MAX_LENGTH
from cellocate.protein import AMINO_ACIDS, Protein


class SplitComposition(Descriptor):
    """60 values: the composition of the first `end` residues, of the middle and of the last `end`.

    In a sequence of at most 2 × `end` residues the ends may overlap, and the middle is all zeros.
    """

    def __init__(self, end: int = 25) -> None:
        self.end = end

    @property
    def columns(self) -> list[str]:
        self._check()
        parts = ("start", "middle", "end")
        return [f"split-composition_{part}_{acid}" for part in parts for acid in AMINO_ACIDS]

    def _describe(self, protein: Protein) -> Description:
        self._check()
        codes, end = letters(protein.sequence), self.end
        parts = codes[:end], codes[end:-end], codes[-end:]
        shares = [np.bincount(part, minlength=len(ROWS)) / max(len(part), 1) for part in parts]
        return Description((np.array(shares) @ ROWS).ravel())

    def _check(self) -> None:
        require("split-composition.end", self.end, int, 1, MAX_LENGTH)
