"""Solved chains and AlphaFold models with their locations, placed in DeepLoc's partitions."""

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
STRADDLING = -1
"""No head can be kept from such a cluster, so it is never scored."""


def load(folder: Path, index: Path, files: Path, dataset: data.Dataset, work: Path) -> pd.DataFrame:
    """The rows of `index` that have a usable file, without HPA's proteins.

    Added to them: `partition`, `chain` (the file's sequence without tags), `environments`, and a
    label for each compartment. An AlphaFold model's `full_sequence` becomes the file's.
    """
    table = pd.read_csv(index, sep="\t", dtype={"id": str})
    table["partition"] = _partitions(table, dataset, work)
    table = table[~table["full_sequence"].isin(pd.read_csv(folder / HPA_FILE)["fasta"])]

    proteins = list(read(*(files / f"{name}.pdb" for name in table["id"])))
    listed = table["locations"].str.get_dummies("|")
    table = table.assign(
        chain=[protein.sequence[untagged(protein.sequence)] for protein in proteins],
        environments=[Environments().describe(protein).values for protein in proteins],
        **{ours: listed[theirs] == 1 for ours, theirs in COMPARTMENTS.items()},
    )
    table["full_sequence"] = table["full_sequence"].where(is_solved(table), table["chain"])
    usable = table["environments"].notna() & np.array([not x.problem for x in proteins])
    return table[usable].reset_index(drop=True)


def is_solved(table: pd.DataFrame) -> pd.Series:
    return table["kind"] == "experimental"


def _partitions(table: pd.DataFrame, dataset: data.Dataset, work: Path) -> pd.Series:
    """A cluster's is that of its members, and of their closest homologues, in the training set.

    Clusters that touch none are dealt out in turn, and those that touch several are STRADDLING.
    """
    sequences = table["full_sequence"].tolist()
    file = work / f"nearest-{encoding.fingerprint(sequences, dataset.digest)}.npy"
    if not file.exists():
        own = dataset.table["Partition"].to_numpy()
        hits = map_ordered(Index(dataset.sequences).best, sequences, cpus=None)
        nearest = [own[x.target] if x and x.identity >= HOMOLOGOUS else np.nan for x in hits]
        with encoding.replacing(file) as draft:
            np.save(draft, nearest)
    touched = pd.concat((table["deeploc2_partition"], pd.Series(np.load(file))))
    by_cluster = touched.groupby(np.tile(table["cluster"], 2))
    placed = by_cluster.max().mask(by_cluster.nunique() > 1, STRADDLING)
    return table["cluster"].map(placed).fillna(table["cluster"] % len(data.PARTITIONS)).astype(int)
