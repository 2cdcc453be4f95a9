"""The plain data of one run of `evaluate`. Arrays have a row for each scored protein."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate.evaluation.protocols import in_order
from cellocate.protein import Protein


class Role(StrEnum):
    """Why a model is in the comparison. One model may have several roles."""

    ASKED = "asked"
    ALONE = "alone"
    PAIR = "pair"
    TRIPLE = "triple"
    QUADRUPLE = "quadruple"
    ALL = "all"
    BEST_SET = "best_set"
    """Each fold chose its set of descriptors without its own proteins."""
    SEQUENCE = "sequence"
    """The baseline that each model with the role FUSED is tested against."""
    FUSED = "sequence_plus_structure"


@dataclass(frozen=True, eq=False)
class Result:
    """What one model said of proteins that it was not trained on."""

    descriptors: tuple[str, ...]
    """Names of descriptors and tables. For the nested best set: those that it chose among."""
    classifier: str
    fusion: str | None
    """As on the command line; None for one descriptor."""
    roles: frozenset[Role]
    scores: NDArray[np.floating[Any]]
    """Shape (n, classes): probabilities, or shares of votes."""
    calls: NDArray[np.bool_]
    """Shape (n, classes). A single-label task has one call in each row."""
    choices: Sequence[Mapping[str, Any]] = ()
    """What each fold chose, in order of fold: numbers, text, and lists or mappings of them.

    Any key is shown. The report knows `kernel_weight` (of the sequence kernel), `descriptors`
    (the nested best set) and `pseaac.k`.
    """

    @property
    def method(self) -> str:
        """Such as "forest, vote"."""
        return ", ".join(filter(None, [self.classifier, self.fusion]))

    @property
    def name(self) -> str:
        """Such as "gauss + surface (forest, vote)"."""
        what = "nested best set" if Role.BEST_SET in self.roles else " + ".join(self.descriptors)
        return f"{what} ({self.method})"


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The proteins, their true classes, and every model that was compared on them."""

    protocol: str
    """Whole sentences: how the proteins were split, and what was tuned on which of them."""
    ids: Sequence[str]
    classes: Sequence[str]
    truth: NDArray[np.bool_]
    """Shape (n, classes). A single-label task has one class in each row."""
    results: Sequence[Result]
    """Exactly one has the role ASKED, and at most one the role SEQUENCE."""
    multi_label: bool = False
    folds: NDArray[Any] | None = None
    """Shape (n,): each protein's fold, a number or text. None for a jackknife or a test set."""
    groups: NDArray[Any] | None = None
    """Shape (n,): homology clusters, which the bootstrap keeps whole. None: one a protein."""
    positive: str | None = None
    """Of two classes, the one to be found. None: the rarer."""
    features: Mapping[str, NDArray[np.floating[Any]]] = field(default_factory=dict)
    """Each descriptor's matrix, shape (n, columns), for display only."""
    proteins: Sequence[Protein] = ()
    """In the order of `ids`, for pictures of their structures; may be empty."""
    by_k: Mapping[float, Mapping[str, float]] = field(default_factory=dict)
    """From a search over pseaac's k: inner `sensitivity`, `specificity`, `accuracy` and `mcc`."""
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The ids that were not scored, under the reason in words."""
    warnings: Sequence[str] = ()

    def __post_init__(self) -> None:
        shape = (len(self.ids), len(self.classes))
        tables = [self.truth, *(x for r in self.results for x in (r.scores, r.calls))]
        if any(table.shape != shape for table in tables):
            raise ValueError(f"the truth, scores and calls must all have the shape {shape}")
        if len(self.having(Role.ASKED)) != 1 or len(self.having(Role.SEQUENCE)) > 1:
            raise ValueError("one result must have the role ASKED, and at most one SEQUENCE")

    def having(self, *roles: Role) -> list[Result]:
        """The results that have any of these roles."""
        return [result for result in self.results if not result.roles.isdisjoint(roles)]

    @property
    def asked(self) -> Result:
        """The model that the user asked for."""
        return self.having(Role.ASKED)[0]

    @property
    def fold_names(self) -> list[Any]:
        """Each fold once, in the order of a result's `choices`."""
        return [] if self.folds is None else in_order(self.folds.tolist())

    @property
    def positive_column(self) -> int | None:
        """The column of the class to be found, or None unless the task is one of two classes."""
        if self.multi_label or len(self.classes) != 2:
            return None
        if self.positive is not None:
            return list(self.classes).index(self.positive)
        return int(self.truth[:, 1].sum() <= self.truth[:, 0].sum())
