"""The part of a chain that structure descriptors see, and its limits."""

import numpy as np

from cellocate.backbone import Backbone
from cellocate.errors import UnsuitableError
from cellocate.protein import Protein

MAX_RESIDUES = 10_000
"""The Gauss integrals hold n² numbers: 0.8 GB at this length."""
MAX_COORDINATE = 1e6  # Å


def usable_backbone(protein: Protein, min_residues: int) -> Backbone:
    """The folded part of a protein's backbone. Raises `UnsuitableError` if it will not do."""
    if protein.backbone is None:
        raise UnsuitableError(protein.problem or "needs a structure, found only a sequence")
    backbone = protein.backbone.folded()
    n = len(backbone)
    if n > MAX_RESIDUES:
        raise UnsuitableError(f"too long: {n:,} residues, and the limit is {MAX_RESIDUES:,}")
    if n == 0 and len(protein.backbone):
        raise UnsuitableError("every residue has low confidence")
    if n < min_residues:
        kind = "residues" if backbone is protein.backbone else "confident residues"
        raise UnsuitableError(f"too short: needs {min_residues} {kind}, found {n}")
    if not np.abs(backbone.ca).max() < MAX_COORDINATE:  # NaN fails too
        raise UnsuitableError("a Cα position is not a number or is out of range")
    return backbone
