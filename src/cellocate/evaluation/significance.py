"""How sure a figure is, and whether two models differ by more than chance."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from cellocate.evaluation import metrics
from cellocate.evaluation.metrics import Labels

DRAWS = 1000


class Estimate(NamedTuple):
    """A figure and the limits of its 95 % interval."""

    value: float
    low: float
    high: float


class TTest(NamedTuple):
    mean_gain: float
    t: float
    p: float


class McNemar(NamedTuple):
    corrected: int
    spoiled: int
    p: float


class Bootstrap:
    """Intervals for `metrics.measure`, by resampling whole homology groups.

    Homologues are right or wrong together, so resampling proteins would give too narrow an
    interval. The resamples are drawn once and shared, so each model costs one sparse product.
    """

    def __init__(
        self,
        truth: Labels,
        folds: NDArray[Any] | None = None,
        groups: NDArray[Any] | None = None,
        multi_label: bool = False,
        positive: int | None = None,
        *,
        draws: int = DRAWS,
        seed: int = 0,
    ) -> None:
        self.truth, self.multi_label, self.positive = truth, multi_label, positive
        self._fold = metrics.numbered(folds, np.zeros(len(truth), int))
        self._group = metrics.numbered(groups, np.arange(len(truth)))
        count, generator = self._group.max() + 1, np.random.default_rng(seed)
        # How often each group is in each resample. Single precision counts exactly to 16 million.
        self._weights = np.empty((count, draws), np.float32)
        for weights in self._weights.T:
            weights[:] = np.bincount(generator.integers(count, size=count), minlength=count)

    def estimate(self, calls: Labels) -> dict[str, Estimate]:
        """Each measure of a model."""
        resampled = self.resample(calls)
        return {
            name: _interval(value, resampled[name], lowest=-1 if name == "mcc" else 0)
            for name, value in self._measure(calls).items()
        }

    def gain(self, before: Labels, after: Labels) -> dict[str, Estimate]:
        """Each measure of `after` less that of `before`, on the same resamples."""
        old, new, start = self.resample(before), self.resample(after), self._measure(before)
        return {
            name: _interval(value - start[name], new[name] - old[name], -math.inf, math.inf)
            for name, value in self._measure(after).items()
        }

    def resample(self, calls: Labels) -> Mapping[str, NDArray[np.float64]]:
        """Each measure in each resample."""
        tally = metrics.tally(calls, self.truth).astype(np.float32)
        protein, column = np.nonzero(tally)
        folds, width = self._fold.max() + 1, tally.shape[1]
        by_group = sparse.csc_array(
            (tally[protein, column], (self._fold[protein] * width + column, self._group[protein])),
            shape=(folds * width, len(self._weights)),
        )
        sums = (by_group @ self._weights).reshape(folds, width, -1)
        return metrics.from_tallies(sums, self.multi_label, self.positive)

    def _measure(self, calls: Labels) -> dict[str, float]:
        return metrics.measure(calls, self.truth, self._fold, self.multi_label, self.positive)


def _interval(
    value: float, resampled: NDArray[np.float64], lowest: float, highest: float = 1
) -> Estimate:
    # Centred on the value, because resampling a small fold lowers its macro F1 on average.
    low, high = np.percentile(resampled - resampled.mean(), [2.5, 97.5])
    return Estimate(
        value,
        float(np.clip(value + low, lowest, value)),
        float(np.clip(value + high, value, highest)),
    )


def confidence_in_truth(
    scores: NDArray[np.floating[Any]], truth: Labels, multi_label: bool = False
) -> NDArray[np.float64]:
    """Each protein's score for its true class.

    With several labels it is the mean score for the right answer, yes or no, over the classes:
    the true classes alone would reward a model for raising every score.
    """
    if multi_label:
        return np.asarray(np.where(truth, scores, 1 - scores).mean(1), float)
    return np.asarray(scores[truth], float)


def paired_t_test(before: NDArray[np.float64], after: NDArray[np.float64]) -> TTest:
    """The two-sided test that the mean of `after - before` is 0. One pair shows nothing: p is 1."""
    gains = after - before
    mean = float(gains.mean())
    if len(gains) < 2 or mean == 0:
        return TTest(mean, 0.0, 1.0)
    error = float(gains.std(ddof=1)) / math.sqrt(len(gains))
    t = mean / error if error else math.copysign(math.inf, mean)
    return TTest(mean, t, float(2 * special.stdtr(len(gains) - 1, -abs(t))))


def mcnemar(right_before: Labels, right_after: Labels) -> McNemar:
    """McNemar's exact two-sided test, from whether each protein was called rightly.

    >>> mcnemar(np.zeros(5, bool), np.ones(5, bool))
    McNemar(corrected=5, spoiled=0, p=0.0625)
    """
    corrected = int((right_after & ~right_before).sum())
    spoiled = int((right_before & ~right_after).sum())
    tail = special.bdtr(min(corrected, spoiled), corrected + spoiled, 0.5)
    return McNemar(corrected, spoiled, min(1.0, 2 * float(tail)))
