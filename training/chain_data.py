"""Solved chains and AlphaFold models with their locations, and which are new to the heads."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from cellocate.compartments import COMPARTMENTS
from cellocate.descriptors.structure.environments import Environments
from cellocate.io.inputs import read
from cellocate.parallel import map_ordered
from cellocate.search import Index
from cellocate.tags import untagged
from training import data, encoding

HPA_FILE = "hpa_testset.csv.gz"
HOMOLOGOUS = 0.3  # identity


def load(folder: Path, index: Path, files: Path, work: Path) -> pd.DataFrame:
    """The rows of `index` that have a usable file, without HPA's proteins.

    Added to them: `unseen`, `chain` (the file's sequence without tags), `environments`, and a label
    for each compartment.
    """
    table = pd.read_csv(index, sep="\t", dtype={"id": str})
    table["unseen"] = _unseen(table, data.load(folder), work)
    table = table[~table["full_sequence"].isin(pd.read_csv(folder / HPA_FILE)["fasta"])]

    proteins = list(read(*(files / f"{name}.pdb" for name in table["id"])))
    listed = table["locations"].str.get_dummies("|")
    table = table.assign(
        chain=[protein.sequence[untagged(protein.sequence)] for protein in proteins],
        environments=[Environments().describe(protein).values for protein in proteins],
        **{ours: listed[theirs] == 1 for ours, theirs in COMPARTMENTS.items()},
    )
    usable = table["environments"].notna() & np.array([not x.problem for x in proteins])
    return table[usable].reset_index(drop=True)


def is_solved(table: pd.DataFrame) -> pd.Series:
    return table["kind"] == "experimental"


def _unseen(table: pd.DataFrame, dataset: data.Dataset, work: Path) -> pd.Series:
    """Whether no protein of a chain's cluster is, or has a homologue, in the training set."""
    sequences = table["full_sequence"].tolist()
    file = work / f"homologous-{encoding.fingerprint(sequences, dataset.digest)}.npy"
    if not file.exists():
        hits = map_ordered(Index(dataset.sequences).best, sequences, cpus=None)
        homologous = [hit is not None and hit.identity >= HOMOLOGOUS for hit in hits]
        with encoding.replacing(file) as draft:
            np.save(draft, homologous)
    seen = table["deeploc2_partition"].notna() | np.load(file)
    return ~seen.groupby(table["cluster"]).transform("any")
