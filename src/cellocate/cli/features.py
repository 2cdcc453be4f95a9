"""`cellocate features`: a table of descriptors."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cellocate.cli import options
from cellocate.cli.progress import Advance, count_unusable, progress, say
from cellocate.descriptors import DESCRIPTORS
from cellocate.errors import InputError
from cellocate.protein import Protein

if TYPE_CHECKING:
    from cellocate.descriptors.base import Descriptor
    from cellocate.io.inputs import Part

Descriptors = Annotated[
    list[str],
    typer.Option(
        "-d",
        "--descriptors",
        metavar="NAME[,NAME...]",
        help=f"Any of: {', '.join(name for name in DESCRIPTORS if name != 'table')}.",
    ),
]
TrainedModel = Annotated[
    Path | None,
    typer.Option(
        "--model", metavar="FILE", help="Take fitted descriptors from this model, made by `train`."
    ),
]


def features(
    inputs: options.Inputs,
    descriptors: Descriptors,
    output: options.Output = None,
    format: options.Format = None,
    settings: options.Settings = None,
    model: TrainedModel = None,
    profiles: options.Profiles = None,
    blast_db: options.BlastDatabase = None,
    chain: options.Chain = None,
    weights: options.Weights = None,
    device: options.Device = "cpu",
    cpus: options.Cpus = None,
    quiet: options.Quiet = False,
) -> None:
    """Write descriptors, one row a protein.

    A descriptor that a chain is too short or too bare for is left empty, and the note says why.
    """
    with _uncollected():
        from cellocate.descriptors import extraction
        from cellocate.descriptors.settings import configure, parse_settings
        from cellocate.io.inputs import estimate_count, parts, read
        from cellocate.io.profiles import with_profiles
        from cellocate.io.tables import open_table

        work: Iterable[Part] = parts(*inputs)
        chosen = extraction.defaults(descriptors, parse_settings(settings), _fitted(model))
        configure(chosen, device=device, weights=weights)
    proteins = None
    if profiles or blast_db:
        extraction.check_profiles_are_read(chosen)
        proteins = with_profiles(read(*inputs, chain=chain), profiles, blast_db, cpus)
    gaps: Counter[str] = Counter()
    sources = [*inputs, model] if model else inputs
    with (
        open_table(output, extraction.columns(chosen), format, inputs=sources) as table,
        count_unusable(chosen) as count,
        progress("Describing", estimate_count(inputs), quiet=quiet) as advance,
        ExitStack() as stack,
    ):
        if proteins is not None:
            # The searches take nearly all the time, and run far ahead of the rows.
            work = _watched(stack.enter_context(closing(proteins)), advance)
            rows = extraction.rows(work, chosen, cpus=cpus)
        else:
            rows = extraction.rows(work, chosen, chain=chain, cpus=cpus, progress=advance)
        for row in stack.enter_context(closing(rows)):
            table.write([row])
            count([row])
            if len(empty := [name for name in chosen if row[name] is None]) < len(chosen):
                gaps.update(empty)
    if gaps:
        counts = ", ".join(f"{name} ({number:,})" for name, number in gaps.items())
        say(f"warning: some records lack a descriptor, and their notes say why: {counts}")


def _fitted(path: Path | None) -> "Mapping[str, Descriptor] | None":
    if path is None:
        return None
    from cellocate.learning import model_file

    if isinstance(model := model_file.load(path), model_file.Model):
        raise InputError(f"{path} holds no descriptors: give a model made by `cellocate train`")
    return model.descriptors_


def _watched(proteins: Iterable[Protein], advance: Advance) -> Iterator[Protein]:
    """Pass the proteins on, showing progress, and at the end count those without a profile."""
    total = bare = 0
    for protein in proteins:
        total += 1
        bare += protein.profile is None and not protein.problem
        advance(1)
        yield protein
    if bare:
        say(f"warning: {bare:,} of {total:,} records have no profile, so their letters stand in")


@contextmanager
def _uncollected() -> Iterator[None]:
    """Keep the garbage collector off what imports create: it is a quarter of a short run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
