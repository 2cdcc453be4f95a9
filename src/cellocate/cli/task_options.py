"""The options that `train` and `evaluate` share."""

import inspect
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from cellocate.cli import options
from cellocate.cli.progress import progress, say
from cellocate.descriptors import DESCRIPTORS
from cellocate.learning import CLASSIFIERS, FUSIONS


def option(name: str, metavar: str | None, help: str) -> Any:
    """`name` may be several, as in "-o --output". The readers explain a bad path."""
    return typer.Option(*name.split(), metavar=metavar, help=help, readable=False)


def _shared(
    labels: Annotated[
        Path, option("--labels", "FILE", "Ids and their classes: CSV, TSV, Excel or from UniProt.")
    ],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[INPUT...]",
            help="FASTA or structure files, or folders. By default, the sequences of --labels.",
            readable=False,
        ),
    ] = None,
    label_column: Annotated[
        str | None, option("--label-column", "NAME", "The column that holds the classes.")
    ] = None,
    experimental: Annotated[
        bool, option("--experimental", None, "Of a UniProt export, use only experimental evidence.")
    ] = False,
    single_label: Annotated[
        bool, option("--single-label", None, "Leave out proteins that have several classes.")
    ] = False,
    descriptors: Annotated[
        list[str] | None,
        option(
            "-d --descriptors",
            "NAME[,NAME...]",
            f"Any of: {', '.join(name for name in DESCRIPTORS if name != 'table')}. Without these "
            "or a table: embedding and, given structures, environments, surface and gauss.",
        ),
    ] = None,
    tables: options.Tables = None,
    structure_tables: Annotated[
        list[Path] | None,
        option("--structure-table", "FILE", "As --table, for features of structures."),
    ] = None,
    classifier: Annotated[
        str | None, option("--classifier", "NAME", f"{', '.join(CLASSIFIERS)}. By default, svm.")
    ] = None,
    fusion: Annotated[
        str | None,
        option(
            "--fusion",
            "NAME",
            f"{', '.join(FUSIONS)}. By default, multi-kernel for an svm on both sequence and "
            "structure, and otherwise weighted-vote.",
        ),
    ] = None,
    select: Annotated[
        str | None,
        option(
            "--select",
            "NAMES|none",
            "Select columns stepwise in these descriptors. By default, contacts and cnn.",
        ),
    ] = None,
    settings: options.Settings = None,
    preset: Annotated[
        str | None, option("--preset", "NAME", "A published method: miao2019 or erpred.")
    ] = None,
    search: Annotated[
        str | None,
        option("--search", "staged|exhaustive", "Tune pseaac together with voting-svm."),
    ] = None,
    structures: options.Structures = None,
    chain: options.Chain = None,
    profiles: options.Profiles = None,
    blast_db: options.BlastDatabase = None,
    cull: Annotated[
        bool, option("--cull", None, "First thin the proteins to 25% sequence identity.")
    ] = False,
    identity: Annotated[
        float, option("--identity", "SHARE", "Proteins found to be this alike share a fold.")
    ] = 0.3,
    group_column: Annotated[
        str | None,
        option("--group-column", "NAME", "Keep these groups whole, and not homology clusters."),
    ] = None,
    seed: Annotated[int, option("--seed", "N", "For the folds and all else that is random.")] = 0,
    cache: Annotated[
        bool, option("--cache/--no-cache", None, "Keep descriptors on disk for later runs.")
    ] = True,
    device: options.Device = "cpu",
    weights: options.Weights = None,
    cpus: options.Cpus = None,
    quiet: options.Quiet = False,
) -> None:
    """Only its signature is used."""


def takes_task(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the shared options in place of the command's `**shared`."""
    *own, _ = inspect.signature(command).parameters.values()
    labels, *others = inspect.signature(_shared).parameters.values()
    parameters = [x.replace(kind=x.KEYWORD_ONLY) for x in (labels, *own, *others)]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {x.name: x.annotation for x in parameters}
    return command


def task(
    inputs: list[Path] | None, quiet: bool, **given: Any
) -> tuple[list[Path], dict[str, Any], list[Path]]:
    """The arguments and keywords for `evaluation.api`, and the files that must not be written."""
    if quiet:
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    keywords = {name: value for name, value in given.items() if value is not None}
    for name in keywords.keys() & {"classifier", "fusion", "search"}:
        keywords[name] = keywords[name].lower().replace("_", "-")
    keywords["warn"] = lambda text: say(f"warning: {text}")
    keywords["progress"] = partial(progress, quiet=quiet)
    tables = [*keywords.get("tables", ()), *keywords.get("structure_tables", ())]
    sources = [*(inputs or ()), given["labels"], *tables, *filter(None, [given["structures"]])]
    return inputs or [], keywords, sources
