"""Fit the ER-resident model on the heads' out-of-fold logits."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from cellocate.learning import residents
from cellocate.learning.calibration import best_threshold, shifted
from training import data
from training.designs import MODELS
from training.heads import Heads, stacked_out_of_fold

INNER_SPECIFICITY = 0.98  # a point above the 97 % that is wanted of new proteins


def load(folder: Path, dataset: data.Dataset) -> pd.DataFrame:
    """A row for each of the data set's: `known`, `resident` and `small_set`."""
    table = pd.read_csv(folder / data.RESIDENTS_FILE, sep="\t", index_col="id")
    table = table.loc[dataset.table["ACC"]]
    return pd.DataFrame(
        {
            "known": table["group"] != "unknown",
            "resident": table["group"] == "resident",
            "small_set": table["small_set"] == 1,
        }
    )


def fit(
    stack: Sequence[Heads], dataset: data.Dataset, labels: pd.DataFrame, partitions: tuple[int, ...]
) -> tuple[residents.Residents, pd.DataFrame]:
    """The model of these partitions, and their `labels` with each one's out-of-fold `score`."""
    rows = np.intersect1d(dataset.rows(partitions), np.flatnonzero(labels["known"]))
    table, truth = dataset.table.iloc[rows], labels["resident"].to_numpy()[rows]
    logits = stacked_out_of_fold(stack, partitions)[rows]
    features = residents.features(logits, table["Sequence"].tolist())
    regression = LogisticRegression(C=0.3, solver="newton-cholesky")
    scores = cross_val_predict(
        regression,
        features,
        truth,
        groups=table["Partition"],
        cv=LeaveOneGroupOut(),
        method="predict_proba",
    )[:, 1]
    regression.fit(features, truth)
    weights, intercept = regression.coef_[0], float(regression.intercept_[0])
    model = residents.Residents(weights, intercept, best_threshold(scores, truth))
    return model, labels.iloc[rows].assign(score=scores)


def held_out(folder: Path, work: Path, name: str = "fast") -> pd.DataFrame:
    """By accession: the `score` from a model that never saw its partition, and three calls.

    Their thresholds, all from the other partitions, are the `shipped` one, that of the best MCC on
    the small set, and that of INNER_SPECIFICITY on the small set.
    """
    dataset = data.load(folder)
    labels = load(folder, dataset)
    stack = [Heads(design, dataset, work, "cpu") for design in MODELS[name]]
    logits, parts = stacked_out_of_fold(stack, data.PARTITIONS), []
    for partition in data.PARTITIONS:
        model, inner = fit(stack, dataset, labels, data.without(partition))
        rows = dataset.rows((partition,))
        sequences = dataset.table["Sequence"][rows].tolist()
        scores = model.probabilities(residents.features(logits[rows], sequences))
        calls = {"shipped": scores >= model.threshold, **_small_set_calls(scores, inner)}
        parts.append(pd.DataFrame({"score": scores, **calls}, labels.index[rows]))
    return pd.concat(parts)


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
