"""One descriptor's columns as a classifier gets them: fitted, completed and selected."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from cellocate.descriptors.base import Descriptor
from cellocate.errors import InputError
from cellocate.learning.classifiers.base import Floats, Split, Targets
from cellocate.learning.described import Described, allowing_gaps, has_values
from cellocate.learning.folds import encode_labels
from cellocate.learning.fusion import call, macro_f1
from cellocate.learning.selection import Stepwise

Use: TypeAlias = Literal["all", "selected", "head"]
"""What is taken from a descriptor: its columns, some of them, or its network's probabilities."""


class Reduction(NamedTuple):
    """How a descriptor's values become a classifier's input."""

    means: Floats
    """The training proteins' mean, which stands in for a missing value."""
    kept: NDArray[np.intp] | None = None
    """The selected columns; None for all."""
    head: NDArray[np.bool_] | None = None
    """To classify by the network's head: which of the task's classes it has seen."""

    def apply(self, values: Floats, descriptor: Any) -> Floats:
        if not (known := np.isfinite(values)).all():
            values = np.where(known, values, self.means)
        if self.head is None:
            return values if self.kept is None else values[:, self.kept]
        scores = np.zeros((len(values), len(self.head)))
        scores[:, self.head] = descriptor.classify(values)
        return scores


class Fitted(NamedTuple):
    """A descriptor fitted on some training rows, and its values for all of them."""

    descriptor: Descriptor
    values: Floats


class Block(NamedTuple):
    reduction: Reduction
    features: Floats
    by_split: list[Floats] | None
    """The same as learned without each inner fold; None if no label had a part in it."""


@dataclass(frozen=True)
class Training:
    """Labelled proteins and their inner folds."""

    described: Described
    y: NDArray[Any]
    groups: NDArray[Any] | None
    splits: Sequence[Split]

    def fit(self, name: str, template: Descriptor) -> Fitted:
        """Fit a copy of the descriptor on all rows."""
        if name in self.described.values:
            proteins = self.described.proteins
            fitted = Fitted(clone(template).fit(proteins), self.described.values[name])
        elif hasattr(template, "variants"):
            variants = template.variants(self.described.proteins)
            each = (Fitted(x, self.described.matrix(name, x)) for x in variants)
            fitted = max(each, key=lambda variant: self._quick_score(variant.values))
        else:
            fitted = self.refit(template, np.arange(len(self.y)))
        if not has_values(fitted.values).any():
            raise InputError(f"no training protein has values for {name}")
        return fitted

    def refit(self, template: Descriptor, train: NDArray[np.intp]) -> Fitted:
        """Fit a copy on the rows `train`; it describes the others as it would new proteins."""
        descriptor, proteins = clone(template), self.described.proteins
        groups = None if self.groups is None else self.groups[train]
        with allowing_gaps():
            own = descriptor.fit_transform([proteins[i] for i in train], self.y[train], groups)
            values = np.empty((len(proteins), own.shape[1]))
            values[train] = own
            if len(others := np.setdiff1d(np.arange(len(proteins)), train)):
                values[others] = descriptor.transform([proteins[i] for i in others])
        return Fitted(descriptor, values)

    def block(self, whole: Fitted, by_split: Sequence[Fitted], use: Use) -> Block:
        """`by_split` has the descriptor of each inner fold, which differs if it is supervised."""
        reduction = self._reduction(whole, np.arange(len(self.y)), use)
        features = reduction.apply(whole.values, whole.descriptor)
        if use == "all" and not whole.descriptor.supervised:
            return Block(reduction, features, None)
        own = [
            self._reduction(fitted, split.train, use).apply(fitted.values, fitted.descriptor)
            for fitted, split in zip(by_split, self.splits, strict=True)
        ]
        return Block(reduction, features, own)

    def _reduction(self, fitted: Fitted, train: NDArray[np.intp], use: Use) -> Reduction:
        plain = Reduction(_means(fitted.values[train]))
        if use == "head":
            seen = np.asarray(self._targets[train].any(0) | (self.y.ndim == 2))
            return plain._replace(head=seen)
        rows = train[has_values(fitted.values[train])]
        if use == "all" or len(np.unique(self.y[rows], axis=0)) < 2:
            return plain
        stepwise = Stepwise(blocks=fitted.descriptor.selection_blocks)
        stepwise.fit(plain.apply(fitted.values[rows], fitted.descriptor), self.y[rows])
        return plain._replace(kept=stepwise.selected_)

    def _quick_score(self, values: Floats) -> float:
        """The inner macro-F1 of a class-balanced ridge regression, which takes milliseconds."""
        features = Reduction(_means(values)).apply(values, None)
        features = (features - features.mean(0)) / np.maximum(features.std(0), 1e-12)
        targets = self._targets
        scores = np.zeros(targets.shape)
        for train, test, _ in self.splits:
            x, shares = features[train], targets[train].mean(0)
            centred = (targets[train] - shares) / np.sqrt(np.maximum(shares * (1 - shares), 1e-12))
            ridge = x.T @ x + np.eye(x.shape[1]) * x.shape[1]
            scores[test] = features[test] @ np.linalg.solve(ridge, x.T @ centred)
        return macro_f1(scores > 0 if self.y.ndim == 2 else call(scores, None), targets)

    @property
    def _targets(self) -> Targets:
        return encode_labels(self.y)[1]


def _means(values: Floats) -> Floats:
    known = np.isfinite(values)
    return np.asarray(values.sum(0, where=known) / np.maximum(known.sum(0), 1))
