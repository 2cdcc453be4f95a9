"""Whether a protein stays in the ER lumen, from the encoder's states and its last residues.

Stored weights depend on the motifs, the pools and the test for candidates.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate.encoder.summary import scan
from cellocate.learning.calibration import logistic

MOTIF_LENGTH = 4
# From KDEL itself to anything that ends as it does.
MOTIFS = [re.compile(f"{x}$") for x in ("[KHR]DEL", "[KRHQSA][DENQ]E[LF]", "[DE]E[LF]", "EL")]
_SIGNAL_PEPTIDE, _MEMBRANE_HELIX = 1.1, 2.1  # mean hydropathy


def is_candidate(sequence: str) -> bool:
    """Whether it ends like KDEL, or has a hydrophobic start and no membrane helix after it.

    >>> is_candidate("MKLSLVAAMLLLLSAARAEEEDKKED" + "ST" * 30), is_candidate("MSTK" * 20)
    (True, False)
    """
    found = scan(sequence)
    enters = found.peaks["hydropathy_start"] > _SIGNAL_PEPTIDE
    soluble = found.peaks["hydropathy_after_start"] < _MEMBRANE_HELIX
    return bool(found.present["kdel"] or (enters and soluble))


def features(pools: NDArray[Any], sequences: Sequence[str]) -> NDArray[np.float32]:
    """The motifs, then the `mean` and `start` of `pools`, shape (proteins, pools, width)."""
    motifs = [[bool(x.search(each[-MOTIF_LENGTH:])) for x in MOTIFS] for each in sequences]
    return np.hstack((motifs, pools[:, 0], pools[:, 1]), dtype=np.float32)


@dataclass(frozen=True)
class Residents:
    """A logistic regression on the `features` of candidates. Any other protein scores 0."""

    weights: NDArray[np.float64]
    intercept: float
    threshold: float

    def probabilities(self, features: NDArray[Any]) -> NDArray[np.float64]:
        return logistic(features @ self.weights + self.intercept)

    def motif_counted(self, features: NDArray[Any]) -> bool:
        """Whether one protein's ending raised its score."""
        return bool(features[: len(MOTIFS)] @ self.weights[: len(MOTIFS)] > 0)
