"""How often a chain holds each of a learned set of small structural motifs."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import TIE, Floats, Indices
from cellocate.descriptors.algorithms.ward import Tree, cluster_means
from cellocate.descriptors.base import as_proteins
from cellocate.descriptors.memo import recall
from cellocate.descriptors.structure.base import StructureDescriptor
from cellocate.descriptors.structure.windows import (
    FRAGMENT,
    WIDTH,
    find_windows,
    fragment_starts,
    window_vectors,
)
from cellocate.errors import InputError, ModelError, UnsuitableError
from cellocate.protein import Protein

CUTOFF = 15  # Å
DEFAULT_CODEBOOK = Path(__file__).with_name("codebook.npy")
PROTEIN_HEIGHTS = (4.5, 3.0)
POOLED_HEIGHTS = (3.0, 2.0, 1.5)
"""The heights that `variants` tries. The first of each is the paper's."""
POOLED_SAMPLE = 8000
"""The most cluster means that `variants` pools, since Ward's time is quadratic."""

_CHUNK = 512  # windows matched at a time, which stay in the CPU's cache


class Substructures(StructureDescriptor):
    """One value a motif: the share of the chain's windows that resemble it most.

    `fit` learns the motifs by Ward's clustering in two steps: the windows of each protein, cut at
    `protein_height`, and then the means of all those clusters, cut at `pooled_height`. A height
    gives more motifs for more proteins; `motifs` fixes their number instead. A height left at None
    is the paper's in `fit`, and is chosen on inner folds by a `Localizer`.
    """

    min_residues = FRAGMENT

    codebook_: Floats
    """Shape (motifs, 120): the mean window of each motif."""

    def __init__(
        self,
        protein_height: float | None = None,
        pooled_height: float | None = None,
        motifs: int | None = None,
    ) -> None:
        self.protein_height = protein_height
        self.pooled_height = pooled_height
        self.motifs = motifs

    @classmethod
    def default(cls) -> Self:
        """With the codebook that ships, which `training/codebook.py` made."""
        codebook = np.load(DEFAULT_CODEBOOK).astype(np.float64)
        descriptor = cls(motifs=len(codebook))
        descriptor.codebook_ = codebook
        return descriptor

    @property
    def columns(self) -> list[str]:
        check_is_fitted(self)
        if self.codebook_.shape[1:] != (WIDTH,):
            raise ModelError("the model's codebook is damaged")
        return [f"substructures_motif_{k + 1}" for k in range(len(self.codebook_))]

    def fit(
        self, X: Iterable[Protein], y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn the codebook from the proteins that have windows."""
        height = _or_else(self.pooled_height, POOLED_HEIGHTS)[0]
        self.codebook_ = cluster_means(self._pool(as_proteins(X)), height=height, count=self.motifs)
        return self

    def variants(self, proteins: Sequence[Protein]) -> Iterator[Self]:
        """A fitted copy for each pair of heights to try. With `motifs`, there is only one."""
        if self.motifs is not None or None not in (self.protein_height, self.pooled_height):
            yield type(self)(**self.get_params()).fit(proteins)
            return
        for protein_height in _or_else(self.protein_height, PROTEIN_HEIGHTS):
            pooled = type(self)(protein_height)._pool(proteins)
            tree = Tree(np.random.default_rng(0).permutation(pooled)[:POOLED_SAMPLE])
            for pooled_height in _or_else(self.pooled_height, POOLED_HEIGHTS):
                variant = type(self)(protein_height, pooled_height)
                variant.codebook_ = tree.means(pooled_height)
                yield variant

    def prepare(self, protein: Protein) -> None:
        """Do ahead, for `memo` to keep, the part of `variants` that needs only this protein."""
        for height in _or_else(self.protein_height, PROTEIN_HEIGHTS)[: 1 if self.motifs else None]:
            type(self)(height).protein_means(protein)

    def protein_means(self, protein: Protein) -> Floats:
        """Shape (clusters, 120): the first step of `fit`, which no other protein affects."""
        height = float(_or_else(self.protein_height, PROTEIN_HEIGHTS)[0])
        try:
            backbone = self.select(protein)
            return recall(
                ("substructures.means", height, backbone),
                lambda: cluster_means(window_vectors(backbone, _windows(backbone)), height=height),
            )
        except UnsuitableError:
            return np.empty((0, WIDTH))

    def _pool(self, proteins: Sequence[Protein]) -> Floats:
        if self.motifs is not None and self.motifs < 1:
            raise InputError(f"motifs must be at least 1, not {self.motifs}")
        pooled = np.concatenate([np.empty((0, WIDTH)), *map(self.protein_means, proteins)])
        if len(pooled) < (needed := self.motifs or 1):
            raise InputError(
                f"these proteins give {len(pooled)} sub-structures, and the codebook needs {needed}"
            )
        return pooled

    def measure(self, backbone: Backbone) -> Floats:
        if not hasattr(self, "codebook_"):
            check_is_fitted(self)
        windows = _windows(backbone)
        half_squares = (self.codebook_**2).sum(axis=1) / 2
        counts = np.zeros(len(self.codebook_))
        for start in range(0, len(windows), _CHUNK):
            closeness = window_vectors(backbone, windows[start : start + _CHUNK]) @ self.codebook_.T
            closeness -= half_squares
            # Ties are real: a symmetric window is as close to a motif as to its transpose.
            nearest = (closeness >= closeness.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
            counts += np.bincount(nearest, minlength=len(counts))
        return counts / len(windows)


def _or_else(height: float | None, heights: tuple[float, ...]) -> tuple[float, ...]:
    return heights if height is None else (height,)


def _windows(backbone: Backbone) -> Indices:
    windows = find_windows(backbone.ca, fragment_starts(backbone), CUTOFF)
    if not len(windows):
        raise UnsuitableError(f"needs a fragment of {FRAGMENT} residues without a break")
    return windows
