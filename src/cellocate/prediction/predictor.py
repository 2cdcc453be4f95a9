"""One row of results for each protein."""

from __future__ import annotations

import hashlib
from collections.abc import Generator, Iterable, Sequence
from copy import copy
from typing import TYPE_CHECKING, Self

from cellocate import organisms
from cellocate.encoder.engines import GPU_BATCH
from cellocate.errors import InputError
from cellocate.io.files import PathLike
from cellocate.io.tables import Columns, Kind, Row
from cellocate.learning.model_file import Model
from cellocate.parallel import batched, map_ordered
from cellocate.prediction import Computed, models
from cellocate.prediction.shipped import Shipped
from cellocate.protein import Protein

if TYPE_CHECKING:
    from cellocate.prediction.trained import Trained

BATCH_SIZE = 2  # a protein takes far longer than handing it over, and small batches end evenly

_REFERENCE_COLUMNS = {
    "reference_id": Kind.TEXT,
    "reference_identity": Kind.FLOAT,
    "reference_locations": Kind.TEXTS,
}


def columns(
    caller: type[Shipped] | Shipped | Trained = Shipped, *, with_reference: bool = False
) -> Columns:
    """The columns of a table of predictions."""
    return {
        "id": Kind.TEXT,
        "length": Kind.INTEGER,
        "locations": Kind.TEXTS,
        **caller.columns,
        **(_REFERENCE_COLUMNS if with_reference else {}),
        "note": Kind.TEXT,
        **caller.nested_columns,
    }


class Predictor:
    """A loaded model with its options. The arguments are those of `cellocate.predict`."""

    def __init__(
        self,
        model: PathLike = "fast",
        *,
        organism: str | None = None,
        reference: PathLike | None = None,
        reference_labels: PathLike | None = None,
        tables: Sequence[PathLike] = (),
        weights: PathLike | None = None,
        device: str = "cpu",
    ) -> None:
        self._organism = _organism(organism)
        loaded = models.load(model, device=device, weights=weights)
        self._reference = None
        if reference is not None:
            from cellocate.prediction.reference import Reference

            self._reference = Reference.load(reference, reference_labels)
        elif reference_labels is not None:
            raise InputError("reference labels were given, but no reference proteins")
        self._caller: Shipped | Trained
        if not isinstance(loaded, Model):
            from cellocate.prediction import trained

            self._caller = trained.Trained(loaded, tables)
        elif tables:
            raise InputError("--table is only for a model that was trained with one")
        else:
            self._caller = Shipped(loaded, weights, device)
        self.warnings = self._reference.warnings if self._reference else ()
        self.columns = columns(self._caller, with_reference=reference is not None)
        self.classes = self._caller.classes
        """The columns that `locations` is chosen from."""
        self.thresholds = self._caller.thresholds
        self.reads_profiles = self._caller.reads_profiles
        self.batch_size = BATCH_SIZE if device.lower() == "cpu" else GPU_BATCH

    def for_organism(self, organism: str | None) -> Self:
        """The same loaded model with another `organism`."""
        other = copy(self)
        other._organism = _organism(organism)
        return other

    def rows(
        self, proteins: Iterable[Protein], *, cpus: int | None = None
    ) -> Generator[list[Row], None, None]:
        """Yield batches of rows in input order, reading only a few batches ahead."""
        return map_ordered(self.predict_batch, batched(proteins, self.batch_size), cpus=cpus)

    def predict_batch(self, proteins: Sequence[Protein]) -> list[Row]:
        """A row depends on its own protein alone."""
        return list(map(self.row, proteins, self.compute(proteins)))

    def key(self, protein: Protein) -> bytes:
        """A digest of all that `compute` reads of a protein."""
        named = protein.id if self._caller.reads_ids else ""
        digest = hashlib.sha256(repr((named, protein.sequence, protein.problem)).encode())
        if protein.profile is not None:
            digest.update(protein.profile.tobytes())
        if (backbone := protein.backbone) is not None and self._caller.reads_structure(protein):
            digest.update(repr((protein.is_chain, backbone.residues, backbone.origin)).encode())
            for array in (backbone.atoms, backbone.confidence, backbone.positions):
                digest.update(b"-" if array is None else array.tobytes())
        return digest.digest()

    def compute(self, proteins: Sequence[Protein]) -> list[Computed]:
        """The costly part of each protein's row; empty for a record that cannot be used."""
        usable = [index for index, protein in enumerate(proteins) if self._caller.usable(protein)]
        found = self._caller.compute([proteins[index] for index in usable])
        results: list[Computed] = [{} for _ in proteins]
        for index, computed in zip(usable, found, strict=True):
            results[index] = computed
            if self._reference and (hit := self._reference.closest(proteins[index].sequence)):
                computed["reference"] = hit.id, hit.identity, hit.locations
        return results

    def row(self, protein: Protein, computed: Computed) -> Row:
        """The whole row, from what `compute` gave for this protein or one with the same `key`."""
        row = {"id": protein.id, "source": protein.source}
        if not computed:
            return row | {"note": "; ".join((protein.problem, *protein.notes))}
        values, notes = self._caller.call(protein, computed, self._organism)
        if not values:
            return row | {"note": "; ".join((*notes, *protein.notes))}
        return {
            **row,
            "length": len(protein.sequence) or None,
            **values,
            **dict(zip(_REFERENCE_COLUMNS, computed.get("reference", ()), strict=False)),
            "note": "; ".join((*protein.notes, *notes)),
        }


def _organism(name: str | None) -> organisms.Organism | None:
    if name is not None and name.lower() not in list(organisms.Organism):
        raise InputError(f"unknown organism {name!r}: choose from {', '.join(organisms.Organism)}")
    return organisms.Organism(name.lower()) if name else None
