"""How often two segments of a curve are seen to cross, averaged over all directions of view."""

import math

import numpy as np

from cellocate.descriptors.algorithms.vectors import Floats, by_axis, cross, dot, minus, point
from cellocate.jit import kernel

_TAN_22_5 = math.tan(math.pi / 8)
# The series of arctan(r) / r in r², highest power first: exact to 1e-16 up to that tangent.
_ARCTAN = np.array([(-1) ** k / (2 * k + 1) for k in reversed(range(19))])
_TINY = 1e-300  # keeps coincident points finite


def crossings(curve: Floats) -> Floats:
    """Shape (n - 1, n - 1), for n points: the signed crossing w(a, b) at [b, a], for a < b.

    w is the Gauss double integral over both segments, divided by 2π: the solid angle in which one
    covers the other. The upper triangle is 0. A right-handed helix has a positive sum.

    >>> crossings(np.array([[-1, 0, 0], [1, 0, 0], [0, -1, 1], [0, 1, 1]])).round(3)[2]
    array([-0.333,  0.   ,  0.   ])
    """
    n = len(curve)
    w = np.zeros((n - 1, n - 1))
    _fill(by_axis(curve), w, np.empty((3, n)), np.empty((3, n)))
    return w


@kernel
def _fill(xyz: Floats, w: Floats, to_start: Floats, to_end: Floats) -> None:
    _directions(xyz, 0, to_end)
    for j in range(len(w)):
        # Each direction between two points serves four pairs of segments.
        to_start, to_end = to_end, to_start
        _directions(xyz, j + 1, to_end)
        for i in range(j - 1):
            a, b = point(to_start, i), point(to_end, i)
            c, e = point(to_end, i + 1), point(to_start, i + 1)
            # Half the area of a spherical triangle is the argument of x + iy (Van Oosterom and
            # Strackee 1983), so one complex product adds those of a-b-c and a-c-e.
            normal, base = cross(a, c), 1 + dot(a, c)
            x1, y1 = base + dot(a, b) + dot(b, c), -dot(normal, b)
            x2, y2 = base + dot(a, e) + dot(e, c), dot(normal, e)
            w[j, i] = -_arctan2(x1 * y2 + y1 * x2, x1 * x2 - y1 * y2) / math.pi


@kernel
def _directions(xyz: Floats, j: int, out: Floats) -> None:
    """The unit vectors from every earlier point to point j."""
    target = point(xyz, j)
    for i in range(j):
        step = minus(target, point(xyz, i))
        scale = 1 / math.sqrt(dot(step, step) + _TINY)
        out[0, i], out[1, i], out[2, i] = step[0] * scale, step[1] * scale, step[2] * scale


@kernel
def _arctan2(y: float, x: float) -> float:
    """`math.atan2` without a call, which would keep the loop around it from being vectorised."""
    low, high = min(abs(x), abs(y)), max(abs(x), abs(y))
    turned = low > _TAN_22_5 * high  # by 45°, back into the range of the series
    r = (low - high if turned else low) / max(low + high if turned else high, _TINY)
    series = 0.0
    for k in range(len(_ARCTAN)):
        series = series * (r * r) + _ARCTAN[k]
    angle = r * series + (math.pi / 4 if turned else 0.0)
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)
