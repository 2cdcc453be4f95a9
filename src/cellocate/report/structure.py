"""A chain as the result view draws it: its atoms, and what the descriptors see in them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.barcodes import barcodes
from cellocate.descriptors.algorithms.vectors import Floats
from cellocate.descriptors.structure import contacts, dihedrals, persistence, surface, windows
from cellocate.descriptors.structure.substructures import CUTOFF
from cellocate.descriptors.structure.usable import MAX_RESIDUES
from cellocate.errors import UnsuitableError
from cellocate.protein import AMINO_ACIDS
from cellocate.report.alignment import sequence_positions
from cellocate.scans import residue_codes

MAX_RADIUS = 999  # Å: the viewer reads PDB columns, which hold no more

_PAIRS_OF = {"all pairs": AMINO_ACIDS, "hydrophobic": "AFILMV", "charged": "DEKR"}


def describe(backbone: Backbone, sequence: str) -> dict[str, Any]:
    """Plain values for assets/scripts/chain.js, or the `problem` that leaves nothing to draw."""
    if len(backbone) > MAX_RESIDUES:
        return {"problem": f"it has over {MAX_RESIDUES:,} residues"}
    missing = np.asarray(~np.isfinite(backbone.atoms).all(axis=2))
    atoms = np.where(missing[..., None], backbone.ca[:, None], backbone.atoms)
    atoms -= backbone.ca.mean(axis=0)
    if not np.linalg.norm(atoms, axis=2).max() <= MAX_RADIUS:  # NaN fails too
        return {"problem": "its coordinates are out of range"}
    tenths = np.round(_face_on(atoms) * 10).astype(np.intp)
    confidence = backbone.confidence
    return {
        "residues": backbone.residues,
        "origin": backbone.origin,
        "axes": [_steps(axis) for axis in tenths.reshape(-1, 3).T],
        "missing": np.flatnonzero(missing).tolist(),
        "breaks": np.flatnonzero(backbone.breaks).tolist(),
        "positions": _steps(sequence_positions(backbone, sequence)),
        "confidence": None if confidence is None else confidence.astype(int).tolist(),
        "panels": _panels(backbone),
    }


def _steps(values: NDArray[np.intp]) -> list[int]:
    """Differences, which compress far better than the values."""
    steps: list[int] = np.diff(values, prepend=0).tolist()
    return steps


def _face_on(atoms: Floats) -> Floats:
    """Centred atoms, turned so that the chain is widest along x and thinnest along z."""
    _, y, x = np.linalg.eigh(atoms[:, 1].T @ atoms[:, 1])[1].T
    rotation: Floats = np.column_stack([x, y, np.cross(x, y)])  # never a mirror image
    return atoms @ rotation


def _panels(backbone: Backbone) -> dict[str, Any]:
    """Descriptors see only the folded residues, whose indices are `kept`."""
    folded = backbone.folded()
    if len(folded) < windows.FRAGMENT:
        return {"problem": f"they need {windows.FRAGMENT} confident residues, found {len(folded)}"}
    try:
        exposed = surface.on_surface(folded)
    except UnsuitableError as error:
        return {"problem": f"the chain {error}"}
    kept = np.arange(len(folded)) if folded.positions is None else folded.positions
    angles = np.degrees(dihedrals.phi_psi(folded)).T.tolist()
    found = windows.find_windows(folded.ca, windows.fragment_starts(folded), CUTOFF)
    bars = barcodes(persistence.witness_edges(folded.ca), persistence.LIMIT)
    return {
        "kept": _steps(kept),
        "distances": {"width": contacts.BIN_WIDTH, "counts": _distance_counts(folded)},
        "angles": [[round(x) if x == x else None for x in angle] for angle in angles],
        "windows": {
            "length": windows.FRAGMENT,
            "stride": windows.STRIDE,
            "cutoff": CUTOFF,
            "starts": [_steps(side) for side in found[found[:, 0] <= found[:, 1]].T],
        },
        "surface": {"order": surface.ORDER, "exposed": exposed.astype(int).tolist()},
        "barcodes": {
            "limit": persistence.LIMIT,
            "bars": [sorted(np.minimum(x, persistence.LIMIT).round(2).tolist()) for x in bars],
        },
    }


def _distance_counts(backbone: Backbone) -> dict[str, list[int]]:
    """The contacts descriptor's 210 histograms, summed over a few groups of amino acids."""
    counts = contacts.pair_counts(backbone)
    sums = {}
    for name, letters in _PAIRS_OF.items():
        codes = residue_codes(letters)
        first, second = np.triu_indices(len(codes))
        sums[name] = counts[codes[first], codes[second]].sum(axis=0).tolist()
    return sums
