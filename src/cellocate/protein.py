"""The protein record that every reader yields and every descriptor and model takes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from cellocate.backbone import Backbone

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


@dataclass(frozen=True, slots=True)
class Protein:
    """One FASTA record, or one chain of a structure."""

    id: str
    sequence: str
    """Upper-case letters. For a structure: the file's full sequence where it gives one."""
    description: str = ""
    """The rest of a FASTA header, after the id."""
    source: str = ""
    """The file it was read from."""
    backbone: Backbone | None = None
    problem: str = ""
    """Why the record cannot be used; empty when it can."""
    notes: tuple[str, ...] = ()
    """What a user should know about a record that can be used."""
    profile: NDArray[np.int8] | None = field(default=None, compare=False)
    """Shape (len(sequence), 20): PSI-BLAST's log-odds scores, in the order of AMINO_ACIDS."""
    is_chain: bool = False
    """Whether the sequence is that of a structure, and so may be a tagged fragment."""

    def with_note(self, note: str) -> Protein:
        """The protein with this among its notes."""
        return self if note in self.notes else replace(self, notes=(*self.notes, note))
