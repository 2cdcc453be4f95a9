"""`cellocate features`: a table of descriptors."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cellocate.cli import options
from cellocate.descriptors import DESCRIPTORS
from cellocate.encoder.devices import device_name, torch_device
from cellocate.errors import InputError

if TYPE_CHECKING:
    from cellocate.descriptors.base import Descriptor
    from cellocate.descriptors.extraction import Describer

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
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
) -> None:
    """Write descriptors, one row a protein.

    A descriptor that a chain is too short or too bare for is left empty, and the note says why.
    With -o, a run that was stopped continues when the same command is given again.
    """
    from cellocate.cli.running import Run
    from cellocate.execution.job import Recipe
    from cellocate.execution.source import Source
    from cellocate.io.tables import choose_format

    chosen = {"names": descriptors, "settings": settings, "device": device_name(device)}
    recipe = Recipe(_describer, chosen, {"model": model}, weights)
    source = Source(inputs, chain, profiles=profiles, blast_db=blast_db)
    format = choose_format(output, format)
    run = Run("Describing", recipe, source, output, format, cpus, scheduler, quiet)
    run.execute(lambda job: job.descriptors)


def _describer(
    names: list[str],
    settings: list[str] | None,
    model: Path | None,
    device: str,
    weights: Path | None,
) -> "Describer":
    if device != "cpu":  # now: an encoder opens at the first protein, when saved work is gone
        torch_device(device, "the encoder on a GPU")
    with _uncollected():
        from cellocate.descriptors import extraction
        from cellocate.descriptors.settings import configure, parse_settings

        chosen = extraction.defaults(names, parse_settings(settings), _fitted(model))
        configure(chosen, device=device, weights=weights)
        return extraction.Describer(chosen)


def _fitted(path: Path | None) -> "Mapping[str, Descriptor] | None":
    if path is None:
        return None
    from cellocate.learning.model_file import Model
    from cellocate.prediction import models

    if isinstance(model := models.load(str(path)), Model):
        raise InputError(f"{path} holds no descriptors: give a model made by `cellocate train`")
    return model.descriptors_


@contextmanager
def _uncollected() -> Iterator[None]:
    """Keep the garbage collector off what imports create: it is a quarter of a short run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
