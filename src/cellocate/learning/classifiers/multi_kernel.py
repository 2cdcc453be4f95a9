"""An SVM on a weighted sum of a sequence kernel and a structure kernel."""

from collections.abc import Sequence

import numpy as np

from cellocate.errors import InputError
from cellocate.learning.classifiers.base import Blocks, Floats
from cellocate.learning.classifiers.kernels import Scaling, Singles, squared_distances
from cellocate.learning.classifiers.svm import (
    COSTS,
    Kernel,
    KernelClassifier,
    Search,
    Trial,
    best_of,
)
from cellocate.learning.classifiers.tuning import Grid, grid

BETAS = tuple(step / 10 for step in range(11))
SIGMAS = (0.5, 1.0, 2.0)

_MEDIAN_ROWS = 500  # evenly spaced; their pairs give the median distance to about 1 %


class MultiKernelSVM(KernelClassifier):
    """K = β K_sequence + (1 - β) K_structure, for X = (sequence, structure).

    Each kernel is exp(-‖x - y‖² / 2σ²), with `sigma` in units of its block's median distance.
    Each block's σ is chosen on that block alone, and then β; the cost `c` is tuned throughout.
    """

    beta_: float
    """The weight of the sequence kernel."""
    sigmas_: tuple[float, ...]

    def __init__(
        self,
        c: Grid = COSTS,
        beta: Grid = BETAS,
        sigma: Grid = SIGMAS,
        balanced: bool = False,
        seed: int = 0,
    ) -> None:
        self.c = c
        self.beta = beta
        self.sigma = sigma
        self.balanced = balanced
        self.seed = seed

    def _parts(self, blocks: Blocks) -> Blocks:
        if len(blocks) != 2:
            raise InputError("the multi-kernel SVM takes two matrices: (sequence, structure)")
        return blocks

    def _scaling(self, matrix: Floats) -> Scaling:
        scaling = super()._scaling(matrix)
        sample = scaling(matrix[:: 1 + len(matrix) // _MEDIAN_ROWS])
        squares = squared_distances(sample, sample)
        apart = squares[squares > 1e-9]  # most rows may be equal, as of proteins with no homologue
        median = np.sqrt(np.median(apart)) if apart.size else 1
        return Scaling(scaling.centre, scaling.factors / median)

    def _choose(self, search: Search, scaled: Sequence[Singles]) -> Trial:
        betas = grid("beta", self.beta, share=True).tolist()
        sigma_of = {0.5 / sigma**2: sigma for sigma in grid("sigma", self.sigma)[::-1].tolist()}
        alone = search([Kernel((b, 1 - b), (g, g)) for b in (1.0, 0.0) for g in sigma_of])
        ends = {1.0: best_of(alone[: len(sigma_of)]), 0.0: best_of(alone[len(sigma_of) :])}
        gammas = tuple(trial.kernel.gammas[0] for trial in ends.values())
        mixed = search([Kernel((beta, 1 - beta), gammas) for beta in betas if beta not in ends])
        # Among equals, one kind of evidence goes before a mixture that adds nothing to it.
        best = best_of([trial for beta, trial in ends.items() if beta in betas] + mixed)
        self.beta_, self.sigmas_ = best.kernel.weights[0], tuple(sigma_of[g] for g in gammas)
        return best
