"""What every descriptor is: a scikit-learn transformer from proteins to named columns."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from cellocate.errors import UnsuitableError
from cellocate.protein import Protein


class EmptyValuesWarning(UserWarning):
    """`transform` gave some proteins a row of NaN."""


class Description(NamedTuple):
    """One descriptor's result for one protein."""

    values: NDArray[np.float64] | None
    """Shape (columns,), or None if the protein cannot be described."""
    notes: tuple[str, ...] = ()
    """Why there are no values, or what a user should know about them."""


class Descriptor(TransformerMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A subclass gives `columns` and `_describe`.

    One that learns from data does so in `fit`, and keeps the result as plain arrays in attributes
    whose names end in `_`.
    """

    reads_sequence: ClassVar[bool] = True
    """Whether a record's `problem`, such as too few known residues, rules this descriptor out."""
    supervised: ClassVar[bool] = False
    """Whether `fit` reads the labels. If so, it is fitted again in every inner fold."""
    evidence: ClassVar[Literal["sequence", "structure"]] = "sequence"
    """The kernel of the multi-kernel SVM that its values join."""
    selection_blocks: ClassVar[int] = 1
    """The equal runs of columns that stepwise selection searches separately."""

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The names of the values, each starting with the descriptor's own."""

    @abstractmethod
    def _describe(self, protein: Protein) -> Description:
        """Describe the protein, or raise `UnsuitableError`."""

    @classmethod
    def default(cls) -> Self:
        """An instance that is ready without `fit`, as the `features` command uses it."""
        return cls()

    def describe(self, protein: Protein) -> Description:
        """The values of one protein, with notes."""
        if protein.problem and self.reads_sequence:
            return Description(None, (protein.problem,))
        try:
            return self._describe(protein)
        except UnsuitableError as error:
            return Description(None, (str(error),))

    def obstacle(self, protein: Protein) -> str:
        """Why the protein will have no values, as far as is known before `fit`; else empty."""
        return protein.problem if self.reads_sequence else ""

    def fit(
        self, X: Iterable[Protein], y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn from the training proteins, if there is anything to learn.

        `y` is a label a protein, or a 0/1 matrix (proteins, classes); `groups` are clusters.
        """
        return self

    def transform(self, X: Iterable[Protein]) -> NDArray[np.float64]:
        """Shape (proteins, columns). Proteins without values get NaN, with one warning."""
        proteins = as_proteins(X)
        matrix = np.full((len(proteins), len(self.columns)), np.nan)
        causes = []
        for row, protein in zip(matrix, proteins, strict=True):
            values, notes = self.describe(protein)
            if values is None:
                causes.append(f"{protein.id}: {'; '.join(notes)}")
            else:
                row[:] = values
        if causes:
            message = (
                f"{type(self).__name__} is empty for {len(causes)} of {len(proteins)} proteins"
            )
            warnings.warn(f"{message}, such as {causes[0]}", EmptyValuesWarning, stacklevel=3)
        return matrix

    def fit_transform(
        self, X: Iterable[Protein], y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> NDArray[np.float64]:
        """`fit`, then `transform`, even of an iterator that can be read only once."""
        proteins = as_proteins(X)
        return self.fit(proteins, y, groups).transform(proteins)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The columns, as scikit-learn asks for them."""
        return np.array(self.columns, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = type(self).fit is not Descriptor.fit
        tags.input_tags.two_d_array = False
        return tags


def as_proteins(X: Iterable[Protein]) -> list[Protein]:
    """A transformer's input as a list, refusing the paths or sequences that are easily passed."""
    proteins = list(X)
    for item in proteins:
        if not isinstance(item, Protein):
            found = type(item).__name__
            raise TypeError(f"expected proteins, as cellocate.read yields them; found {found}")
    return proteins
