"""What structure descriptors share: the part of a chain that they see, and its limits."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import Floats
from cellocate.descriptors.base import Description, Descriptor, UnsuitableError
from cellocate.protein import Protein

MAX_RESIDUES = 10_000
"""The Gauss integrals hold n² numbers: 0.8 GB at this length."""
MAX_COORDINATE = 1e6  # Å


class StructureDescriptor(Descriptor):
    """A subclass gives `columns`, `min_residues` and `measure`."""

    reads_sequence = False
    evidence = "structure"
    min_residues: ClassVar[int]

    @abstractmethod
    def measure(self, backbone: Backbone) -> Floats:
        """The values of a backbone that `select` has passed. May raise `UnsuitableError`."""

    def caveats(self, backbone: Backbone) -> list[str]:
        """What a user should know about the values of this backbone."""
        return []

    def select(self, protein: Protein) -> Backbone:
        """The folded part of a protein's backbone. Raises `UnsuitableError` if it will not do."""
        if protein.backbone is None:
            raise UnsuitableError(protein.problem or "needs a structure, found only a sequence")
        backbone = protein.backbone.folded()
        n = len(backbone)
        if n > MAX_RESIDUES:
            raise UnsuitableError(f"too long: {n:,} residues, and the limit is {MAX_RESIDUES:,}")
        if n == 0 and len(protein.backbone):
            raise UnsuitableError("every residue has low confidence")
        if n < self.min_residues:
            kind = "residues" if backbone is protein.backbone else "confident residues"
            raise UnsuitableError(f"too short: needs {self.min_residues} {kind}, found {n}")
        if not np.abs(backbone.ca).max() < MAX_COORDINATE:  # NaN fails too
            raise UnsuitableError("a Cα position is not a number or is out of range")
        return backbone

    def obstacle(self, protein: Protein) -> str:
        try:
            self.select(protein)
        except UnsuitableError as error:
            return str(error)
        return ""

    def _describe(self, protein: Protein) -> Description:
        backbone = self.select(protein)
        notes = self.caveats(backbone)
        if left_out := len(protein.backbone or ()) - len(backbone):
            notes.insert(
                0, f"left out {left_out} of {left_out + len(backbone)} residues for low confidence"
            )
        return Description(self.measure(backbone), tuple(notes))
