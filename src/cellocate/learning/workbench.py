"""Train any number of models on one set of proteins, fitting nothing that they share twice."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from cellocate.descriptors.base import Descriptor
from cellocate.errors import InputError
from cellocate.learning import CLASSIFIERS, ESTIMATORS, fusion
from cellocate.learning.blocks import Block, Fitted, Training, Use
from cellocate.learning.calibration import best_threshold
from cellocate.learning.classifiers.base import INNER_FOLDS, Classifier, Floats, Split, make_splits
from cellocate.learning.described import Described, has_values
from cellocate.learning.folds import encode_labels
from cellocate.learning.fusion import Design, Layout

if TYPE_CHECKING:
    from cellocate.learning.staged_search import Search

MULTI_KERNEL = "multi-kernel"
_LEAST_WEIGHT = 1e-6  # so that a vote is defined even if every inner score is 0


def make_classifier(name: str, seed: int = 0) -> Classifier:
    """The classifier that the command line knows by this name, or the multi-kernel SVM."""
    if name not in (*CLASSIFIERS, MULTI_KERNEL):
        raise InputError(f"unknown classifier {name!r}: choose from {', '.join(CLASSIFIERS)}")
    return cast("Classifier", resolve_name(f"cellocate.learning.{ESTIMATORS[name]}")(seed=seed))


def multi_kernel_like(svm: Classifier) -> Classifier:
    """The multi-kernel SVM with the settings that it shares with this SVM."""
    kernels = make_classifier(MULTI_KERNEL, svm.seed)
    kernels.set_params(**{name: getattr(svm, name) for name in ("c", "balanced")})
    return kernels


@dataclass(frozen=True)
class Kit:
    """The unfitted parts, by name, from which designs are built."""

    descriptors: Mapping[str, Descriptor]
    classifiers: Mapping[str, Classifier]
    select: Collection[str] = ()
    """The descriptors that go through stepwise selection."""
    search: str | None = None
    inner_folds: int = INNER_FOLDS
    seed: int = 0
    cpus: int | None = 1
    space: Mapping[str, Any] | None = None
    """Values of k, lags or omega that the search tries in place of the paper's."""


class Member(NamedTuple):
    """One classifier of a model."""

    classifier: str
    layout: Layout


class Model(NamedTuple):
    members: list[Member]
    weights: Floats
    thresholds: Floats | None
    inner_f1: float


class Workbench:
    """Sees only training proteins, so nothing that it learns or chooses can leak."""

    def __init__(
        self, kit: Kit, described: Described, y: ArrayLike, groups: ArrayLike | None = None
    ) -> None:
        self.classes, self.targets = encode_labels(y)
        if len(self.targets) != len(described.proteins):
            raise InputError(f"{len(described.proteins)} proteins, but {len(self.targets)} labels")
        if len(self.classes) < 2:
            raise InputError(f"training needs at least two classes, not {len(self.classes)}")
        self.multi_label = np.ndim(y) == 2
        y = self.targets.astype(int) if self.multi_label else self.classes[self.targets.argmax(1)]
        groups = None if groups is None else np.asarray(groups)
        splits = make_splits(y, groups, kit.inner_folds, kit.seed)
        self.training = Training(described, y, groups, splits)
        self.search: Search | None
        self.kit, self.search = _searched(kit, self.training) if kit.search else (kit, None)
        self.fitted: dict[str, Fitted] = {}
        self.classifiers: dict[Member, Classifier] = {}
        self._by_split: dict[str, list[Fitted]] = {}
        self._blocks: dict[tuple[str, Use], Block] = {}
        self._present: dict[str, Any] = {}

    def model(self, design: Design) -> Model:
        """Train what the design needs, and judge it on the inner folds."""
        name = MULTI_KERNEL if design.fusion == MULTI_KERNEL else design.classifier
        members = [Member(name, x) for x in fusion.layouts(design, self.kit.descriptors)]
        scores = [self._train(member).inner_scores_ for member in members]
        weights = np.ones(len(members))
        if design.fusion == "weighted-vote":
            calls = map(fusion.call, scores, (self.classifiers[m].thresholds_ for m in members))
            weights = np.array([fusion.macro_f1(x, self.targets) + _LEAST_WEIGHT for x in calls])
        voters = [fusion.informed(m.layout, self._present, len(self.targets)) for m in members]
        inner = fusion.vote(scores, weights, voters)
        thresholds = None
        if self.multi_label:
            thresholds = np.array(list(map(best_threshold, inner.T, self.targets.T)))
        inner_f1 = fusion.macro_f1(fusion.call(inner, thresholds), self.targets)
        return Model(members, weights / weights.sum(), thresholds, inner_f1)

    def block(self, name: str, classifier: str) -> Block:
        """A descriptor's features for this classifier."""
        use: Use = "selected" if name in self.kit.select else "all"
        key: tuple[str, Use] = (name, "head" if classifier == "network" else use)
        if name not in self.fitted:
            template, training = self.kit.descriptors[name], self.training
            whole = self.fitted[name] = training.fit(name, template)
            self._present[name] = has_values(whole.values)
            self._by_split[name] = [
                training.refit(template, split.train) if template.supervised else whole
                for split in training.splits
            ]
        if key not in self._blocks:
            self._blocks[key] = self.training.block(self.fitted[name], self._by_split[name], key[1])
        return self._blocks[key]

    def _train(self, member: Member) -> Classifier:
        if member not in self.classifiers:
            training, proteins = self.training, self.training.described.proteins
            blocks = {x: self.block(x, member.classifier) for part in member.layout for x in part}
            whole = {name: block.features for name, block in blocks.items()}
            splits = []
            for i, (train, test, _) in enumerate(training.splits):
                own = {name: b.by_split[i] for name, b in blocks.items() if b.by_split}
                features = fusion.arrange(member.layout, whole | own, proteins) if own else None
                splits.append(Split(train, test, features))
            given = fusion.arrange(member.layout, whole, proteins)
            classifier = clone(self.kit.classifiers[member.classifier])
            self.classifiers[member] = classifier.fit(given, training.y, training.groups, splits)
        return self.classifiers[member]


def _searched(kit: Kit, training: Training) -> tuple[Kit, Search]:
    """The kit with the parameters of pseaac and voting-svm that do best on inner folds."""
    from cellocate.learning.staged_search import Space, search

    descriptor, classifier = clone(kit.descriptors["pseaac"]), clone(kit.classifiers["voting-svm"])
    found = search(
        training.described.proteins,
        training.y,
        training.groups,
        descriptor=descriptor,
        classifier=classifier,
        exhaustive=kit.search == "exhaustive",
        space=Space.of(kit.space or {}),
        cpus=kit.cpus,
    )
    descriptors = {"pseaac": descriptor.set_params(**found.descriptor)}
    classifiers = {"voting-svm": classifier.set_params(**found.classifier)}
    return replace(kit, descriptors=descriptors, classifiers=classifiers), found
