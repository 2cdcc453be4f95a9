"""Windows: the places where two short fragments of a chain lie close together."""

import numpy as np
from numpy.typing import NDArray

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import TIE, Floats, Indices, by_axis, distance, point
from cellocate.jit import kernel
from cellocate.scans import UNKNOWN, residue_codes

FRAGMENT = 10  # residues
STRIDE = 5
DISTANCES = FRAGMENT * FRAGMENT
WIDTH = DISTANCES + UNKNOWN
"""The numbers that describe a window: its distances, then its composition."""

_SHAPE_WEIGHT, _COMPOSITION_WEIGHT = 0.4, 0.6


def fragment_starts(backbone: Backbone) -> Indices:
    """The first residue of every fragment that holds no break."""
    starts = np.arange(0, len(backbone) - FRAGMENT + 1, STRIDE)
    piece = np.append(0, backbone.breaks.cumsum())
    return starts.compress(piece[starts] == piece[starts + FRAGMENT - 1])


def find_windows(ca: Floats, starts: Indices, cutoff: float) -> Indices:
    """Shape (windows, 2): the starts of two fragments whose mean Cα distance is under `cutoff` Å.

    Both orders of a pair are listed, and a fragment pairs with itself.
    """
    centres = ca[starts[:, None] + np.arange(FRAGMENT)].mean(axis=1)
    close = np.zeros((len(starts), len(starts)), np.bool_)
    _find_close(by_axis(ca), by_axis(centres), starts, float(cutoff), close)
    return np.ascontiguousarray(starts[np.argwhere(close)])


@kernel
def _find_close(
    xyz: Floats, centres: Floats, starts: Indices, cutoff: float, close: NDArray[np.bool_]
) -> None:
    block = np.empty(DISTANCES)
    for a in range(len(starts)):
        for b in range(a + 1):
            # The mean distance is never less than that of the centres, which rules out most pairs.
            if distance(point(centres, a), point(centres, b)) < cutoff:
                _distances(xyz, starts[a], starts[b], block)
                total = 0.0
                for k in range(DISTANCES):
                    total += block[k]
                close[a, b] = close[b, a] = total / DISTANCES < cutoff


def window_vectors(backbone: Backbone, windows: Indices) -> Floats:
    """Shape (windows, 120): 100 distances scaled to 0–0.4, then 20 counts scaled to 0–0.6."""
    vectors = np.zeros((len(windows), WIDTH))
    _fill(by_axis(backbone.ca), residue_codes(backbone.residues), windows, vectors)
    return vectors


@kernel
def _fill(xyz: Floats, types: Indices, windows: Indices, vectors: Floats) -> None:
    for k in range(len(windows)):
        a, b = windows[k, 0], windows[k, 1]
        shape, composition = vectors[k, :DISTANCES], vectors[k, DISTANCES:]
        _distances(xyz, a, b, shape)
        for i in range(FRAGMENT):
            if types[a + i] != UNKNOWN:
                composition[types[a + i]] += 1
            if types[b + i] != UNKNOWN and not a <= b + i < a + FRAGMENT:  # an overlap counts once
                composition[types[b + i]] += 1
        _scale(shape, _SHAPE_WEIGHT)
        _scale(composition, _COMPOSITION_WEIGHT)


@kernel
def _distances(xyz: Floats, a: int, b: int, out: Floats) -> None:
    """The block of distances between the fragments at a (rows) and b, column by column."""
    x, y, z = xyz[0, a:], xyz[1, a:], xyz[2, a:]
    for j in range(FRAGMENT):
        there = point(xyz, b + j)
        for i in range(FRAGMENT):
            out[j * FRAGMENT + i] = distance((x[i], y[i], z[i]), there)


@kernel
def _scale(values: Floats, top: float) -> None:
    """Stretch the values to run from 0 to `top`. Equal values become 0."""
    low = high = values[0]
    for k in range(len(values)):
        low, high = min(low, values[k]), max(high, values[k])
    factor = top / (high - low) if high - low > TIE else 0.0
    for k in range(len(values)):
        values[k] = (values[k] - low) * factor
