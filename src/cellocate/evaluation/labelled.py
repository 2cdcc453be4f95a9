"""Read a task's proteins and labels, accounting for each protein that is left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate import clusters
from cellocate.errors import InputError
from cellocate.evaluation.task import Task
from cellocate.io import labels
from cellocate.io.files import PathLike
from cellocate.io.ids import counted
from cellocate.io.inputs import read
from cellocate.io.labels import Label
from cellocate.io.matching import with_structures
from cellocate.io.pairing import pair
from cellocate.io.profiles import with_profiles
from cellocate.learning.described import Described, describe, has_values
from cellocate.learning.workbench import Kit
from cellocate.protein import Protein

CULL_IDENTITY = 0.25
MAX_CLASSES = 100
FEW = 5
"""A class with fewer proteins than the inner folds draws a warning."""


@dataclass(frozen=True)
class LabelledSet:
    """Usable proteins, a label for each, and the ids of those dropped, by cause."""

    described: Described
    labels: list[Label]
    left_out: dict[str, list[str]]

    @property
    def proteins(self) -> Sequence[Protein]:
        return self.described.proteins

    def column(self, name: str) -> list[str]:
        return [label.extra[name] for label in self.labels]

    def keeping(
        self, keep: Sequence[bool] | NDArray[np.bool_], cause: str, task: Task
    ) -> LabelledSet:
        """Drop the other proteins, and tell the user."""
        dropped = [p.id for p, kept in zip(self.proteins, keep, strict=True) if not kept]
        if not dropped:
            return self
        if len(dropped) == len(self.proteins):
            raise InputError(f"no protein is left, since all {counted(dropped)} are ones {cause}")
        task.warn(f"left out proteins {cause}: {counted(dropped)}")
        rows = np.flatnonzero(keep)
        left_out = self.left_out | {f"Proteins {cause}": dropped}
        return LabelledSet(self.described.rows(rows), [self.labels[i] for i in rows], left_out)


def read_set(
    task: Task, inputs: Sequence[PathLike], table: PathLike, extra: Sequence[str | None] = ()
) -> LabelledSet:
    """The labelled proteins, with the structures and profiles that the task names."""
    columns = list(filter(None, extra))
    found = labels.read(
        table, column=task.label_column, extra=columns, experimental=task.experimental
    )
    given = read(*inputs, chain=task.chain) if inputs else None
    if given is None and any(label.sequence is None for label in found.values()):
        if task.descriptors or task.structures or not (task.tables or task.structure_tables):
            raise InputError(f"{table} has no 'sequence' column: give the proteins as INPUT")
        given = (Protein(id, "") for id, label in found.items())
    with task.progress("Reading", None):
        proteins, paired, warnings = pair(given, found)
    for warning in warnings:
        task.warn(warning)
    chosen = LabelledSet(Described(proteins), paired, {})
    if task.single_label:
        single = [len(label.locations) == 1 for label in paired]
        chosen = chosen.keeping(single, "with several classes", task)
    return chosen


def cull(task: Task, chosen: LabelledSet) -> LabelledSet:
    if not task.cull:
        return chosen
    if not all(sequences := [protein.sequence for protein in chosen.proteins]):
        raise InputError("--cull needs the sequences: give the proteins as INPUT")
    kept = np.isin(
        np.arange(len(sequences)), clusters.cull(sequences, CULL_IDENTITY, cpus=task.cpus)
    )
    return chosen.keeping(kept, f"culled at {CULL_IDENTITY:.0%} identity", task)


def complete(task: Task, chosen: LabelledSet) -> LabelledSet:
    """Add structures and profiles."""
    stream = iter(chosen.proteins)
    if task.structures is not None:
        options: dict[str, Any] = {"chain": task.chain, "cpus": task.cpus, "warn": task.warn}
        stream = with_structures(stream, task.structures, **options)
    proteins = []
    with task.progress("Finding structures and profiles", len(chosen.proteins)) as advance:
        for protein in with_profiles(stream, task.profiles, task.blast_db, task.cpus):
            proteins.append(protein)
            advance(1)
    if (task.profiles or task.blast_db) and (bare := [p.id for p in proteins if p.profile is None]):
        task.warn(f"proteins with no profile, whose sequence stands in for it: {counted(bare)}")
    chosen = replace(chosen, described=Described(proteins))
    problem = next((protein.problem for protein in proteins if protein.problem), "")
    usable = [not protein.problem for protein in proteins]
    return chosen.keeping(usable, f"that cannot be used ({problem})", task)


def with_values(task: Task, chosen: LabelledSet, kit: Kit) -> LabelledSet:
    """Compute what no fold changes. Proteins that lack every descriptor are dropped."""
    proteins = chosen.proteins
    with task.progress("Describing", 1) as advance:
        described = describe(proteins, kit.descriptors, cpus=task.cpus, progress=advance)
    present = {}
    for name, descriptor in kit.descriptors.items():
        if name in described.values:
            present[name] = has_values(described.values[name])
            empty = compress(proteins, ~present[name])
            causes: Iterator[str] = ("; ".join(descriptor.describe(x).notes) for x in empty)
        else:
            obstacles = [descriptor.obstacle(protein) for protein in proteins]
            present[name], causes = np.array([not x for x in obstacles]), filter(None, obstacles)
        if cause := next(causes, None):
            lacking = [protein.id for protein in compress(proteins, ~present[name])]
            if len(lacking) == len(proteins):
                raise InputError(f"no protein has {name} ({lacking[0]}: {cause})")
            task.warn(f"proteins that lack {name}: {counted(lacking)}; {lacking[0]}: {cause}")
    if kit.search:  # it changes the descriptor's parameters
        described = Described(proteins)
    chosen = replace(chosen, described=described)
    if not present:
        return chosen
    return chosen.keeping(np.any([*present.values()], axis=0), "that lack every descriptor", task)


def find_groups(task: Task, chosen: LabelledSet, *, align: bool = True) -> NDArray[np.intp] | None:
    """The user's groups, or else homology clusters. None if there is no way to tell."""
    if task.group_column:
        cells = chosen.column(task.group_column)
        numbers: dict[str | int, int] = {}  # an empty cell is a group of its own
        return np.array([numbers.setdefault(x or i, len(numbers)) for i, x in enumerate(cells)])
    if not align:
        return None
    if not all(sequences := [protein.sequence for protein in chosen.proteins]):
        task.warn("without sequences or --group-column, homologues cannot be kept together")
        return None
    with task.progress("Clustering", None):
        return clusters.cluster(sequences, task.identity, cpus=task.cpus)


def targets(task: Task, found: Sequence[Label]) -> tuple[list[str], NDArray[Any]]:
    """The sorted classes, and a name for each protein or, if any has several, a 0/1 matrix."""
    counts = Counter(name for label in found for name in label.locations)
    classes = sorted(counts)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(
            f"the labels must have 2 to {MAX_CLASSES} classes, not {counted(classes)}: "
            "is --label-column right?"
        )
    if rare := [name for name in classes if counts[name] < FEW]:
        task.warn(f"classes with under {FEW} proteins, too few to learn well: {counted(rare)}")
    if all(len(label.locations) == 1 for label in found):
        return classes, np.array([label.locations[0] for label in found])
    return classes, np.array([[name in x.locations for name in classes] for x in found], int)
