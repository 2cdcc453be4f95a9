"""What structure adds to the shipped models, out of fold.

    python -m benchmarks.fusion DATA WORK INDEX CHAINS [--model accurate]

WORK is the folder in which `training.train` and `training.complete` ran.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.tables import show, with_interval
from cellocate.compartments import COMPARTMENTS, LOCATIONS
from cellocate.evaluation.significance import Bootstrap
from cellocate.learning import model_file
from cellocate.learning.calibration import at_least_one
from cellocate.tags import untagged
from training import chain_data, data, options
from training.chains import Chains
from training.designs import MODELS
from training.heads import Heads

ALONE = "Sequence alone"
PEPTIDE_START, WORD = 10, 8  # a chain lacks its peptide if no word from the start is in it
HIS_TAGS = "MGSSHHHHHHSSGLVPRGSHM", "LEHHHHHH"  # of pET-28
TARGETED = {"Secreted": "extracellular", "Mitochondrial": "mitochondrion"}

Scoring = Callable[[model_file.Model, np.ndarray, Chains, np.ndarray], np.ndarray]


def alone(model, logits, chains, rows):
    return model.calibration.probabilities(logits)[:, LOCATIONS]


def adapted(model, logits, chains, rows):
    return model.chains.chain(logits[..., LOCATIONS], chains.mean_states[rows], None)


def fused(model, logits, chains, rows):
    shapes = chains.environments[rows]
    return model.chains.chain(logits[..., LOCATIONS], chains.mean_states[rows], shapes)


def whole(model, logits, chains, rows):
    return model.chains.whole(alone(model, logits, chains, rows), chains.environments[rows])


class Scored:
    """Each chain outside the straddling clusters, by the model that never saw its partition."""

    def __init__(self, models: list[model_file.Model], chains: Chains, column: str, how: Scoring):
        logits = chains.logits(column, data.PARTITIONS)
        probabilities, calls = np.zeros(chains.truth.shape), np.zeros_like(chains.truth)
        for partition, model in zip(data.PARTITIONS, models, strict=True):
            rows = np.flatnonzero(chains.partition == partition)
            probabilities[rows] = how(model, logits[rows], chains, rows)
            calls[rows] = at_least_one(probabilities[rows], model.calibration.thresholds[LOCATIONS])
        kept = chains.partition != chain_data.STRADDLING
        self.table, self.truth = chains.table[kept], chains.truth[kept]
        self.probabilities, self.calls = probabilities[kept], calls[kept]


def compare(title: str, methods: Mapping[str, Scored], only: Callable | None = None) -> None:
    first = methods[ALONE]
    rows = only(first.table).to_numpy() if only else slice(None)
    truth, clusters = first.truth[rows], first.table["cluster"].to_numpy()[rows]
    bootstrap, table, before = Bootstrap(truth, groups=clusters, multi_label=True), {}, None
    for name, scored in methods.items():
        calls = scored.calls[rows]
        found = bootstrap.estimate(calls)
        table[name] = {
            "Micro AP": average_precision_score(truth, scored.probabilities[rows], average="micro"),
            "Accuracy": found["accuracy"].value,
            "Micro-F1": found["micro_f1"].value,
        }
        if before is not None:
            gain = bootstrap.gain(before, calls)["micro_f1"]
            table[name]["Micro-F1 over the row above"] = with_interval(gain[0], gain[1:], "+.3f")
        before = calls
    show(f"{title} ({len(truth):,})", table)


def without_peptides(solved: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The targeted chains that lack their protein's start: bare, tagged, and untagged again."""
    lacking = [
        not any(full[start : start + WORD] in chain for start in range(PEPTIDE_START))
        for chain, full in zip(solved["chain"], solved["full_sequence"], strict=True)
    ]
    scored = solved["partition"] != chain_data.STRADDLING
    bare = solved[solved[list(TARGETED.values())].any(axis=1) & scored & np.array(lacking)]
    tagged = HIS_TAGS[0] + bare["chain"] + HIS_TAGS[1]
    trimmed = tagged.map(lambda x: x[untagged(x)])
    return {
        "bare": bare,
        "tagged": bare.assign(chain=tagged),
        "trimmed": bare.assign(chain=trimmed),
    }


def show_recall(models: list[model_file.Model], solved: pd.DataFrame, stack: list[Heads]) -> None:
    sets = {name: Chains(table, stack) for name, table in without_peptides(solved).items()}
    methods = {
        ALONE: ("bare", alone),
        f"{ALONE}, His tags": ("tagged", alone),
        "Shipped fusion": ("bare", fused),
        "Shipped fusion, His tags": ("trimmed", fused),
    }
    table = {}
    for label, (name, how) in methods.items():
        scored = Scored(models, sets[name], "chain", how)
        table[label] = {}
        for heading, compartment in TARGETED.items():
            column = list(COMPARTMENTS).index(compartment)
            found = scored.calls[scored.truth[:, column], column]
            table[label][f"{heading} ({len(found)})"] = found.mean()
    show("Recall without the targeting peptide", table)


def main() -> None:
    parser = options.with_chains(options.parser(__doc__))
    parser.add_argument("--model", choices=MODELS, default="fast")
    given = parser.parse_args()
    dataset = data.load(given.data)
    table = chain_data.load(given.data, given.index, given.chains, dataset, given.work)
    stack = [Heads(design, dataset, given.work, given.device) for design in MODELS[given.model]]
    models = [
        model_file.load(options.fold_model(given.work, given.model, x)) for x in data.PARTITIONS
    ]
    is_solved = chain_data.is_solved(table)
    solved, predicted = Chains(table[is_solved], stack), Chains(table[~is_solved], stack)

    def scored(chains: Chains, column: str, **methods: Scoring) -> dict[str, Scored]:
        return {x: Scored(models, chains, column, y) for x, y in {ALONE: alone, **methods}.items()}

    steps = {"Adapted to chains": adapted, "With the structure (shipped)": fused}
    compare("Solved chains", scored(solved, "chain", **steps))
    both = scored(solved, "full_sequence", **{"With the structure (shipped)": whole})
    compare("Whole sequences with a solved chain", both)
    print("\nThe structure's weight there:", *(model.chains.whole_weight for model in models))
    both = scored(predicted, "full_sequence", **{"If the structure had that weight": whole})
    compare("AlphaFold models, mitochondrial", both, lambda x: x["mitochondrion"])
    compare("AlphaFold models, others", both, lambda x: ~x["mitochondrion"])
    show_recall(models, solved.table, stack)


if __name__ == "__main__":
    main()
