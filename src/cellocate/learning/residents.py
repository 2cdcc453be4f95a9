"""Whether a protein stays in the ER lumen, from what the heads have already made of it.

A resident enters the ER, is soluble and is not secreted, so the heads' probabilities of these
multiply, and a retention motif at the C terminus adds to them.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate.compartments import CLASSES
from cellocate.learning.calibration import logistic

MOTIF_LENGTH = 4
# From KDEL itself to anything that ends as it does. Stored weights depend on these.
_MOTIFS = [re.compile(f"{x}$") for x in ("[KHR]DEL", "[KRHQSA][DENQ]E[LF]", "[DE]E[LF]", "EL")]
_CONDITIONS = {"endoplasmic_reticulum": 1, "signal_peptide": 1, "membrane": -1, "extracellular": -1}
_COLUMNS = [CLASSES.index(name) for name in _CONDITIONS]
_SIGNS = np.array(list(_CONDITIONS.values()))


def features(logits: NDArray[Any], sequences: list[str]) -> NDArray[np.float64]:
    """Each condition's log probability, then the motifs; `logits` is (proteins, heads, classes)."""
    conditions = -np.logaddexp(0, -_SIGNS * logits[..., _COLUMNS].mean(1, dtype=np.float64))
    motifs = [[bool(x.search(each[-MOTIF_LENGTH:])) for x in _MOTIFS] for each in sequences]
    return np.hstack((conditions, motifs))


@dataclass(frozen=True)
class Residents:
    """A logistic regression on `features`."""

    weights: NDArray[np.float64]
    intercept: float
    threshold: float

    def probabilities(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        return logistic(features @ self.weights + self.intercept)

    def motif_counted(self, features: NDArray[np.float64]) -> bool:
        """Whether one protein's ending raised its score."""
        return bool(features[len(_CONDITIONS) :] @ self.weights[len(_CONDITIONS) :] > 0)
