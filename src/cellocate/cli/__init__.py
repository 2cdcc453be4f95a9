"""The `cellocate` command. Subcommands import their libraries when they run, to keep help quick."""

import signal
import sys
from typing import Annotated

import typer

from cellocate.cli import evaluate, features, fetch, predict, serve, train
from cellocate.cli.progress import say
from cellocate.errors import CellocateError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich would double the time that --help takes
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

app.command()(predict.predict)
app.command()(features.features)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(serve.serve)
app.command()(fetch.fetch)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("cellocate", version("cellocate"))
        raise typer.Exit


@app.callback()
def _cellocate(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Predict where in the cell a protein goes."""


def main() -> None:
    """Run the command. Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    # Schedulers and lost connections stop a job so; exiting through Python removes the unfinished
    # output. Under nohup, SIGHUP stays ignored.
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="cellocate")
    except (CellocateError, OSError, MemoryError) as error:
        say(f"error: {_explain(error)}")
        sys.exit(1)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory: try fewer --cpus"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
