"""How descriptors are dealt to classifiers, and how the classifiers' scores are joined."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellocate.descriptors.base import Descriptor
from cellocate.errors import InputError
from cellocate.learning import FUSIONS
from cellocate.learning.calibration import at_least_one
from cellocate.learning.classifiers.base import Floats, Targets, joined
from cellocate.protein import Protein

KINDS = ("sequence", "structure")

Layout: TypeAlias = tuple[tuple[str, ...], ...]
"""What one classifier reads: for each block of its input, the descriptors side by side in it."""


class Design(NamedTuple):
    """A model, in the names of the command line. One descriptor needs no fusion."""

    descriptors: tuple[str, ...]
    classifier: str
    fusion: str | None = None


def layouts(design: Design, descriptors: Mapping[str, Descriptor]) -> list[Layout]:
    """One layout for each classifier that the design trains. Raises InputError if it cannot be."""
    names, classifier, fusion = design
    if fusion not in (None, *FUSIONS):
        raise InputError(f"unknown fusion {fusion!r}: choose from {', '.join(FUSIONS)}")
    if classifier == "attention":
        if names or fusion:
            raise InputError(
                "attention reads sequences itself: give no descriptor, table or fusion"
            )
        return [()]
    if not names:
        raise InputError("name at least one descriptor")
    if classifier == "network":
        if others := [name for name in names if not hasattr(descriptors[name], "classify")]:
            raise InputError(f"--classifier network is for cnn and graph, not {', '.join(others)}")
        if fusion == "concatenate":
            raise InputError(
                "each network classifies by itself: use --fusion vote or weighted-vote"
            )
    if fusion == "multi-kernel":
        blocks = tuple(of_kind(kind, names, descriptors) for kind in KINDS)
        if classifier != "svm":
            raise InputError(f"multi-kernel needs --classifier svm; {classifier} can concatenate")
        if not all(blocks):
            raise InputError(
                "multi-kernel needs descriptors of both sequence and structure "
                "(a table of structure features is given with --structure-table)"
            )
        return [blocks]
    return [(names,)] if fusion == "concatenate" else [((name,),) for name in names]


def of_kind(
    kind: str, names: Sequence[str], descriptors: Mapping[str, Descriptor]
) -> tuple[str, ...]:
    """The names whose evidence is "sequence", or "structure"."""
    return tuple(name for name in names if descriptors[name].evidence == kind)


def arrange(layout: Layout, features: Mapping[str, Floats], proteins: Sequence[Protein]) -> Any:
    """A classifier's input. One that has no descriptors reads the proteins."""
    return tuple(joined(tuple(features[name] for name in block)) for block in layout) or proteins


def informed(
    layout: Layout, present: Mapping[str, NDArray[np.bool_]], rows: int
) -> NDArray[np.bool_]:
    """The rows for which a classifier has anything to read."""
    masks = [present[name] for block in layout for name in block]
    return np.asarray(np.any(masks, axis=0)) if masks else np.ones(rows, bool)


def vote(scores: Sequence[Floats], weights: Floats, voters: Sequence[NDArray[np.bool_]]) -> Floats:
    """The weighted mean of classifiers' scores. Each abstains on the rows where it is no voter.

    >>> scores = np.array([[[1.0, 0.0], [1.0, 0.0]], [[0.0, 1.0], [0.0, 1.0]]])
    >>> vote(scores, np.array([3, 1]), np.array([[True, False], [True, True]])).tolist()
    [[0.75, 0.25], [0.0, 1.0]]
    """
    masks = np.array(voters)
    shares = weights[:, None] * (masks | ~masks.any(0))
    return np.asarray(np.einsum("mr,mrc->rc", shares / shares.sum(0), np.array(scores)))


def call(scores: Floats, thresholds: Floats | None) -> Targets:
    """The classes that are called: the best one or, with thresholds, at least one."""
    if thresholds is None:
        return np.asarray(scores.argmax(1)[:, None] == np.arange(scores.shape[1]))
    return at_least_one(scores, thresholds)


def macro_f1(calls: Targets, targets: Targets) -> float:
    """The criterion by which inner folds weigh and choose models."""
    either = np.maximum(calls.sum(0) + targets.sum(0), 1)
    return float((2 * (calls & targets).sum(0) / either).mean())
