"""Fit the fusion of sequence and structure on solved chains.

The two ridge models learn from the chains that have a homologue among the heads' training proteins.
The weights that join them with the heads are learned on the others, which none of them has met.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from cellocate.compartments import COMPARTMENTS, LOCATIONS
from cellocate.learning.calibration import shifted
from cellocate.learning.chain_fusion import SCALE, ChainFusion, terms
from cellocate.learning.model_file import Model
from cellocate.learning.ridge import Ridge
from training import chain_data, readings

GAMMA = 0.5
FEWEST_CHAINS = 30
WHOLE_WEIGHTS = np.arange(11) / 20


class Chains:
    """Rows of `chain_data.load`, and what a model's heads make of one column of sequences."""

    def __init__(self, table: pd.DataFrame, column: str, model: Model, work: Path) -> None:
        found = readings.read(model, table[column], work)
        self.table = table
        self.alone, self.mean_states = found.probabilities[:, LOCATIONS], found.pools[:, 0]
        self.truth = table[list(COMPARTMENTS)].to_numpy()
        self.environments = np.stack(table["environments"])


class Trainer:
    """`table` is that of `chain_data.load`."""

    def __init__(self, table: pd.DataFrame, model: Model, work: Path) -> None:
        solved = table[chain_data.is_solved(table)]
        # A protein that was solved fifty times counts once.
        seen = solved[~solved["unseen"]].drop_duplicates(["cluster", "locations"])
        known = Chains(seen, "chain", model, work)
        self._family = Ridge.fit(known.mean_states, known.truth, 1)
        self._structure = Ridge.fit(known.environments, known.truth, 1, GAMMA)
        self._common = known.truth.sum(0) >= FEWEST_CHAINS
        self._prior = logit(known.truth[:, self._common].mean(0))
        self.chains, self.wholes = (
            Chains(solved[solved["unseen"]], x, model, work) for x in ("chain", "full_sequence")
        )

    def fit(self, rows: NDArray[np.bool_] | slice = slice(None)) -> ChainFusion:
        """With the weights that these of the unseen chains give."""
        chains, truth = self.chains, self.chains.truth[rows]
        family = self._family.scores(chains.mean_states[rows])
        structure = self._structure.scores(chains.environments[rows])
        each = terms(chains.alone[rows], family, structure)
        wholes = (shifted(self.wholes.alone[rows], x * SCALE * structure) for x in WHOLE_WEIGHTS)
        likelihoods = [np.log(np.where(truth, x, 1 - x)).sum() for x in wholes]
        return ChainFusion(
            self._family,
            self._structure,
            self._weights(each, truth),
            self._weights(each[:, :-1], truth),
            float(WHOLE_WEIGHTS[np.argmax(likelihoods)]),
        )

    def _weights(self, each: NDArray[np.float64], truth: NDArray[np.bool_]) -> NDArray[np.float64]:
        """The compartments share their weights, since there are few chains to learn them from.

        One that the ridge models have hardly met keeps the heads' score.
        """
        common = self._common
        columns = each[..., common].transpose(0, 2, 1).copy()
        columns[..., 0] = self._prior
        found = LogisticRegression(solver="newton-cholesky")
        found.fit(columns.reshape(-1, each.shape[1]), truth[:, common].ravel())
        weights = np.zeros(each.shape[1:])
        weights[1] = 1
        weights[:, common] = found.coef_.T
        weights[0, common] = found.coef_[0, 0] * self._prior + found.intercept_
        return weights
