"""Labels as a 0/1 matrix, and cross-validation folds that balance them and keep groups whole."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cellocate.errors import InputError

_SIZE_WEIGHT = 1e-6  # a fold's size only decides between folds that suit the classes alike


def encode_labels(y: ArrayLike) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The classes, and which of them each row has, from 1-D labels or a 2-D 0/1 matrix.

    >>> classes, targets = encode_labels(["nucleus", "cytosol"])
    >>> classes.tolist(), targets.tolist()
    (['cytosol', 'nucleus'], [[False, True], [True, False]])
    """
    labels = np.asarray(y)
    # pandas gives text as objects, which a model file cannot hold, and a missing value as NaN.
    if labels.dtype == object and len({isinstance(x, str) for x in labels.flat}) == 1:
        labels = np.array(labels.tolist())
    if labels.ndim == 1 and labels.dtype != object and (labels == labels).all():
        classes, which = np.unique(labels, return_inverse=True)
        return classes, which[:, None] == np.arange(len(classes))
    if labels.ndim == 2 and np.isin(labels, (0, 1)).all():
        return np.arange(labels.shape[1]), labels.astype(bool)
    raise InputError("labels must be one for each row, or a matrix of 0 and 1, with none missing")


def make_folds(
    y: ArrayLike, groups: ArrayLike | None = None, count: int = 5, seed: int = 0
) -> NDArray[np.intp]:
    """The fold of each row, from 0. Rows of one group share a fold, and no fold is empty.

    There are thus fewer than `count` folds if there are fewer groups.

    >>> make_folds(["a", "a", "b", "b"], groups=[7, 8, 7, 8]).tolist()
    [0, 1, 0, 1]
    """
    if count < 2:
        raise InputError(f"cross-validation needs at least 2 folds, not {count}")
    targets = encode_labels(y)[1]
    groups = np.arange(len(targets)) if groups is None else np.asarray(groups)
    if groups.shape != (len(targets),):
        raise InputError(f"there are {len(targets)} labelled rows, but {groups.size} group numbers")
    names, group_of = np.unique(groups, return_inverse=True)

    # What share of each class, of the unlabelled rows and of all rows each group holds.
    shares = np.zeros((len(names), targets.shape[1] + 2))
    rows = np.column_stack([targets, ~targets.any(1), np.ones(len(targets))])
    np.add.at(shares, group_of, rows)
    shares /= np.maximum(shares.sum(0), 1)
    shares[:, -1] *= _SIZE_WEIGHT

    # The weightiest groups go first, each to the fold that so far has least of what it brings.
    shuffled = np.random.default_rng(seed).permutation(len(names))
    held = np.zeros((min(count, len(names)), shares.shape[1]))
    fold_of = np.empty(len(names), np.intp)
    for group in shuffled[np.argsort(-shares[shuffled].max(1), kind="stable")]:
        fold_of[group] = fold = (held * shares[group]).sum(1).argmin()
        held[fold] += shares[group]
    return fold_of[group_of]
