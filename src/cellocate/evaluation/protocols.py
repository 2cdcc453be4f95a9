"""Which proteins train a model, and which test it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import InputError
from cellocate.learning.classifiers.base import Split


def by_fold(folds: Sequence[str], groups: NDArray[Any]) -> list[Split]:
    """A split for each named fold, in order of name.

    Rows whose fold is empty are never tested, and train only where their group is not tested.

    >>> first, second = by_fold(["1", "2", "", ""], np.array([0, 1, 1, 2]))
    >>> first.train.tolist(), second.train.tolist()
    ([1, 2, 3], [0, 3])
    """
    names = in_order(set(folds) - {""})
    if len(names) < 2:
        raise InputError(
            f"cross-validation needs at least 2 folds, and the column has {len(names)}"
        )
    fold_of = np.array(folds)
    splits = []
    for name in names:
        test = fold_of == name
        barred = (fold_of == "") & np.isin(groups, groups[test])
        splits.append(Split(np.flatnonzero(~test & ~barred), np.flatnonzero(test)))
    return splits


def in_order(folds: Iterable[Any]) -> list[Any]:
    """The distinct folds in the order of their splits, where 9 comes before 10 even as text."""
    return sorted(set(folds), key=lambda name: (len(str(name)), name))


def leave_one_out(count: int) -> list[Split]:
    rows = np.arange(count)
    return [Split(np.delete(rows, row), rows[row : row + 1]) for row in rows]


def with_homologue_in_training(splits: Sequence[Split], groups: NDArray[Any]) -> NDArray[np.intp]:
    """The tested rows whose group also trained the model that scored them."""
    shared = [test[np.isin(groups[test], groups[train])] for train, test, _ in splits]
    return np.sort(np.concatenate(shared))
