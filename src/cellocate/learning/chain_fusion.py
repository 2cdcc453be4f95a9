"""Let a solved chain's structure, and its being a fragment, count in the compartments' scores.

A head reads a missing signal peptide as a reason for the cytoplasm. So for a chain its logits are
weighed anew, beside two models that were trained on chains: one of the encoder's mean state, which
knows the family, and one of the `environments` descriptor.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate.learning.calibration import Calibration, shifted
from cellocate.learning.ridge import Ridge

SCALE = 10  # brings a ridge score to the size of a logit, which the calibration's penalty expects


@dataclass(frozen=True)
class ChainFusion:
    """Every array has the compartments on its last axis, and any number of axes in front."""

    family: Ridge
    """On the last head's mean state."""
    structure: Ridge
    with_structure: Calibration
    without_structure: Calibration
    whole_weight: float
    """Of the structure's score, when the protein's whole sequence is known."""

    def chain(
        self, logits: NDArray[Any], mean_states: NDArray[Any], environments: NDArray[Any] | None
    ) -> NDArray[np.float64]:
        """Probabilities, from the heads' `logits`, shape (chains, heads, compartments)."""
        family = self.family.scores(mean_states)
        if environments is None:
            return self.without_structure.probabilities(join(logits, family))
        structure = self.structure.scores(environments)
        return self.with_structure.probabilities(join(logits, family, structure))

    def whole(self, probabilities: NDArray[Any], environments: NDArray[Any]) -> NDArray[np.float64]:
        """The probabilities of whole proteins, moved by the structures of parts of them."""
        return shifted(
            probabilities, self.whole_weight * SCALE * self.structure.scores(environments)
        )


def join(logits: NDArray[Any], *scores: NDArray[Any]) -> NDArray[np.float64]:
    """Ridge scores as further heads."""
    return np.concatenate((logits, SCALE * np.stack(scores, axis=1)), axis=1, dtype=np.float64)
