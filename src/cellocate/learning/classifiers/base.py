"""What every classifier is: a scikit-learn estimator that tunes itself on inner folds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cellocate.errors import InputError
from cellocate.learning.calibration import at_least_one, best_threshold
from cellocate.learning.folds import encode_labels, make_folds

Floats: TypeAlias = NDArray[np.float64]
Targets: TypeAlias = NDArray[np.bool_]
"""Shape (rows, classes). A row of a single-label task has exactly one class."""
Features: TypeAlias = ArrayLike | tuple[ArrayLike, ...]
"""A matrix, or a tuple of matrices with the same rows."""
Blocks: TypeAlias = tuple[Floats, ...]

INNER_FOLDS = 5


class Split(NamedTuple):
    """One inner fold, as row numbers. Each row is in the `test` of exactly one split."""

    train: NDArray[np.intp]
    test: NDArray[np.intp]
    features: Any = None
    """This fold's own `Features` for all rows, learned without `test`. None stands for X."""


def make_splits(
    y: ArrayLike, groups: ArrayLike | None = None, count: int = INNER_FOLDS, seed: int = 0
) -> list[Split]:
    """The folds of `make_folds` as splits."""
    folds = make_folds(y, groups, count, seed)
    if not folds.any():
        raise InputError("cross-validation needs at least two proteins that are not homologues")
    tests = (folds == fold for fold in range(folds.max() + 1))
    return [Split(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]


class Classifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A subclass has a parameter `seed`, and gives `_fit` and `_score`."""

    seed: int
    classes_: NDArray[Any]
    """The sorted labels or, of a multi-label task, the column numbers."""
    multilabel_: bool
    widths_: list[int]
    """The columns of each block."""
    inner_scores_: Floats
    """Each training row's probabilities from the inner fold that left it out."""
    thresholds_: Floats | None
    """Where each class of a multi-label task is called."""

    @abstractmethod
    def _fit(self, blocks: Blocks, targets: Targets, splits: list[Split]) -> Floats:
        """Choose a setting, train on all rows, and return that setting's out-of-fold scores.

        Every split comes with its `features` as blocks: `blocks` itself unless it has its own.
        """

    @abstractmethod
    def _score(self, blocks: Blocks) -> Floats:
        """Probabilities, shape (rows, classes)."""

    def fit(
        self,
        X: Features,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        splits: Sequence[Split] | None = None,
    ) -> Self:
        """Learn from labels `y`, 1-D, or a 2-D 0/1 matrix for a multi-label task.

        Settings are chosen on `splits`: by default, five stratified folds that keep `groups` whole.
        """
        self.classes_, targets = encode_labels(y)
        self.multilabel_ = np.ndim(y) == 2
        if len(self.classes_) < 2:
            raise InputError(f"training needs at least two classes, not {len(self.classes_)}")
        if self.seed < 0:
            raise InputError(f"the seed must be 0 or more, not {self.seed}")
        blocks = as_blocks(X, len(targets))
        self.widths_ = [block.shape[1] for block in blocks]
        if splits is None:
            splits = make_splits(y, groups, seed=self.seed)
        self.inner_scores_ = self._fit(blocks, targets, _with_features(splits, blocks))
        self.thresholds_ = None
        if self.multilabel_:
            self.thresholds_ = np.array(list(map(best_threshold, self.inner_scores_.T, targets.T)))
        return self

    def predict_proba(self, X: Features) -> Floats:
        """Shape (rows, classes). Rows sum to 1 unless the task is multi-label."""
        return self._score(self._like_training(X))

    def predict(self, X: Features) -> NDArray[Any]:
        """Labels in the form that `fit` was given. Every row gets at least one."""
        scores = self.predict_proba(X)
        if self.thresholds_ is None:
            return np.asarray(self.classes_[scores.argmax(1)])
        return at_least_one(scores, self.thresholds_).astype(int)

    def _like_training(self, X: Features) -> Blocks:
        check_is_fitted(self, "inner_scores_")
        blocks = as_blocks(X)
        if (widths := [block.shape[1] for block in blocks]) != self.widths_:
            raise InputError(f"the classifier was trained on {self.widths_} columns, not {widths}")
        return blocks

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def as_blocks(X: Features, rows: int | None = None) -> Blocks:
    """Features as a tuple of matrices of finite numbers, each with `rows` rows."""
    parts = X if isinstance(X, tuple) else (X,)
    blocks = tuple(np.asarray(part, dtype=np.float64) for part in parts)
    if not blocks or any(block.ndim != 2 or not block.shape[1] for block in blocks):
        raise InputError("features must be a matrix with a row for each protein, and some columns")
    rows = len(blocks[0]) if rows is None else rows
    for block in blocks:
        if len(block) != rows:
            raise InputError(f"expected {rows} rows of features, found {len(block)}")
        if not (finite := np.isfinite(block).all(1)).all():
            raise InputError(f"row {finite.argmin() + 1} of the features has an empty value")
    return blocks


def joined(blocks: Blocks) -> Floats:
    """The blocks side by side."""
    return blocks[0] if len(blocks) == 1 else np.hstack(blocks)


def _with_features(splits: Sequence[Split], blocks: Blocks) -> list[Split]:
    rows = np.arange(len(blocks[0]))
    complete = []
    for train, test, features in (Split(*split) for split in splits):
        own = blocks if features is None else as_blocks(features, len(rows))
        complete.append(Split(rows[train], rows[test], own))
    tested = np.concatenate([rows[:0], *(split.test for split in complete)])
    if not np.array_equal(np.sort(tested), rows):
        raise InputError("the splits must test each row exactly once")
    if any(not len(train) or np.isin(test, train).any() for train, test, _ in complete):
        raise InputError("each split must train on some rows, and on none that it tests")
    return complete
