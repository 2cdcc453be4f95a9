"""From heads' raw scores to probabilities and calls."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

_CANDIDATE_THRESHOLDS = np.linspace(0.01, 0.99, 99)
_CURVE_SMOOTHING = 5  # candidates; a rare class's curve is jagged, and its highest spike is luck
_BEYOND_CHANCE = 3  # standard errors of the MCC, which are 1/√proteins


@dataclass(frozen=True)
class Calibration:
    """For each class, a logistic regression on the heads' logits of that class, and a threshold."""

    weights: NDArray[np.float64]
    """Shape (heads, classes)."""
    intercepts: NDArray[np.float64]
    thresholds: NDArray[np.float64]

    @classmethod
    def fit(cls, logits: NDArray[np.floating], targets: NDArray[np.floating]) -> Calibration:
        """Learn from `logits`, shape (proteins, heads, classes), of proteins the heads never saw.

        `targets`, shape (proteins, classes), is NaN where the truth is not known.
        """
        from sklearn.linear_model import LogisticRegression

        weights = np.zeros(logits.shape[1:])
        intercepts, thresholds = np.zeros((2, targets.shape[1]))
        for index, truth in enumerate(targets.T):
            known = ~np.isnan(truth)
            features = logits[known, :, index].astype(np.float64)
            regression = LogisticRegression(solver="newton-cholesky").fit(features, truth[known])
            weights[:, index], intercepts[index] = regression.coef_[0], regression.intercept_[0]
            probabilities = regression.predict_proba(features)[:, 1]
            thresholds[index] = best_threshold(probabilities, truth[known] == 1)
        return cls(weights, intercepts, thresholds)

    def probabilities(self, logits: NDArray[np.floating]) -> NDArray[np.float64]:
        """From shape (..., heads, classes) to (..., classes)."""
        return logistic((logits * self.weights).sum(-2) + self.intercepts)


def logistic(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


def shifted(probabilities: NDArray[np.float64], logits: ArrayLike) -> NDArray[np.float64]:
    """The probabilities whose log odds are higher by `logits`.

    >>> shifted(np.array([0, 0.5, 1]), np.log(3)).round(2).tolist()
    [0.0, 0.75, 1.0]
    """
    raised = probabilities * np.exp(logits)
    return np.asarray(raised / (raised + (1 - probabilities)))


def at_least_one(
    probabilities: NDArray[np.float64], thresholds: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """The classes that reach their thresholds or, if none does, the one that comes nearest.

    >>> at_least_one(np.array([0.4, 0.25]), np.array([0.6, 0.3])).tolist()
    [False, True]
    """
    shares = probabilities / thresholds
    nearest = np.arange(shares.shape[-1]) == shares.argmax(-1)[..., None]
    return np.asarray((shares >= 1) | nearest)


def matthews(calls: NDArray[np.bool_], truth: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The Matthews correlation (MCC) of each column; 0 where it is undefined."""
    called, true = calls.mean(0), truth.mean(0)
    spread = np.sqrt(called * (1 - called) * true * (1 - true))
    return np.asarray(((calls & truth).mean(0) - called * true) / np.where(spread, spread, 1))


def best_threshold(probabilities: NDArray[np.float64], truth: NDArray[np.bool_]) -> float:
    """The threshold at which the smoothed MCC is highest, or ½ if none does better than chance."""
    from scipy.ndimage import gaussian_filter1d

    curve = matthews(probabilities[:, None] >= _CANDIDATE_THRESHOLDS, truth[:, None])
    # Calling everything or nothing has an MCC of 0, so the curve goes on as 0 past its ends.
    smoothed = gaussian_filter1d(curve, _CURVE_SMOOTHING, mode="constant")
    # Without signal the peak is luck, and would give a rare class to most proteins.
    real = curve * np.sqrt(len(truth)) > _BEYOND_CHANCE
    return float(_CANDIDATE_THRESHOLDS[real][smoothed[real].argmax()]) if real.any() else 0.5
