"""Compare ways to find the residents of the ER lumen, on DeepLoc's homology partitions.

    python -m benchmarks.er_resident DATA WORK

DATA also holds er_resident.tsv.gz.
Searches and calls are kept in WORK/er-resident: delete it after changing a method.
"""

import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory

from benchmarks import er_data
from benchmarks.er_methods import STEEP_K, Methods, Task
from benchmarks.tables import show, with_interval
from cellocate.clusters import cluster
from cellocate.compartments import CLASSES, LOCATIONS
from cellocate.evaluation.significance import Bootstrap, Estimate
from cellocate.learning.calibration import at_least_one
from cellocate.learning.residents import is_candidate
from cellocate.learning.staged_search import mean_by_k
from cellocate.prediction import models
from training import options, readings, residents

Calls = Mapping[str, pd.Series]
"""By method, whether each accession is called a resident."""

MEASURES = {
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "Precision": "precision",
    "MCC": "mcc",
}
OPERATING_POINTS = {
    "shipped": "`er_resident`, shipped threshold",
    "small_set_mcc": "`er_resident`, threshold for MCC on the small set",
    "small_set_specific": "`er_resident`, threshold for 98 % inner specificity",
}


def general_call(table: pd.DataFrame, work: Path) -> pd.Series:
    """Whether the heads of `fast`, which were trained on these very proteins, call the ER."""
    model = models.load("fast")
    scores = readings.read(model, table["sequence"], work).probabilities
    calls = at_least_one(scores[:, LOCATIONS], model.calibration.thresholds[LOCATIONS])
    return pd.Series(calls[:, CLASSES.index("endoplasmic_reticulum")], table.index)


def ours(table: pd.DataFrame, work: Path) -> Calls:
    calls = residents.Trainer(table, models.load("fast"), work).held_out()
    return {name: calls[column] for column, name in OPERATING_POINTS.items()}


def published(methods: Methods, task: Task, index: pd.Index, small: bool) -> Calls:
    calls = {"ERPred's method": methods.erpred(task, small)}
    calls |= {f"Miao et al., {name}": x for name, x in methods.miao(task, small).items()}
    return {name: pd.Series(x, index) for name, x in calls.items()}


def estimates(table: pd.DataFrame, calls: Calls) -> dict[str, dict[str, Estimate]]:
    def both_classes(flags: pd.Series) -> np.ndarray:
        return flags[table.index].to_numpy(bool)[:, None] == [False, True]

    bootstrap = Bootstrap(both_classes(table["resident"]), groups=table["cluster"], positive=1)
    return {name: bootstrap.estimate(both_classes(x)) for name, x in calls.items()}


def cell(estimate: Estimate) -> str:
    return with_interval(estimate.value, estimate[1:], ".3f")


def show_measures(title: str, table: pd.DataFrame, calls: Calls) -> None:
    rows = {
        name: {heading: cell(found[key]) for heading, key in MEASURES.items()}
        for name, found in estimates(table, calls).items()
    }
    show(f"{title} ({table['resident'].sum()} residents of {len(table):,})", rows)


def show_groups(title: str, table: pd.DataFrame, calls: Calls) -> None:
    """The hard cases: the share of each that is called rightly."""
    groups = {
        "Found: residents without a KDEL-like end": table["resident"] & ~table["kdel_like"],
        "Found: residents of a new family": table["new_family"],
        "Rejected: secreted": table["group"] == "secreted",
        "Rejected: ER membrane": table["group"] == "er_membrane",
    }
    rows: dict[str, dict[str, str]] = {name: {} for name in calls}
    for heading, members in groups.items():
        for name, found in estimates(table[members], calls).items() if members.any() else ():
            rows[name][f"{heading} ({members.sum():,})"] = cell(found["accuracy"])
    show(title, rows)


def show_searches(methods: Methods, tasks: Mapping[str, Task]) -> None:
    chosen, by_k = {}, {}
    for rows, task in tasks.items():
        searches = methods.searches(task)
        for partition, found in enumerate(searches):
            setting = found.descriptor | found.classifier
            cells = {name: f"{value:g}" for name, value in setting.items()}
            chosen[f"{rows}, without {partition}"] = cells | {"Inner MCC": found.best["mcc"]}
        means = mean_by_k([*searches, *methods.searches(task, k=STEEP_K)])
        by_k[rows] = {f"k = {k:g}": x["mcc"] for k, x in means.items()}
    show("The search's choice", chosen)
    show("Best inner MCC of the first stage", by_k)


def main() -> None:
    parser = options.parser(__doc__)
    parser.add_argument("--cpus", type=int)
    arguments = parser.parse_args()
    folder, home = arguments.data, arguments.work / "er-resident"
    warnings.filterwarnings("ignore", "Persisting input arguments")  # a second, to save minutes
    memory = Memory(home, verbose=0)
    methods = Methods(memory, arguments.cpus)

    table = residents.load(folder)
    in_small = table["small_set"]
    # The residents' families set the width of an interval, and all are in the small set.
    table["cluster"] = -1 - np.arange(len(table))
    table.loc[in_small, "cluster"] = memory.cache(cluster)(table["sequence"][in_small].tolist())
    # DeepLoc's partitions split some families, whose members are then easier to find.
    spread = table.groupby(["cluster", "resident"])["partition"].transform("nunique")
    table["new_family"] = table["resident"] & (spread == 1)
    small = table[in_small]
    letters = Task.of(table, er_data.proteins(table))
    profiles = Task.of(small, er_data.profiled(small, folder, home / "profiles", arguments.cpus))
    hits = sum(protein.profile is not None for protein in profiles.proteins)
    print(
        f"{hits:,} of {len(small):,} proteins have hits among {er_data.DATABASE_SIZE:,} sequences"
    )

    rule = {"KDEL rule": table["kdel_like"]}
    from_small, from_all = (published(methods, letters, table.index, x) for x in (True, False))
    with_profiles = {
        f"Miao et al. with profiles, {name}": pd.Series(calls, small.index)
        for name, calls in methods.miao(profiles, small=True).items()
    }
    general = {"`endoplasmic_reticulum`, seen in training": general_call(small, arguments.work)}
    own = ours(table, arguments.work)
    passing = table["sequence"].map(is_candidate)
    share, kept = passing.mean(), passing[table["resident"]].mean()
    print(f"Candidates: {share:.0%} of the proteins, and {kept:.0%} of the residents")

    on_small, on_all = rule | from_small | with_profiles | general | own, rule | from_all | own
    show_measures("Small set", small, on_small)
    show_measures("All proteins", table, on_all)
    show_measures("Partition 0", table[table["partition"] == 0], rule | own)
    show_groups("Hard cases", table, on_all)
    show_measures("Against secreted", table[table["group"].isin(["resident", "secreted"])], on_all)
    show_measures("Independent test", table, from_small)
    show_groups("Hard cases, small set", small, on_small)
    show_searches(methods, {"letters": letters, "profiles": profiles})


if __name__ == "__main__":
    main()
