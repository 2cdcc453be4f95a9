"""The published ER-resident methods, tuned and trained without the partition that they call."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Memory
from numpy.typing import NDArray
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from cellocate.descriptors.sequence.pseaac import PseAAC
from cellocate.descriptors.sequence.split_composition import SplitComposition
from cellocate.descriptors.settings import apply_settings, parse_settings
from cellocate.evaluation.presets import preset
from cellocate.learning.classifiers.base import Split
from cellocate.learning.classifiers.ensemble import out_of_fold_scores
from cellocate.learning.classifiers.svm import SVM
from cellocate.learning.classifiers.voting_svm import VotingSVM
from cellocate.learning.staged_search import PAPER_SPACE, Search, Space, search
from cellocate.protein import Protein

Calls = NDArray[np.bool_]
Setting = tuple[PseAAC, VotingSVM]

STEEP_K = (4.0, 12.0, 36.0)
"""Beyond the paper's grid, in case its weights are steeper than their reconstruction."""


@dataclass(frozen=True, repr=False)  # the cache would write out every protein
class Task:
    """Proteins with their labels, homology partitions and membership of the small set."""

    proteins: list[Protein]
    resident: Calls
    partition: NDArray[np.int64]
    small: Calls

    @classmethod
    def of(cls, table: pd.DataFrame, proteins: list[Protein]) -> "Task":
        return cls(proteins, *(np.array(table[x]) for x in ("resident", "partition", "small_set")))

    def splits(self, small: bool) -> list[Split]:
        """Test all of each partition, and train on the rest, or on the rest of the small set."""
        tests = (self.partition == partition for partition in np.unique(self.partition))
        return [Split(*map(np.flatnonzero, (~x & (self.small | (not small)), x))) for x in tests]


def papers_setting(**changes: Any) -> Setting:
    descriptor, classifier = PseAAC(), VotingSVM()
    settings = parse_settings(preset("miao2019").settings)
    apply_settings(settings, {"pseaac": descriptor, "voting-svm": classifier})
    return descriptor.set_params(**changes), classifier


class Methods:
    """Each result is kept in `memory`."""

    def __init__(self, memory: Memory, cpus: int | None) -> None:
        self._search = memory.cache(_search, ignore=["cpus"])
        self._vote, self.erpred = memory.cache(_vote), memory.cache(_erpred)
        self._cpus = cpus

    def searches(self, task: Task, **changes: Any) -> list[Search]:
        """One for each partition, on the small set without it. The others are the inner folds."""
        space = PAPER_SPACE._replace(**changes)
        return [
            self._search(
                [task.proteins[row] for row in train],
                task.resident[train],
                task.partition[train],
                space,
                self._cpus,
            )
            for train, _, _ in task.splits(small=True)
        ]

    def miao(self, task: Task, small: bool) -> dict[str, Calls]:
        """The paper's method at its own setting and tuned, each with and without its weights."""
        folds = len(task.splits(small))
        variants = {
            "preset": [papers_setting()] * folds,
            "preset, k = 0": [papers_setting(k=0)] * folds,
            "tuned": list(map(_chosen, self.searches(task))),
            "tuned, k = 0": list(map(_chosen, self.searches(task, k=(0.0,)))),
            "tuned, steep k": list(map(_chosen, self.searches(task, k=STEEP_K))),
        }
        return {name: self._vote(task, settings, small) for name, settings in variants.items()}


def _chosen(found: Search) -> Setting:
    return PseAAC(**found.descriptor), VotingSVM(**found.classifier)


def _search(
    proteins: list[Protein], y: Calls, groups: NDArray[np.int64], space: Space, cpus: int | None
) -> Search:
    parts = {"descriptor": PseAAC(), "classifier": VotingSVM()}
    return search(proteins, y, groups, **parts, space=space, cpus=cpus)


def _vote(task: Task, settings: list[Setting], small: bool) -> Calls:
    """A protein that a setting cannot describe is not trained on, and is called no resident."""
    calls, matrices = np.zeros(len(task.proteins), bool), {}
    for (descriptor, svm), split in zip(settings, task.splits(small), strict=True):
        if (key := repr(descriptor)) not in matrices:
            values = (descriptor.describe(protein).values for protein in task.proteins)
            empty = np.zeros(len(descriptor.columns))
            matrices = {key: np.array([empty if x is None else x for x in values])}
        matrix = matrices[key]
        usable = Split(*(rows[matrix[rows].any(1)] for rows in split[:2]))
        scores = out_of_fold_scores(matrix, task.resident, [usable], svm.c, svm.gamma, svm.w)
        calls |= scores.ravel() > 0.5
    return calls


def _erpred(task: Task, small: bool) -> Calls:
    matrix, calls = SplitComposition().transform(task.proteins), np.zeros(len(task.proteins), bool)
    for (few, _, _), (train, test, _) in zip(task.splits(True), task.splits(small), strict=True):
        model = SVM(balanced=True).fit(matrix[few], task.resident[few], task.partition[few])
        if not small:  # more rows than SVM takes, so libsvm trains at the setting that it chose
            machine = SVC(C=model.c_, gamma=model.gamma_, class_weight="balanced")
            model = make_pipeline(MinMaxScaler(), machine).fit(matrix[train], task.resident[train])
        calls[test] = model.predict(matrix[test])
    return calls
