"""The pieces, loops and voids of a chain's shape, and the scales at which they last."""

from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.barcodes import barcodes
from cellocate.descriptors.algorithms.vectors import TIE, Floats, Indices, by_axis, distance, point
from cellocate.descriptors.structure.base import StructureDescriptor
from cellocate.jit import kernel

LANDMARKS = 50
LIMIT = 7  # Å

_FAR = 1e300  # kernels must not meet infinity
_PIECE_EDGES = np.linspace(0, 3, 7)
_LOOP_EDGES = np.linspace(0, LIMIT, LIMIT + 1)
_LOOP_STATISTICS = (
    "min_birth",
    "max_death",
    "min_length",
    "max_length",
    "mean_birth",
    "mean_death",
)
_VOID_STATISTICS = ("min_birth", "max_death", "mean_birth", "mean_death")


class Persistence(StructureDescriptor):
    """34 values: counts, births and deaths (Å) of the bars in dimensions 0, 1 and 2.

    The complex is the lazy witness complex (de Silva and Carlsson 2004) on 50 of the Cα atoms.
    """

    min_residues = 6  # the fewest points that can enclose a void

    @property
    def columns(self) -> list[str]:
        names = [
            *(f"h0_deaths_{low:g}_{high:g}" for low, high in pairwise(_PIECE_EDGES)),
            *("h0_mean_death", "h0_bars"),
            *(f"h1_deaths_{low:g}_{high:g}" for low, high in pairwise(_LOOP_EDGES)),
            *(f"h1_spanning_{low:g}_{high:g}" for low, high in pairwise(_LOOP_EDGES)),
            *(f"h1_{name}" for name in (*_LOOP_STATISTICS, "bars")),
            *(f"h2_{name}" for name in (*_VOID_STATISTICS, "bars")),
        ]
        return [f"persistence_{name}" for name in names]

    def measure(self, backbone: Backbone) -> Floats:
        return summarise(*barcodes(witness_edges(backbone.ca), LIMIT))


def landmarks(points: Floats, first: int | None = None) -> Indices:
    """The indices of up to 50 points, each the farthest from those before it.

    The first, unless given, is the point farthest from the centroid.
    """
    if first is None:
        first = _farthest(np.linalg.norm(points - points.mean(axis=0), axis=1))
    chosen = np.full(min(LANDMARKS, len(points)), first)
    _spread(by_axis(points), np.full(len(points), _FAR), chosen)
    return chosen


@kernel
def _spread(xyz: Floats, nearest: Floats, chosen: Indices) -> None:
    for k in range(1, len(chosen)):
        last = point(xyz, chosen[k - 1])
        for z in range(len(nearest)):
            nearest[z] = min(nearest[z], distance(last, point(xyz, z)))
        chosen[k] = _farthest(nearest)


@kernel
def _farthest(distances: Floats) -> int:
    best = 0
    for i in range(len(distances)):
        if distances[i] > distances[best] + TIE:
            best = i
    return best


def witness_edges(points: Floats, first: int | None = None) -> Floats:
    """Shape (landmarks, landmarks): the scale in Å at which two `landmarks` are joined.

    That is when, for some point, both are within that scale of being its nearest landmark.
    """
    excess = cdist(points, points[landmarks(points, first)])
    excess -= excess.min(axis=1, keepdims=True)
    edges = np.full((excess.shape[1],) * 2, _FAR)
    _witness(excess, edges)
    return edges


@kernel
def _witness(excess: Floats, edges: Floats) -> None:
    for z in range(len(excess)):
        for a in range(len(edges)):
            to_a = excess[z, a]
            for b in range(len(edges)):
                edges[a, b] = min(edges[a, b], max(to_a, excess[z, b]))


def summarise(pieces: Floats, loops: Floats, voids: Floats) -> Floats:
    """The 34 values, from the bars (births, deaths) of dimensions 0, 1 and 2."""
    spanning = (loops[:, :1] < _LOOP_EDGES[:-1] - TIE) & (loops[:, 1:] > _LOOP_EDGES[1:] + TIE)
    return np.concatenate(
        [
            _deaths(pieces, _PIECE_EDGES),
            _statistics(pieces, ("mean_death",)),
            _deaths(loops, _LOOP_EDGES),
            spanning.sum(axis=0),
            _statistics(loops, _LOOP_STATISTICS),
            _statistics(voids, _VOID_STATISTICS),
        ]
    )


def _deaths(bars: Floats, edges: Floats) -> Floats:
    """The deaths in each interval (low, high]."""
    dead: Floats = (bars[:, 1:] <= edges + TIE).sum(axis=0, dtype=float)
    return np.diff(dead)


def _statistics(bars: Floats, names: tuple[str, ...]) -> list[float]:
    """The named statistics, which are 0 without bars, and then the number of bars."""
    births, deaths = bars.T if len(bars) else np.zeros((2, 1))
    known = {
        "min_birth": births.min(),
        "max_death": deaths.max(),
        "min_length": (deaths - births).min(),
        "max_length": (deaths - births).max(),
        "mean_birth": births.mean(),
        "mean_death": deaths.mean(),
    }
    return [*(known[name] for name in names), len(bars)]
