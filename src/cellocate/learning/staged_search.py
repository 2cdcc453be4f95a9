"""Choose the parameters of `pseaac` and the voting SVM together, on inner folds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from cellocate.descriptors.base import as_proteins
from cellocate.descriptors.sequence.pseaac import PAPER_K, PseAAC, check_parameters, combine, terms
from cellocate.errors import InputError
from cellocate.learning.classifiers import ensemble, voting_svm
from cellocate.learning.classifiers.base import Floats, make_splits
from cellocate.learning.classifiers.tuning import grid
from cellocate.learning.classifiers.voting_svm import VotingSVM
from cellocate.learning.folds import encode_labels
from cellocate.parallel import map_ordered
from cellocate.protein import Protein

FINALISTS = 10
METRICS = ("sensitivity", "specificity", "accuracy", "mcc")

Trial: TypeAlias = dict[str, float]
"""k, lags, omega, gamma, w and c, and their METRICS over the inner folds."""
_Grids: TypeAlias = dict[str, list[float]]

# In the order of the axes of `out_of_fold_scores`.
_SVM_GRIDS = ("gamma", "w", "c")


class Space(NamedTuple):
    """The descriptor's settings to try. By default, the paper's 1,805."""

    k: Sequence[float] = PAPER_K
    lags: Sequence[int] = range(2, 21)
    omega: Sequence[float] = tuple((np.arange(1, 20) / 20).tolist())

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Space":
        """The paper's, except where one value or several are `given`. Checks them."""
        space = cls(**{name: tuple(np.ravel(np.array(x, object))) for name, x in given.items()})
        if not all(space):
            raise InputError("the search needs one or more values each of k, lambda and omega")
        for setting in product(*space):
            check_parameters(*setting)
        return space


PAPER_SPACE = Space()


@dataclass(frozen=True)
class Search:
    """Each stage has one trial for each descriptor setting: that of its best SVM setting."""

    first: list[Trial]
    final: list[Trial]
    """The finalists. An exhaustive search has one stage, so all."""

    @property
    def best(self) -> Trial:
        return _best(self.final)

    @property
    def descriptor(self) -> Trial:
        """For `PseAAC.set_params`."""
        return {name: self.best[name] for name in Space._fields}

    @property
    def classifier(self) -> Trial:
        """For `VotingSVM.set_params`."""
        return {name: self.best[name] for name in _SVM_GRIDS}

    def by_k(self) -> dict[float, Trial]:
        """The metrics of the first stage's best trial at each k. Being maxima, they flatter."""
        ks = dict.fromkeys(trial["k"] for trial in self.first)
        best = {k: _best(trial for trial in self.first if trial["k"] == k) for k in ks}
        return {k: {name: trial[name] for name in METRICS} for k, trial in best.items()}


def search(
    proteins: Iterable[Protein],
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    descriptor: PseAAC,
    classifier: VotingSVM,
    exhaustive: bool = False,
    space: Space = PAPER_SPACE,
    cpus: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Search:
    """Find the setting of the best MCC over five folds that keep `groups` whole.

    Every setting of `space` is tried at one neutral SVM setting, and the best ten on the whole grid
    of c, γ and w that `classifier` holds; `exhaustive` tries all on the whole grid. Give this
    training proteins only. Those too short for the greatest λ are left out. The amounts that
    `progress` is called with sum to 1.
    """
    proteins = as_proteins(proteins)
    usable = np.array([not p.problem and len(p.sequence) > max(space.lags) for p in proteins], bool)
    classes, targets = encode_labels(y)
    positive = targets[usable, voting_svm.positive_class(classes, targets, classifier.positive)]
    if min(positive.sum(), (~positive).sum()) < 2:
        raise InputError(
            f"the search needs two proteins of each class with over {max(space.lags)} residues"
        )
    groups = None if groups is None else np.asarray(groups)[usable]
    splits = make_splits(positive, groups, seed=classifier.seed)
    kept = [protein for protein, use in zip(proteins, usable, strict=True) if use]
    stacks = {k: _stacked_terms(kept, k, max(space.lags), descriptor.cross) for k in space.k}

    def attempt(setting: Trial, grids: _Grids | None) -> Trial | None:
        composition, factors = stacks[setting["k"]]
        matrix = combine(composition, factors[:, : int(setting["lags"])], setting["omega"])
        if np.isnan(matrix[:, 0]).any():  # this setting cannot describe every protein
            return None
        grids = grids or _neutral_svm(matrix, classifier.standardize)
        scores = ensemble.out_of_fold_scores(
            matrix,
            positive,
            splits,
            *(grids[name] for name in ("c", "gamma", "w")),
            standardize=classifier.standardize,
            seed=classifier.seed,
        )
        return setting | _best_svm(scores, positive, grids)

    def stage(settings: list[Trial], grids: _Grids | None, share: float) -> list[Trial]:
        trials = []
        for trial in map_ordered(lambda setting: attempt(setting, grids), settings, cpus=cpus):
            trials += [trial] if trial else []
            progress(share / len(settings))
        if not trials:
            raise InputError("no setting of the search can describe every protein")
        return trials

    settings = [dict(zip(Space._fields, values, strict=True)) for values in product(*space)]
    whole = {name: grid(name, getattr(classifier, name)).tolist() for name in _SVM_GRIDS}
    with threadpool_limits(1):  # settings are the unit of parallel work
        if exhaustive:
            return Search(trials := stage(settings, whole, 1), trials)
        first = stage(settings, None, 0.9)
        finalists = sorted(first, key=lambda trial: -trial["mcc"])[:FINALISTS]
        return Search(first, stage(finalists, whole, 0.1))


def mean_by_k(searches: Iterable[Search]) -> dict[float, Trial]:
    """`Search.by_k`, averaged over the outer folds."""
    each = [found.by_k() for found in searches]
    return {
        k: {name: float(np.mean([x[k][name] for x in each if k in x])) for name in METRICS}
        for k in sorted({k for x in each for k in x})
    }


def _stacked_terms(
    proteins: list[Protein], k: float, lags: int, cross: bool
) -> tuple[Floats, Floats]:
    compositions, factors = zip(*(terms(p, k, lags, cross) for p in proteins), strict=True)
    return np.array(compositions), np.array(factors)


def _neutral_svm(matrix: Floats, standardize: bool) -> _Grids:
    """A kernel as wide as the data, so that no setting wins by the scale of its values alone."""
    spread = matrix.shape[1] if standardize else float(matrix.var(0).sum())
    return {"gamma": [1 / max(spread, 1e-9)], "w": [1.0], "c": [1.0]}


def _best_svm(scores: Floats, positive: NDArray[np.bool_], grids: _Grids) -> Trial:
    merits = ensemble.mcc(scores, positive)
    place = np.unravel_index(merits.argmax(), merits.shape)
    right = (scores[place] > 0.5) == positive
    metrics = right[positive].mean(), right[~positive].mean(), right.mean(), merits[place]
    setting = {name: grids[name][index] for name, index in zip(_SVM_GRIDS, place, strict=True)}
    return setting | dict(zip(METRICS, map(float, metrics), strict=True))


def _best(trials: Iterable[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial["mcc"])
