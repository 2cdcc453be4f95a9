"""Voting SVMs for two classes of unequal size (Miao et al. 2019)."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array
from sklearn.utils import Tags

from cellocate.errors import InputError
from cellocate.learning.classifiers import kernels
from cellocate.learning.classifiers.base import (
    Blocks,
    Classifier,
    Features,
    Floats,
    Split,
    Targets,
    as_blocks,
    joined,
)
from cellocate.learning.classifiers.ensemble import (
    Rows,
    Votes,
    gram_of,
    leave_one_out,
    mcc,
    member_weights,
    out_of_fold_scores,
    partition,
    scaling_of,
    solve_member,
)
from cellocate.learning.classifiers.kernels import Scaling
from cellocate.learning.classifiers.tuning import Grid, by_features, grid
from cellocate.learning.folds import encode_labels

COSTS = tuple(10.0**power for power in range(-1, 5))
GAMMAS = tuple(10.0**power for power in range(-3, 4))
RATIOS = (0.8, 1.0, 1.2, 1.5, 2.0)


class VotingSVM(Classifier):
    """Each member trains on all the positives and its own part of the negatives; the majority wins.

    `positive` names the positive class, by default the rarer one; its cost is `c` × `w`. Of grids,
    the setting of the best inner MCC is used. `predict_proba` gives `Votes.score`.
    """

    positive_: Any
    c_: float
    gamma_: float
    w_: float
    scaling_: tuple[Floats, Floats]
    vectors_: Floats
    coefficients_: tuple[Floats, tuple[Rows, Rows]]
    """Values, and for each its support vector and member."""
    biases_: Floats

    def __init__(
        self,
        c: Grid = COSTS,
        gamma: Grid = GAMMAS,
        w: Grid = RATIOS,
        standardize: bool = False,
        positive: str | int | None = None,
        seed: int = 0,
    ) -> None:
        self.c = c
        self.gamma = gamma
        self.w = w
        self.standardize = standardize
        self.positive = positive
        self.seed = seed

    def votes(self, X: Features) -> Votes:
        """The members' votes for `positive_`."""
        return self._votes(self._like_training(X))

    def jackknife(self, X: Features, y: ArrayLike) -> Votes:
        """Each row's votes from the ensemble trained without it, on one partition of all rows.

        The setting is the fixed one or else, optimistically, the one that `fit` chose.
        """
        classes, targets = encode_labels(y)
        positive = targets[:, positive_class(classes, targets, self.positive)]
        matrix = joined(as_blocks(X, len(targets)))
        return leave_one_out(
            matrix, positive, *self._setting(), standardize=self.standardize, seed=self.seed
        )

    def _setting(self) -> tuple[float, float, float]:
        grids = [grid(name, getattr(self, name)) for name in ("c", "gamma", "w")]
        if all(len(values) == 1 for values in grids):
            return grids[0][0], grids[1][0], grids[2][0]
        if not hasattr(self, "c_"):
            raise InputError("the jackknife needs one value each of c, gamma and w, or a fit first")
        return self.c_, self.gamma_, self.w_

    def _fit(self, blocks: Blocks, targets: Targets, splits: list[Split]) -> Floats:
        if self.multilabel_:
            raise InputError("the voting SVM takes one label for each protein")
        column = positive_class(self.classes_, targets, self.positive)
        self.positive_, positive = self.classes_[column].item(), targets[:, column]
        members = partition(positive, self.seed)
        grids = {name: grid(name, getattr(self, name)).tolist() for name in ("gamma", "w", "c")}
        options = {"standardize": self.standardize, "seed": self.seed, **grids}
        scores = np.sum(
            [
                out_of_fold_scores(joined(x), positive, own, **options)
                for x, own in by_features(splits)
            ],
            axis=0,
        ).reshape(-1, len(positive))
        best = mcc(scores, positive).argmax()
        self.gamma_, self.w_, self.c_ = list(product(*grids.values()))[best]

        scaling = scaling_of(matrix := joined(blocks), self.standardize)
        scaled = scaling(matrix)
        solved = [
            solve_member(
                gram_of(scaled[rows], self.gamma_),
                member_weights(positive[rows], self.w_),
                [self.c_],
            )
            for rows in members
        ]
        values = np.concatenate([path[0] for path, _ in solved])
        owners = np.repeat(np.arange(len(members)), list(map(len, members)))[values != 0]
        support, places = np.unique(np.concatenate(members)[values != 0], return_inverse=True)
        self.scaling_, self.vectors_ = (scaling.centre, scaling.factors), scaled[support]
        self.coefficients_ = values[values != 0], (places, owners)
        self.biases_ = np.concatenate([biases for _, biases in solved])
        return self._by_class(scores[best])

    def _votes(self, blocks: Blocks) -> Votes:
        rows = Scaling(*self.scaling_)(joined(blocks))
        coefficients = coo_array(self.coefficients_, (len(self.vectors_), len(self.biases_)))
        sums = kernels.expansion(rows, self.vectors_, self.gamma_, coefficients.tocsr())
        return Votes.of(sums + self.biases_)

    def _score(self, blocks: Blocks) -> Floats:
        return self._by_class(self._votes(blocks).score)

    def _by_class(self, scores: Floats) -> Floats:
        return np.where(self.classes_ == self.positive_, scores[:, None], 1 - scores[:, None])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = tags.classifier_tags.multi_label = False
        return tags


def positive_class(classes: NDArray[Any], targets: Targets, named: object = None) -> int:
    """The column of the class that is `named`, or else of the rarer, or else of the second."""
    if len(classes) != 2 or (targets.sum(1) != 1).any():
        raise InputError(
            f"the voting SVM takes two exclusive classes; the labels have {len(classes)}"
        )
    if named is None:
        return int(targets[:, 1].sum() <= targets[:, 0].sum())
    if named not in (names := classes.tolist()):
        raise InputError(f"the positive class must be {names[0]!r} or {names[1]!r}, not {named!r}")
    return int(names.index(named))
