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
from cellocate.io.files import PathLike
from cellocate.io.inputs import from_text, note_duplicates, read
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
    reference: PathLike | None = None,
    reference_labels: PathLike | None = None,
    chain: str | None = None,
    weights: PathLike | None = None,
    cpus: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> pd.DataFrame:
    """Predict locations, one row a protein in input order. Unusable records keep an empty row.

    Args:
        inputs: Paths, as `cellocate.read` takes them; `Protein`s; `{id: sequence}` as a mapping
            or a Series; or lists and iterators of these.
        model: "fast", "accurate" or a model file.
        organism: "animal", "fungus", "plant" or "other". By default, read from each header.
        reference: Labelled proteins, in which to find each protein's closest homologue.
        reference_labels: Their table of labels, if `reference` is a FASTA file.
        chain: Read only this chain of each structure.
        weights: A folder made by `cellocate fetch --to`, for a machine with no network.
        cpus: By default, all that are available.
        progress: Called with the number of proteins in each finished batch.
    """
    proteins = note_duplicates(_proteins(inputs, chain))
    predictor = Predictor(
        model,
        organism=organism,
        reference=reference,
        reference_labels=reference_labels,
        weights=weights,
    )
    for warning in predictor.warnings:
        warnings.warn(warning, stacklevel=2)
    rows: list[Row] = []
    with closing(predictor.rows(proteins, cpus=cpus)) as batches:
        for batch in batches:
            rows += batch
            if progress:
                progress(len(batch))
    return to_frame(rows, predictor.columns)


def _proteins(inputs: Iterable[Input], chain: str | None) -> Iterator[Protein]:
    # Neighbouring paths are read together, since several files may be one protein's fragments.
    for are_proteins, run in groupby(_flatten(inputs), lambda item: isinstance(item, Protein)):
        yield from run if are_proteins else read(*run, chain=chain)  # noqa: B031 (one branch runs)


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
