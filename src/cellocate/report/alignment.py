"""Which residue of a protein's sequence each residue of its structure is."""

import re

import gemmi
import numpy as np
from numpy.typing import NDArray

from cellocate.backbone import Backbone

MIN_IDENTITY = 0.7
"""An aligned stretch with fewer identical residues is a tag or linker, placed by chance."""

# A gap costs the same at any length, since a disordered loop or a fused domain may be long.
_SCORING = gemmi.AlignmentScoring()
_SCORING.match, _SCORING.mismatch, _SCORING.gapo, _SCORING.gape = 2, -3, -10, 0


def sequence_positions(backbone: Backbone, sequence: str) -> NDArray[np.intp]:
    """Shape (n,): each residue's index in `sequence`, or -1 for one that is not in it, as a tag's.

    Skipping part of the sequence is free where the chain ends or is broken, which settles on which
    side of a gap a residue belongs.
    """
    residues = backbone.residues
    if (start := sequence.find(residues)) >= 0:
        return start + np.arange(len(residues))
    openings = [0, *np.where(backbone.breaks, 0, _SCORING.gapo).tolist(), 0]
    aligned = gemmi.align_string_sequences(list(sequence), list(residues), openings, _SCORING)
    positions = np.full(len(residues), -1)
    in_sequence = in_chain = 0
    for digits, step in re.findall(r"(\d+)([MID])", aligned.cigar_str()):
        count = int(digits)
        if step == "M":
            pairs = zip(residues[in_chain:][:count], sequence[in_sequence:], strict=False)
            if sum(ours == theirs for ours, theirs in pairs) >= MIN_IDENTITY * count:
                positions[in_chain : in_chain + count] = in_sequence + np.arange(count)
        in_sequence += count * (step != "D")
        in_chain += count * (step != "I")
    return positions
