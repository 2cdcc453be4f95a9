"""Every structure descriptor and fusion on the four-class benchmark, with its cluster folds.

    python -m benchmarks.four_class DATA CHAINS -o FOLDER [--device cuda] [--cpus N]

DATA holds structures/index.tsv.gz; CHAINS has a PDB file for each row of that index. Each stage
prints its table and leaves its out-of-fold scores in FOLDER as soon as it is done.
"""

import argparse
import json
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import show, with_interval
from cellocate.clusters import cluster
from cellocate.descriptors import descriptor_class
from cellocate.descriptors.base import Descriptor
from cellocate.descriptors.memo import remembering
from cellocate.descriptors.sequence.embedding import Embedding
from cellocate.descriptors.sequence.pseaac import PseAAC
from cellocate.descriptors.sequence.signals import Signals
from cellocate.evaluation.comparison import Entry, applies
from cellocate.evaluation.cross_validation import Labelled, cross_validate
from cellocate.evaluation.metrics import measure
from cellocate.evaluation.protocols import by_fold, with_homologue_in_training
from cellocate.evaluation.significance import Bootstrap
from cellocate.io.inputs import read
from cellocate.learning import FUSIONS
from cellocate.learning.classifiers.svm import SVM
from cellocate.learning.described import Described, describe
from cellocate.learning.folds import encode_labels
from cellocate.learning.fusion import Design
from cellocate.learning.localizer import SELECTED
from cellocate.learning.workbench import Kit, make_classifier
from cellocate.parallel import available_cpus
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
FIXED = ("environments", *(name for name in SIX if name != "substructures"))
"""The structure descriptors that learn nothing."""
FULL = ("full-embedding", "full-signals")
"""Of the full-length sequence."""
BALANCED = "balanced svm"
PRINTING = threading.Lock()

Rows = dict[str, list[Design]]
"""For each row of a table, its design, or those that the inner folds choose among."""


def fused(names: tuple[str, ...], classifiers: Sequence[str]) -> list[Design]:
    """Every fusion of these descriptors. Those that do not apply are dropped later."""
    return [Design(names, x, how) for x in classifiers for how in FUSIONS]


def each(title: str, designs: list[Design]) -> Rows:
    return {", ".join(filter(None, [title, x.classifier, x.fusion])): [x] for x in designs}


def compared(sets: dict[str, tuple[str, ...]], classifiers: Sequence[str]) -> Rows:
    """A row for each set of descriptors with each classifier and, if it has several, fusion."""
    rows = {}
    for title, names in sets.items():
        alone = [Design(names, x) for x in classifiers]
        rows |= each(title, alone if len(names) == 1 else fused(names, classifiers))
    return rows


def choosing(title: str, rows: Rows, more: list[Design] | None = None) -> Rows:
    """The rows, and one in which the inner folds choose among them all."""
    candidates = [design for designs in rows.values() for design in designs] + (more or [])
    return {**rows, f"**{title}, chosen in inner folds**": candidates}


def stages() -> dict[str, Rows]:
    """All but `descriptors` also train on the extra chains."""
    sets = [names for size in (2, 3, 4) for names in combinations(NINE, size)]
    votes = [Design(names, x, "vote") for x in ("svm", "forest") for names in sets]
    descriptors = {name: (name,) for name in NINE} | {"all eight": EIGHT, "all nine": NINE}
    structure = {"environments": ("environments",), "six fixed descriptors": FIXED}
    chain = {
        "embedding": ("embedding",),
        "embedding + environments": ("embedding", "environments"),
        "embedding + homology + environments": ("embedding", "homology", "environments"),
    }
    full = {
        "full-embedding": FULL[:1],
        "full-embedding + environments": (FULL[0], "environments"),
        "both embeddings + full-signals + environments": (*FULL, "embedding", "environments"),
    }
    baseline = compared({"composition": ("composition",)}, ["svm"])
    # A forest tries few of an embedding's thousands of columns, and slowly.
    machines = "svm", BALANCED
    return {
        "descriptors": baseline
        | choosing("best set", compared(descriptors, ("svm", "forest", "network")), votes),
        "full": choosing("with the full-length sequence", compared(full, machines)),
        "chain": choosing("all that a chain's file offers", compared(chain, machines)),
        "structure": choosing("structure alone", compared(structure, (*machines, "forest"))),
    }


def read_index(data: Path, sample: int | None) -> pd.DataFrame:
    """The benchmark's rows, and with no fold the other solved chains of one of its locations."""
    index = pd.read_csv(data / "structures/index.tsv.gz", sep="\t", dtype={"id": str})
    index["label"] = index["location4"].fillna(index["locations"].map(CLASSES))
    index["fold"] = index["fold"].map("{:.0f}".format).where(index["location4"].notna(), "")
    index = index[(index["kind"] == "experimental") & index["label"].notna()]
    return index if sample is None else index.sample(sample, random_state=0)


def describe_all(
    chains: Sequence[Protein], index: pd.DataFrame, descriptors: dict[str, Descriptor], cpus: int
) -> Described:
    pairs = zip(chains, index["full_sequence"], strict=True)
    whole = [replace(protein, sequence=sequence, problem="") for protein, sequence in pairs]
    values = {}
    for name, descriptor in descriptors.items():
        values |= describe(whole if name in FULL else chains, {name: descriptor}, cpus=cpus).values
    return Described(chains, values)


def run(
    arguments: argparse.Namespace,
    index: pd.DataFrame,
    descriptors: dict[str, Descriptor],
    stage: str,
) -> None:
    start, rows = time.monotonic(), {}
    for label, designs in stages()[stage].items():
        if possible := tuple(design for design in designs if applies(design, descriptors)):
            rows[label] = Entry(possible)
    used = {name for entry in rows.values() for x in entry.designs for name in x.descriptors}
    descriptors = {name: x for name, x in descriptors.items() if name in used}
    if stage == "descriptors":
        index = index[index["fold"] != ""]
    described = describe_all(index["protein"].tolist(), index, descriptors, arguments.cpus)
    print(f"{stage}: described {len(index):,} in {time.monotonic() - start:.0f} s", flush=True)
    data = Labelled(described, np.array(index["label"].tolist()), index["cluster"].to_numpy())

    classifiers = {x: make_classifier(x) for x in ("svm", "forest", "network", "multi-kernel")}
    classifiers[BALANCED] = SVM(balanced=True)
    kit = Kit(descriptors, classifiers, SELECTED, cpus=arguments.cpus)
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
    np.savez_compressed(
        arguments.output / f"{stage}.npz",
        ids=np.array(tested["id"].tolist()),
        classes=classes,
        rows=np.array(list(results)),
        scores=np.array([result.scores for result in results.values()], np.float32),
    )
    choices = {label: result.choices for label, result in results.items()}
    (arguments.output / f"{stage}.json").write_text(json.dumps(choices, indent=1))
    if stage == "full":
        # The folds part the chains' homologues. Whole proteins can share another domain.
        families = cluster(index["full_sequence"].tolist())
        apart = ~np.isin(outcome.rows, with_homologue_in_training(splits, families))
        for label, result in results.items():
            found = measure(result.calls[apart], truth[outcome.rows][apart])
            heading = f"The {apart.sum():,} with no whole-protein homologue in training"
            table[label][heading] = f"{100 * found['accuracy']:.1f} / {found['macro_f1']:.3f}"
    with PRINTING:
        show(f"{stage}: {len(tested):,} tested, {time.monotonic() - start:.0f} s", table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("chains", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--encoder", default="esm2_t33_650M_UR50D")
    parser.add_argument("--weights", type=Path, help="a folder made by `cellocate fetch --to`")
    parser.add_argument("--device", default="cpu", help="of the encoder, cnn and graph")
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
    index["protein"] = pd.Series(proteins, index.index, object)
    embedding = Embedding(arguments.encoder, device=arguments.device, weights=arguments.weights)
    descriptors = {name: descriptor_class(name)() for name in (*NINE, "homology")}
    descriptors |= {"composition": PseAAC(k=0, lags=0), "embedding": embedding}
    descriptors |= dict(zip(FULL, (embedding, Signals()), strict=True))
    for name in ("cnn", "graph"):
        descriptors[name].set_params(device=arguments.device)

    # A stage keeps ten CPUs busy at most, one a fold. One that fails does not stop the others.
    with remembering(arguments.cache), ThreadPoolExecutor(-(-arguments.cpus // 10)) as pool:
        runs = [pool.submit(run, arguments, index, descriptors, x) for x in arguments.stages]
        failures = 0
        for finished in as_completed(runs):
            if error := finished.exception():
                traceback.print_exception(error)
                failures += 1
    print(f"\n{time.monotonic() - start:.0f} s in all")
    sys.exit(failures)


if __name__ == "__main__":
    main()
