"""How far apart each pair of amino acids lies."""

from itertools import combinations_with_replacement

import numpy as np

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import TIE, Floats, Indices, by_axis, distance, point
from cellocate.descriptors.structure.base import StructureDescriptor
from cellocate.errors import UnsuitableError
from cellocate.jit import kernel
from cellocate.protein import AMINO_ACIDS
from cellocate.scans import UNKNOWN, residue_codes

BINS = 8
BIN_WIDTH = 8  # Å

_PAIRS = np.triu_indices(len(AMINO_ACIDS))


class Contacts(StructureDescriptor):
    """1680 values: for each of 210 pairs of amino acids, its share of Cα distances in 8 bins.

    Bins are 8 Å wide and the last is open. A pair that the chain lacks has zeros.
    """

    min_residues = 2
    selection_blocks = BINS

    @property
    def columns(self) -> list[str]:
        edges = [*range(0, BINS * BIN_WIDTH, BIN_WIDTH), "inf"]
        return [
            f"contacts_{first}{second}_{edges[k]}_{edges[k + 1]}"
            for k in range(BINS)
            for first, second in combinations_with_replacement(AMINO_ACIDS, 2)
        ]

    def measure(self, backbone: Backbone) -> Floats:
        counts = pair_counts(backbone)[_PAIRS]
        if not counts.any():
            raise UnsuitableError("needs 2 residues of known type")
        shares: Floats = counts.T / np.maximum(counts.sum(axis=1), 1)
        return shares.ravel()


def pair_counts(backbone: Backbone, start: float = 0, width: float = BIN_WIDTH) -> Indices:
    """Shape (20, 20, 8), symmetric: the pairs of residues of two types in each distance bin.

    Bin k begins at `start + k * width` Å. The first and the last bin are open.
    """
    counts = np.zeros((UNKNOWN + 1, UNKNOWN + 1, BINS), np.intp)
    types = residue_codes(backbone.residues)
    _count(by_axis(backbone.ca), types, float(start), float(width), counts)
    unlike = ~np.eye(UNKNOWN + 1, dtype=bool)[..., None]
    counts += counts.swapaxes(0, 1) * unlike
    return counts[:UNKNOWN, :UNKNOWN]


@kernel
def _count(xyz: Floats, types: Indices, start: float, width: float, counts: Indices) -> None:
    cells = np.empty(len(types), np.uint32)
    for i in range(len(types)):
        here, row = point(xyz, i), counts[types[i]].ravel()
        # Two loops, because the first can be vectorised and the second cannot.
        for j in range(i):
            steps = (distance(here, point(xyz, j)) - start + TIE) / width
            cells[j] = types[j] * BINS + int(min(max(steps, 0.0), BINS - 1.0))
        for j in range(i):
            row[cells[j]] += 1
