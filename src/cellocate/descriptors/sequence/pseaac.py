"""Pseudo-amino-acid composition with U-shaped weights, after Miao et al. (2019).

The formulas are reconstructed from the paper's prose; docs/sequence-descriptors.md gives them.
"""

from collections.abc import Iterable
from typing import ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from cellocate.descriptors.base import Description, Descriptor, as_proteins
from cellocate.descriptors.sequence.residues import ROWS, letters
from cellocate.descriptors.settings import require
from cellocate.errors import UnsuitableError
from cellocate.protein import AMINO_ACIDS, Protein

Floats: TypeAlias = NDArray[np.float64]

PAPER_K = (0.0, 0.01, 0.1, 1.0, 1.5)
MAX_LAGS = 1000
MAX_K = 1000
MIN_DIVISOR = 0.01

# Chou (2005), in the order of AMINO_ACIDS.
_HYDROPHOBICITY = (
    *(0.62, 0.29, -0.90, -0.74, 1.19, 0.48, -0.40, 1.38, -1.50, 1.06),
    *(0.64, -0.78, 0.12, -0.85, -2.53, -0.18, -0.05, 1.08, 0.81, 0.26),
)
_HYDROPHILICITY = (
    *(-0.5, -1.0, 3.0, 3.0, -2.5, 0.0, -0.5, -1.8, 3.0, -1.8),
    *(-1.3, 0.2, 0.0, 0.2, 3.0, 0.3, -0.4, -1.5, -3.4, -2.3),
)
_RAW = np.array([_HYDROPHOBICITY, _HYDROPHILICITY])
_SCALES = (_RAW - _RAW.mean(1, keepdims=True)) / _RAW.std(1, keepdims=True)
_LETTER_SCALES = _SCALES @ ROWS.T
_SCALE_NAMES = ("hydrophobicity", "hydrophilicity")


class PseAAC(Descriptor):
    """20 + 4 × `lags` values that sum to 1: the composition, then the covariances at each lag.

    `k` moves weight from the middle of the sequence to its ends, `lags` is the paper's λ, and
    `omega` weighs the covariances against the composition. With `k=0, cross=False` this is Chou's
    amphiphilic composition. A protein's `profile` is used in place of its letters where it has one.

    >>> values = PseAAC(k=1, lags=2).describe(Protein("a", "MKDEL")).values
    >>> len(values), round(float(values.sum()), 9)
    (28, 1.0)
    """

    reads_profile: ClassVar[bool] = True

    def __init__(
        self, k: float = 0.1, lags: int = 16, omega: float = 0.55, cross: bool = True
    ) -> None:
        self.k = k
        self.lags = lags
        self.omega = omega
        self.cross = cross

    @property
    def columns(self) -> list[str]:
        self._check()
        pairs = ["_".join(dict.fromkeys(_SCALE_NAMES[i] for i in p)) for p in _pairs(self.cross)]
        factors = (f"{pair}_{lag}" for lag in range(1, self.lags + 1) for pair in pairs)
        return [f"pseaac_{name}" for name in (*AMINO_ACIDS, *factors)]

    def fit(
        self, X: Iterable[Protein], y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Record whether the proteins came with profiles, which flatten the values."""
        self._check()
        self.profiles_ = any(protein.profile is not None for protein in as_proteins(X))
        return self

    def _describe(self, protein: Protein) -> Description:
        self._check()
        values = combine(*terms(protein, self.k, self.lags, self.cross), self.omega)
        if np.isnan(values[0]):
            raise UnsuitableError("the values cannot be normalised: use a lower omega or k")
        has_profile = protein.profile is not None
        if getattr(self, "profiles_", has_profile) == has_profile:
            return Description(values)
        trained, given = ("without", "one") if has_profile else ("with", "none")
        note = f"the model was trained {trained} profiles, and this protein has {given}"
        return Description(values, (note,))

    def _check(self) -> None:
        check_parameters(self.k, self.lags, self.omega)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def check_parameters(k: float, lags: float, omega: float) -> None:
    require("pseaac.k", k, float, 0, MAX_K)
    require("pseaac.lambda", lags, int, 0, MAX_LAGS)
    require("pseaac.omega", omega, float, 0, 1)


def position_weights(length: int, k: float) -> Floats:
    """cosh(ku) as u runs from -1 to 1, scaled to a mean of 1.

    >>> position_weights(5, 1).round(3).tolist()
    [1.217, 0.889, 0.788, 0.889, 1.217]
    """
    rising = np.exp(np.arange(1 - length, 1) * (2 * k / max(length - 1, 1)))  # exp(ku - k) <= 1
    weights: Floats = (rising + rising[::-1]) * (length / 2 / rising.sum())
    return weights


def terms(protein: Protein, k: float, lags: int, cross: bool = True) -> tuple[Floats, Floats]:
    """The weighted composition (20,) and the covariance factors (lags, 4 or 2).

    The factors of fewer lags are the first rows of these.
    """
    length = len(protein.sequence)
    if length <= lags:
        raise UnsuitableError(f"too short: needs {lags + 1} residues, found {length}")
    weights = position_weights(length, k)
    if protein.profile is None:
        codes = letters(protein.sequence)
        composition = np.bincount(codes, weights, len(ROWS)) @ ROWS
        signals = _LETTER_SCALES.take(codes, axis=1) * weights
    else:
        rows = _softmax(protein.profile, length)
        composition, signals = weights @ rows, _SCALES @ rows.T * weights
    padded = np.zeros((2, length + lags))
    padded[:, :length] = signals
    sums = np.array([np.correlate(padded[v], signals[u])[1:] for u, v in _pairs(cross)])
    return composition / length, (sums / (length - np.arange(1, lags + 1))).T


def combine(composition: Floats, factors: Floats, omega: float) -> Floats:
    """The descriptor from `terms`, of one protein or a stack. NaN where the divisor vanishes."""
    weighted = omega * factors.reshape(*composition.shape[:-1], -1)
    divisor = 1 + weighted.sum(axis=-1, keepdims=True)
    values = np.concatenate([composition, weighted], axis=-1)
    values /= np.where(divisor < MIN_DIVISOR, np.nan, divisor)
    return values


def _pairs(cross: bool) -> tuple[tuple[int, int], ...]:
    return ((0, 0), (0, 1), (1, 0), (1, 1)) if cross else ((0, 0), (1, 1))


def _softmax(scores: NDArray[np.int8], length: int) -> Floats:
    if scores.shape != (expected := (length, len(AMINO_ACIDS))):
        raise UnsuitableError(f"expected a profile of shape {expected}, found {scores.shape}")
    odds = np.exp(scores, dtype=np.float64)  # at most exp(127)
    rows: Floats = odds / odds.sum(axis=1, keepdims=True)
    return rows
