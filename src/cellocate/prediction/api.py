"""`cellocate.predict`: predictions as a data frame."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import reduce
from itertools import groupby
from typing import Any

import pandas as pd

from cellocate.errors import InputError
from cellocate.execution.source import Source, unplaced
from cellocate.io.files import PathLike
from cellocate.io.inputs import Part, from_text, parts
from cellocate.io.tables import Row, to_frame
from cellocate.prediction.predictor import Predictor
from cellocate.protein import Protein

Input = PathLike | Protein | Mapping[str, str] | Iterable[PathLike | Protein]

_SEQUENCE = re.compile(r"[A-Z\s]{10,}\*?")
_HOW_TO_GIVE = "Give paths, Proteins, or sequences as {id: sequence}"


def predict(
    *inputs: Input,
    model: PathLike = "fast",
    organism: str | None = None,
    structures: PathLike | None = None,
    reference: PathLike | None = None,
    reference_labels: PathLike | None = None,
    tables: PathLike | Iterable[PathLike] = (),
    profiles: PathLike | None = None,
    blast_db: PathLike | None = None,
    chain: str | None = None,
    weights: PathLike | None = None,
    device: str = "cpu",
    cpus: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> pd.DataFrame:
    """Predict locations, one row a protein in input order. Unusable records keep an empty row.

    Args:
        inputs: Paths, as `cellocate.read` takes them; `Protein`s; `{id: sequence}` as a mapping
            or a Series; or lists and iterators of these.
        model: "fast", "accurate" or a model file.
        organism: "animal", "fungus", "plant" or "other". By default, read from each header.
        structures: A folder or archive of the sequences' structures, matched by id or sequence.
        reference: Labelled proteins, in which to find each protein's closest homologue.
        reference_labels: Their table of labels, if `reference` is a FASTA file.
        tables: For a model that was trained with tables. If it reads nothing else, `inputs` may
            be left out.
        profiles: A folder of PSI-BLAST profiles, for a model that reads them.
        blast_db: A database to search with psiblast, for the profiles that are not in `profiles`.
        chain: Read only this chain of each structure.
        weights: A folder made by `cellocate fetch --to`, for a machine with no network.
        device: "cpu", or "cuda" or "mps" through PyTorch.
        cpus: By default, all that are available.
        progress: Called with the number of proteins in each finished batch.
    """
    tables = [tables] if isinstance(tables, str | os.PathLike) else list(tables)
    predictor = Predictor(
        model,
        organism=organism,
        reference=reference,
        reference_labels=reference_labels,
        tables=tables,
        weights=weights,
        device=device,
    )
    for warning in predictor.warnings:
        warnings.warn(warning, stacklevel=2)
    source = Source((), chain, structures, profiles, blast_db)
    given = predictor.own_proteins() if tables and not inputs else _parts(inputs)
    leftovers: list[str] = []
    rows: list[Row] = []
    with closing(
        source.rows(predictor, unplaced(given), cpus=cpus, warn=leftovers.append)
    ) as batches:
        for batch in batches:
            rows += batch
            if progress:
                progress(len(batch))
    for warning in leftovers:
        warnings.warn(warning, stacklevel=2)
    return to_frame(rows, predictor.columns)


def _parts(inputs: Iterable[Input]) -> Iterator[Part]:
    # Neighbouring paths are read together, since several files may be one protein's fragments.
    for are_proteins, run in groupby(_flatten(inputs), lambda item: isinstance(item, Protein)):
        yield from run if are_proteins else parts(*run)  # noqa: B031 (one branch runs)


def _flatten(inputs: Iterable[Input]) -> Iterator[Any]:
    for item in inputs:
        if isinstance(item, str) and _SEQUENCE.fullmatch(item) and not os.access(item, os.F_OK):
            raise InputError(f"{item[:20]}... is no file. {_HOW_TO_GIVE}")
        if isinstance(item, str | os.PathLike):
            yield item
        elif isinstance(item, Protein):
            yield item if item.problem else _cleaned(item)
        elif isinstance(item, Mapping | pd.Series):
            yield from (from_text(str(id), _text(value)) for id, value in item.items())
        elif isinstance(item, Iterator | list | tuple):
            yield from _flatten(item)
        else:
            raise InputError(f"cannot predict a {type(item).__name__}. {_HOW_TO_GIVE}")


def _cleaned(protein: Protein) -> Protein:
    """One made by hand gets the checks of one that was read."""
    if protein.backbone is not None:
        return protein
    cleaned = from_text(str(protein.id), _text(protein.sequence), description=protein.description)
    checked = replace(protein, id=cleaned.id, sequence=cleaned.sequence, problem=cleaned.problem)
    return reduce(Protein.with_note, cleaned.notes, checked)


def _text(sequence: Any) -> str:
    """From text, a missing value, or another library's sequence or record."""
    if pd.api.types.is_scalar(sequence) and pd.isna(sequence):
        return ""
    return str(getattr(sequence, "seq", sequence))
