"""The two images that the convolutional networks read, channels last."""

import numpy as np
from numpy.typing import NDArray

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import TIE
from cellocate.descriptors.networks.records import recall_arrays
from cellocate.descriptors.structure.contacts import BINS, pair_counts
from cellocate.descriptors.structure.dihedrals import phi_psi
from cellocate.errors import UnsuitableError
from cellocate.scans import UNKNOWN, residue_codes

_SECTORS = 18  # of 20°
_DISTANCE_STEP = 5.0  # Å
_BLUR = 0.107  # the share of a count that goes to each neighbour: a Gaussian with σ = 0.5 bins

SHAPES = {"angles": (_SECTORS + 1, _SECTORS + 1, UNKNOWN), "distances": (UNKNOWN, UNKNOWN, BINS)}

Images = tuple[NDArray[np.float32], ...]


def histograms(backbone: Backbone) -> Images:
    """The images of `SHAPES`, computed once a chain."""
    return recall_arrays(
        ("histograms", backbone), lambda: (angle_image(backbone), distance_image(backbone))
    )


def angle_image(backbone: Backbone) -> NDArray[np.float32]:
    """Shape (19, 19, 20): blurred counts by φ, ψ (-180°, -160°, ..., 180°) and amino acid."""
    angles, types = phi_psi(backbone), residue_codes(backbone.residues)
    known = ~np.isnan(angles).any(axis=1) & (types != UNKNOWN)
    if not known.any():
        raise UnsuitableError("needs a residue of known type with both angles (N, Cα and C atoms)")
    turns = angles[known] / (2 * np.pi) + 0.5
    phi, psi = np.floor(turns * _SECTORS + 0.5 + TIE).astype(np.intp).T % _SECTORS
    counts = np.zeros((_SECTORS, _SECTORS, UNKNOWN), np.float32)
    np.add.at(counts, (phi, psi, types[known]), 1)
    for axis in (0, 1):
        neighbours = np.roll(counts, 1, axis) + np.roll(counts, -1, axis)
        counts = (1 - 2 * _BLUR) * counts + _BLUR * neighbours
    around = np.arange(_SECTORS + 1) % _SECTORS  # 180° is -180° again
    return counts[around[:, None], around]


def distance_image(backbone: Backbone) -> NDArray[np.float32]:
    """Shape (20, 20, 8): blurred counts by two amino acids and Cα distance, 5, 10, ..., 40 Å."""
    counts = pair_counts(backbone, _DISTANCE_STEP / 2, _DISTANCE_STEP)
    blur = (1 - 2 * _BLUR) * np.eye(BINS) + _BLUR * (np.eye(BINS, k=1) + np.eye(BINS, k=-1))
    return (counts @ blur).astype(np.float32)
