"""One row of results for each protein."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Self

from cellocate import organisms
from cellocate.encoder.engines import GPU_BATCH
from cellocate.encoder.weights import locate
from cellocate.errors import InputError
from cellocate.execution.job import protein_key
from cellocate.execution.source import Source, unplaced
from cellocate.io.files import PathLike
from cellocate.io.ids import Ids
from cellocate.io.tables import Columns, Kind, Row
from cellocate.learning.model_file import Model
from cellocate.prediction import Computed, models
from cellocate.prediction.shipped import Shipped
from cellocate.protein import Protein

if TYPE_CHECKING:
    from cellocate.prediction.trained import Trained

BATCH_SIZE = 2  # a protein takes far longer than handing it over, and small batches end evenly
BATCH_WITHOUT_ENCODER = 32
GPU_THREADS = 4  # one feeds the GPU while the others run the heads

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
    """A loaded model with its options. The arguments are those of `cellocate.predict`.

    Without `importance`, that column is left empty: it is nine tenths of what a run must keep.
    `threads` share the work on one protein, which shortens the wait for it and changes no digit.
    """

    prefers_threads = True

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
        importance: bool = True,
        threads: int = 1,
    ) -> None:
        self._weights, self._importance = None if weights is None else Path(weights), importance
        self._organism = _organism(organism)
        self._loaded = loaded = models.load(model, device=device, weights=weights)
        self._reference = None
        if reference is not None:
            from cellocate.prediction.reference import Reference

            self._reference = Reference.load(reference, reference_labels)
        elif reference_labels is not None:
            raise InputError("reference labels were given, but no reference proteins")
        self._caller: Shipped | Trained
        self._idle_notes: Sequence[str] = ()
        if not isinstance(loaded, Model):
            from cellocate.prediction import trained

            self._caller = trained.Trained(loaded, tables)
            self._idle_notes = self._caller.idle_notes
        elif tables:
            raise InputError("--table is only for a model that was trained with one")
        else:
            self._caller = Shipped(loaded, weights, device, threads)
        self.warnings: Sequence[str] = self._reference.warnings if self._reference else ()
        self.columns = columns(self._caller, with_reference=reference is not None)
        self.classes = self._caller.classes
        """The columns that `locations` is chosen from."""
        self.thresholds = self._caller.thresholds
        self.reads_profiles = self._caller.reads_profiles
        on_cpu = device.lower() == "cpu"
        cpu_batch = BATCH_SIZE if models.views(loaded) else BATCH_WITHOUT_ENCODER
        self.batch_size = cpu_batch if on_cpu else GPU_BATCH
        self.max_threads = None if on_cpu else GPU_THREADS

    def for_organism(self, organism: str | None) -> Self:
        """The same loaded model with another `organism`."""
        other = copy(self)
        other._organism = _organism(organism)
        return other

    def rows(
        self, proteins: Iterable[Protein], *, cpus: int | None = None
    ) -> Generator[list[Row], None, None]:
        """Yield batches of rows in input order, reading only a few batches ahead."""
        return Source().rows(self, unplaced(proteins), cpus=cpus)

    def own_proteins(self) -> list[Protein]:
        """The rows of the tables, if the model reads nothing else."""
        parts = [] if isinstance(self._loaded, Model) else [*self._loaded.descriptors_.values()]
        if not parts or models.views(self._loaded) or not all(hasattr(x, "ids") for x in parts):
            raise InputError("this model reads more than tables: give the proteins as INPUT")
        ids: list[str] = []
        for table in parts:
            earlier = Ids(ids)
            ids += [id for id in table.ids if earlier.find(id) is None]
        return [Protein(id, "") for id in ids]

    def verify(self) -> None:
        """Check this machine's copy of the encoders' weights against their checksums."""
        for checkpoint in {view.checkpoint for view in models.views(self._loaded)}:
            locate(checkpoint, self._weights)

    def predict_batch(self, proteins: Sequence[Protein]) -> list[Row]:
        """A row depends on its own protein alone."""
        return list(map(self.row, proteins, self.compute(proteins)))

    def key(self, protein: Protein) -> bytes:
        """A digest of all that `compute` reads of a protein."""
        structure = self._caller.reads_structure(protein)
        return protein_key(protein, header=self._caller.reads_ids, structure=structure)

    def compute(self, proteins: Sequence[Protein]) -> list[Computed]:
        """The costly part of each protein's row; empty for a record that cannot be used."""
        usable = [index for index, protein in enumerate(proteins) if self._caller.usable(protein)]
        found = self._caller.compute([proteins[index] for index in usable])
        results: list[Computed] = [{} for _ in proteins]
        for index, computed in zip(usable, found, strict=True):
            results[index] = computed
            if not self._importance and "importance" in computed:
                computed.update({key: computed[key][:0].copy() for key in ("read", "importance")})
            if self._reference and (hit := self._reference.closest(proteins[index].sequence)):
                computed["reference"] = hit.id, hit.identity, hit.locations
        return results

    def row(self, protein: Protein, computed: Computed) -> Row:
        """The whole row, from what `compute` gave for this protein or one with the same `key`."""
        row = {"id": protein.id, "source": protein.source}
        own = [note for note in protein.notes if note not in self._idle_notes]
        if not computed:
            return row | {"note": "; ".join((protein.problem, *own))}
        values, notes = self._caller.call(protein, computed, self._organism)
        if not values:
            return row | {"note": "; ".join((*notes, *own))}
        return {
            **row,
            "length": len(protein.sequence) or None,
            **values,
            **dict(zip(_REFERENCE_COLUMNS, computed.get("reference", ()), strict=False)),
            "note": "; ".join((*own, *notes)),
        }


def _organism(name: str | None) -> organisms.Organism | None:
    if name is not None and name.lower() not in list(organisms.Organism):
        raise InputError(f"unknown organism {name!r}: choose from {', '.join(organisms.Organism)}")
    return organisms.Organism(name.lower()) if name else None
