"""Numbers that describe a protein's whole length, including what the encoder does not read.

Stored heads take these numbers as input: changing them needs a new model file version.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellocate import scans

N_TERMINAL_PART = 30

_TYPES = scans.UNKNOWN + 1
_ONE_HOT = np.eye(_TYPES)
_FIRST_RESIDUES, _LAST_RESIDUES = 3, 5

# Motifs that only work at the C terminus.
_END_MOTIFS = {
    "pts1": re.compile("[SAC][KRH][LM]$"),  # to the peroxisome
    "weak_pts1": re.compile("[SAGCNP][RKHNQS][LMIVF]$"),
    "kdel": re.compile("[KRHQSA][DENQ]E[LF]$"),  # retention in the ER lumen
    "kkxx": re.compile("K.?K..$"),  # retrieval to the ER membrane
    "caax": re.compile("C[AVLIMFCST][AVLIMFCST].$"),  # prenylation
    "rab_prenylation": re.compile("C.?C.{0,2}$"),
}
_START_MOTIFS = {
    "myristoylation": re.compile("MG[^EDRKHPFYW]..[STAGCN][^P]"),
    "pts2": re.compile(".{1,40}?R[LVIQ].....[HQ][LA]"),  # to the peroxisome
    "twin_arginine": re.compile(".{1,60}?RR.[FGAVML][LITMVF]"),  # to the thylakoid
}
_COUNTED_MOTIFS = {
    "monopartite_nls": re.compile("K[KR].[KR]"),  # nuclear localization signal
    "bipartite_nls": re.compile("[KR][KR].{10,12}[KR][KR].?[KR]"),
    "nuclear_export": re.compile("L.{2,3}[LIVFM].{2,3}L.[LI]"),
    "zinc_finger": re.compile("C.{2,4}C.{12}H.{3,5}H"),  # C2H2
    "glycosylation": re.compile("N[^P][ST]"),  # N-linked
    "dileucine": re.compile("[DE]...L[LI]"),  # to the lysosome
    "rs_repeat": re.compile("[RS][RS]RS"),  # of splicing factors
}


class Findings(NamedTuple):
    """What the scans and motifs find in a sequence, by name."""

    peaks: dict[str, float]
    """The highest mean hydropathy of a window as long as a membrane helix."""
    hydrophobic: dict[str, int]
    """How many such windows exceed a hydropathy."""
    charged: dict[str, int]
    """How many short windows reach a net charge."""
    present: dict[str, bool]
    """Motifs that belong at one end."""
    counted: dict[str, int]
    """Motifs that may lie anywhere."""


def scan(sequence: str) -> Findings:
    """Look for the marks of sorting signals."""
    codes = scans.residue_codes(sequence)
    helices = scans.sliding_sums(scans.HYDROPATHY[codes], scans.HELIX_LENGTH)
    hydropathy = helices / (10 * scans.HELIX_LENGTH)
    charge = scans.sliding_sums(scans.CHARGE[codes], scans.BASIC_PATCH_LENGTH)
    regions = {
        "hydropathy": hydropathy,
        "hydropathy_start": hydropathy[:40],
        "hydropathy_end": hydropathy[-20:],
        "hydropathy_after_start": hydropathy[min(40, len(hydropathy) - 1) :],
    }
    return Findings(
        {name: region.max() for name, region in regions.items()},
        {f"hydrophobic_{level}": (hydropathy > level).sum() for level in (1.0, 1.5, 2.0)},
        {f"basic_{level}": (charge >= level).sum() for level in (3, 4, 5)}
        | {"acidic_4": (charge <= -4).sum()},
        {name: bool(motif.search(sequence[-8:])) for name, motif in _END_MOTIFS.items()}
        | {name: bool(motif.match(sequence)) for name, motif in _START_MOTIFS.items()},
        {name: len(motif.findall(sequence)) for name, motif in _COUNTED_MOTIFS.items()},
    )


def summarize(sequence: str) -> NDArray[np.float32]:
    """Length, composition, terminal residues, scans and motifs, each of the order of 1."""
    codes, found = scans.residue_codes(sequence), scan(sequence)
    padded = np.pad(codes, (0, max(0, _LAST_RESIDUES - len(codes))), constant_values=scans.UNKNOWN)
    parts = [
        [np.log(len(sequence) / 400), len(sequence) < 100, len(sequence) > 1000],
        _composition(codes),
        _composition(codes[:N_TERMINAL_PART]),
        _ONE_HOT[padded[:_FIRST_RESIDUES]].ravel(),
        _ONE_HOT[padded[-_LAST_RESIDUES:]].ravel(),
        list(found.peaks.values()),
        [np.log1p(count / 10) for count in found.hydrophobic.values()],
        [np.log1p(count) for count in found.charged.values()],
        [3 * present for present in found.present.values()],
        [np.log1p(count) for count in found.counted.values()],
    ]
    return np.concatenate([np.asarray(part, dtype=np.float32) for part in parts])


def _composition(codes: NDArray[np.intp]) -> NDArray[np.float64]:
    # The square root evens out the spread of rare and common residues.
    return 10 * (np.sqrt(np.bincount(codes, minlength=_TYPES)[:-1] / len(codes)) - 0.2)


SUMMARY_WIDTH = len(summarize("M"))
