"""Our classifiers and fusions on the stored features and folds of Wang et al. (2021).

    python -m benchmarks.wang2021 DATA [--cpus N] [-o FOLDER]

DATA holds wang2021/labels.tsv and a table for each of the authors' descriptors. With -o, the
reports of `cellocate evaluate` are kept there.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.tables import show
from cellocate.evaluation import metrics
from cellocate.evaluation.api import evaluate
from cellocate.evaluation.results import Evaluation, Result, Role
from cellocate.report.evaluation import open_results

STRUCTURE = ("dihedral", "substructure", "chemical", "gauss", "persistent_homology", "gcn")
SEQUENCE = "hum_mploc3"
BEST = ("substructure", "chemical", "gauss")
PUBLISHED = {"gauss": "60.16 % / 0.540", "the paper's best set, vote": "63.43 % / 0.568"}


def run(folder: Path, classifier: str, cpus: int | None, **options: object) -> Evaluation:
    return evaluate(
        labels=folder / "labels.tsv",
        fold_column="fold",
        classifier=classifier,
        cpus=cpus,
        warn=lambda text: None,  # that there are no sequences to cluster
        **options,
    )


def by_fold(evaluation: Evaluation, result: Result) -> tuple[float, float]:
    """Accuracy and macro-F1 as the paper gives them: the mean over folds."""
    found = metrics.measure(result.calls, evaluation.truth, evaluation.folds)
    return found["accuracy"], found["macro_f1"]


def cell(evaluation: Evaluation, result: Result) -> str:
    accuracy, f1 = by_fold(evaluation, result)
    text = f"{100 * accuracy:.2f} % / {f1:.3f}"
    weights = [x["kernel_weight"] for x in result.choices if "kernel_weight" in x]
    return f"{text}, β = {np.mean(weights):.2f}" if weights else text


def structure_rows(evaluation: Evaluation) -> dict[str, str]:
    def text(result: Result) -> str:
        return cell(evaluation, result)

    rows = {result.descriptors[0]: text(result) for result in evaluation.having(Role.ALONE)}
    for result in evaluation.having(Role.PAIR):
        if result.descriptors == ("substructure", "gauss"):
            rows[f"substructure + gauss, {result.fusion}"] = text(result)
    (theirs,) = (x for x in evaluation.having(Role.TRIPLE) if x.descriptors == BEST)
    rows["the paper's best set, vote"] = text(theirs)
    rows |= {f"all six, {x.fusion}": text(x) for x in evaluation.having(Role.ALL)}
    rows["best set, chosen in inner folds"] = text(*evaluation.having(Role.BEST_SET))
    luckiest = max(evaluation.results, key=lambda result: by_fold(evaluation, result)[1])
    names = " + ".join(luckiest.descriptors)
    rows["best set, chosen on the test folds"] = f"{text(luckiest)} ({names}, {luckiest.fusion})"
    return rows


def sequence_rows(evaluation: Evaluation) -> dict[str, str]:
    rows = {SEQUENCE: cell(evaluation, *evaluation.having(Role.SEQUENCE))}
    for result in evaluation.having(Role.FUSED):
        rows[f"{SEQUENCE} + the paper's best set, {result.fusion}"] = cell(evaluation, result)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--cpus", type=int)
    parser.add_argument("-o", "--output", type=Path)
    arguments = parser.parse_args()
    folder, start = arguments.data / "wang2021", time.monotonic()

    def tables(*names: str) -> list[Path]:
        return [folder / f"{name}.tsv.gz" for name in names]

    runs = {
        "structure": (structure_rows, {"structure_tables": tables(*STRUCTURE)}),
        "sequence": (
            sequence_rows,
            {"tables": tables(SEQUENCE), "structure_tables": tables(*BEST)},
        ),
    }
    for title, (rows_of, options) in runs.items():
        table: dict[str, dict[str, str]] = {}
        for classifier in ("forest", "svm"):
            evaluation = run(folder, classifier, arguments.cpus, **options)
            for label, text in rows_of(evaluation).items():
                table.setdefault(label, {})[classifier] = text
            if arguments.output:
                with open_results(arguments.output / f"{title}-{classifier}") as write:
                    write(evaluation)
        for label in table.keys() & PUBLISHED:
            table[label]["paper"] = PUBLISHED[label]
        show("Features", table)
    print(f"\n{time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
