"""Stepwise discriminant analysis: choose the columns that lower Wilks' lambda significantly."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import fdtrc
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from cellocate.errors import InputError
from cellocate.learning.classifiers.base import Floats, as_blocks
from cellocate.learning.folds import encode_labels

MAX_COLUMNS = 10_000
"""Of one block, whose scatter matrix then takes 800 MB."""

_REDUNDANT = 1e-8  # of a column's variance, left over by the selected columns
_TIE = 1e-9
# Leaves a trace of within-class variance in a column that has none, so that it can be chosen.
_BETWEEN_SHARE = 1 - 1e-10
_STEP = np.dtype([("column", "i8"), ("entered", "?"), ("f", "f8"), ("wilks", "f8")])


class Stepwise(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Add and remove columns while an F test at the significance `level` says so.

    With `blocks`, that many consecutive equal parts of the columns are searched separately.
    A 2-D `y` is multi-label: the within-class scatter is then what a regression on the labels
    leaves, which for one label a row is the same thing.
    """

    selected_: NDArray[np.intp]
    """The columns that are kept, in their own order. Never empty."""
    steps_: NDArray[np.void]
    """Each step's `column`, whether it `entered` or left, its `f`, and the block's `wilks`."""

    def __init__(self, blocks: int = 1, level: float = 0.15) -> None:
        self.blocks = blocks
        self.level = level

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        targets = encode_labels(y)[1]
        (matrix,) = as_blocks((X,), len(targets))
        self.n_features_in_ = matrix.shape[1]
        if self.blocks < 1 or self.n_features_in_ % self.blocks:
            raise InputError(f"{matrix.shape[1]} columns do not make {self.blocks} equal blocks")
        if (width := self.n_features_in_ // self.blocks) > MAX_COLUMNS:
            raise InputError(f"selection takes at most {MAX_COLUMNS:,} columns, not {width:,}")
        if not 0 < self.level < 1:
            raise InputError(f"the significance level must be between 0 and 1, not {self.level}")

        columns, labels = _standardized(matrix), _orthonormal(targets)
        steps = [
            (start + column, *rest)
            for start in range(0, self.n_features_in_, width)
            for column, *rest in _steps(columns[:, start : start + width], labels, self.level)
        ]
        self.steps_ = np.array(steps, _STEP)
        self.selected_ = np.flatnonzero(np.bincount(self.steps_["column"]) % 2)
        if not self.selected_.size:  # a classifier needs something to read
            self.selected_ = np.square(labels.T @ columns).sum(0).argmax(keepdims=True)
        return self

    def transform(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self)
        matrix = np.asarray(X)
        if matrix.shape[1:] != (self.n_features_in_,):
            raise InputError(f"expected {self.n_features_in_} columns, found shape {matrix.shape}")
        return matrix[:, self.selected_]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """The names of the columns that are kept."""
        if input_features is None:
            input_features = [f"x{column}" for column in range(self.n_features_in_)]
        return np.asarray(input_features, dtype=object)[self.selected_]


class _Move(NamedTuple):
    column: int
    factor: float
    """What lambda is multiplied by."""
    f: float
    p_value: float


class _Swept:
    """The matrix `total - between.T @ between` under the symmetric sweep operator.

    A sweep is a rank-one update, and a step reads only the diagonal and one column. Keeping the
    updates unapplied makes it cost columns × steps instead of columns².
    """

    def __init__(self, total: Floats, between: Floats) -> None:
        self._total, self._count = total, len(between)
        self._updates, self._pivots = between, np.ones(len(between))
        self.diagonal = total.diagonal() - np.square(between).sum(0)

    def sweep(self, column: int) -> None:
        """Sweep a column in or, if it is in and so has a negative diagonal, out."""
        updates, pivots = self._updates[: self._count], self._pivots[: self._count]
        update = self._total[column] - (updates[:, column] / pivots) @ updates
        pivot = self.diagonal[column]
        update[column] = pivot - np.sign(pivot)
        self.diagonal -= update**2 / pivot
        self.diagonal[column] = -1 / pivot
        if self._count == len(self._pivots):
            room = 0, self._count + 16
            self._updates, self._pivots = np.pad(updates, (room, (0, 0))), np.pad(pivots, room)
        self._updates[self._count], self._pivots[self._count] = update, pivot
        self._count += 1


def _steps(
    columns: Floats, labels: Floats, level: float
) -> Iterator[tuple[int, bool, float, float]]:
    rows, degrees = labels.shape
    scatter, between = columns.T @ columns, labels.T @ columns * _BETWEEN_SHARE
    within, total = _Swept(scatter, between), _Swept(scatter, between[:0])
    least_within = _REDUNDANT * within.diagonal
    inside = np.zeros(columns.shape[1], bool)
    seen, wilks = {inside.tobytes()}, 1.0

    def strongest(candidates: NDArray[np.bool_], freedom: int) -> _Move:
        """The candidate whose move in or out leaves lambda lowest."""
        which = np.flatnonzero(candidates)
        factors = within.diagonal[which] / total.diagonal[which]
        best = (factors <= factors.min() + _TIE * abs(factors.min())).argmax()
        partial = 1 / factors[best] if inside[which[best]] else factors[best]
        f = max(1 / partial - 1, 0) * freedom / degrees
        return _Move(int(which[best]), factors[best], f, fdtrc(degrees, freedom, f))

    while degrees:
        freedom = rows - degrees - 1 - int(inside.sum())
        move = strongest(inside, freedom + 1) if inside.any() else None
        if move is None or move.p_value <= level:
            usable = ~inside & (within.diagonal > least_within) & (total.diagonal > _REDUNDANT)
            if freedom < 1 or not usable.any():
                return
            move = strongest(usable, freedom)
            if move.p_value > level:
                return
        column, factor, f, _ = move
        inside[column] ^= True
        if inside.tobytes() in seen:
            return
        seen.add(inside.tobytes())
        within.sweep(column)
        total.sweep(column)
        wilks *= factor
        yield column, bool(inside[column]), f, wilks


def _standardized(matrix: Floats) -> Floats:
    """Columns of mean 0 and length 1; constant ones are exactly 0."""
    centred = matrix - matrix[:1]
    centred -= centred.mean(0)
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    centred /= np.where(lengths, lengths, 1)
    return centred


def _orthonormal(targets: NDArray[np.bool_]) -> Floats:
    """A basis of the centred labels: of g classes with one a row, g - 1 columns."""
    basis, lengths, _ = np.linalg.svd(targets - targets.mean(0), full_matrices=False)
    return np.asarray(basis[:, lengths > _REDUNDANT])
