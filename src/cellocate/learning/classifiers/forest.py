"""The random forest."""

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import InputError, ModelError
from cellocate.learning.classifiers.base import Blocks, Classifier, Floats, Split, Targets, joined
from cellocate.learning.classifiers.tuning import Grid, by_features, grid, macro_f1

TREES = tuple(range(50, 501, 50))
MAX_TREES = 10_000

_TREES_AT_ONCE = 50  # bounds the memory, and lets Ctrl-C in
_PATHS_AT_ONCE = 2**21
_DAMAGED = "the model is damaged: its forest has a broken tree"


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

        asked = grid("trees", self.trees)
        if (asked % 1).any() or asked[-1] > MAX_TREES:
            raise InputError(f"trees must be whole numbers up to {MAX_TREES:,}, not {self.trees}")
        sizes = asked.astype(int)
        seeds = np.random.default_rng(self.seed).integers(2**64, size=sizes[-1], dtype=np.uint64)
        stops = np.union1d(sizes, np.arange(_TREES_AT_ONCE, sizes[-1], _TREES_AT_ONCE))
        batches = dict(zip(stops.tolist(), np.split(seeds, stops[:-1]), strict=True))
        self.kinds_, kinds = np.unique(targets, axis=0, return_inverse=True)
        labels = packed(targets), kinds.ravel()
        self.edges_ = _edges(matrix := joined(blocks), BINS)
        bins = _bins(matrix, self.edges_)

        votes = np.zeros((len(sizes), *targets.shape))
        for features, sharing in by_features(splits):
            own = bins if features is blocks else _bins(x := joined(features), _edges(x, BINS))
            for train, test, _ in sharing:
                rows = train.astype(np.uint32), test.astype(np.uint32)
                for stop, batch in batches.items():
                    answers = grow(own, *labels, *rows, batch)[2]
                    votes[sizes.searchsorted(stop), test] += self._votes(answers[:, test])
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
        from cellocate.learning.classifiers.trees import walk

        if self.nodes_.shape[1:] != (3,) or not self.roots_.size:
            raise ModelError(_DAMAGED)
        matrix, shares = joined(blocks), []
        for part in np.array_split(matrix, 1 + len(matrix) * len(self.roots_) // _PATHS_AT_ONCE):
            answers = walk(_bins(part, self.edges_), self.roots_, self.nodes_)
            if answers.size and not 0 <= answers.min() <= answers.max() < len(self.kinds_):
                raise ModelError(_DAMAGED)
            shares.append(self._votes(answers) / len(self.roots_))
        return np.vstack(shares)

    def _votes(self, answers: NDArray[np.int32]) -> NDArray[np.uint16]:
        """From kinds, shape (trees, rows), to votes, shape (rows, classes)."""
        return np.column_stack([has.take(answers).sum(0, np.uint16) for has in self.kinds_.T])


def _edges(matrix: Floats, bins: int) -> Floats:
    """For each column, points midway between its distinct values, evenly spread over them."""
    edges = np.empty((matrix.shape[1], bins - 1))
    for column, distinct in enumerate(map(np.unique, matrix.T)):
        middles = np.append(distinct[:-1] / 2 + distinct[1:] / 2, np.inf)
        edges[column] = middles[(np.arange(1, bins) * len(distinct) - 1) // bins]
    return edges


def _bins(matrix: Floats, edges: Floats) -> NDArray[np.uint8]:
    """Shape (columns, rows)."""
    return np.array(list(map(np.searchsorted, edges, matrix.T)), np.uint8)
