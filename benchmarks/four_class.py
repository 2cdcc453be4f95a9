"""Every structure descriptor and fusion on the four-class benchmark, with its cluster folds.

    python -m benchmarks.four_class DATA CHAINS -o FOLDER [--device cuda] [--cpus N]

DATA holds structures/index.tsv.gz; CHAINS has a PDB file for each row of that index. Each stage
prints its table and leaves its out-of-fold scores in FOLDER as soon as it is done.
"""

import argparse
import json
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import show, with_interval
from cellocate.descriptors import descriptor_class
from cellocate.descriptors.base import Descriptor
from cellocate.descriptors.memo import remembering
from cellocate.descriptors.sequence.embedding import Embedding
from cellocate.descriptors.sequence.pseaac import PseAAC
from cellocate.evaluation.comparison import Entry, applies
from cellocate.evaluation.cross_validation import Labelled, cross_validate
from cellocate.evaluation.protocols import by_fold
from cellocate.evaluation.significance import Bootstrap
from cellocate.io.inputs import read
from cellocate.learning import FUSIONS
from cellocate.learning.described import Described, describe
from cellocate.learning.folds import encode_labels
from cellocate.learning.fusion import Design
from cellocate.learning.localizer import SELECTED
from cellocate.learning.workbench import Kit, make_classifier
from cellocate.parallel import available_cpus, map_ordered
from cellocate.protein import Protein

CLASSES = {
    "Cytoplasm": "cytoplasm",
    "Nucleus": "nucleus",
    "Cell membrane": "plasma_membrane",
    "Mitochondrion": "mitochondria",
}
SIX = ("contacts", "dihedrals", "substructures", "surface", "gauss", "persistence")
EIGHT = (*SIX, "cnn", "graph")
NINE = (*EIGHT, "environments")
CORE = ("environments", "surface", "gauss")
CHAIN = ("embedding", "homology", "signals")
FULL = ("full-embedding", "full-signals")
"""Of the full-length sequence, which `homology` also reads in the stage that has these."""

Rows = dict[str, list[Design]]
"""For each row of a table, its design, or those that the inner folds choose among."""


def classifiers(names: tuple[str, ...]) -> tuple[str, ...]:
    """A forest tries few of an embedding's thousands of columns, and slowly."""
    return ("svm",) if any("embedding" in name for name in names) else ("svm", "forest", "network")


def fused(names: tuple[str, ...]) -> list[Design]:
    """Every fusion of these descriptors. Those that do not apply are dropped later."""
    return [Design(names, x, fusion) for x in classifiers(names) for fusion in FUSIONS]


def each(title: str, designs: list[Design]) -> Rows:
    return {", ".join(filter(None, [title, x.classifier, x.fusion])): [x] for x in designs}


def alone(*names: str) -> Rows:
    rows = (each(n, [Design((n,), x) for x in classifiers((n,))]) for n in names)
    return {label: designs for row in rows for label, designs in row.items()}


def choosing(title: str, rows: Rows, more: list[Design] | None = None) -> Rows:
    """The rows, and one in which the inner folds choose among them all."""
    candidates = [design for designs in rows.values() for design in designs] + (more or [])
    return {**rows, f"**{title}, chosen in inner folds**": candidates}


def stages() -> dict[str, Rows]:
    """All but `descriptors` also train on the extra chains."""
    sets = [names for size in (2, 3, 4) for names in combinations(NINE, size)]
    votes = [Design(names, x, "vote") for x in ("svm", "forest") for names in sets]
    descriptors = alone(*NINE) | each("all eight", fused(EIGHT)) | each("all nine", fused(NINE))
    structure = (
        alone("environments")
        | each("environments + surface + gauss", fused(CORE))
        | each("environments + graph", fused(("environments", "graph")))
        | each("all but cnn", fused((*SIX, "graph", "environments")))
    )
    chain = (
        alone("embedding")
        | each("embedding + environments", fused(("embedding", "environments")))
        | each("chain's sequence + structure", fused(CHAIN + CORE))
    )
    full = (
        alone("full-embedding")
        | each("full-embedding + environments", fused(("full-embedding", "environments")))
        | each("both embeddings + environments", fused((FULL[0], "embedding", "environments")))
        | each("both sequences + structure", fused((*FULL, "embedding", "homology", *CORE)))
    )
    baseline = alone("composition")
    return {
        "descriptors": baseline | choosing("best set", descriptors, votes),
        "structure": baseline | choosing("structure alone", structure),
        "chain": choosing("all that a chain's file offers", chain),
        "full": choosing("with the full-length sequence", full),
    }


def read_index(data: Path, sample: int | None) -> pd.DataFrame:
    """The benchmark's rows, and with no fold the other solved chains of one of its locations."""
    index = pd.read_csv(data / "structures/index.tsv.gz", sep="\t", dtype={"id": str})
    index["label"] = index["location4"].fillna(index["locations"].map(CLASSES))
    index["fold"] = index["fold"].map("{:.0f}".format).where(index["location4"].notna(), "")
    index = index[(index["kind"] == "experimental") & index["label"].notna()]
    return index if sample is None else index.sample(sample, random_state=0)


def run(
    arguments: argparse.Namespace,
    index: pd.DataFrame,
    described: Described,
    descriptors: dict[str, Descriptor],
    stage: str,
) -> None:
    start, rows = time.monotonic(), {}
    for label, designs in stages()[stage].items():
        if possible := tuple(design for design in designs if applies(design, descriptors)):
            rows[label] = Entry(possible)
    used = {name for entry in rows.values() for x in entry.designs for name in x.descriptors}
    proteins = described.proteins
    if stage == "full":
        proteins = with_full_sequences(proteins, index)
    described = Described(proteins, {x: v for x, v in described.values.items() if x in used})
    data = Labelled(described, np.array(index["label"].tolist()), index["cluster"].to_numpy())
    if stage == "descriptors":
        kept = np.flatnonzero(index["fold"] != "")
        index, data = index.iloc[kept], data.rows(kept)

    names = ("svm", "forest", "network", "multi-kernel")
    kit = Kit(descriptors, {x: make_classifier(x) for x in names}, SELECTED, cpus=arguments.cpus)
    splits = by_fold(index["fold"].tolist(), data.groups)[: arguments.folds]
    outcome = cross_validate(kit, list(rows.values()), data, splits, cache=arguments.cache)

    tested, (classes, truth) = index.iloc[outcome.rows], encode_labels(data.y)
    bootstrap = Bootstrap(truth[outcome.rows], *tested[["fold", "cluster"]].to_numpy().T)
    table, results = {}, dict(zip(rows, outcome.results, strict=True))
    for label, result in results.items():
        found = bootstrap.estimate(result.calls)
        accuracy, f1 = 100 * np.array(found["accuracy"]), found["macro_f1"]
        weights = [x["kernel_weight"] for x in result.choices if "kernel_weight" in x]
        table[label] = {
            "Accuracy, %": with_interval(accuracy[0], accuracy[1:], ".1f"),
            "Macro-F1": with_interval(f1.value, f1[1:], ".3f"),
            "β": f"{np.mean(weights):.2f}" if len(weights) == len(splits) else "",
        }
    show(f"{stage}: {len(tested):,} tested, {time.monotonic() - start:.0f} s", table)
    np.savez_compressed(
        arguments.output / f"{stage}.npz",
        ids=np.array(tested["id"].tolist()),
        classes=classes,
        rows=np.array(list(results)),
        scores=np.array([result.scores for result in results.values()], np.float32),
    )
    choices = {label: result.choices for label, result in results.items()}
    (arguments.output / f"{stage}.json").write_text(json.dumps(choices, indent=1))


def with_full_sequences(proteins: Sequence[Protein], index: pd.DataFrame) -> list[Protein]:
    pairs = zip(proteins, index["full_sequence"], strict=True)
    return [replace(protein, sequence=sequence, problem="") for protein, sequence in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("chains", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--encoder", default="esm2_t33_650M_UR50D")
    parser.add_argument("--weights", type=Path, help="a folder made by `cellocate fetch --to`")
    parser.add_argument("--device", default="cpu", help="of the encoder")
    parser.add_argument("--cpus", type=int, default=available_cpus())
    parser.add_argument("--cache", type=Path, help="for descriptors; by default in FOLDER")
    parser.add_argument("--stages", nargs="+", choices=stages(), default=list(stages()))
    parser.add_argument("--sample", type=int, help="a smoke test on this many chains")
    parser.add_argument("--folds", type=int, help="a smoke test on this many folds")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    arguments.cache = arguments.cache or arguments.output / "cache"

    start, index = time.monotonic(), read_index(arguments.data, arguments.sample)
    proteins = list(read(*(arguments.chains / f"{name}.pdb" for name in index["id"])))
    assert [protein.id for protein in proteins] == index["id"].tolist()
    descriptors = {name: descriptor_class(name)() for name in (*NINE, "homology", "signals")}
    descriptors["composition"] = PseAAC(k=0, lags=0)
    embedding = Embedding(arguments.encoder, device=arguments.device, weights=arguments.weights)
    if {"chain", "full"} & {*arguments.stages}:
        descriptors["embedding"] = embedding
    of_full = dict(zip(FULL, (embedding, descriptors["signals"]), strict=True))
    with remembering(arguments.cache):
        values = dict(describe(proteins, descriptors, cpus=arguments.cpus).values)
        if "full" in arguments.stages:
            full = with_full_sequences(proteins, index)
            values |= describe(full, of_full, cpus=arguments.cpus).values
    print(f"Described {len(index):,} chains in {time.monotonic() - start:.0f} s", flush=True)

    work = partial(run, arguments, index, Described(proteins, values), descriptors | of_full)
    # A stage keeps ten CPUs busy at most, one a fold.
    list(map_ordered(work, arguments.stages, cpus=-(-arguments.cpus // 10)))
    print(f"\n{time.monotonic() - start:.0f} s in all")


if __name__ == "__main__":
    main()
