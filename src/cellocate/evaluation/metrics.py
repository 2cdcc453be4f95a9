"""How well calls match the truth. Arrays have a row a protein and a column a class."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Labels = NDArray[np.bool_]


def f1(calls: Labels, truth: Labels) -> NDArray[np.float64]:
    """The F1 score of each class."""
    return _share(2 * (calls & truth).sum(0), calls.sum(0) + truth.sum(0))


def precision(calls: Labels, truth: Labels) -> NDArray[np.float64]:
    return _share((calls & truth).sum(0), calls.sum(0))


def recall(calls: Labels, truth: Labels) -> NDArray[np.float64]:
    return _share((calls & truth).sum(0), truth.sum(0))


def overall(calls: Labels, truth: Labels) -> dict[str, float]:
    """Exact-match accuracy, the mean Jaccard index of a protein, micro-F1 and macro-F1."""
    return {
        "accuracy": float((calls == truth).all(1).mean()),
        "jaccard": float(_share((calls & truth).sum(1), (calls | truth).sum(1)).mean()),
        "micro_f1": float(f1(calls.ravel(), truth.ravel())),
        "macro_f1": float(f1(calls, truth).mean()),
    }


def confusion(calls: Labels, truth: Labels) -> NDArray[np.int64]:
    """How many proteins of each class (rows) were called each class (columns)."""
    return np.asarray(truth.T.astype(float) @ calls, np.int64)


def measure(
    calls: Labels,
    truth: Labels,
    folds: NDArray[Any] | None = None,
    multi_label: bool = False,
    positive: int | None = None,
) -> dict[str, float]:
    """Every measure of a model; `positive` is the column to be found in a task of two classes.

    `accuracy` and `macro_f1` are means over `folds`; the others pool all proteins. A class that is
    neither present nor called has no F1, and is left out of that mean.

    >>> truth = np.eye(2, dtype=bool)[[0, 0, 0, 1]]
    >>> measure(truth[[0, 0, 3, 3]], truth, positive=1)["precision"]
    0.5
    """
    fold = numbered(folds, np.zeros(len(truth), int))
    sums = np.zeros((fold.max() + 1, 3 + 3 * truth.shape[1]))
    np.add.at(sums, fold, tally(calls, truth))
    return {name: float(x) for name, x in from_tallies(sums, multi_label, positive).items()}


def numbered(names: NDArray[Any] | None, default: NDArray[np.intp]) -> NDArray[np.intp]:
    """Folds or groups of any type as 0, 1, 2 and so on."""
    return default if names is None else np.unique(names, return_inverse=True)[1]


def tally(calls: Labels, truth: Labels) -> NDArray[np.float64]:
    """What each protein adds to the sums that `from_tallies` reads, which a bootstrap reweighs."""
    hits = calls & truth
    exact, jaccard = (calls == truth).all(1), _share(hits.sum(1), (calls | truth).sum(1))
    return np.column_stack([np.ones(len(truth)), exact, jaccard, hits, calls, truth])


def from_tallies(
    sums: NDArray[np.floating[Any]], multi_label: bool, positive: int | None
) -> dict[str, NDArray[np.float64]]:
    """The measures from each fold's summed `tally`, shape (folds, columns, ...)."""
    pooled = sums.sum(0, keepdims=True, dtype=float)
    measures = _fold_means(sums) | {f"pooled_{k}": x for k, x in _fold_means(pooled).items()}
    count, _, jaccard = pooled[0, :3]
    hits, called, true = np.split(pooled[0, 3:], 3)
    if multi_label:
        measures["micro_f1"] = _share(2 * hits.sum(0), (called + true).sum(0))
        measures["jaccard"] = _share(jaccard, count)
        measures["hamming_loss"] = _share((called + true - 2 * hits).mean(0), count)
    if positive is not None:
        hits, called, true = hits[positive], called[positive], true[positive]
        spread = np.sqrt(called * (count - called) * true * (count - true))
        measures["sensitivity"] = _share(hits, true)
        measures["specificity"] = _share(count - true - called + hits, count - true)
        measures["precision"] = _share(hits, called)
        measures["mcc"] = _share(hits * count - called * true, spread)
    return measures


def _fold_means(sums: NDArray[np.floating[Any]]) -> dict[str, NDArray[np.float64]]:
    hits, called, true = np.split(sums[:, 3:], 3, axis=1)
    involved = called + true
    macro_f1 = _share(_share(2 * hits, involved).sum(1), (involved > 0).sum(1))
    folds = (sums[:, 0] > 0).sum(0)  # a resample can leave a fold empty
    return {
        "accuracy": _share(_share(sums[:, 1], sums[:, 0]).sum(0), folds),
        "macro_f1": _share(macro_f1.sum(0), folds),
    }


def reliability(
    probabilities: NDArray[np.float64], truth: Labels, bins: int = 10
) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.float64]]:
    """For one class, in equal-width bins: the count, mean probability and share that is true."""
    which = np.minimum(probabilities * bins, bins - 1).astype(int)
    counts = np.bincount(which, minlength=bins)
    promised, found = (_share(np.bincount(which, x, bins), counts) for x in (probabilities, truth))
    return counts, promised, found


def calibration_error(probabilities: NDArray[np.float64], truth: Labels) -> float:
    """The expected calibration error of one class."""
    counts, promised, found = reliability(probabilities, truth)
    return float(np.average(np.abs(promised - found), weights=counts))


def _share(part: ArrayLike, whole: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.divide(part, np.maximum(whole, 1)))
