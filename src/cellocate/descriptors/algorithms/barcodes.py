"""Persistent homology of a small weighted graph's clique complex, in dimensions 0, 1 and 2.

The algorithm is persistent cohomology over Z/2 (de Silva, Morozov and Vejdemo-Johansson 2011).
Its cost follows the few classes that are alive at a time, not the many simplices.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cellocate.descriptors.algorithms.vectors import TIE, Floats, Indices
from cellocate.jit import kernel


def barcodes(edges: Floats, limit: float) -> list[Floats]:
    """For dimensions 0, 1 and 2, an array (bars, 2) of births and deaths.

    `edges` has shape (n, n) and says when each edge appears; n is a few dozen. Vertices appear at
    0, and a higher simplex with its last edge. Bars still alive at `limit` end there, and bars of
    no length are left out.

    >>> square = np.array([[0, 1, 3, 1], [1, 0, 1, 3], [3, 1, 0, 1], [1, 3, 1, 0]])
    >>> barcodes(square, limit=5)[1]
    array([[1., 3.]])
    """
    n = len(edges)
    ends = np.argwhere(np.triu(edges <= limit, 1))
    times = edges[ends[:, 0], ends[:, 1]].astype(np.float64)
    order = np.argsort(times, kind="stable")
    ends, times = ends[order], times[order]

    triangles = np.empty((math.comb(n, 3), 3), np.intp)
    tetrahedra = np.empty((math.comb(n, 4), 4), np.intp)
    counts = _cliques(ends, np.full((n, n), -1), triangles, tetrahedra)
    triangles, tetrahedra = triangles[: counts[0]], tetrahedra[: counts[1]]

    bars = []
    births, creates = np.zeros(n), np.ones(n, np.bool_)
    for faces in (ends, triangles, tetrahedra):
        if faces is not ends:
            times = births[faces[:, 0]]
        killers = _killers(faces, creates)
        deaths = np.append(times, limit)[killers]  # -1, never killed, picks the limit
        bars.append(np.column_stack([births, deaths])[creates & (deaths > births + TIE)])
        births, creates = times, np.ones(len(faces), np.bool_)
        creates[killers[killers >= 0]] = False
    return bars


@kernel
def _cliques(
    ends: Indices, edge: Indices, triangles: Indices, tetrahedra: Indices
) -> tuple[int, int]:
    """List triangles by their edges and tetrahedra by their triangles, and count both.

    Adding the edges one by one gives them in order of appearance, each with a newest face first.
    """
    n = len(edge)
    triangle = np.empty((len(ends), n), np.intp)  # by an edge and the vertex opposite
    common = np.empty(n, np.intp)
    n_triangles = n_tetrahedra = 0
    for uv in range(len(ends)):
        u, v = ends[uv, 0], ends[uv, 1]
        found = 0
        for x in range(n):
            ux, vx = edge[u, x], edge[v, x]
            if ux < 0 or vx < 0:
                continue
            row = triangles[n_triangles]
            row[0], row[1], row[2] = uv, ux, vx
            triangle[uv, x] = triangle[ux, v] = triangle[vx, u] = n_triangles
            for y in common[:found]:
                if edge[x, y] >= 0:
                    row = tetrahedra[n_tetrahedra]
                    row[0], row[1] = n_triangles, triangle[uv, y]
                    row[2], row[3] = triangle[ux, y], triangle[vx, y]
                    n_tetrahedra += 1
            n_triangles += 1
            common[found] = x
            found += 1
        edge[u, v] = edge[v, u] = uv
    return n_triangles, n_tetrahedra


@kernel
def _killers(cofaces: Indices, creates: NDArray[np.bool_]) -> Indices:
    """For each simplex that creates a class, the coface that kills the class, else -1."""
    n, sides = len(creates), cofaces.shape[1]
    killers = np.empty(n, np.intp)
    killers[:] = -1
    # The living classes, oldest first: who created each, and the row that holds its cocycle.
    creator, rows = np.empty(n, np.intp), np.arange(n)
    cocycles = np.zeros((1, n), np.bool_)
    alive = seen = 0
    for coface in range(len(cofaces)):
        for side in range(sides):
            while seen <= cofaces[coface, side]:
                if creates[seen]:
                    if alive == len(cocycles):
                        cocycles = _doubled(cocycles)
                    creator[alive] = seen
                    cocycles[rows[alive], seen] = True
                    alive += 1
                seen += 1

        # The youngest class that this boundary touches dies, and is added to the others it does.
        victim = -1
        for k in range(alive - 1, -1, -1):
            touched = False
            for side in range(sides):
                touched ^= cocycles[rows[k], cofaces[coface, side]]
            if touched and victim < 0:
                victim = k
            elif touched:
                for simplex in range(creator[victim], seen):
                    cocycles[rows[k], simplex] ^= cocycles[rows[victim], simplex]
        if victim >= 0:
            killers[creator[victim]] = coface
            freed = rows[victim]
            for simplex in range(creator[victim], seen):
                cocycles[freed, simplex] = False
            alive -= 1
            for k in range(victim, alive):
                creator[k], rows[k] = creator[k + 1], rows[k + 1]
            rows[alive] = freed
    return killers


@kernel
def _doubled(matrix: NDArray[np.bool_]) -> NDArray[np.bool_]:
    larger = np.zeros((2 * len(matrix), matrix.shape[1]), np.bool_)
    for i in range(len(matrix)):
        for j in range(matrix.shape[1]):
            larger[i, j] = matrix[i, j]
    return larger
