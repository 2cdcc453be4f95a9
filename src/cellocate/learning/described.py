"""Proteins with the values of the descriptors that learn nothing, computed once for all folds."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import get_tags
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from cellocate.descriptors.base import Descriptor, EmptyValuesWarning
from cellocate.descriptors.memo import recall
from cellocate.descriptors.structure.base import StructureDescriptor
from cellocate.learning.classifiers.base import Floats
from cellocate.parallel import batched, map_ordered
from cellocate.protein import Protein

BATCH = 16
GPU_BATCH = 512


@dataclass(frozen=True)
class Described:
    """Proteins, and a matrix (proteins, columns) for some descriptors. NaN marks a gap."""

    proteins: Sequence[Protein]
    values: Mapping[str, Floats] = field(default_factory=dict)

    def rows(self, rows: NDArray[np.intp]) -> Described:
        proteins = [self.proteins[row] for row in rows]
        return Described(proteins, {name: x[rows] for name, x in self.values.items()})

    def matrix(self, name: str, fitted: Descriptor) -> Floats:
        """The values that were computed ahead, or else those that `fitted` gives now."""
        if name in self.values:
            return self.values[name]
        with allowing_gaps():
            return fitted.transform(self.proteins)


def is_stateless(descriptor: Descriptor) -> bool:
    """Whether a protein's values depend on no other protein."""
    return not (descriptor.supervised or get_tags(descriptor).requires_fit)


def describe(
    proteins: Sequence[Protein],
    descriptors: Mapping[str, Descriptor],
    *,
    cpus: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Described:
    """Compute the stateless descriptors, and the steps that the others can `prepare`."""
    values = {}
    for name, descriptor in descriptors.items():
        on_cpu = getattr(descriptor, "device", "cpu") == "cpu"
        batches = list(batched(proteins, BATCH if on_cpu else GPU_BATCH))
        parts = []
        with allowing_gaps(), threadpool_limits(1):
            work = partial(_describe, descriptor)
            for part in map_ordered(work, batches, cpus=cpus if on_cpu else 1):
                parts.append(part)
                progress(1 / len(batches) / len(descriptors))
        if is_stateless(descriptor):
            values[name] = np.concatenate(parts)
    return Described(proteins, values)


def has_values(matrix: Floats) -> NDArray[np.bool_]:
    """Which rows have any value."""
    return np.asarray(np.isfinite(matrix).any(1))


@contextmanager
def allowing_gaps() -> Iterator[None]:
    """Silence `transform` about rows of NaN, for a caller that deals with them."""
    with warnings.catch_warnings(action="ignore", category=EmptyValuesWarning):
        yield


def _describe(descriptor: Descriptor, proteins: list[Protein]) -> Floats:
    if not is_stateless(descriptor):
        if prepare := getattr(descriptor, "prepare", None):
            for protein in proteins:
                prepare(protein)
        return np.empty((len(proteins), 0))
    if not isinstance(descriptor, StructureDescriptor):
        return descriptor.transform(proteins)  # quicker than the cache, or keeps its own
    key = type(descriptor).__qualname__, sorted(descriptor.get_params().items())
    compute = descriptor.transform
    return np.concatenate([recall((key, p.backbone), partial(compute, [p])) for p in proteins])
