"""What a model that a user trained says: a score for each of their classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from cellocate.descriptors.table import Table
from cellocate.errors import InputError
from cellocate.io.files import PathLike
from cellocate.io.sequences import NO_INITIAL_M
from cellocate.io.tables import Kind
from cellocate.learning.localizer import Localizer
from cellocate.prediction import Computed
from cellocate.protein import Protein

# Columns, and keys of a row, that a class may not take over.
_RESERVED = {
    *("id", "length", "locations", "note", "source", "signals", "signal_ranges", "importance"),
    *("reference_id", "reference_identity", "reference_locations"),
}


class Trained:
    """The counterpart of `Shipped`."""

    nested_columns: ClassVar[dict[str, Kind]] = {}

    def __init__(self, localizer: Localizer, tables: Sequence[PathLike]) -> None:
        self._localizer = localizer
        descriptors = localizer.descriptors_.values()
        own_tables = [each for each in descriptors if isinstance(each, Table)]
        if tables and not own_tables:
            raise InputError("the model was not trained with a table: leave out --table")
        for table in own_tables:
            table.supply(tables)
        self.reads_ids = bool(own_tables)
        self.reads_profiles = any(getattr(each, "reads_profile", False) for each in descriptors)
        blind = bool(descriptors) and not any(each.reads_sequence for each in descriptors)
        self.idle_notes = (NO_INITIAL_M,) if blind else ()
        """The readers' notes that have no bearing on this model."""
        self.classes = _column_names(localizer.classes_.tolist())
        self.columns = dict.fromkeys(self.classes, Kind.FLOAT)
        levels = [] if localizer.thresholds_ is None else localizer.thresholds_.tolist()
        self.thresholds = dict(zip(self.classes, levels, strict=False))

    def usable(self, protein: Protein) -> bool:
        """A chain of unknown residues still has a shape, so the descriptors decide."""
        return not protein.problem or protein.backbone is not None or self.reads_ids

    def reads_structure(self, protein: Protein) -> bool:
        return protein.backbone is not None

    def compute(self, proteins: Sequence[Protein]) -> list[Computed]:
        # Singly, since a matrix product's last digits depend on its other rows.
        return [self._localizer.classify([protein])[0]._asdict() for protein in proteins]

    def call(
        self, protein: Protein, computed: Computed, organism: object
    ) -> tuple[dict[str, Any], list[str]]:
        """The protein's values, and notes."""
        if computed["scores"] is None:
            return {}, list(computed["notes"])
        score = dict(zip(self.classes, computed["scores"].tolist(), strict=True))
        labels = self._localizer.classes_.tolist()
        called = (self.classes[labels.index(label)] for label in computed["called"])
        return {"locations": sorted(called, key=lambda x: -score[x]), **score}, [*computed["notes"]]


def _column_names(labels: list[Any]) -> tuple[str, ...]:
    """Each class's own name, unless another column has it.

    >>> _column_names(["id", "id_", 3])
    ('id__', 'id_', '3')
    """
    names = [str(label) for label in labels]
    for index, name in enumerate(names):
        if name in _RESERVED:
            while name in names:
                name += "_"
            names[index] = name
    return tuple(names)
