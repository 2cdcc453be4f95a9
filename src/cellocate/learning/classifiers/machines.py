"""From classes to two-class machines, and from their decision values back to probabilities.

A single-label task has a machine for each pair of classes; a multi-label task has one a class.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from cellocate.learning.classifiers.base import Floats, Targets
from cellocate.learning.classifiers.kernels import Matrix

_SUREST = 1e-7  # no pair's probability is nearer to 0 or 1, so that coupling has one solution


def machine_signs(targets: Targets, multilabel: bool) -> NDArray[np.int8]:
    """Shape (machines, rows): 1 and -1 for a machine's two sides, 0 for rows that it ignores."""
    members = targets.T.astype(np.int8)
    if multilabel:
        return 2 * members - 1
    first, second = np.triu_indices(len(members), 1)
    return members[first] - members[second]


def side_weights(positive: NDArray[np.bool_], balanced: bool) -> Floats:
    """Each row's weight: 1 or, if `balanced`, such that both sides weigh the same."""
    if not balanced:
        return np.ones(len(positive))
    return np.asarray(len(positive) / 2 / np.where(positive, positive.sum(), (~positive).sum()))


def train(
    gram: Matrix, signs: NDArray[np.int8], costs: Floats, tolerance: float, balanced: bool
) -> Iterator[tuple[NDArray[np.intp], Floats, Floats]]:
    """For each machine its rows, and at each cost their coefficients and its bias."""
    from cellocate.learning.classifiers.solver import solve, submatrix

    rows, part = np.arange(len(gram)), gram
    for sides in signs:
        if not np.array_equal(rows, np.flatnonzero(sides)):  # multi-label machines share theirs
            rows = np.flatnonzero(sides)
            part = submatrix(gram, rows)
        weights = sides[rows] * side_weights(sides[rows] > 0, balanced)
        yield rows, *solve(part, weights, costs, tolerance)


def pair_votes(decisions: Matrix, classes: int) -> Matrix:
    """The pairs that each class wins, shape (rows, classes). Decision values break ties."""
    sides = machine_signs(np.eye(classes, dtype=bool), multilabel=False).astype(decisions.dtype)
    margins = decisions @ sides
    return np.asarray(np.sign(decisions) @ sides + margins / (1 + np.abs(margins)) / 2)


def fit_sigmoid(
    decisions: Matrix, sides: NDArray[np.int8], balanced: bool, shift: bool
) -> tuple[float, float]:
    """Platt's slope and intercept, from one machine's out-of-fold decision values.

    The slope is never negative: without signal, cross-validation makes a machine look contrary.
    Unless it may `shift`, the intercept is 0, and ½ stays on the boundary that was tuned.
    """
    from scipy.optimize import minimize

    values, positive = decisions[sides != 0].astype(np.float64), sides[sides != 0] > 0
    truth = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
    centre, spread = values.mean() * shift, max(values.std(), 1e-3)
    design = np.column_stack([(values - centre) / spread, np.full(len(values), shift)])
    weights = side_weights(positive, balanced) / len(values)

    def loss(line: Floats) -> tuple[float, Floats]:
        logits = design @ line
        mean = weights @ (np.logaddexp(0, logits) - truth * logits)
        return mean, weights * (expit(logits) - truth) @ design

    slope, intercept = minimize(loss, (1, 0), jac=True, bounds=[(0, None), (None, None)]).x
    return slope / spread, intercept - slope * centre / spread


def probabilities(decisions: Matrix, sigmoids: Floats, classes: int, multilabel: bool) -> Floats:
    """Shape (rows, classes). Pairs are coupled by the second method of Wu, Lin and Weng (2004)."""
    wins = np.asarray(expit(decisions * sigmoids[:, 0] + sigmoids[:, 1]))
    if multilabel:
        return wins
    wins = wins.clip(_SUREST, 1 - _SUREST)
    first, second = np.triu_indices(classes, 1)
    # Minimise the sum over pairs of (r_ji p_i - r_ij p_j)², given that the p sum to 1.
    system = np.ones((len(wins), classes + 1, classes + 1))
    system[:, first, second] = system[:, second, first] = -wins * (1 - wins)
    own, diagonal = np.eye(classes + 1), np.arange(classes + 1)
    system[:, diagonal, diagonal] = (1 - wins) ** 2 @ own[first] + wins**2 @ own[second]
    return np.asarray(np.linalg.solve(system, own[-1])[:, :-1].clip(0, 1))
