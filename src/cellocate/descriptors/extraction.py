"""The table of descriptors for a user's files, computed on several CPUs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain as concatenate
from itertools import islice, tee
from typing import TYPE_CHECKING

from sklearn.utils import get_tags
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from cellocate.descriptors import descriptor_class
from cellocate.descriptors.settings import Settings, apply_settings
from cellocate.errors import InputError
from cellocate.io.files import PathLike
from cellocate.io.inputs import Part, note_duplicates, parse, parts, read
from cellocate.io.profiles import with_profiles
from cellocate.io.sequences import NO_INITIAL_M
from cellocate.io.tables import Block, Columns, Kind, Row, to_frame
from cellocate.parallel import batched, map_ordered
from cellocate.protein import Protein

if TYPE_CHECKING:
    import pandas as pd

    from cellocate.descriptors.base import Descriptor

BATCH = 32
"""Files, or FASTA records, that a worker takes at a time."""
BATCH_FOR_THREADS = 2
"""The same for a descriptor that `prefers_threads`, which is slow enough to share out finely."""
BATCHES_FOR_PROCESSES = 24
"""Less work than this is left to threads, which finish it before processes could start."""


def features(
    *inputs: PathLike,
    descriptors: str | Iterable[str] | Mapping[str, Descriptor],
    chain: str | None = None,
    profiles: PathLike | None = None,
    blast_db: PathLike | None = None,
    cpus: int | None = None,
) -> pd.DataFrame:
    """The table of `cellocate features`: `id`, the descriptors' columns and `note`.

    `descriptors` are names, as a list or joined by commas, or a dictionary of descriptors that
    have their own parameters or are fitted.
    """
    chosen = descriptors if isinstance(descriptors, Mapping) else defaults(descriptors)
    work: Iterable[Part] = parts(*inputs)
    if profiles or blast_db:
        check_profiles_are_read(chosen)
        work = with_profiles(read(*inputs, chain=chain), profiles, blast_db, cpus)
    return to_frame(rows(work, chosen, chain=chain, cpus=cpus), columns(chosen))


def defaults(
    names: str | Iterable[str],
    settings: Settings | None = None,
    fitted: Mapping[str, Descriptor] | None = None,
) -> dict[str, Descriptor]:
    """Each named descriptor in the order given: a model's, if it is among `fitted`, or the default.

    `settings` may change only those that have learned nothing.
    """
    names = split_names(names)
    if "table" in names:
        raise InputError("`table` computes nothing: give your table to `train` with --table")
    chosen = {}
    for name in names:
        kind = descriptor_class(name)
        learns = get_tags(kind()).requires_fit
        if fitted is not None and name not in fitted and learns:
            raise InputError(f"the model has no {name}: it has {', '.join(fitted)}")
        if name in (settings or ()) and (learns or name in (fitted or ())):
            raise InputError(f"the parameters of {name} are fixed in training: use `train --set`")
        chosen[name] = fitted[name] if fitted and name in fitted else kind.default()
    apply_settings(settings or {}, chosen)
    return chosen


def check_profiles_are_read(descriptors: Mapping[str, Descriptor]) -> None:
    """Refuse to find profiles, which can take hours, for descriptors that would ignore them."""
    if not any(getattr(each, "reads_profile", False) for each in descriptors.values()):
        raise InputError("--profiles and --blast-db are of use only with the descriptor pseaac")


def split_names(names: str | Iterable[str]) -> list[str]:
    """Descriptors' names as they were typed, in order and without repeats.

    >>> split_names(["Gauss, surface", "gauss"])
    ['gauss', 'surface']
    """
    text = names if isinstance(names, str) else ",".join(names)
    if not (words := text.lower().replace(",", " ").split()):
        raise InputError("name at least one descriptor")
    return list(dict.fromkeys(words))


def columns(descriptors: Mapping[str, Descriptor]) -> Columns:
    """The layout of `rows`."""
    blocks = {name: Block(descriptor.columns) for name, descriptor in descriptors.items()}
    return {"id": Kind.TEXT, **blocks, "note": Kind.TEXT}


def rows(
    work: Iterable[Part],
    descriptors: Mapping[str, Descriptor],
    *,
    chain: str | None = None,
    cpus: int | None = None,
    progress: Callable[[float], None] = lambda amount: None,
) -> Generator[Row, None, None]:
    """Yield one row a protein, in order, for proteins or the work items of `io.inputs.parts`.

    `progress` is called with 1 for each item.
    """
    threads = any(getattr(each, "prefers_threads", False) for each in descriptors.values())
    batches = batched(work, BATCH_FOR_THREADS if threads else BATCH)
    first = [] if threads else list(islice(batches, BATCHES_FOR_PROCESSES))
    results = map_ordered(
        partial(_describe_batch, descriptors, chain),
        concatenate(first, batches),
        cpus=cpus,
        processes=len(first) == BATCHES_FOR_PROCESSES,
    )

    def described() -> Generator[tuple[Protein, Row], None, None]:
        for item in concatenate.from_iterable(results):
            yield from item
            progress(1)

    # Proteins are the unit of parallel work; threads within a product would only compete.
    with threadpool_limits(1), closing(results):
        left, right = tee(described())
        for protein, (_, values) in zip(note_duplicates(p for p, _ in left), right, strict=True):
            yield {"id": protein.id, **values, "note": "; ".join(protein.notes)}


def _describe_batch(
    descriptors: Mapping[str, Descriptor], chain: str | None, batch: list[Part]
) -> list[list[tuple[Protein, Row]]]:
    return [
        [describe_protein(descriptors, protein) for protein in parse(part, chain)] for part in batch
    ]


def describe_protein(
    descriptors: Mapping[str, Descriptor], protein: Protein
) -> tuple[Protein, Row]:
    """The protein with the descriptors' notes and without its arrays, and its values."""
    values = {}
    givers = defaultdict(list)
    for name, descriptor in descriptors.items():
        values[name], notes = descriptor.describe(protein)
        for note in notes:
            givers[note].append(name)
    added = (
        note if len(names) == len(descriptors) else f"{', '.join(names)}: {note}"
        for note, names in givers.items()
    )
    # Most solved chains lack their first residues, which matters only to sorting signals.
    kept = (note for note in protein.notes if note != NO_INITIAL_M)
    return replace(protein, backbone=None, profile=None, notes=(*kept, *added)), values


_describe = describe_protein
