"""The random forest."""

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import InputError, ModelError
from cellocate.learning.classifiers.base import Blocks, Classifier, Floats, Split, Targets, joined
from cellocate.learning.classifiers.tuning import Grid, by_features, grid, macro_f1

TREES = tuple(range(50, 501, 50))
MAX_TREES = 10_000

_TREES_AT_ONCE = 50  # bounds the memory, and lets Ctrl-C in
_PATHS_AT_ONCE = 2**16


class Forest(Classifier):
    """The vote shares of fully grown trees on bootstrap samples, trying √columns at each split.

    Of several numbers of `trees`, the one of the best inner macro F1 is used; each is a prefix of
    the same forest. A column is cut only between its 64 quantile bins.
    """

    trees_: int
    edges_: Floats
    """Shape (columns, 63). A value is in the first bin whose edge it does not exceed."""
    roots_: NDArray[np.int32]
    nodes_: NDArray[np.int32]
    """(column, edge, left child), with the right child next to it; at a leaf (-1, 0, kind)."""
    kinds_: Targets
    """The distinct rows of labels, for one of which each leaf votes."""

    def __init__(self, trees: Grid = TREES, seed: int = 0) -> None:
        self.trees = trees
        self.seed = seed

    def _fit(self, blocks: Blocks, targets: Targets, splits: list[Split]) -> Floats:
        from cellocate.learning.classifiers.trees import BINS, grow, packed

        sizes = grid("trees", self.trees)
        if (sizes % 1).any() or sizes[-1] > MAX_TREES:
            raise InputError(f"trees must be whole numbers up to {MAX_TREES:,}, not {self.trees}")
        sizes = sizes.astype(int)
        seeds = np.random.default_rng(self.seed).integers(2**64, size=sizes[-1], dtype=np.uint64)
        stops = np.union1d(sizes, np.arange(_TREES_AT_ONCE, sizes[-1], _TREES_AT_ONCE))
        batches = dict(zip(stops.tolist(), np.split(seeds, stops[:-1]), strict=True))
        self.kinds_, kinds = np.unique(targets, axis=0, return_inverse=True)
        labels = packed(targets), kinds.ravel()
        self.edges_, bins = _binned(joined(blocks), BINS)

        votes = np.zeros((len(sizes), *targets.shape))
        for features, sharing in by_features(splits):
            own = bins if features is blocks else _binned(joined(features), BINS)[1]
            for train, test, _ in sharing:
                rows = train.astype(np.uint32), test.astype(np.uint32)
                for stop, batch in batches.items():
                    answers = grow(own, *labels, *rows, batch)[2]
                    votes[sizes.searchsorted(stop), test] += self._votes(answers[:, test].T)
        shares = votes.cumsum(0) / sizes[:, None, None]
        best = np.argmax([macro_f1(x, targets, self.multilabel_) for x in shares])
        self.trees_ = int(sizes[best])

        everyone = np.arange(len(targets), dtype=np.uint32)
        self.roots_, self.nodes_ = np.zeros(0, np.int32), np.zeros((0, 3), np.int32)
        for batch in (batch for stop, batch in batches.items() if stop <= self.trees_):
            roots, nodes, _ = grow(bins, *labels, everyone, everyone[:0], batch)
            nodes[nodes[:, 0] >= 0, 2] += len(self.nodes_)
            self.roots_ = np.concatenate([self.roots_, roots + len(self.nodes_)])
            self.nodes_ = np.concatenate([self.nodes_, nodes])
        return np.asarray(shares[best])

    def _score(self, blocks: Blocks) -> Floats:
        matrix = joined(blocks)
        parts = np.array_split(matrix, 1 + len(matrix) * len(self.roots_) // _PATHS_AT_ONCE)
        return np.vstack([self._votes(self._answers(part)) for part in parts]) / len(self.roots_)

    def _answers(self, matrix: Floats) -> NDArray[np.int32]:
        """The kind that each tree gives each row, walking all the paths a level at a time."""
        answers = np.empty((len(matrix), len(self.roots_)), np.int32)
        paths, at = np.arange(answers.size), np.tile(self.roots_, len(matrix))
        while paths.size:
            columns, edges, children = self.nodes_.take(at, axis=0).T
            answers.ravel()[paths] = children
            going = np.flatnonzero(columns >= 0)
            paths, columns, children = paths[going], columns[going], children[going]
            if (children <= at[going]).any():
                raise ModelError("the model is damaged: a tree of its forest has a loop")
            values = matrix[paths // len(self.roots_), columns]
            at = children + (values > self.edges_[columns, edges[going]])
        return answers

    def _votes(self, answers: NDArray[np.int32]) -> NDArray[np.float64]:
        """From kinds, shape (rows, trees), to votes, shape (rows, classes)."""
        return np.column_stack([has.take(answers).sum(1, dtype=float) for has in self.kinds_.T])


def _binned(matrix: Floats, count: int) -> tuple[Floats, NDArray[np.uint8]]:
    """Edges midway between distinct values, evenly spread over them, and bins (columns, rows)."""
    edges = np.empty((matrix.shape[1], count - 1))
    bins = np.empty(matrix.T.shape, np.uint8)
    for column, values in enumerate(matrix.T):
        distinct, ranks = np.unique(values, return_inverse=True)
        middles = np.append(distinct[:-1] / 2 + distinct[1:] / 2, np.inf)
        edges[column] = middles[(np.arange(1, count) * len(distinct) - 1) // count]
        bins[column] = edges[column].searchsorted(distinct)[ranks]
    return edges, bins
