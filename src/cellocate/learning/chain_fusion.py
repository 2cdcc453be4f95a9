"""Let a solved chain's structure, and its being a fragment, count in the compartments' scores.

A head reads a missing signal peptide as a reason for the cytoplasm. So for a chain its log odds are
weighed anew, beside two models that were trained on chains: one of the encoder's mean state, which
knows the family, and one of the `environments` descriptor.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate.learning.calibration import logistic
from cellocate.learning.ridge import Ridge

SCALE = 10  # brings a ridge score to the size of a logit


@dataclass(frozen=True)
class ChainFusion:
    """Probabilities have the shape (proteins, compartments)."""

    family: Ridge
    """On the mean of the first head's states."""
    structure: Ridge
    with_structure: NDArray[np.float64]
    """Shape (4, compartments): the weights of `terms`."""
    without_structure: NDArray[np.float64]
    """The same without the last."""

    def chain(
        self, alone: NDArray[Any], mean_states: NDArray[Any], environments: NDArray[Any] | None
    ) -> NDArray[np.float64]:
        """The probabilities of chains, given those that the heads `alone` make of them."""
        scores, weights = [self.family.scores(mean_states)], self.without_structure
        if environments is not None:
            scores, weights = [*scores, self.structure.scores(environments)], self.with_structure
        return logistic((terms(alone, *scores) * weights).sum(1))


def terms(alone: NDArray[Any], *scores: NDArray[Any]) -> NDArray[np.float64]:
    """Shape (chains, terms, compartments): 1, the heads' log odds, and the ridge scores."""
    sure = np.clip(alone, 1e-9, 1 - 1e-9)
    return np.stack((np.ones_like(sure), np.log(sure / (1 - sure)), *SCALE * np.array(scores)), 1)
