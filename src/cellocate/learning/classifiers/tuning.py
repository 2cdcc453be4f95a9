"""What the classifiers' searches share: grids of settings, and the score that picks one."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import InputError
from cellocate.learning.classifiers.base import Blocks, Floats, Split, Targets

Grid: TypeAlias = float | Sequence[float]
"""One value, or several for the inner folds to choose from."""


def grid(name: str, values: Grid, *, share: bool = False) -> Floats:
    """The values in rising order. They are positive or, of a `share`, from 0 to 1."""
    try:
        numbers = np.unique(np.asarray(values, dtype=np.float64))
    except (TypeError, ValueError):
        numbers = np.zeros(0)
    allowed = (numbers >= 0) & (numbers <= 1) if share else (numbers > 0) & (numbers < 1e12)
    if not numbers.size or not allowed.all():
        kind = "numbers from 0 to 1" if share else "positive numbers below 1e12"
        raise InputError(f"{name} must be one or more {kind}, not {values!r}")
    return numbers


def by_features(splits: Sequence[Split]) -> Iterator[tuple[Blocks, list[Split]]]:
    """Splits that share their features, so that these are prepared only once."""
    for _, run in groupby(splits, lambda split: id(split.features)):
        sharing = list(run)
        yield sharing[0].features, sharing


def macro_f1(scores: NDArray[np.floating], targets: Targets, multilabel: bool) -> float:
    """Of each row's top class or, for a multi-label task, of each class at its best threshold."""
    if not multilabel:
        truth, calls, count = targets.argmax(1), scores.argmax(1), targets.shape[1]
        found = np.bincount(calls[calls == truth], minlength=count)
        sizes = np.bincount(calls, minlength=count) + np.bincount(truth, minlength=count)
        return float(np.mean(2 * found / sizes))
    order = np.argsort(-scores, axis=0)
    ranked, hits = (np.take_along_axis(x, order, 0) for x in (scores, targets))
    curves = 2 * hits.cumsum(0) / (np.arange(1, len(hits) + 1)[:, None] + hits.sum(0))
    curves[:-1][ranked[:-1] == ranked[1:]] = 0  # no threshold falls between equal scores
    return float(curves.max(0).mean())
