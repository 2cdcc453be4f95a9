"""Time the search behind `--reference`, and compare its hits with blastp's.

    python -m benchmarks.reference DATA

The reference is DeepLoc's training set; the queries are yeast proteins that are not in it.
blastp and makeblastdb must be on the PATH. Times are CPU seconds on one core.
"""

import argparse
import random
import resource
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from benchmarks.tables import show
from cellocate.io import inputs, labels
from cellocate.prediction.reference import Reference
from cellocate.protein import AMINO_ACIDS

E_VALUES = {"at most 1e-30": 1e-30, "1e-30 to 1e-10": 1e-10, "1e-10 to 1e-3": 1e-3}
SAME = 0.95
"""A hit with this share of the best bit score is as close as blastp's first."""

BlastHits = dict[str, dict[str, tuple[float, float]]]
"""Bit score and E-value, by query and target."""


def run_blastp(
    queries: dict[str, str], targets: dict[str, str], fields: list[str]
) -> tuple[list[list[str]], float]:
    """The fields of each of blastp's alignments, and its seconds."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str) -> str:
            return subprocess.check_output(command, cwd=folder, text=True)

        for name, records in {"queries": queries, "targets": targets}.items():
            Path(folder, name).write_text("".join(f">{i}\n{s}\n" for i, s in records.items()))
        run("makeblastdb", "-in", "targets", "-dbtype", "prot")
        start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        table = run(
            *("blastp", "-query", "queries", "-db", "targets", "-evalue", "1e-3"),
            *("-seg", "yes", "-soft_masking", "true", "-outfmt", " ".join(["6", *fields])),
        )
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start
    return [line.split() for line in table.splitlines()], seconds


def blastp(queries: dict[str, str], targets: dict[str, str]) -> tuple[BlastHits, float]:
    """blastp's hits, and its seconds a query."""
    rows, seconds = run_blastp(queries, targets, ["qseqid", "sseqid", "bitscore", "evalue"])
    hits: BlastHits = defaultdict(dict)
    for query, target, bits, e_value in rows:
        hits[query].setdefault(target, (float(bits), float(e_value)))
    return hits, seconds / len(queries)


def decoys(sequences: Iterable[str], rng: random.Random) -> dict[str, list[str]]:
    """Sequences that have no homologue, but keep what misleads a search."""
    real = list(sequences)

    def shuffled(text: str) -> str:
        return "".join(rng.sample(text, len(text)))

    return {
        "shuffled": [shuffled(s) for s in real],
        "reversed": [s[::-1] for s in real],
        "of 1 to 4 amino acids": [
            "".join(rng.choices(rng.sample(AMINO_ACIDS, rng.randint(1, 4)), k=len(s))) for s in real
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the training set and yeast proteome")
    parser.add_argument("--queries", type=int, default=500)
    args = parser.parse_args()
    table = args.data / "Swissprot_Train_Validation_dataset.csv.gz"

    start = time.process_time()
    reference = Reference.load(table)
    print(f"Loading {len(reference):,} proteins: {time.process_time() - start:.1f} s", end=", ")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")

    targets = {id: label.sequence or "" for id, label in labels.read(table).items()}
    known = set(targets.values())
    yeast = inputs.read(args.data / "yeast_proteome.fasta.gz")
    novel = [p.sequence for p in yeast if not p.problem and p.sequence not in known]
    rng = random.Random(0)
    queries = {f"q{i}": sequence for i, sequence in enumerate(rng.sample(novel, args.queries))}

    start = time.process_time()
    ours = {id: reference.closest(sequence) for id, sequence in queries.items()}
    seconds = (time.process_time() - start) / len(queries)
    theirs, their_seconds = blastp(queries, targets)
    print(f"A query: {seconds * 1000:.1f} ms; blastp {their_seconds * 1000:.0f} ms")
    start = time.process_time()
    reference.closest("M" + max(known, key=len))
    print(f"The longest protein, with one residue added: {time.process_time() - start:.1f} s")

    groups: dict[str, list[tuple[bool, bool]]] = {name: [] for name in (*E_VALUES, "no hit")}
    for id, hit in ours.items():
        bits, e_value = max(theirs[id].values(), default=(0, 1))
        group = next((name for name, limit in E_VALUES.items() if e_value <= limit), "no hit")
        same = hit is not None and hit.id in theirs[id] and theirs[id][hit.id][0] >= SAME * bits
        groups[group].append((hit is not None, same))
    agreement = {
        name: {
            "Queries": len(rows),
            "With a hit here": sum(found for found, _ in rows),
            "As close as blastp's": sum(same for _, same in rows),
        }
        for name, rows in groups.items()
    }
    show("blastp's best E-value", agreement)
    print()
    for name, sequences in decoys(queries.values(), rng).items():
        found = sum(reference.closest(sequence) is not None for sequence in sequences)
        print(f"Decoys, {name}: {found} of {len(sequences)} get a hit")


if __name__ == "__main__":
    main()
