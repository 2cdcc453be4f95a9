"""Which residues lie where in a fold, as a descriptor."""

from itertools import combinations_with_replacement

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import Floats
from cellocate.descriptors.structure.base import StructureDescriptor
from cellocate.descriptors.structure.environment_values import (
    GROUPS,
    LEVELS,
    MIN_RESIDUES,
    PATCHES,
    SUMMARIES,
    measure,
)
from cellocate.descriptors.structure.surroundings import STATES
from cellocate.protein import AMINO_ACIDS


class Environments(StructureDescriptor):
    """Composition by burial and secondary structure, contacts, surface patches, sites and shape."""

    min_residues = MIN_RESIDUES

    @property
    def columns(self) -> list[str]:
        pairs = ["_".join(pair) for pair in combinations_with_replacement(GROUPS, 2)]
        names = [
            *(f"{where}_{a}" for where in ("exposed", "buried", *STATES) for a in AMINO_ACIDS),
            *(f"{reach}_{pair}" for reach in ("local", "distant") for pair in pairs),
            *(f"{patch}_patch_{level}" for level in LEVELS for patch in PATCHES),
            *STATES,
            *SUMMARIES,
        ]
        return [f"environments_{name}" for name in names]

    def measure(self, backbone: Backbone) -> Floats:
        return measure(backbone)
