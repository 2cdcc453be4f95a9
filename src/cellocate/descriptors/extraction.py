"""The table of descriptors for a user's files, computed on several CPUs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain as concatenate
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sklearn.utils import get_tags

from cellocate.descriptors import DESCRIPTORS, descriptor_class, memo
from cellocate.descriptors.settings import Settings, apply_settings
from cellocate.errors import InputError
from cellocate.execution.job import protein_key
from cellocate.execution.source import NO_USE_FOR_PROFILES, Source
from cellocate.io.files import PathLike
from cellocate.io.inputs import placed_parts
from cellocate.io.sequences import NO_INITIAL_M
from cellocate.io.tables import Block, Columns, Kind, Row, to_frame
from cellocate.protein import Protein

if TYPE_CHECKING:
    import pandas as pd

    from cellocate.descriptors.base import Descriptor

BATCH = 32
"""Files, or FASTA records, that a worker takes at a time."""
BATCH_FOR_THREADS = 2
"""The same for a descriptor that `prefers_threads`, which is slow enough to share out finely."""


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
    job, source = Describer(chosen), Source(inputs, chain, profiles=profiles, blast_db=blast_db)
    batches = source.rows(job, placed_parts(inputs), cpus=cpus)
    return to_frame(concatenate.from_iterable(batches), job.columns)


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
    if not _any(descriptors, "reads_profile"):
        raise InputError(NO_USE_FOR_PROFILES)


def split_names(names: str | Iterable[str]) -> list[str]:
    """Descriptors' names as they were typed, in order and without repeats.

    >>> split_names(["Gauss, surface", "gauss"])
    ['gauss', 'surface']
    """
    text = names if isinstance(names, str) else ",".join(names)
    if not (words := text.lower().replace(",", " ").split()):
        raise InputError("name at least one descriptor")
    return list(dict.fromkeys(words))


class Describer:
    """The job of `features`. A row holds each descriptor's values under its name."""

    warnings: Sequence[str] = ()

    def __init__(self, descriptors: Mapping[str, Descriptor]) -> None:
        self.descriptors = descriptors
        blocks = {name: Block(descriptor.columns) for name, descriptor in descriptors.items()}
        self.columns: Columns = {"id": Kind.TEXT, **blocks, "note": Kind.TEXT}
        self.reads_profiles = _any(descriptors, "reads_profile")
        self.prefers_threads = _any(descriptors, "prefers_threads")
        self.batch_size = BATCH_FOR_THREADS if self.prefers_threads else BATCH
        self.max_threads: int | None = None
        self._embeddings = [each for each in descriptors.values() if hasattr(each, "view")]
        self._on_gpu = [each for each in self._embeddings if each.device != "cpu"]
        if self._on_gpu:
            from cellocate.encoder.engines import GPU_BATCH

            self.batch_size, self.max_threads = GPU_BATCH, 1
        # A table reads the id, and a user's own descriptor may read anything.
        known = {f"{__package__}.{place}" for name, place in DESCRIPTORS.items() if name != "table"}
        kinds = {f"{type(x).__module__}:{type(x).__name__}" for x in descriptors.values()}
        self._reads_all = not kinds <= known
        self._reads_structure = any(x.evidence == "structure" for x in descriptors.values())

    def key(self, protein: Protein) -> bytes:
        whole = self._reads_all
        return protein_key(protein, header=whole, structure=whole or self._reads_structure)

    def compute(self, proteins: Sequence[Protein]) -> list[Any]:
        with ExitStack() as stack:
            if self._on_gpu:  # in one batch now, and then recalled for each protein
                stack.enter_context(memo.remembering(None))
                for embedding in self._on_gpu:
                    embedding.transform(protein for protein in proteins if not protein.problem)
            return [_values_and_notes(self.descriptors, protein) for protein in proteins]

    def row(self, protein: Protein, computed: Any) -> Row:
        values, notes = computed
        return {"id": protein.id, **values, "note": "; ".join(_all_notes(protein, notes))}

    def own_proteins(self) -> Iterable[Protein]:
        raise InputError("give the proteins to describe")

    def verify(self) -> None:
        from cellocate.encoder.weights import locate

        for each in self._embeddings:
            locate(each.view.checkpoint, each.weights and Path(each.weights))


def describe_protein(
    descriptors: Mapping[str, Descriptor], protein: Protein
) -> tuple[Protein, Row]:
    """The protein with the descriptors' notes and without its arrays, and its values."""
    values, notes = _values_and_notes(descriptors, protein)
    return replace(protein, backbone=None, profile=None, notes=_all_notes(protein, notes)), values


def _values_and_notes(
    descriptors: Mapping[str, Descriptor], protein: Protein
) -> tuple[Row, list[str]]:
    values = {}
    givers = defaultdict(list)
    for name, descriptor in descriptors.items():
        values[name], notes = descriptor.describe(protein)
        for note in notes:
            givers[note].append(name)
    return values, [
        note if len(names) == len(descriptors) else f"{', '.join(names)}: {note}"
        for note, names in givers.items()
    ]


def _all_notes(protein: Protein, added: list[str]) -> tuple[str, ...]:
    # Most solved chains lack their first residues, which matters only to sorting signals.
    return (*(note for note in protein.notes if note != NO_INITIAL_M), *added)


def _any(descriptors: Mapping[str, Descriptor], flag: str) -> bool:
    return any(getattr(each, flag, False) for each in descriptors.values())
