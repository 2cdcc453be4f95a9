"""Arguments that several subcommands share, so that each has one name and one meaning."""

from pathlib import Path
from typing import Annotated

import typer

from cellocate.io import tables

INPUT_HELP = (
    "FASTA or structure files (plain or gzipped), folders or tar archives of them, - to read a "
    "pipe, or accessions such as uniprot:P11021 and pdb:1HTI."
)

Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help=INPUT_HELP,
        readable=False,  # the readers explain a bad path
    ),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "-o",
        "--output",
        metavar="FILE",
        help="Write here instead of to standard output.",
        readable=False,
    ),
]
Format = Annotated[
    tables.Format | None,
    typer.Option(
        "--format",
        case_sensitive=False,
        help="By default: the suffix of -o, a readable table on a terminal, otherwise tsv.",
    ),
]
Model = Annotated[
    str,
    typer.Option("--model", metavar="NAME|FILE", help="fast, accurate or a model file."),
]
Cpus = Annotated[
    int | None,
    typer.Option("--cpus", min=1, metavar="N", help="CPUs to use. By default, all available."),
]
Chain = Annotated[
    str | None,
    typer.Option("--chain", metavar="ID", help="Read only this chain of each structure."),
]
Quiet = Annotated[
    bool,
    typer.Option("-q", "--quiet", help="Show no progress, only warnings and errors."),
]
Structures = Annotated[
    Path | None,
    typer.Option(
        "--structures",
        metavar="FOLDER",
        help="Structures of the input's sequences, matched by id, accession or sequence.",
    ),
]
Tables = Annotated[
    list[Path] | None,
    typer.Option(
        "--table",
        metavar="FILE",
        help="Features or scores from another program, a row an id. May be repeated.",
    ),
]
Profiles = Annotated[
    Path | None,
    typer.Option("--profiles", metavar="FOLDER", help="PSI-BLAST profiles, a file an id."),
]
BlastDatabase = Annotated[
    Path | None,
    typer.Option(
        "--blast-db", metavar="NAME", help="Make profiles by running psiblast on this database."
    ),
]
Weights = Annotated[
    Path | None,
    typer.Option(
        "--weights",
        metavar="FOLDER",
        help="Take the encoder from this folder, made by `fetch --to`, and not from the network.",
    ),
]
Device = Annotated[
    str,
    typer.Option("--device", metavar="NAME", help="cpu, or cuda or mps through PyTorch."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Compute on the workers of this Dask scheduler."
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="PART.NAME=VALUE",
        help="A parameter of a descriptor or classifier, as in pseaac.k=1. May be repeated.",
    ),
]
