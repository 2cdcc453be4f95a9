"""Compare the homology clusters with blastp's pairs, and test the matching of structures.

    python -m benchmarks.clusters DATA CHAINS [--large 3000]

DATA holds structures/index.tsv.gz and DeepLoc's training table under sequences/; CHAINS has a PDB
file for each row of that index. blastp and makeblastdb must be on the PATH. Times are CPU seconds.
"""

import argparse
import resource
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.reference import run_blastp
from benchmarks.tables import show
from cellocate.clusters import MIN_COVERAGE, cluster, cull
from cellocate.io import inputs, labels
from cellocate.io.matching import with_structures
from cellocate.protein import Protein

IDENTITIES = {"under 30": (0, 30), "30 to 40": (30, 40), "40 to 60": (40, 60), "60 up": (60, 101)}
FIELDS = ["qseqid", "sseqid", "pident", "evalue", "qstart", "qend", "sstart", "send"]


def timed_cluster(sequences: list[str]) -> tuple[np.ndarray, float]:
    cluster(sequences[:50], cpus=1)  # compiles on first use
    start = time.process_time()
    return cluster(sequences, cpus=1), time.process_time() - start


def compare(sequences: list[str], published: pd.Series) -> None:
    ours, seconds = timed_cluster(sequences)
    records = {f"s{i}": sequence for i, sequence in enumerate(sequences)}
    lines, their_seconds = run_blastp(records, records, FIELDS)
    hits = pd.DataFrame(lines, columns=FIELDS).replace("^s", "", regex=True).astype(float)
    hits = hits[hits.qseqid < hits.sseqid].drop_duplicates(["qseqid", "sseqid"])
    a, b = hits.qseqid.to_numpy(int), hits.sseqid.to_numpy(int)
    lengths = np.array([len(sequence) for sequence in sequences])
    coverage = np.maximum(
        (hits.qend - hits.qstart + 1) / lengths[a], (hits.send - hits.sstart + 1) / lengths[b]
    )
    print(f"{len(sequences):,} chains: {seconds:.1f} s; blastp {their_seconds:.1f} s")
    print(f"{ours.max() + 1} clusters; the index has {published.nunique()}", end="; ")
    print(f"adjusted Rand index {adjusted_rand_score(published, ours):.2f}")
    print(f"The cull keeps {len(cull(sequences, cpus=1))}")
    rows = {}
    for name, (low, high) in IDENTITIES.items():
        chosen = (coverage >= MIN_COVERAGE) & hits.pident.between(low, high, inclusive="left")
        rows[name] = {"Pairs": int(chosen.sum())} | {
            title: float((found[a] == found[b])[chosen].mean())
            for title, found in {"Together here": ours, "In the index": published.values}.items()
        }
    show("blastp's identity, %", rows)


def match(index: pd.DataFrame, chains: Path) -> None:
    """Match by sequence alone, since no id here names a file."""
    rows = index.drop_duplicates("full_sequence")
    proteins = [Protein(f"row{i}", sequence) for i, sequence in enumerate(rows.full_sequence)]
    accessions = dict(zip(index.id, index.accession, strict=True))
    start, outcomes = time.process_time(), Counter[str]()
    for own, found in zip(rows.accession, with_structures(proteins, chains, cpus=1), strict=True):
        theirs = found.backbone and accessions[found.notes[0].split()[1]]
        outcomes["none" if not theirs else "its own" if theirs == own else "another entry's"] += 1
    print(f"\nStructures of {len(rows):,} proteins: {dict(outcomes)}", end=", ")
    print(f"{time.process_time() - start:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("chains", type=Path)
    parser.add_argument("--large", type=int, default=0, help="cluster this many whole proteins")
    args = parser.parse_args()

    index = pd.read_csv(args.data / "structures/index.tsv.gz", sep="\t", dtype={"id": str})
    four = index[index.location4.notna()]
    chains = inputs.read(*(args.chains / f"{id}.pdb" for id in four.id))
    compare([chain.sequence for chain in chains], four.cluster)
    match(index, args.chains)
    if args.large:
        table = labels.read(args.data / "sequences/Swissprot_Train_Validation_dataset.csv.gz")
        found, seconds = timed_cluster([x.sequence or "" for x in table.values()][: args.large])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{len(found):,} proteins: {seconds:.0f} s, {peak:.0f} MB, {found.max() + 1:,}", end=""
        )
        print(f" clusters, the largest of {np.bincount(found).max():,}")


if __name__ == "__main__":
    main()
