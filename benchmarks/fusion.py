"""What structure adds to the `fast` model, out of fold.

    python -m benchmarks.fusion DATA WORK INDEX CHAINS

Only chains whose cluster has no homologue among the heads' training proteins are scored.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.tables import show, with_interval
from cellocate.compartments import COMPARTMENTS, LOCATIONS
from cellocate.evaluation.significance import Bootstrap
from cellocate.learning.calibration import at_least_one, shifted
from cellocate.learning.chain_fusion import ChainFusion
from cellocate.prediction import models
from cellocate.tags import untagged
from training import chain_data, options
from training.chains import FOLDS, Chains, Trainer

SMALL_WEIGHT = 1.5  # log odds for a unit of the structure's score
RESAMPLES = 300
ALONE = "Sequence alone"
PEPTIDE_START, WORD = 10, 8  # a chain lacks its peptide if no word from the start is in it
HIS_TAGS = "MGSSHHHHHHSSGLVPRGSHM", "LEHHHHHH"  # of pET-28
TARGETED = {"Secreted": "extracellular", "Mitochondrial": "mitochondrion"}

Method = Callable[[ChainFusion, Chains], np.ndarray]


def alone(fusion: ChainFusion, chains: Chains) -> np.ndarray:
    return chains.alone


def adapted(fusion: ChainFusion, chains: Chains) -> np.ndarray:
    return fusion.chain(chains.alone, chains.mean_states, None)


def fused(fusion: ChainFusion, chains: Chains) -> np.ndarray:
    return fusion.chain(chains.alone, chains.mean_states, chains.environments)


def nudged(fusion: ChainFusion, chains: Chains) -> np.ndarray:
    return shifted(chains.alone, SMALL_WEIGHT * fusion.structure.scores(chains.environments))


class Judge:
    """Scores each chain with the weights that were learned without its fold."""

    def __init__(self, trainer: Trainer, thresholds: np.ndarray) -> None:
        self.fusions = [trainer.fit(trainer.unseen.folds != fold) for fold in range(FOLDS)]
        self._thresholds = thresholds

    def scores(self, chains: Chains, method: Method) -> tuple[np.ndarray, np.ndarray]:
        each = np.array([method(fusion, chains) for fusion in self.fusions])
        probabilities = each[chains.folds, np.arange(len(chains.table))]
        return probabilities, at_least_one(probabilities, self._thresholds)

    def compare(self, title: str, chains: Chains, methods: Mapping[str, Method]) -> None:
        truth, clusters = chains.truth, chains.table["cluster"].to_numpy()
        bootstrap, table = Bootstrap(truth, groups=clusters, multi_label=True), {}
        first = next(iter(methods))
        before, baseline = self.scores(chains, methods[first])
        base_precision = _average_precisions(truth, before, clusters)
        for name, method in methods.items():
            probabilities, calls = self.scores(chains, method)
            found, gain = bootstrap.estimate(calls), bootstrap.gain(baseline, calls)["micro_f1"]
            precision = _average_precisions(truth, probabilities, clusters)
            more = precision - base_precision
            limits = np.percentile(more[1:], [2.5, 97.5])
            table[name] = {
                "Micro AP": precision[0],
                "Gain in AP": "" if name == first else with_interval(more[0], limits, "+.3f"),
                "Micro-F1": found["micro_f1"].value,
                "Gain in F1": "" if name == first else with_interval(gain[0], gain[1:], "+.3f"),
            }
        show(f"{title} ({len(truth):,})", table)

    def recall(self, chains: Chains, method: Method) -> dict[str, float]:
        _, calls = self.scores(chains, method)
        columns = {heading: list(COMPARTMENTS).index(x) for heading, x in TARGETED.items()}
        found = {heading: calls[chains.truth[:, x], x] for heading, x in columns.items()}
        return {f"{heading} ({len(x)})": x.mean() for heading, x in found.items()}


def _average_precisions(truth: np.ndarray, scores: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Of the chains, and then of seeded resamples of their clusters."""
    names, cluster = np.unique(clusters, return_inverse=True)
    even = np.full(len(names), 1 / len(names))
    counts = [even, *np.random.default_rng(0).multinomial(len(names), even, RESAMPLES)]
    weights = (np.repeat(x[cluster], truth.shape[1]) for x in counts)
    return np.array(
        [average_precision_score(truth.ravel(), scores.ravel(), sample_weight=x) for x in weights]
    )


def without_peptides(solved: pd.DataFrame) -> pd.DataFrame:
    """The targeted chains that lack their protein's start, also `tagged`, and `trimmed` again."""
    lacking = [
        not any(full[start : start + WORD] in chain for start in range(PEPTIDE_START))
        for chain, full in zip(solved["chain"], solved["full_sequence"], strict=True)
    ]
    bare = solved[solved[list(TARGETED.values())].any(axis=1) & np.array(lacking)]
    tagged = HIS_TAGS[0] + bare["chain"] + HIS_TAGS[1]
    return bare.assign(tagged=tagged, trimmed=tagged.map(lambda x: x[untagged(x)]))


def main() -> None:
    given = options.with_chains(options.parser(__doc__)).parse_args()
    table = chain_data.load(given.data, given.index, given.chains, given.work)
    model = models.load("fast")
    trainer = Trainer(table, model, given.work)
    judge = Judge(trainer, model.calibration.thresholds[LOCATIONS])

    steps = {"Adapted to chains": adapted, "And with the structure (shipped)": fused}
    judge.compare("Solved chains", trainer.unseen, {ALONE: alone, **steps})
    judge.compare("The shape's share", trainer.unseen, steps)
    untaken = {ALONE: alone, "Fused as a chain": fused, "Nudged by the structure": nudged}
    wholes = Chains(trainer.unseen.table, "full_sequence", model, given.work)
    judge.compare("Whole sequences of those chains", wholes, untaken)
    predicted = table[table["unseen"] & ~chain_data.is_solved(table)]
    for mitochondrial, rows in predicted.groupby("mitochondrion"):
        title = f"AlphaFold models, {'' if mitochondrial else 'not '}mitochondrial"
        chains = Chains(rows, "chain", model, given.work)
        judge.compare(title, chains, untaken)

    bare = without_peptides(trainer.unseen.table)
    cases = {
        ALONE: ("chain", alone),
        f"{ALONE}, His-tagged": ("tagged", alone),
        "Shipped": ("chain", fused),
        "Shipped, His-tagged": ("trimmed", fused),
    }
    recalls = {
        label: judge.recall(Chains(bare, column, model, given.work), method)
        for label, (column, method) in cases.items()
    }
    show("Recall without the targeting peptide", recalls)


if __name__ == "__main__":
    main()
