"""DeepLoc 2's training proteins and sorting signals, as arrays of labels."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cellocate.compartments import CLASSES, COMPARTMENTS, SIGNALS

PROTEINS_FILE = "Swissprot_Train_Validation_dataset.csv.gz"
SIGNALS_FILE = "sorting_signals.tsv.gz"
RESIDENTS_FILE = "er_resident.tsv.gz"
PARTITIONS = (0, 1, 2, 3, 4)

# In the order of SIGNALS, which is also that of the annotation's digits.
_SIGNAL_CODES = ("SP", "TM", "MT", "CH", "TH", "NLS", "NES", "PTS", "GPI")
# The file marks the last 78 residues of every GPI-anchored protein; the signal is about 30.
_GPI_LENGTH = 30
_SECRETORY = (
    "extracellular",
    "cell_membrane",
    "endoplasmic_reticulum",
    "lysosome_vacuole",
    "golgi_apparatus",
)
# A protein in none of a signal's destinations is taken to lack that signal.
DESTINATIONS = {
    "signal_peptide": _SECRETORY,
    "transmembrane": ("membrane",),
    "mitochondrial_transit": ("mitochondrion",),
    "chloroplast_transit": ("plastid",),
    "thylakoid_transit": ("plastid",),
    "nuclear_localization": ("nucleus",),
    "nuclear_export": ("nucleus",),
    "peroxisomal_targeting": ("peroxisome",),
    "gpi_anchor": ("cell_membrane", "extracellular"),
}
_SHORTEST_PIECE, _LONGEST_PIECE = 40, 400


@dataclass(frozen=True)
class Dataset:
    table: pd.DataFrame
    """A row a protein: ACC, Kingdom, Partition, Sequence, and `annotated` for its signals."""
    targets: pd.DataFrame
    """A column for each of CLASSES: 0, 1, or NaN where the truth is not known."""
    residue_labels: list[NDArray[np.int8]]
    """Each residue's signal counted from 1, 0 for none, -1 where the protein has no annotation."""

    @property
    def sequences(self) -> list[str]:
        return self.table["Sequence"].tolist()

    @cached_property
    def digest(self) -> str:
        """Changes with any sequence, partition or label."""
        digest = hashlib.sha256("|".join(self.sequences).encode())
        labels = (self.targets.fillna(-1), np.concatenate(self.residue_labels))
        for values in (self.table["Partition"], *labels):
            digest.update(np.asarray(values, dtype=np.int8).tobytes())
        return digest.hexdigest()

    def rows(self, partitions: tuple[int, ...]) -> NDArray[np.intp]:
        return np.flatnonzero(self.table["Partition"].isin(partitions))

    def truncated(self) -> Dataset:
        """A seeded random piece of each protein: its start, its end or an inner part."""
        generator = np.random.default_rng(0)
        sequences, residue_labels = [], []
        targets = self.targets.to_numpy().copy()
        signals = targets[:, -len(SIGNALS) :]
        for row, (sequence, labels) in enumerate(
            zip(self.sequences, self.residue_labels, strict=True)
        ):
            longest = max(_SHORTEST_PIECE, min(_LONGEST_PIECE, int(0.9 * len(sequence))))
            length = int(_SHORTEST_PIECE * (longest / _SHORTEST_PIECE) ** generator.random())
            length = min(length, len(sequence))
            spare = len(sequence) - length
            start = generator.choice([0, 0, spare, generator.integers(spare + 1)])
            piece = slice(start, start + length)
            sequences.append(sequence[piece])
            residue_labels.append(labels[piece])
            for signal in np.flatnonzero(signals[row] == 1):
                marked = labels == signal + 1
                if not marked.any() or 0 < marked[piece].sum() < marked.sum():
                    signals[row, signal] = np.nan
                elif not marked[piece].any():
                    signals[row, signal] = 0
        table = self.table.assign(Sequence=sequences)
        return Dataset(table, pd.DataFrame(targets, columns=CLASSES), residue_labels)


def load(folder: Path) -> Dataset:
    """Read the two files from `folder`."""
    table = pd.read_csv(folder / PROTEINS_FILE)
    signals = pd.read_csv(folder / SIGNALS_FILE, sep="\t", dtype=str, index_col="ACC")
    signals = signals.reindex(table["ACC"]).reset_index().fillna("")
    table["annotated"] = signals["Types"] != ""

    targets = pd.DataFrame({ours: table[theirs] for ours, theirs in COMPARTMENTS.items()})
    targets["membrane"] = table["Membrane"]
    listed = signals["Types"].str.get_dummies("_").reindex(columns=_SIGNAL_CODES, fill_value=0)
    for signal, code in zip(SIGNALS, _SIGNAL_CODES, strict=True):
        known = table["annotated"] | ~may_have(targets, signal)
        targets[signal] = listed[code].where(known)
    residue_labels = list(map(_residue_labels, table["Sequence"], signals["Annot"]))
    columns = ["ACC", "Kingdom", "Partition", "Sequence", "annotated"]
    return Dataset(table[columns], targets.astype(np.float32), residue_labels)


def without(partition: int, among: tuple[int, ...] = PARTITIONS) -> tuple[int, ...]:
    return tuple(other for other in among if other != partition)


def may_have(targets: pd.DataFrame, signal: str) -> pd.Series:
    """Whether each protein lives somewhere that the signal leads to."""
    return targets[list(DESTINATIONS[signal])].any(axis=1)


def _residue_labels(sequence: str, digits: str) -> NDArray[np.int8]:
    if len(digits) != len(sequence):
        return np.full(len(sequence), -1, dtype=np.int8)
    labels = np.frombuffer(digits.encode(), dtype=np.int8) - ord("0")
    body = labels[:-_GPI_LENGTH]
    body[body == _SIGNAL_CODES.index("GPI") + 1] = 0
    return labels
