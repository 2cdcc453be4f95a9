"""The members of the voting SVM on plain arrays: their rows, votes, search and jackknife."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from cellocate.learning.calibration import matthews
from cellocate.learning.classifiers import kernels
from cellocate.learning.classifiers.base import (
    Floats,
    Split,
)
from cellocate.learning.classifiers.kernels import Matrix, Scaling
from cellocate.learning.classifiers.tuning import Grid, grid

Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]


class Votes(NamedTuple):
    """The verdict on each row. Members train on balanced classes: these are no probabilities."""

    share: Floats
    """Of the members, whose decision value is above 0."""
    mean_decision: Floats
    members: int

    @property
    def score(self) -> Floats:
        """The share with the mean decision value as one more, soft, vote: above ½ is positive."""
        return np.asarray(
            (self.share * self.members + expit(self.mean_decision)) / (self.members + 1)
        )

    @classmethod
    def of(cls, decisions: Floats) -> "Votes":
        """From the members' decision values, which are the last axis."""
        return cls((decisions > 0).mean(-1), decisions.mean(-1), decisions.shape[-1])


def partition(positive: Flags, seed: int = 0) -> list[Rows]:
    """The rows of each member: all the positives, and about as many of the shuffled negatives."""
    positives = np.flatnonzero(positive)
    negatives = np.random.default_rng(seed).permutation(np.flatnonzero(~positive))
    if not (size := len(positives)):  # an inner fold may hold them all; any negative then will do
        return [negatives[:1]]
    count = max(len(negatives) // size + (2 * (len(negatives) % size) >= size), 1)
    if count * size > len(negatives):
        parts = np.split(negatives, size * np.arange(1, count))
    else:  # a rest of under half a part is spread over the others
        parts = np.array_split(negatives, count)
    kernels.check_rows(size + len(parts[0]))
    return [np.concatenate([positives, part]) for part in parts]


def out_of_fold_scores(
    matrix: Floats,
    positive: Flags,
    splits: Sequence[Split],
    c: Grid,
    gamma: Grid,
    w: Grid,
    *,
    standardize: bool = False,
    seed: int = 0,
) -> Floats:
    """`Votes.score` of the tested rows, shape (γ, w, c, rows), with each grid in rising order.

    This is the search of `VotingSVM.fit` without its checks and final fit, for callers that try
    many matrices. The splits' own features are not read.
    """
    costs, gammas, ratios = grid("c", c), grid("gamma", gamma), grid("w", w)
    scores = np.zeros((len(gammas), len(ratios), len(costs), len(matrix)))
    for train, test, _ in splits:
        scaled: Matrix = scaling_of(matrix[train], standardize)(matrix)
        if np.square(scaled).sum(1).max() * gammas[-1] < 10:  # single precision is then enough
            scaled = scaled.astype(np.float32)
        members = partition(positive[train], seed)
        ayes, sums = np.zeros((2, *scores.shape[:-1], len(test)))
        for rows in (train[member] for member in members):
            squares = kernels.squared_distances(scaled[np.concatenate([rows, test])], scaled[rows])
            squares = squares.astype(np.float32, copy=False)
            np.fill_diagonal(squares, 0)
            for g, value in enumerate(gammas):
                gram = kernels.gaussian(squares, value)
                across = gram[len(rows) :].T.astype(np.float64)
                for r, ratio in enumerate(ratios):
                    path, biases = solve_member(
                        gram[: len(rows)], member_weights(positive[rows], ratio), costs
                    )
                    decisions = path @ across + biases[:, None]
                    ayes[g, r] += decisions > 0
                    sums[g, r] += decisions
        scores[..., test] = Votes(ayes / len(members), sums / len(members), len(members)).score
    return scores


def mcc(scores: Floats, positive: Flags) -> Floats:
    """The Matthews correlation of each setting of `out_of_fold_scores`."""
    calls = scores.reshape(-1, len(positive)).T > 0.5
    return matthews(calls, positive[:, None]).reshape(scores.shape[:-1])


def leave_one_out(
    matrix: Floats,
    positive: Flags,
    c: float,
    gamma: float,
    w: float,
    *,
    standardize: bool = False,
    seed: int = 0,
) -> Votes:
    """Each row's votes from members trained without it, on one partition of all rows."""
    members = partition(positive, seed)
    decisions = np.empty((len(matrix), len(members)))
    if standardize:  # leaving out any row then moves every column of every member
        for row in range(len(matrix)):
            scaled = scaling_of(np.delete(matrix, row, axis=0), standardize)(matrix)
            for member, rows in enumerate(members):
                weights = member_weights(positive[rows], w) * (rows != row)
                path, bias = solve_member(gram_of(scaled[rows], gamma), weights, [c])
                sums = kernels.expansion(scaled[[row]], scaled[rows], gamma, path.T)
                decisions[row, member] = sums.item() + bias[0]
        return Votes.of(decisions)
    scaled = scaling_of(matrix, standardize)(matrix)
    for member, rows in enumerate(members):
        gram, weights = gram_of(scaled[rows], gamma), member_weights(positive[rows], w)
        path, bias = solve_member(gram, weights, [c])
        decisions[:, member] = kernels.expansion(scaled, scaled[rows], gamma, path.T)[:, 0] + bias
        for place, row in enumerate(rows):
            path, bias = solve_member(gram, weights * (rows != row), [c])
            decisions[row, member] = path[0] @ gram[place] + bias[0]
    return Votes.of(decisions)


def scaling_of(matrix: Floats, standardize: bool) -> Scaling:
    """Centring alone, which changes no distance, unless `standardize`."""
    if standardize:
        return Scaling.by_spread(matrix, matrix.std(0))
    return Scaling(matrix.mean(0), np.ones(matrix.shape[1]))


def member_weights(positive: Flags, ratio: float) -> Floats:
    """What the solver multiplies each row's cost by, with the sign of its class."""
    return np.where(positive, ratio, -1.0)


def gram_of(vectors: Floats, gamma: float) -> Matrix:
    return kernels.gaussian(kernels.own_distances(vectors), gamma)


def solve_member(gram: Matrix, weights: Floats, costs: ArrayLike) -> tuple[Floats, Floats]:
    from cellocate.learning.classifiers.solver import solve

    return solve(gram, weights, np.asarray(costs), kernels.TOLERANCE)
