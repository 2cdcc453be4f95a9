"""DeepLoc 2's five-fold cross-validation, of the models that `training.train` left in WORK."""

from __future__ import annotations

import json
from argparse import Namespace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks import held_out
from benchmarks.intervals import bootstrap_interval
from benchmarks.tables import show, with_interval
from cellocate.compartments import CLASSES, COMPARTMENTS, LOCATIONS
from cellocate.evaluation import metrics
from cellocate.learning.calibration import at_least_one, matthews
from training import data

REPORTED = (*COMPARTMENTS, "membrane")
LENGTH_BANDS = (0, 100, 256, 500, 1000, np.inf)


def calls_of(scores: held_out.HeldOut) -> NDArray[np.bool_]:
    """The calls of each of REPORTED."""
    calls = scores.probabilities >= scores.thresholds
    calls[:, LOCATIONS] = at_least_one(*(array[:, LOCATIONS] for array in scores))
    return calls[:, : len(REPORTED)]


def by_fold(calls: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        metrics.overall(calls[folds == fold, LOCATIONS], truth[folds == fold, LOCATIONS])
        for fold in data.PARTITIONS
    )


def show_overall(dataset: data.Dataset, scores: held_out.HeldOut, truth: np.ndarray) -> dict:
    folds = dataset.table["Partition"].to_numpy()
    calls = calls_of(scores)
    results = by_fold(calls, truth, folds)
    no_plastids = dataset.table["Kingdom"].isin(["Metazoa", "Fungi"]).to_numpy()
    informed = scores.probabilities.copy()
    informed[no_plastids, CLASSES.index("plastid")] = 0
    informed_calls = calls_of(scores._replace(probabilities=informed))
    show(
        "Cross-validation",
        {
            "mean of the folds": results.mean().to_dict(),
            "standard deviation": results.std().to_dict(),
            **{f"partition {fold}": results.loc[fold].to_dict() for fold in data.PARTITIONS},
            "mean, organism given": by_fold(informed_calls, truth, folds).mean().to_dict(),
        },
    )
    return results.mean().to_dict()


def show_classes(scores: held_out.HeldOut, truth: np.ndarray) -> None:
    calls = calls_of(scores)
    measures = {"F1": metrics.f1, "MCC": matthews}
    limits = bootstrap_interval(
        lambda rows: [measure(calls[rows], truth[rows]) for measure in measures.values()],
        len(truth),
    )
    errors = [
        metrics.calibration_error(scores.probabilities[:, index], column)
        for index, column in enumerate(truth.T)
    ]
    rows = {
        name: {
            "Proteins": int(truth[:, index].sum()),
            "Precision": f"{metrics.precision(calls, truth)[index]:.2f}",
            "Recall": f"{metrics.recall(calls, truth)[index]:.2f}",
            **{
                title: with_interval(measure(calls, truth)[index], limits[:, place, index])
                for place, (title, measure) in enumerate(measures.items())
            },
            "ECE": errors[index],
        }
        for index, name in enumerate(REPORTED)
    }
    show("Class", rows | {"mean of the ten": {"ECE": np.mean(errors[LOCATIONS])}})


def show_groups(dataset: data.Dataset, calls: np.ndarray, truth: np.ndarray) -> None:
    lengths = pd.cut(dataset.table["Sequence"].str.len(), LENGTH_BANDS)
    rows = {}
    for grouping in (dataset.table["Kingdom"], lengths):
        for name, members in grouping.groupby(grouping).indices.items():
            result = metrics.overall(calls[members, LOCATIONS], truth[members, LOCATIONS])
            del result["macro_f1"]  # some groups lack a class
            rows[str(name)] = {"Proteins": len(members), **result}
    show("Group", rows)


def show_imitation(
    dataset: data.Dataset, run: Namespace, calls: np.ndarray, truth: np.ndarray
) -> None:
    """How far the logits kept from training can stand in for the shipped code."""
    rows = np.concatenate([held_out.sampled(dataset, x, run.every) for x in data.PARTITIONS])
    kept = calls_of(held_out.stored(dataset, run.work, run.model))
    calls, kept, truth = (array[rows, LOCATIONS] for array in (calls, kept, truth))
    show(
        f"{len(rows):,} proteins, {(calls == kept).all(1).mean():.1%} with the same locations",
        {"run again": metrics.overall(calls, truth), "kept": metrics.overall(kept, truth)},
    )


def main() -> None:
    arguments = held_out.parser(__doc__).parse_args()
    dataset = data.load(arguments.data)
    truth = dataset.targets[list(REPORTED)].to_numpy() == 1
    scores = held_out.score(dataset, arguments.work, arguments.model, arguments.every)
    overall = show_overall(dataset, scores, truth)
    show_classes(scores, truth)
    show_groups(dataset, calls_of(scores), truth)
    show_imitation(dataset, arguments, calls_of(scores), truth)
    curves = {
        name: np.array(
            metrics.reliability(scores.probabilities[:, index], truth[:, index])
        ).tolist()
        for index, name in enumerate(REPORTED)
    }
    for_plots = arguments.work / f"cross-validation-{arguments.model}.json"
    for_plots.write_text(json.dumps({**overall, "every": arguments.every, "reliability": curves}))


if __name__ == "__main__":
    main()
