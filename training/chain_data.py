"""Solved chains and AlphaFold models with their locations, placed in DeepLoc's partitions."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from cellocate.compartments import COMPARTMENTS
from cellocate.io.inputs import read
from cellocate.search import Index
from training import data

INDEX_FILE = "index.tsv.gz"
HPA_FILE = "hpa_testset.csv.gz"
HOMOLOGOUS = 0.3  # identity


def load(folder: Path, structures: Path, files: Path, dataset: data.Dataset) -> pd.DataFrame:
    """The rows of the index that a head can be kept from, with `partition`, `protein` and labels.

    A cluster's partition is that of its members, and of their closest homologues, among the
    sequence training set. Clusters that straddle partitions, and HPA proteins, are left out;
    those that touch none are dealt out in turn.
    """
    index = pd.read_csv(structures / INDEX_FILE, sep="\t", dtype={"id": str})
    known = Index(dataset.sequences)
    hits = [known.best(sequence) for sequence in index["full_sequence"]]
    partitions = dataset.table["Partition"].to_numpy()
    nearest = [partitions[hit.target] if hit and hit.identity >= HOMOLOGOUS else None for hit in hits]
    touched = pd.concat((index["deeploc2_partition"], pd.Series(nearest, dtype=float)))
    by_cluster = touched.groupby(pd.concat([index["cluster"]] * 2).to_numpy())
    dealt = index["cluster"] % len(data.PARTITIONS)
    index["partition"] = index["cluster"].map(by_cluster.max()).fillna(dealt).astype(int)
    in_hpa = index["full_sequence"].isin(pd.read_csv(folder / HPA_FILE)["fasta"])
    index = index[(index["cluster"].map(by_cluster.nunique()) <= 1) & ~in_hpa]

    listed = index["locations"].str.get_dummies("|")
    labels = {ours: listed[theirs] == 1 for ours, theirs in COMPARTMENTS.items()}
    proteins = list(read(*(files / f"{name}.pdb" for name in index["id"])))
    return index.assign(protein=proteins, **labels).reset_index(drop=True)
