"""Each residue's neighbours, burial and secondary structure, from Cα atoms alone.

Every cut-off is a ramp, so that a small move of an atom makes a small change.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial import KDTree

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import Floats, unit

STATES = ("helix", "strand", "coil")

_REACH = 12.0  # Å
_ARM = 2.0  # Å, from the Cα to the middle of an average side chain


class Surroundings:
    """Arrays over a chain's n residues, and over its pairs (i, j), i < j, that lie within 12 Å."""

    def __init__(self, backbone: Backbone) -> None:
        self.ca = backbone.ca - backbone.ca.mean(0)
        steps = np.pad(unit(np.diff(self.ca, axis=0)) * ~backbone.breaks[:, None], ((1, 1), (0, 0)))
        self.outward = unit(steps[:-1] - steps[1:])
        """Shape (n, 3): where the side chain points."""
        along = np.pad(steps, ((1, 1), (0, 0)))
        self.direction = unit(along[:-3] + along[1:-2] + along[2:-1] + along[3:])
        """Shape (n, 3): where the chain runs, over a turn of a helix."""
        self.states = _secondary_structure(backbone)
        """Shape (n, 3): the shares of STATES."""

        tips = self.ca + _ARM * self.outward
        self.i, self.j = KDTree(tips).query_pairs(_REACH, output_type="ndarray").T
        apart = np.linalg.norm(tips[self.i] - tips[self.j], axis=1)
        self.contact = _ramp(apart, 7.5, 5.5) * (self.j - self.i > 1)
        self.bond = _ramp(apart, 5.0, 4.0)
        """Near enough for a disulfide."""
        nearness = _ramp(apart, _REACH, 6.0)
        self.exposure = _ramp(self.total(nearness), 17, 8)
        """Shape (n,): 1 with few side chains about, 0 with many."""
        self._nearness = coo_array((nearness, (self.i, self.j)), (len(tips),) * 2)

    def total(self, values: Floats) -> Floats:
        """For each residue, the sum of its pairs' values."""
        n = len(self.ca)
        return np.asarray(np.bincount(self.i, values, n) + np.bincount(self.j, values, n), float)

    def nearby(self, values: Floats) -> Floats:
        """Each residue's values, shape (n, k), plus its neighbours', weighted by their nearness."""
        return np.asarray(values + self._nearness @ values + self._nearness.T @ values)


def _secondary_structure(backbone: Backbone) -> Floats:
    """By the span of five residues: about 6 Å in a helix and 13 Å in a strand."""
    span = np.linalg.norm(backbone.ca[4:] - backbone.ca[:-4], axis=1)
    whole = np.convolve(backbone.breaks, np.ones(4), "valid") == 0
    helix = np.pad(_ramp(span, 7.2, 6.6) * whole, 2)
    helix = np.minimum(helix, np.maximum(np.roll(helix, 1), np.roll(helix, -1)))  # not a lone turn
    strand = np.pad(_ramp(span, 11.2, 12.2) * whole, 2)
    return np.column_stack((helix, strand, 1 - helix - strand))


def _ramp(values: Floats, none: float, full: float) -> Floats:
    return np.clip((values - none) / (full - none), 0, 1)
