"""Scaled columns, their distances, and the Gaussian kernel."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import InputError
from cellocate.learning.classifiers.base import Floats

Singles: TypeAlias = NDArray[np.float32]
Matrix: TypeAlias = NDArray[np.floating]

MAX_ROWS = 20_000
"""Of one kernel, which then takes 1.6 GB. A search holds three to five such matrices."""
TOLERANCE = 1e-3
"""About the error of a decision value when the solver stops; libsvm's default."""

_LOWEST_EXPONENT = -50  # the kernel is as good as 0 there, and subnormal numbers are slow
_CELLS_AT_ONCE = 2**21
_LEAST_SPREAD = 1e-300  # the inverse of less can be infinite


class Scaling(NamedTuple):
    """Centres the columns, which keeps distances precise, and multiplies each by a factor."""

    centre: Floats
    factors: Floats

    @classmethod
    def by_spread(cls, matrix: Floats, spread: Floats) -> Self:
        """Divide by the `spread` of each column. Constant columns then count for nothing."""
        varies = (np.ptp(matrix, axis=0) > 0) & (spread > _LEAST_SPREAD)
        return cls(matrix.mean(0), varies / np.where(varies, spread, 1))

    def __call__(self, matrix: Floats) -> Floats:
        return (matrix - self.centre) * self.factors


def check_rows(rows: int) -> None:
    """Refuse a kernel that would be too large, before any work is done."""
    if rows > MAX_ROWS:
        raise InputError(
            f"an SVM trains on at most {MAX_ROWS:,} proteins, not {rows:,}: use the forest"
        )


def squared_distances(rows: Matrix, others: Matrix) -> Matrix:
    """Shape (rows, others), from one matrix product, in the precision of the arguments."""
    squares = (-2 * rows) @ others.T
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return np.asarray(squares)


def own_distances(rows: Matrix) -> Singles:
    """Squared distances among the rows. The solver counts on a diagonal of exactly 0."""
    squares = squared_distances(rows, rows).astype(np.float32, copy=False)
    np.fill_diagonal(squares, 0)
    return squares


def gaussian(squares: Matrix, gamma: float) -> Matrix:
    """exp(-γ‖x - y‖²) from squared distances."""
    exponents = squares * -float(gamma)
    return np.asarray(np.exp(exponents.clip(_LOWEST_EXPONENT, 0, out=exponents), out=exponents))


def expansion(rows: Floats, vectors: Matrix, gamma: float, coefficients: Floats) -> Floats:
    """Each row's kernel values with the support `vectors`, times `coefficients`."""
    vectors = vectors.astype(np.float64)
    parts = np.array_split(rows, 1 + len(rows) * len(vectors) // _CELLS_AT_ONCE)
    return np.vstack([gaussian(squared_distances(x, vectors), gamma) @ coefficients for x in parts])
