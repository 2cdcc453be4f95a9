"""Ward's clustering in linear memory, by the nearest-neighbour chain (Murtagh 1983).

SciPy gives the same clusters but holds all pairwise distances: 10 GB for 50,000 points.
"""

import math

import numpy as np

from cellocate.descriptors.algorithms.vectors import Floats, Indices
from cellocate.jit import kernel


def cluster_means(points: Floats, *, height: float, count: int | None = None) -> Floats:
    """The means of the clusters of points (n, d), largest cluster first.

    The tree is cut at `height`, in SciPy's convention, or else into `count` clusters if given.

    >>> cluster_means(np.array([[9.0], [0.0], [1.0]]), height=2)
    array([[0.5],
           [9. ]])
    """
    return Tree(points).means(height, count)


class Tree:
    """The merges of points (n, d), which can then be cut at many heights."""

    def __init__(self, points: Floats) -> None:
        n = len(points)
        self._points, self._parents, self._heights = points, np.arange(n), np.full(n, np.inf)
        copy = np.array(points, np.float64, order="C")
        _merge_all(copy, np.ones(n), self._parents, self._heights)

    def means(self, height: float, count: int | None = None) -> Floats:
        """As `cluster_means`."""
        if count is None:
            count = int((self._heights > height).sum())
        tops = np.argsort(-self._heights, kind="stable")[:count]
        parents = self._parents.copy()
        parents[tops] = tops
        while (parents != parents[parents]).any():
            parents = parents[parents]
        _, labels, sizes = np.unique(parents, return_inverse=True, return_counts=True)
        sums = np.zeros((len(sizes), self._points.shape[1]))
        np.add.at(sums, labels, self._points)
        means: Floats = sums / sizes[:, None]
        return means[np.argsort(-sizes, kind="stable")]


@kernel
def _merge_all(means: Floats, sizes: Floats, parents: Indices, heights: Floats) -> None:
    """Record for each point the earlier one that its cluster joins, and at what height."""
    n, dimensions = means.shape
    # Each link leads to a nearest neighbour, ever closer, until two clusters choose each other.
    chain, costs = np.zeros(n, np.intp), np.zeros(n)
    depth = 0
    for _ in range(n - 1):
        while True:
            a = chain[depth]
            nearest, lowest = (chain[depth - 1], costs[depth]) if depth else (-1, -1.0)
            for b in range(n):
                if b == a or sizes[b] == 0:
                    continue
                squares = 0.0
                for k in range(dimensions):
                    squares += (means[a, k] - means[b, k]) ** 2
                cost = squares * (2 * sizes[a] * sizes[b] / (sizes[a] + sizes[b]))
                if nearest < 0 or cost < lowest * (1 - 1e-12):  # rounding must not close a loop
                    nearest, lowest = b, cost
            if depth and nearest == chain[depth - 1]:
                break
            depth += 1
            chain[depth], costs[depth] = nearest, lowest
        a, b = min(a, nearest), max(a, nearest)
        for k in range(dimensions):
            means[a, k] += (means[b, k] - means[a, k]) * sizes[b] / (sizes[a] + sizes[b])
        sizes[a] += sizes[b]
        sizes[b] = 0
        parents[b], heights[b] = a, math.sqrt(lowest)
        # Cluster 0 is never merged away, so an emptied chain can start from it again.
        depth = max(depth - 2, 0)
