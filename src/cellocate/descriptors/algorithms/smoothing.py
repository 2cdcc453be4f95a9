"""Smooth a curve without passing it through itself, as GIT does (Røgen 2005)."""

import numpy as np

from cellocate.descriptors.algorithms.vectors import (
    TIE,
    Floats,
    Indices,
    Vector,
    by_axis,
    cross,
    distance,
    dot,
    minus,
    point,
)
from cellocate.jit import kernel

_WEIGHTS = np.array([1, 2.4, 2.1, 2.4, 1]) / 8.9
_BISECTIONS = 10
_MARGIN = 0.9  # of the way to whatever blocks a move


def smooth(curve: Floats) -> Floats:
    """Shape (n, 3), n ≥ 5: each point moved towards a weighted mean of the five around it.

    This straightens helices and strands, so that the fold is what remains. The first two and the
    last two points stay.
    """
    xyz = by_axis(curve)
    targets = np.array([np.convolve(axis, _WEIGHTS, "valid") for axis in xyz])
    lengths = np.linalg.norm(np.diff(xyz), axis=0)
    _move_points(
        xyz, targets, lengths, np.empty(len(curve), np.bool_), np.empty(len(curve), np.intp)
    )
    return xyz.T


@kernel
def _move_points(
    xyz: Floats, targets: Floats, lengths: Floats, close: Floats, near: Indices
) -> None:
    for j in range(2, len(lengths) - 1):
        here, target = point(xyz, j), point(targets, j - 2)

        # Only a segment that comes within reach of the point can be in its way.
        reach = max(lengths[j - 1], lengths[j], distance(here, target))
        for k in range(len(lengths)):
            middle = minus(_between(point(xyz, k), point(xyz, k + 1), 0.5), here)
            close[k] = dot(middle, middle) <= (reach + lengths[k] / 2) ** 2
        count = 0
        for k in range(len(lengths)):
            if close[k]:
                near[count] = k
                count += 1

        if _is_blocked(xyz, j, target, near[:count]):
            safe, step = 0.0, 1.0
            for _ in range(_BISECTIONS):
                step /= 2
                if not _is_blocked(xyz, j, _between(here, target, safe + step), near[:count]):
                    safe += step
            target = _between(here, target, _MARGIN * safe)
        xyz[0, j], xyz[1, j], xyz[2, j] = target
        lengths[j - 1] = distance(point(xyz, j - 1), target)
        lengths[j] = distance(point(xyz, j + 1), target)


@kernel
def _between(start: Vector, end: Vector, share: float) -> Vector:
    step = minus(end, start)
    return start[0] + share * step[0], start[1] + share * step[1], start[2] + share * step[2]


@kernel
def _is_blocked(xyz: Floats, j: int, target: Vector, segments: Indices) -> bool:
    """Whether a segment pierces either triangle that moving point j to `target` would sweep."""
    for swept in (j - 1, j):
        for k in segments:
            if abs(k - swept) > 1 and _pierces(
                point(xyz, k), point(xyz, k + 1), point(xyz, swept), point(xyz, swept + 1), target
            ):
                return True
    return False


@kernel
def _pierces(start: Vector, end: Vector, a: Vector, b: Vector, c: Vector) -> bool:
    """Whether a segment passes through triangle a-b-c (Möller and Trumbore 1997)."""
    along, ab, ac, offset = minus(end, start), minus(b, a), minus(c, a), minus(start, a)
    p, q = cross(along, ac), cross(offset, ab)
    volume = dot(ab, p)
    if abs(volume) < TIE:  # parallel, or a triangle without area
        return False
    u, v, t = dot(offset, p) / volume, dot(along, q) / volume, dot(ac, q) / volume
    return u >= 0 and v >= 0 and u + v <= 1 and 0 <= t <= 1
