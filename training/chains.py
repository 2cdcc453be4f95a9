"""Fit the fusion of sequence and structure on solved chains."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cellocate.compartments import COMPARTMENTS, LOCATIONS
from cellocate.learning.calibration import Calibration, shifted
from cellocate.learning.chain_fusion import SCALE, ChainFusion, join
from cellocate.learning.ridge import Ridge
from training import data
from training.chain_data import STRADDLING
from training.heads import Heads

GAMMA = 0.5
FEWEST_CHAINS = 30
WHOLE_WEIGHTS = np.arange(11) / 20


class Chains:
    """Rows of `chain_data.load`, with what a model's heads make of them."""

    def __init__(self, table: pd.DataFrame, stack: Sequence[Heads]) -> None:
        self.table, self._stack = table, stack
        self.partition = table["partition"].to_numpy()
        self.truth = table[list(COMPARTMENTS)].to_numpy()
        self.environments = np.stack(table["environments"])

    @cached_property
    def mean_states(self) -> NDArray[np.float16]:
        return self._stack[-1].mean_states(tuple(self.table["chain"]))

    def logits(self, column: str, partitions: tuple[int, ...]) -> NDArray[np.float64]:
        """Shape (chains, heads, classes), each from the heads of the other `partitions`; or NaN."""
        each = [x.other_out_of_fold(partitions, tuple(self.table[column])) for x in self._stack]
        logits = np.full((len(self.table), len(each), each[0].shape[-1]), np.nan)
        for number, partition in enumerate(partitions):
            rows = self.partition == partition
            logits[rows] = np.stack([found[number, rows] for found in each], axis=1)
        return logits

    def fit(self, partitions: tuple[int, ...], whole: Calibration) -> ChainFusion:
        """From these partitions and the straddling clusters. `whole` is the model's calibration."""
        family, structure = np.zeros((2, *self.truth.shape))
        for partition in partitions:
            rows = self.partition == partition
            of_states, of_shapes = self._ridges(data.without(partition, partitions))
            family[rows] = of_states.scores(self.mean_states[rows])
            structure[rows] = of_shapes.scores(self.environments[rows])
        rows = np.isin(self.partition, partitions)
        logits = self.logits("chain", partitions)[rows][..., LOCATIONS]
        family, structure, truth = family[rows], structure[rows], self.truth[rows]
        alone = whole.probabilities(self.logits("full_sequence", partitions)[rows])[:, LOCATIONS]
        losses = [_log_loss(shifted(alone, x * SCALE * structure), truth) for x in WHOLE_WEIGHTS]
        return ChainFusion(
            *self._ridges(partitions),
            _calibrate(join(logits, family, structure), truth, whole),
            _calibrate(join(logits, family), truth, whole),
            float(WHOLE_WEIGHTS[np.argmin(losses)]),
        )

    def _ridges(self, partitions: tuple[int, ...]) -> tuple[Ridge, Ridge]:
        rows = np.isin(self.partition, (*partitions, STRADDLING))
        clusters = self.table["cluster"][rows]
        # So that a protein solved fifty times does not count fifty times.
        penalty = np.sqrt(clusters.map(clusters.value_counts()).to_numpy())
        return (
            Ridge.fit(self.mean_states[rows], self.truth[rows], penalty),
            Ridge.fit(self.environments[rows], self.truth[rows], penalty, GAMMA),
        )


def _calibrate(
    logits: NDArray[np.float64], truth: NDArray[np.bool_], whole: Calibration
) -> Calibration:
    """A compartment with too few chains to learn from is scored as for a whole protein."""
    weights = np.zeros(logits.shape[1:])
    weights[: len(whole.weights)] = whole.weights[:, LOCATIONS]
    intercepts = whole.intercepts[LOCATIONS].copy()
    common = truth.sum(0) >= FEWEST_CHAINS
    found = Calibration.fit(logits[..., common], truth[:, common].astype(float))
    weights[:, common], intercepts[common] = found.weights, found.intercepts
    return Calibration(weights, intercepts, whole.thresholds[LOCATIONS])


def _log_loss(probabilities: NDArray[np.float64], truth: NDArray[np.bool_]) -> float:
    return float(-np.log(np.where(truth, probabilities, 1 - probabilities)).mean())
