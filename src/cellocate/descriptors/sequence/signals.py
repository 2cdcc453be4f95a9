"""The marks of sorting signals that windows and patterns can find, without a model."""

import numpy as np

from cellocate import scans
from cellocate.descriptors.base import Description, Descriptor
from cellocate.encoder.summary import N_TERMINAL_PART, scan
from cellocate.protein import Protein

# Transit peptides have no motif, but are rich in the first two and poor in the third.
_TELLING_RESIDUES = {"arginine": "R", "hydroxylated": "ST", "acidic": "DE"}


class Signals(Descriptor):
    """33 values: the length, the make-up of the ends, hydrophobic and charged windows, motifs.

    >>> values = Signals().describe(Protein("a", "MKLSLVAAMLLLLSAARAEEEDKKEDKDEL")).values
    >>> float(values[Signals().columns.index("signals_kdel")])
    1.0
    """

    @property
    def columns(self) -> list[str]:
        return [f"signals_{name}" for name in _measure("M")]

    def _describe(self, protein: Protein) -> Description:
        return Description(np.array([*_measure(protein.sequence).values()], dtype=np.float64))


def _measure(sequence: str) -> dict[str, float]:
    start, end = sequence[:N_TERMINAL_PART], sequence[-N_TERMINAL_PART:]
    values: dict[str, float] = {"length": len(sequence)}
    for name, part in (("start", start), ("end", end)):
        values[f"{name}_charge"] = scans.CHARGE[scans.residue_codes(part)].sum()
    for name, residues in _TELLING_RESIDUES.items():
        values[f"start_{name}"] = sum(map(start.count, residues)) / max(len(start), 1)
    for findings in scan(sequence):
        values.update(findings)
    return values
