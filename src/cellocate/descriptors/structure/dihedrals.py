"""The backbone angles φ and ψ, read along the chain as two signals."""

import numpy as np
import pywt

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import TIE, Floats, by_axis, cross, dot, minus, point
from cellocate.descriptors.structure.base import StructureDescriptor
from cellocate.errors import UnsuitableError
from cellocate.jit import kernel

MIN_ANGLES = 8
LEVELS = 5

_WAVELET = pywt.Wavelet("bior3.7")
_STATISTICS = (
    *(f"wavelet_{level}" for level in range(1, LEVELS + 1)),
    *(f"amplitude_{name}" for name in ("max", "min", "median", "mean", "range")),
    *(f"frequency_{name}" for name in ("mean", "mean_square", "rms", "variance", "sd")),
)


class Dihedrals(StructureDescriptor):
    """30 values: for φ and then ψ, five wavelet energies and ten statistics of the spectrum.

    An angle enters as its cosine and sine, so that nothing jumps at ±180°. Frequencies are in
    cycles a residue.
    """

    min_residues = MIN_ANGLES + 2

    @property
    def columns(self) -> list[str]:
        return [f"dihedrals_{angle}_{name}" for angle in ("phi", "psi") for name in _STATISTICS]

    def measure(self, backbone: Backbone) -> Floats:
        angles = phi_psi(backbone)
        angles = angles[~np.isnan(angles).any(axis=1)].T
        if (found := angles.shape[1]) < MIN_ANGLES:
            raise UnsuitableError(
                f"needs {MIN_ANGLES} residues with both angles (N, Cα and C atoms), found {found}"
            )
        signals = as_signals(angles)
        return np.column_stack(
            [*_wavelet_energies(signals), *spectrum_statistics(*spectrum(signals))]
        ).ravel()


def phi_psi(backbone: Backbone) -> Floats:
    """Shape (n, 2): IUPAC's φ and ψ in radians, NaN at an end, a break or a missing atom."""
    n = len(backbone)
    atoms = backbone.atoms[:, :3]
    torsions = np.zeros(3 * n)  # about the bond that leaves each atom: φ, ψ, ω, φ, ...
    _torsions(by_axis(np.nan_to_num(atoms).reshape(-1, 3)), torsions)
    angles = torsions.reshape(n, 3)[:, :2]
    missing = np.isnan(atoms[..., 0])
    angles[missing.any(axis=1)] = np.nan
    angles[np.append(True, backbone.breaks | missing[:-1, 2]), 0] = np.nan
    angles[np.append(backbone.breaks | missing[1:, 0], True), 1] = np.nan
    return angles


@kernel
def _torsions(xyz: Floats, out: Floats) -> None:
    for i in range(1, len(out) - 2):
        b1 = minus(point(xyz, i), point(xyz, i - 1))
        b2 = minus(point(xyz, i + 1), point(xyz, i))
        b3 = minus(point(xyz, i + 2), point(xyz, i + 1))
        normal = cross(b2, b3)
        out[i] = np.arctan2(np.sqrt(dot(b2, b2)) * dot(b1, normal), dot(cross(b1, b2), normal))


def as_signals(angles: Floats) -> Floats:
    """Shape (2, angles, m): the cosines and sines of rows of m angles, each less its mean."""
    signals = np.array([np.cos(angles), np.sin(angles)])
    signals -= signals.mean(axis=2, keepdims=True)
    return signals


def spectrum(signals: Floats) -> tuple[Floats, Floats]:
    """Frequencies (k,) above 0 and amplitudes (angles, k), of the result of `as_signals`."""
    m = signals.shape[-1]
    return np.linspace(1, m // 2, m // 2) / m, _norm(np.abs(np.fft.rfft(signals)[..., 1:]), 0, m)


def spectrum_statistics(frequencies: Floats, amplitudes: Floats) -> list[Floats]:
    """Five statistics of each row of amplitudes, then five of the frequencies that they weight."""
    top, bottom, total = amplitudes.max(axis=1), amplitudes.min(axis=1), amplitudes.sum(axis=1)
    weights = amplitudes / np.where(total < TIE, np.inf, total)[:, None]  # a flat signal has none
    mean, mean_square = weights @ frequencies, weights @ frequencies**2
    variance = np.maximum(mean_square - mean**2, 0)
    return [
        *(top, bottom, np.median(amplitudes, axis=1), total / len(frequencies), top - bottom),
        *(mean, mean_square, np.sqrt(mean_square), variance, np.sqrt(variance)),
    ]


def _wavelet_energies(signals: Floats) -> list[Floats]:
    """For each level, finest first, the norm of the details of each angle."""
    m = signals.shape[-1]
    energies = []
    for _ in range(LEVELS):
        signals, details = pywt.dwt(signals, _WAVELET, "symmetric")
        energies.append(_norm(details, (0, 2), m))
    return energies


def _norm(values: Floats, axis: int | tuple[int, ...], m: int) -> Floats:
    """Divided by √m, so that it does not grow with the chain."""
    norm: Floats = np.sqrt((values**2).sum(axis=axis) / m)
    return norm
