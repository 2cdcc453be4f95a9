"""Fit the ER-resident model on the frozen encoder's states."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from cellocate.learning import residents
from cellocate.learning.calibration import best_threshold, shifted
from cellocate.learning.model_file import Model
from training import data, readings

STATES_C = 0.003
"""The inverse of the penalty on the standardized states. That of the motifs is 1."""
INNER_SPECIFICITY = 0.98  # a point above the 97 % that is wanted of new proteins


def load(folder: Path) -> pd.DataFrame:
    """By accession: group, partition, kdel_like, small_set, resident and sequence."""
    table = pd.read_csv(folder / data.RESIDENTS_FILE, sep="\t", index_col="id")
    table = table[table["group"] != "unknown"].astype({"kdel_like": bool, "small_set": bool})
    sequences = pd.read_csv(folder / data.PROTEINS_FILE, index_col="ACC")["Sequence"]
    return table.assign(resident=table["group"] == "resident", sequence=sequences)


class Trainer:
    """`table` is that of `load`. Of `model`, only the encoder is used, which has met no label."""

    def __init__(self, table: pd.DataFrame, model: Model, work: Path) -> None:
        self._table = table
        self._candidates = table[table["sequence"].map(residents.is_candidate)]
        sequences = self._candidates["sequence"].tolist()
        self._features = residents.features(readings.read(model, sequences, work).pools, sequences)
        self._regression = cache(self._regress)

    def fit(self, partitions: tuple[int, ...] = data.PARTITIONS) -> residents.Residents:
        """The model of these partitions, with the threshold of the best MCC in their folds."""
        inner = self._out_of_fold(partitions)
        threshold = best_threshold(inner["score"].to_numpy(), inner["resident"].to_numpy())
        return replace(self._regression(partitions), threshold=threshold)

    def held_out(self) -> pd.DataFrame:
        """By accession: the `score` from a model that never saw its partition, and three calls.

        Their thresholds, all from the other partitions, are the `shipped` one, that of the best MCC
        on the small set, and that of INNER_SPECIFICITY on the small set.
        """
        outer, parts = self._out_of_fold(data.PARTITIONS), []
        for partition, rows in outer.groupby("partition"):
            others, scores = data.without(partition), rows["score"].to_numpy()
            calls = _small_set_calls(scores, self._out_of_fold(others))
            shipped = scores >= self.fit(others).threshold
            parts.append(rows[["score"]].assign(shipped=shipped, **calls))
        return pd.concat(parts)

    def _out_of_fold(self, partitions: tuple[int, ...]) -> pd.DataFrame:
        table = self._table[self._table["partition"].isin(partitions)].assign(score=0.0)
        for partition in partitions:
            rows = (self._candidates["partition"] == partition).to_numpy()
            model = self._regression(data.without(partition, partitions))
            table.loc[self._candidates.index[rows], "score"] = model.probabilities(
                self._features[rows]
            )
        return table

    def _regress(self, partitions: tuple[int, ...]) -> residents.Residents:
        rows = self._candidates["partition"].isin(partitions).to_numpy()
        features, truth = self._features[rows], self._candidates["resident"][rows]
        centre, scale = features.mean(0), STATES_C**0.5 / (features.std(0) + 1e-3)
        scale[: len(residents.MOTIFS)] = 1
        found = LogisticRegression(tol=1e-5, max_iter=1000).fit((features - centre) * scale, truth)
        weights = found.coef_[0].astype(float) * scale
        return residents.Residents(weights, float(found.intercept_[0] - centre @ weights), 0.5)


def _small_set_calls(
    scores: NDArray[np.float64], inner: pd.DataFrame
) -> dict[str, NDArray[np.bool_]]:
    small = inner[inner["small_set"]]
    known, truth = small["score"].to_numpy(), small["resident"].to_numpy()
    # The small set leaves out most negatives, which raises every protein's odds alike.
    prior = np.log((~inner["resident"]).sum() / (~truth).sum())
    return {
        "small_set_mcc": shifted(scores, prior) >= best_threshold(shifted(known, prior), truth),
        "small_set_specific": scores > np.quantile(known[~truth], INNER_SPECIFICITY),
    }
