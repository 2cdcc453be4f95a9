"""How the chain winds around itself."""

import re

import numpy as np

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.integrals import PATTERNS, gauss_integrals
from cellocate.descriptors.algorithms.smoothing import smooth
from cellocate.descriptors.algorithms.vectors import Floats
from cellocate.descriptors.structure.base import StructureDescriptor

# How each integral grows with the chain. These and the constants in `measure` are GIT's.
_EXPONENTS = np.array(
    [
        *(0.79, 1.28),
        *(1.68, 2.23, 2.25, 2.87, 1.29, 1.53, 1.63, 2.28, 1.36, 2.11, 1.87, 2.55),
        *(2.74, 2.02, 1.99, 2.24, 1.76, 1.50, 2.24, 1.15, 1.15, 1.66, 1.94, 1.74, 2.42, 1.78, 1.80),
    ]
)


class Gauss(StructureDescriptor):
    """31 values: size, curve length and 29 Gauss integrals of the smoothed Cα trace.

    They follow GIT (Røgen 2005) without its fitted corrections. In column names, `a` marks an
    absolute value: `gauss_12` is the writhe and `gauss_a12` the mean number of crossings.
    """

    min_residues = 10

    @property
    def columns(self) -> list[str]:
        patterns = (re.sub(r"\|(\d+)\|", r"a\1", p).replace(",", "_") for p in PATTERNS)
        return [f"gauss_{name}" for name in ("size", "length", *patterns)]

    def measure(self, backbone: Backbone) -> Floats:
        n = len(backbone)
        curve = smooth(backbone.ca)
        length = np.linalg.norm(np.diff(curve, axis=0), axis=1).sum()
        extent = [19.11 * n ** (1 / 3), (length - 2.2539 * n) / n**0.92]
        return np.append(extent, gauss_integrals(curve) / n**_EXPONENTS)

    def caveats(self, backbone: Backbone) -> list[str]:
        breaks = int(backbone.breaks.sum())
        return [f"bridged {breaks} chain break{'s' * (breaks > 1)}"] if breaks else []
