"""The chemistry of the residues on a chain's surface."""

import numpy as np
from numpy.typing import NDArray

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import TIE, Floats, by_axis, dot, minus, point, unit
from cellocate.descriptors.structure.base import StructureDescriptor
from cellocate.errors import UnsuitableError
from cellocate.jit import kernel
from cellocate.protein import AMINO_ACIDS
from cellocate.scans import UNKNOWN, residue_codes

ORDER = "RKDEQNHSTYCMWAILFVPG"
"""The paper's order of amino acids, from charged to nonpolar."""

# A group of amino acids, or a value for each in ORDER. Two groups repeat, as in the paper.
_PROPERTIES: dict[str, str | list[float]] = {
    "charged": "RKDE",
    "polar": "QNHSTYCMW",
    "nonpolar": "AILFVPG",
    "hydrophobic": "YWAILFVPG",
    "sulphur": "CM",
    "hydrophilic": "RKDEQNST",
    "uncharged_polar": "QNSTCM",
    "aromatic": "YWF",
    "aliphatic": "AILV",
    "acidic": "DE",
    "basic": "RKH",
    "negative": "DE",
    "neutral": "QNSTYCMWAILFVPG",
    "positive": "RKH",
    "amino_pk": [9, 10, 9.6, 10, 9, 9, 9, 9, 9, 9, 11, 9.2, 9.4, 9.9, 10, 9.6, 9, 9.7, 11, 9.6],
    "carboxyl_pk": [2, 2.2, 1.9, 2, 2, 2, 2, 2, 2, 2, 1.7, 2.3, 2.4, 2.4, 2, 2.4, 3, 2.3, 2, 2.3],
    "strongly_hydrophilic": "RDENQKH",
    "strongly_hydrophobic": "LIVAMF",
    "intermediate": "STYW",
    "proline": "P",
    "glycine": "G",
    "cysteine": "C",
}
PROPERTIES = np.array(
    [[a in row for a in ORDER] if isinstance(row, str) else row for row in _PROPERTIES.values()]
)
"""Shape (22, 20): each property of each amino acid in `ORDER`."""

_TO_ORDER = [AMINO_ACIDS.index(letter) for letter in ORDER]
_ALL_SECTORS = 2**12 - 1


class Surface(StructureDescriptor):
    """42 values: the amino-acid composition of the surface, then the means of 22 properties."""

    min_residues = 3

    @property
    def columns(self) -> list[str]:
        return [f"surface_{name}" for name in (*ORDER, *_PROPERTIES)]

    def measure(self, backbone: Backbone) -> Floats:
        types = residue_codes(backbone.residues)[on_surface(backbone)]
        counts = np.bincount(types, minlength=UNKNOWN)[:UNKNOWN]
        if not counts.any():
            raise UnsuitableError("needs a surface residue of known type")
        return chemistry(counts)


def chemistry(counts: NDArray[np.intp]) -> Floats:
    """Shape (..., 42): composition in `ORDER` and mean properties, from counts by residue code."""
    counts = counts[..., _TO_ORDER]
    composition = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return np.concatenate([composition, composition @ PROPERTIES.T], axis=-1)


def on_surface(backbone: Backbone) -> NDArray[np.bool_]:
    """Shape (n,): whether one of 12 equal sectors around a residue holds no other Cα."""
    exposed = np.empty(len(backbone), np.bool_)
    _find_exposed(by_axis(backbone.ca), _frames(backbone), exposed)
    return exposed


def _frames(backbone: Backbone) -> Floats:
    """Shape (n, 3, 3): axes, as columns, that turn with the chain; the last leaves its bend."""
    steps = unit(np.diff(backbone.ca, axis=0))
    outward, forward = unit(steps[:-1] - steps[1:]), unit(steps[:-1] + steps[1:])
    sideways = np.cross(outward, forward)
    # Turned by 45°, so that the two neighbours do not lie on the border of a sector.
    frames = np.stack([(forward + sideways) / 2**0.5, (sideways - forward) / 2**0.5, outward], 2)

    bent = (sideways**2).sum(axis=1) > 0.5  # 0 where the three points lie on a line
    valid = np.flatnonzero(bent & ~backbone.breaks[:-1] & ~backbone.breaks[1:])
    if not len(valid):
        raise UnsuitableError("needs 3 consecutive residues that are not in a straight line")
    # A residue without a frame borrows the nearest, the earlier one on a tie.
    nearest = np.searchsorted((valid[:-1] + valid[1:]) / 2, np.arange(len(backbone)) - 1)
    return frames[valid[nearest]]


@kernel
def _find_exposed(xyz: Floats, frames: Floats, exposed: NDArray[np.bool_]) -> None:
    for i in range(len(exposed)):
        here, frame = point(xyz, i), frames[i]
        e1, e2, up = point(frame, 0), point(frame, 1), point(frame, 2)
        taken = 0  # one bit a sector
        for j in range(len(exposed)):
            q = minus(point(xyz, j), here)
            height = dot(q, up)
            # Cuts at a third of the radius give the three bands equal areas.
            band = 0 if 9 * height**2 <= dot(q, q) else 4 if height > 0 else 8
            taken |= (j != i) << (band + 2 * (dot(q, e1) >= -TIE) + (dot(q, e2) >= -TIE))
        exposed[i] = taken != _ALL_SECTORS
