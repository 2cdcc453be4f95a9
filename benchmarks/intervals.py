"""Intervals for statistics that `evaluation.significance` does not know."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray


def bootstrap_interval(
    statistic: Callable[[NDArray[np.int64]], ArrayLike], size: int, *, draws: int = 1000
) -> NDArray[np.float64]:
    """The lower and upper 95 % limits of a statistic of row indices, by seeded resampling."""
    generator = np.random.default_rng(0)
    values = np.array([statistic(generator.integers(size, size=size)) for _ in range(draws)])
    return np.asarray(np.percentile(values, [2.5, 97.5], axis=0))
