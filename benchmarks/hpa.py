"""Score the shipped models on DeepLoc 2's Human Protein Atlas set, beside its own predictions.

This set is for reporting only: nothing may be trained, tuned or chosen on it.
"""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pandas as pd

import cellocate
from benchmarks.intervals import bootstrap_interval
from benchmarks.tables import show, with_interval
from cellocate.compartments import COMPARTMENTS
from cellocate.evaluation import metrics
from cellocate.learning.calibration import matthews
from cellocate.prediction import SHIPPED_MODELS

PROTEINS_FILE = "hpa_testset.csv.gz"
DEEPLOC_FILE = "hpa_deeploc2_accurate_predictions.csv.gz"
DEEPLOC = "DeepLoc 2 Accurate"
SCORED = (
    "cytoplasm",
    "nucleus",
    "cell_membrane",
    "mitochondrion",
    "endoplasmic_reticulum",
    "golgi_apparatus",
)


def read_benchmark(folder: Path) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    """The sequences by id, the true labels and DeepLoc's calls."""
    table = pd.read_csv(folder / PROTEINS_FILE, index_col="sid")
    theirs = pd.read_csv(folder / DEEPLOC_FILE, index_col="Protein_ID").loc[table.index]
    names = [COMPARTMENTS[name] for name in SCORED]
    calls = theirs["Localizations"].str.get_dummies("|")[names]
    return table["fasta"], table[names].to_numpy() == 1, calls.to_numpy() == 1


def lead(ours: np.ndarray, theirs: np.ndarray, truth: np.ndarray) -> dict[str, str]:
    """Our metrics minus theirs, with intervals from resampling the same proteins for both."""

    def difference(rows: np.ndarray) -> pd.Series:
        first, second = (pd.Series(metrics.overall(x[rows], truth[rows])) for x in (ours, theirs))
        return first - second

    observed = difference(np.arange(len(truth)))
    limits = bootstrap_interval(difference, len(truth), draws=5000)
    return {
        name: with_interval(value, pair, "+.3f")
        for (name, value), pair in zip(observed.items(), limits.T, strict=True)
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder of {PROTEINS_FILE} and {DEEPLOC_FILE}")
    parser.add_argument("--model", nargs="+", default=SHIPPED_MODELS)
    arguments = parser.parse_args()
    sequences, truth, theirs = read_benchmark(arguments.data)
    calls = {DEEPLOC: theirs}
    for model in arguments.model:
        found = cellocate.predict(sequences, model=model)["locations"]
        calls[model] = np.array([np.isin(SCORED, [] if x is None else x) for x in found])
    show("HPA", {name: metrics.overall(each, truth) for name, each in calls.items()})
    show(f"Lead over {DEEPLOC}", {x: lead(calls[x], theirs, truth) for x in arguments.model})
    show("MCC", {x: dict(zip(SCORED, matthews(calls[x], truth), strict=True)) for x in calls})


if __name__ == "__main__":
    main()
