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
from cellocate.learning.calibration import Calibration
from cellocate.learning.chain_fusion import ChainFusion, terms
from cellocate.learning.model_file import Model
from cellocate.learning.ridge import Ridge
from training import chain_data, readings

GAMMA = 0.5
FEWEST_CHAINS = 50
FOLDS = 5

Rows = NDArray[np.bool_] | slice


class Chains:
    """Rows of `chain_data.load`, and what a model's heads make of one column of sequences."""

    def __init__(self, table: pd.DataFrame, column: str, model: Model, work: Path) -> None:
        found = readings.read(model, table[column], work)
        self.table = table
        self.alone, self.mean_states = found.probabilities[:, LOCATIONS], found.pools[:, 0]
        self.truth = table[list(COMPARTMENTS)].to_numpy()
        self.environments = np.stack(table["environments"])
        self.folds = table["cluster"].to_numpy() % FOLDS


class Trainer:
    """`table` is that of `chain_data.load`."""

    def __init__(self, table: pd.DataFrame, model: Model, work: Path) -> None:
        solved = table[chain_data.is_solved(table)]
        self.unseen = Chains(solved[solved["unseen"]], "chain", model, work)
        # A protein that was solved fifty times counts once.
        seen = solved[~solved["unseen"]].drop_duplicates(["cluster", "locations"])
        known = Chains(seen, "chain", model, work)
        self._ridges = _ridges(known, slice(None))
        self._common = known.truth.sum(0) >= FEWEST_CHAINS
        truth = known.truth[:, self._common].astype(float)
        self._prior = logit(truth.mean(0))
        scores = np.zeros((len(truth), 2, len(COMPARTMENTS)))
        for rows in (known.folds == fold for fold in range(FOLDS)):
            scores[rows] = _terms(_ridges(known, ~rows), known, rows)[:, 2:]
        self._scales = [Calibration.fit(scores[:, :n, self._common], truth) for n in (2, 1)]

    def fit(self, rows: Rows = slice(None)) -> ChainFusion:
        """With the weights that these of the unseen chains give."""
        each, truth = _terms(self._ridges, self.unseen, rows), self.unseen.truth[rows]
        return ChainFusion(*self._ridges, *(self._weights(each, truth, x) for x in self._scales))

    def _weights(
        self, each: NDArray[np.float64], truth: NDArray[np.bool_], scale: Calibration
    ) -> NDArray[np.float64]:
        """Join the prior, the heads and the ridge models, which `scale` turns into log odds.

        The compartments share these three weights, since there are few chains to learn them from.
        One that the ridge models have hardly met keeps the heads' score.
        """
        sources = np.zeros((3, 2 + len(scale.weights), len(self._prior)))
        sources[0, 0], sources[1, 1] = self._prior, 1
        sources[2, 0], sources[2, 2:] = scale.intercepts, scale.weights
        columns = np.einsum("ptc,stc->pcs", each[:, : sources.shape[1], self._common], sources)
        found = LogisticRegression(solver="newton-cholesky")
        found.fit(columns.reshape(-1, 3), truth[:, self._common].ravel())
        weights = np.zeros((sources.shape[1], len(COMPARTMENTS)))
        weights[1] = 1
        weights[:, self._common] = np.tensordot(found.coef_[0], sources, 1)
        weights[0, self._common] += found.intercept_
        return weights


def _ridges(chains: Chains, rows: Rows) -> tuple[Ridge, Ridge]:
    truth = chains.truth[rows]
    family = Ridge.fit(chains.mean_states[rows], truth, 1)
    return family, Ridge.fit(chains.environments[rows], truth, 1, GAMMA)


def _terms(ridges: tuple[Ridge, Ridge], chains: Chains, rows: Rows) -> NDArray[np.float64]:
    family, structure = ridges
    scores = family.scores(chains.mean_states[rows]), structure.scores(chains.environments[rows])
    return terms(chains.alone[rows], *scores)
