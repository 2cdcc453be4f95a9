"""Ridge regression on standardized columns, linear or with a Gaussian kernel."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FURTHEST = 6  # standard deviations; one odd column must not decide a score


@dataclass(frozen=True)
class Ridge:
    """Scores are centred: 0 means "as the average training protein"."""

    centre: NDArray[np.float32]
    spread: NDArray[np.float32]
    coefficients: NDArray[np.float32]
    """Shape (columns, targets) if linear, else (support, targets)."""
    support: NDArray[np.float16] | None = None
    """The standardized training rows, if there is a kernel."""
    gamma: float = 0.0
    """The kernel is exp(-gamma × the mean squared difference of two rows)."""

    @classmethod
    def fit(
        cls,
        features: NDArray[Any],
        targets: NDArray[Any],
        penalty: float | NDArray[Any],
        gamma: float = 0.0,
    ) -> Ridge:
        """`penalty` may differ by row: a larger one makes that row count for less."""
        from scipy.linalg import solve

        features = features.astype(np.float32)
        centre, spread = features.mean(0), features.std(0) + np.float32(1e-3)
        rows = _standardize(features, centre, spread)
        support = rows.astype(np.float16)
        kernel = _gaussian(support.astype(np.float32), rows, gamma) if gamma else None
        gram = rows @ rows.T / rows.shape[1] if kernel is None else (kernel + kernel.T) / 2
        gram[np.diag_indices_from(gram)] += penalty
        dual = solve(gram, (targets - targets.mean(0)).astype(np.float32), assume_a="pos")
        if gamma:
            return cls(centre, spread, dual, support, gamma)
        return cls(centre, spread, rows.T @ dual / rows.shape[1])

    def scores(self, features: NDArray[Any]) -> NDArray[np.float32]:
        """From shape (rows, columns) to (rows, targets)."""
        rows = _standardize(features, self.centre, self.spread)
        basis = rows if self.support is None else _gaussian(rows, self._support, self.gamma)
        return basis @ self.coefficients

    @cached_property
    def _support(self) -> NDArray[np.float32]:
        return np.asarray(self.support, np.float32)


def _standardize(
    features: NDArray[Any], centre: NDArray[np.float32], spread: NDArray[np.float32]
) -> NDArray[np.float32]:
    return np.clip((features.astype(np.float32) - centre) / spread, -_FURTHEST, _FURTHEST)


def _gaussian(a: NDArray[np.float32], b: NDArray[np.float32], gamma: float) -> NDArray[np.float32]:
    squares = np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b) - 2 * a @ b.T
    return np.asarray(np.exp(squares * np.float32(-gamma / a.shape[1])))
