"""What structure descriptors share."""

from abc import abstractmethod
from typing import ClassVar

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import Floats
from cellocate.descriptors.base import Description, Descriptor
from cellocate.descriptors.structure.usable import usable_backbone
from cellocate.errors import UnsuitableError
from cellocate.protein import Protein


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
        return usable_backbone(protein, self.min_residues)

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
