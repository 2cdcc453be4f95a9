"""From proteins to their classes: descriptors, selection, classifiers and fusion, as one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cellocate.descriptors import descriptor_class
from cellocate.descriptors.base import Descriptor, as_proteins
from cellocate.descriptors.extraction import describe_protein, split_names
from cellocate.errors import InputError
from cellocate.learning import CLASSIFIERS, fusion
from cellocate.learning.blocks import Reduction
from cellocate.learning.classifiers.base import INNER_FOLDS, Classifier, Floats
from cellocate.learning.described import Described, describe, has_values
from cellocate.learning.fusion import Design, Layout
from cellocate.learning.workbench import (
    MULTI_KERNEL,
    Kit,
    Workbench,
    make_classifier,
    multi_kernel_like,
)
from cellocate.protein import Protein

SELECTED = ("contacts", "cnn")
"""The descriptors that go through selection unless `select` names others."""
SEARCHES = ("staged", "exhaustive")


class Outcome(NamedTuple):
    """What a model says of one protein."""

    scores: Floats | None
    """One for each of `classes_`, or None if the protein cannot be used."""
    called: tuple[Any, ...]
    notes: tuple[str, ...]
    """Why there are no scores, or what a user should know about them."""


class Localizer(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier of proteins, for single-label and multi-label tasks.

    `descriptors` are names, or instances by name; `classifier` is a name or an instance. `fusion`
    is by default "multi-kernel" for an SVM on both sequence and structure, else "weighted-vote";
    `kernels` is the former's `MultiKernelSVM`. `select` names the descriptors that go through
    stepwise selection. `search`, "staged" or "exhaustive", tunes pseaac together with voting-svm;
    `space` gives it other values of k, lags or omega to try.

    Everything is tuned on inner folds, for each of which whatever reads labels is fitted anew.
    Where a protein lacks a descriptor, that descriptor abstains from a vote, and takes the training
    mean in a concatenation or a kernel.
    """

    classes_: NDArray[Any]
    thresholds_: Floats | None
    """Where each class of a multi-label task is called."""
    descriptors_: dict[str, Descriptor]
    reductions_: dict[str, tuple[Any, ...]]
    """Each descriptor's `Reduction`."""
    members_: list[tuple[Layout, Classifier]]
    weights_: Floats
    """Each member's share of the vote."""
    inner_f1_: float
    """The macro-F1 on the inner folds, which also chose the settings and so flatter them."""

    def __init__(
        self,
        descriptors: str | Sequence[str] | Mapping[str, Descriptor] = (),
        classifier: str | Classifier = "svm",
        fusion: str | None = None,
        *,
        select: Sequence[str] | None = None,
        kernels: Classifier | None = None,
        search: str | None = None,
        space: dict[str, Any] | None = None,
        inner_folds: int = INNER_FOLDS,
        seed: int = 0,
        cpus: int | None = None,
    ) -> None:
        self.descriptors = descriptors
        self.classifier = classifier
        self.fusion = fusion
        self.select = select
        self.kernels = kernels
        self.search = search
        self.space = space
        self.inner_folds = inner_folds
        self.seed = seed
        self.cpus = cpus

    def plan(self) -> tuple[Design, Kit]:
        """What `fit` will build, and from which parts. Raises InputError if they do not fit."""
        if isinstance(self.descriptors, Mapping):
            descriptors = dict(self.descriptors)
        else:
            names = split_names(self.descriptors) if self.descriptors else ()
            descriptors = {name: descriptor_class(name)() for name in names}
        classifier = self.classifier
        if isinstance(classifier, str):
            classifier = make_classifier(classifier, self.seed)
        kind = type(classifier).__name__
        name = next((x for x, place in CLASSIFIERS.items() if place.endswith(f":{kind}")), kind)
        fusion.layouts(Design(tuple(descriptors), name, self.fusion), descriptors)
        # In a vote, weak descriptors drag a strong one down; a kernel's weight can go to 0.
        mixed = name == "svm" and len({x.evidence for x in descriptors.values()}) > 1
        default = MULTI_KERNEL if mixed else "weighted-vote"
        how = (self.fusion or default) if len(descriptors) > 1 else None
        design = Design(tuple(descriptors), name, how)
        if self.search not in (None, *SEARCHES):
            raise InputError(f"unknown search {self.search!r}: choose {' or '.join(SEARCHES)}")
        if self.search and design != (("pseaac",), "voting-svm", None):
            raise InputError("--search tunes pseaac with voting-svm, and needs just those two")
        if unknown := [x for x in self.select or () if x not in descriptors]:
            raise InputError(f"--select names {unknown[0]}, which is not among the descriptors")
        classifiers = {name: classifier}
        if name == "svm":
            classifiers[MULTI_KERNEL] = self.kernels or multi_kernel_like(classifier)
        select = SELECTED if self.select is None else self.select
        options = self.search, self.inner_folds, self.seed, self.cpus, self.space
        return design, Kit(descriptors, classifiers, select, *options)

    def fit(
        self,
        X: Iterable[Protein] | Described,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        classes: Sequence[str] | None = None,
    ) -> Self:
        """Learn from labels `y`: 1-D, or a 0/1 matrix whose columns `classes` may name.

        Inner folds keep `groups` whole; pass `clusters.cluster` of the sequences.
        """
        design, kit = self.plan()
        ahead = {} if kit.search else kit.descriptors
        given = X if isinstance(X, Described) else describe(as_proteins(X), ahead, cpus=self.cpus)
        bench = Workbench(kit, given, y, groups)
        if classes is not None and len(classes) != len(bench.classes):
            raise InputError(f"the labels have {len(bench.classes)} classes, not {len(classes)}")
        members, self.weights_, self.thresholds_, self.inner_f1_ = bench.model(design)
        self.classes_ = bench.classes if classes is None else np.array(classes)
        self.members_ = [(member.layout, bench.classifiers[member]) for member in members]
        self.descriptors_ = {name: bench.fitted[name].descriptor for name in design.descriptors}
        self.reductions_ = {
            name: tuple(bench.block(name, design.classifier).reduction)
            for name in design.descriptors
        }
        return self

    def classify(self, proteins: Iterable[Protein]) -> list[Outcome]:
        """An outcome for every protein, usable or not. Several threads may call this at once."""
        check_is_fitted(self)
        proteins = as_proteins(proteins)
        values, notes = self._describe(proteins)
        present = {name: has_values(matrix) for name, matrix in values.items()}
        usable = fusion.informed((tuple(values),), present, len(proteins))
        if not values:  # the classifier reads the sequences itself
            usable = np.array([not protein.problem for protein in proteins], bool)
            notes = [(protein.problem,) if protein.problem else () for protein in proteins]
        outcomes = [Outcome(None, (), said) for said in notes]
        if len(rows := np.flatnonzero(usable)):
            scores = self._score(Described(proteins, values).rows(rows))
            calls = fusion.call(scores, self.thresholds_)
            for row, score, called in zip(rows, scores, calls, strict=True):
                outcomes[row] = Outcome(score, tuple(self.classes_[called].tolist()), notes[row])
        return outcomes

    def predict_proba(self, X: Iterable[Protein]) -> Floats:
        """Shape (proteins, classes). Raises InputError for a protein that `classify` cannot use."""
        proteins = as_proteins(X)
        scores = np.empty((len(proteins), len(self.classes_)))
        for row, protein, outcome in zip(scores, proteins, self.classify(proteins), strict=True):
            if outcome.scores is None:
                raise InputError(f"cannot classify {protein.id}: {'; '.join(outcome.notes)}")
            row[:] = outcome.scores
        return scores

    def predict(self, X: Iterable[Protein]) -> NDArray[Any]:
        """Labels in the form that `fit` was given. Every protein gets at least one."""
        calls = fusion.call(self.predict_proba(X), self.thresholds_)
        return self.classes_[calls.argmax(1)] if self.thresholds_ is None else calls.astype(int)

    def check_parts(self) -> None:
        """Raise an error unless the fitted parts go together, as those from a file may not."""
        classes = (len(self.classes_),)
        shapes: list[tuple[NDArray[Any], tuple[int, ...]]]
        shapes = [(self.classes_, classes), (self.weights_, (len(self.members_),))]
        shapes += [(classifier.classes_, classes) for _, classifier in self.members_]
        shapes += [] if self.thresholds_ is None else [(self.thresholds_, classes)]
        means = {name: Reduction(*parts).means for name, parts in self.reductions_.items()}
        shapes += [(means[name], (len(x.columns),)) for name, x in self.descriptors_.items()]
        if means:  # else the classifier needs its encoder, and checks itself when it has one
            average = Described([Protein("", "")], {name: x[None] for name, x in means.items()})
            shapes.append((self._score(average), (1, *classes)))
        if any(array.shape != shape for array, shape in shapes):
            raise ValueError("its arrays do not fit each other")

    def _describe(self, proteins: list[Protein]) -> tuple[dict[str, Floats], list[tuple[str, ...]]]:
        values = {
            x: np.full((len(proteins), len(r[0])), np.nan) for x, r in self.reductions_.items()
        }
        notes = []
        for row, protein in enumerate(proteins):
            noted, found = describe_protein(self.descriptors_, replace(protein, notes=()))
            notes.append(noted.notes)
            for name in (name for name in values if found[name] is not None):
                values[name][row] = found[name]
        return values, notes

    def _score(self, described: Described) -> Floats:
        proteins, values = described.proteins, described.values
        features = {
            name: Reduction(*self.reductions_[name]).apply(matrix, self.descriptors_[name])
            for name, matrix in values.items()
        }
        present = {name: has_values(matrix) for name, matrix in values.items()}
        scores = [c.predict_proba(fusion.arrange(x, features, proteins)) for x, c in self.members_]
        voters = [fusion.informed(layout, present, len(proteins)) for layout, _ in self.members_]
        return fusion.vote(scores, self.weights_, voters)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.input_tags.two_d_array = False
        return tags
