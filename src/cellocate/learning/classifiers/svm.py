"""The support vector machine with a Gaussian kernel, or a weighted sum of several."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import InputError
from cellocate.learning.classifiers import kernels, machines
from cellocate.learning.classifiers.base import Blocks, Classifier, Floats, Split, Targets, joined
from cellocate.learning.classifiers.kernels import Matrix, Scaling, Singles
from cellocate.learning.classifiers.tuning import Grid, by_features, grid, macro_f1

COSTS = tuple(2.0**power for power in range(-3, 10, 2))
GAMMAS = tuple(2.0**power for power in range(-11, 2, 2))
MAX_CLASSES = 50
"""Of a single-label task, which then has 1,225 machines."""

_SEARCH_TOLERANCE = 0.03  # enough to rank settings and to calibrate; the final machines are exact
_LARGEST_USEFUL_EXPONENT = 32


class Kernel(NamedTuple):
    """The sum over blocks of weight × exp(-γ‖x - y‖²). The weights sum to 1."""

    weights: tuple[float, ...]
    gammas: tuple[float, ...]

    def gram(self, squares: Sequence[Matrix]) -> Matrix:
        terms = [term for term in zip(self.weights, self.gammas, squares, strict=True) if term[0]]
        if len(terms) == 1:
            return kernels.gaussian(terms[0][2], terms[0][1])
        return np.asarray(sum(w * kernels.gaussian(block, gamma) for w, gamma, block in terms))


class Trial(NamedTuple):
    """A kernel at its best cost, with the inner folds' macro F1 and decision values."""

    merit: float
    kernel: Kernel
    cost: float
    decisions: Singles


Search = Callable[[Sequence[Kernel]], list[Trial]]


def best_of(trials: Sequence[Trial]) -> Trial:
    """The first among equals, which grids in rising order make the smoothest."""
    return max(trials, key=lambda trial: trial.merit)


class KernelClassifier(Classifier):
    """Tunes the cost and a kernel, and calibrates the decision values of the inner folds."""

    c: Grid
    balanced: bool
    c_: float
    scalings_: list[tuple[Floats, Floats]]
    kernel_: tuple[tuple[float, ...], tuple[float, ...]]
    vectors_: list[Singles]
    """The scaled support vectors, by block."""
    coefficients_: Floats
    """Shape (support vectors, machines)."""
    biases_: Floats
    sigmoids_: Floats

    @abstractmethod
    def _parts(self, blocks: Blocks) -> Blocks:
        """The matrices that each have a kernel."""

    @abstractmethod
    def _choose(self, search: Search, scaled: Sequence[Singles]) -> Trial:
        """Search the kernels, and note the parameters of the best."""

    def _scaling(self, matrix: Floats) -> Scaling:
        return Scaling.by_spread(matrix, np.ptp(matrix, axis=0))

    def decision_values(self, X: Floats | Blocks) -> Floats:
        """Shape (rows, machines): by class if multi-label, else pairs (0, 1), (0, 2), ..."""
        return self._decide(self._like_training(X))

    def _fit(self, blocks: Blocks, targets: Targets, splits: list[Split]) -> Floats:
        kernels.check_rows(len(targets))
        if not self.multilabel_ and (classes := targets.shape[1]) > MAX_CLASSES:
            raise InputError(f"an SVM takes at most {MAX_CLASSES} classes, not {classes:,}")
        costs, signs = grid("c", self.c), machines.machine_signs(targets, self.multilabel_)
        scalings, scaled = self._scaled(blocks)
        squares = [kernels.own_distances(part) for part in scaled]

        def search(candidates: Sequence[Kernel]) -> list[Trial]:
            decisions = np.empty((len(candidates), len(costs), *signs.T.shape), np.float32)
            for features, sharing in by_features(splits):
                own = squares
                if features is not blocks:
                    own = [kernels.own_distances(x) for x in self._scaled(features)[1]]
                for kernel, values in zip(candidates, decisions, strict=True):
                    gram = kernel.gram(own)
                    for split in sharing:
                        values[:, split.test] = self._test(gram, signs, costs, split)
            return [
                best_of(
                    [
                        Trial(self._merit(x, targets), kernel, cost, x)
                        for cost, x in zip(costs.tolist(), values, strict=True)
                    ]
                )
                for kernel, values in zip(candidates, decisions, strict=True)
            ]

        _, kernel, self.c_, decisions = self._choose(search, scaled)
        coefficients, self.biases_ = np.zeros(signs.T.shape), np.zeros(len(signs))
        trained = machines.train(
            kernel.gram(squares), signs, np.array([self.c_]), kernels.TOLERANCE, self.balanced
        )
        for machine, (rows, path, biases) in enumerate(trained):
            coefficients[rows, machine], self.biases_[machine] = path[0], biases[0]
        support = coefficients.any(1)
        self.scalings_ = [(scaling.centre, scaling.factors) for scaling in scalings]
        self.kernel_ = kernel.weights, kernel.gammas
        self.vectors_, self.coefficients_ = [x[support] for x in scaled], coefficients[support]
        self.sigmoids_ = np.array(
            [
                machines.fit_sigmoid(*x, self.balanced, self.multilabel_)
                for x in zip(decisions.T, signs, strict=True)
            ]
        )
        return self._calibrated(decisions)

    def _scaled(self, blocks: Blocks) -> tuple[list[Scaling], list[Singles]]:
        parts = self._parts(blocks)
        scalings = list(map(self._scaling, parts))
        return scalings, [f(x).astype(np.float32) for f, x in zip(scalings, parts, strict=True)]

    def _test(self, gram: Matrix, signs: NDArray[np.int8], costs: Floats, split: Split) -> Floats:
        """The decision values of one inner fold, shape (costs, tested rows, machines)."""
        training = np.zeros_like(signs)
        training[:, split.train] = signs[:, split.train]
        across = gram.take(split.test, axis=1)
        trained = machines.train(gram, training, costs, _SEARCH_TOLERANCE, self.balanced)
        return np.dstack([path @ across[rows] + biases[:, None] for rows, path, biases in trained])

    def _merit(self, decisions: Singles, targets: Targets) -> float:
        scores = decisions if self.multilabel_ else machines.pair_votes(decisions, targets.shape[1])
        return macro_f1(scores, targets, self.multilabel_)

    def _decide(self, blocks: Blocks) -> Floats:
        terms = zip(self._parts(blocks), self.scalings_, self.vectors_, *self.kernel_, strict=True)
        return self.biases_ + sum(
            weight * kernels.expansion(Scaling(*scaling)(part), vectors, gamma, self.coefficients_)
            for part, scaling, vectors, weight, gamma in terms
            if weight
        )

    def _calibrated(self, decisions: Matrix) -> Floats:
        classes = len(self.classes_)
        return machines.probabilities(decisions, self.sigmoids_, classes, self.multilabel_)

    def _score(self, blocks: Blocks) -> Floats:
        return self._calibrated(self._decide(blocks))


class SVM(KernelClassifier):
    """Columns scaled to a range of 1, and the cost `c` and `gamma` of the best inner macro F1.

    The default grid of γ moves down in whole steps for data so wide that its top is of no use.
    With `balanced`, the two sides of a machine weigh the same, in its costs and its calibration.
    """

    gamma_: float

    def __init__(
        self, c: Grid = COSTS, gamma: Grid | None = None, balanced: bool = False, seed: int = 0
    ) -> None:
        self.c = c
        self.gamma = gamma
        self.balanced = balanced
        self.seed = seed

    def _parts(self, blocks: Blocks) -> Blocks:
        return (joined(blocks),)

    def _choose(self, search: Search, scaled: Sequence[Singles]) -> Trial:
        gammas = grid("gamma", GAMMAS if self.gamma is None else self.gamma)
        mean_square = 2 * scaled[0].var(0).sum()
        while self.gamma is None and gammas[-1] * mean_square > _LARGEST_USEFUL_EXPONENT:
            gammas /= 4
        best = best_of(search([Kernel((1.0,), (gamma,)) for gamma in gammas.tolist()]))
        (self.gamma_,) = best.kernel.gammas
        return best
