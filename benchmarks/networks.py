"""The networks' accuracy and cost, on the chains on which their defaults were chosen.

    python -m benchmarks.networks DATA CHAINS [--attention] [--device cuda]

DATA holds structures/index.tsv.gz; CHAINS has a PDB file for each of its rows. These chains have
one of four locations and are not in the four-class benchmark. Folds keep clusters whole.
Times are CPU seconds.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, f1_score

from benchmarks.tables import show
from cellocate.descriptors import memo
from cellocate.descriptors.structure.cnn import Cnn
from cellocate.descriptors.structure.graph import Graph
from cellocate.io.inputs import read
from cellocate.learning.classifiers.attention import Attention
from cellocate.learning.classifiers.base import make_splits
from cellocate.protein import Protein

LOCATIONS = ("Cytoplasm", "Nucleus", "Cell membrane", "Mitochondrion")


def scores(y, calls):
    return {"Accuracy": accuracy_score(y, calls), "Macro-F1": f1_score(y, calls, average="macro")}


def by_own_head(descriptor, chains, y, splits):
    descriptor.fit(chains, y)  # makes the inputs, compiles and imports, as a first fold does
    calls, fitting, describing = y.copy(), 0, 0
    for train, test, _ in splits:
        start = time.process_time()
        descriptor.fit([chains[row] for row in train], y[train])
        fitted = time.process_time()
        features = descriptor.transform([chains[row] for row in test])
        fitting, describing = fitting + fitted - start, describing + time.process_time() - fitted
        calls[test] = np.unique(y[train])[descriptor.classify(features).argmax(1)]
    return scores(y, calls) | {
        "A fit": f"{fitting / len(splits):.1f} s",
        "Describing a chain": f"{1000 * describing / len(y):.2f} ms",
    }


def by_attention(table, y, splits, device):
    """The inner scores: each is from a head that saw no homologue, calibrated on all of them."""
    proteins = list(map(Protein, table.id, table.full_sequence))
    start = time.process_time()
    model = Attention(device=device).fit(proteins, y, splits=splits)
    calls = model.classes_[model.inner_scores_.argmax(1)]
    return scores(y, calls) | {"A fit": f"{time.process_time() - start:.0f} s"}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("chains", type=Path)
    parser.add_argument("--attention", action="store_true", help="also that, on whole sequences")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()

    table = pd.read_csv(args.data / "structures/index.tsv.gz", sep="\t", dtype={"id": str})
    table = table.query("kind == 'experimental' and location4.isna()")
    table = table[table.locations.isin(LOCATIONS)]
    chains = [next(iter(read(args.chains / f"{name}.pdb"))) for name in table.id]
    y = table.locations.to_numpy(str)
    splits = make_splits(y, table.cluster)
    rows = {"the largest class": scores(y, DummyClassifier().fit(y, y).predict(y))}
    with memo.remembering(None):
        for network in Cnn(device=args.device), Graph(device=args.device):
            rows[f"`{network.name}`"] = by_own_head(network, chains, y, splits)
    if args.attention:
        rows["`attention`"] = by_attention(table, y, splits, args.device)
    show(f"{len(y)} chains in {table.cluster.nunique()} clusters", rows)


if __name__ == "__main__":
    main()
