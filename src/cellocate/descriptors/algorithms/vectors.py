"""The array types and the 3-vector arithmetic that the geometry kernels share."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellocate.jit import kernel

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Vector: TypeAlias = tuple[float, float, float]
"""Tuples stay in registers, where arrays would be allocated."""

TIE = 1e-9
"""Values this close count as equal, so that the rounding of a rotation decides nothing."""


def by_axis(points: Floats) -> Floats:
    """Points (n, 3) as (3, n), the layout in which a loop over them is vectorised."""
    return np.array(points.T, dtype=np.float64, order="C")


def unit(vectors: Floats) -> Floats:
    """Each row scaled to length 1, or 0 if it has no direction."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths < TIE, np.inf, lengths)


@kernel
def point(xyz: Floats, i: int) -> Vector:
    """Point i of an array that is laid out `by_axis`."""
    return xyz[0, i], xyz[1, i], xyz[2, i]


@kernel
def minus(p: Vector, q: Vector) -> Vector:
    return p[0] - q[0], p[1] - q[1], p[2] - q[2]


@kernel
def dot(p: Vector, q: Vector) -> float:
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]


@kernel
def cross(p: Vector, q: Vector) -> Vector:
    return p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]


@kernel
def distance(p: Vector, q: Vector) -> float:
    step = minus(p, q)
    return float(np.sqrt(dot(step, step)))
