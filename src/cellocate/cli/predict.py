"""`cellocate predict`: a table of locations."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cellocate import organisms
from cellocate.cli import options
from cellocate.encoder.devices import device_name
from cellocate.errors import InputError

if TYPE_CHECKING:
    from cellocate.cli.running import Run
    from cellocate.prediction.predictor import Predictor

Organism = Annotated[
    organisms.Organism | None,
    typer.Option(
        "--organism",
        case_sensitive=False,
        help="Rules out plastids for animals and fungi. By default, read from each header.",
    ),
]
Reference = Annotated[
    Path | None,
    typer.Option(
        "--reference",
        metavar="FILE",
        help="Add the closest homologue in this table of ids, sequences and locations.",
    ),
]
ReferenceLabels = Annotated[
    Path | None,
    typer.Option(
        "--reference-labels",
        metavar="FILE",
        help="A table of ids and locations, if --reference is a FASTA file.",
    ),
]
Inputs = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="INPUT...",
        help=f"{options.INPUT_HELP} Not needed by a model that reads only tables.",
        readable=False,
    ),
]
Report = Annotated[
    Path | None,
    typer.Option(
        "--report",
        metavar="FILE.html",
        help="Also write a page to explore the results in.",
        readable=False,
    ),
]


def predict(
    inputs: Inputs = None,
    output: options.Output = None,
    model: options.Model = "fast",
    format: options.Format = None,
    report: Report = None,
    organism: Organism = None,
    structures: options.Structures = None,
    reference: Reference = None,
    reference_labels: ReferenceLabels = None,
    tables: options.Tables = None,
    profiles: options.Profiles = None,
    blast_db: options.BlastDatabase = None,
    chain: options.Chain = None,
    weights: options.Weights = None,
    device: options.Device = "cpu",
    cpus: options.Cpus = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
) -> None:
    """Predict locations and sorting signals, one row a protein.

    The first run downloads the model's encoder, ESM-2, from the Hugging Face hub. With -o, a run
    that was stopped continues when the same command is given again.
    """
    if not inputs and not tables:
        raise typer.BadParameter("give the proteins to predict", param_hint="INPUT")
    from cellocate.cli.running import Run
    from cellocate.execution.job import Recipe
    from cellocate.execution.source import Source
    from cellocate.io.tables import Format, choose_format
    from cellocate.prediction import models
    from cellocate.prediction.predictor import Predictor

    if quiet:
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    format = choose_format(output, format)
    recipe = Recipe(
        Predictor,
        {
            "organism": organism,
            "device": device_name(device),
            "importance": bool(report) or format in (Format.JSON, Format.PARQUET),
        },
        {
            "model": models.locate(model),
            "reference": reference,
            "reference_labels": reference_labels,
            "tables": tables or [],
        },
        weights,
    )
    source = Source(inputs or (), chain, structures, profiles, blast_db)
    run = Run("Predicting", recipe, source, output, format, cpus, scheduler, quiet, report)
    reporter = _reporter(report, run, Path(model).name) if report else None
    run.execute(lambda _: ["locations"], reporter)


def _reporter(path: Path, run: "Run", model: str) -> Callable[["Predictor"], Any]:
    from cellocate.io.output import checked_file, is_standard_output
    from cellocate.report.predictions import open_report

    is_file = checked_file(path, run.paths) is not None
    places = ("/dev/stdout" if is_standard_output(x) else str(x) for x in (path, run.output))
    if len(set(map(os.path.realpath, places))) == 1:
        raise InputError("the report and the table cannot go to the same place")
    # Taken for a switch, as in `--report *.fasta`, it would replace the first input.
    if is_file and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report takes the name of a page, such as report.html, and not {path}")
    return lambda job: open_report(
        path, job.columns, job.classes, job.thresholds, model=model, inputs=run.paths
    )
