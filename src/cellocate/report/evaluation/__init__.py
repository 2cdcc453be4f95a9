"""The three files of `evaluate`: metrics.json, predictions.tsv and report.html."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cellocate.errors import OutputError
from cellocate.io.files import PathLike
from cellocate.io.output import is_standard_output, open_output
from cellocate.io.tables.base import encode

if TYPE_CHECKING:
    from cellocate.evaluation.results import Evaluation


@contextmanager
def open_results(
    folder: PathLike, *, inputs: Iterable[PathLike] = ()
) -> Iterator[Callable[[Evaluation], dict[str, Any]]]:
    """Open the files in `folder`, and give a function that writes them and returns the metrics.

    Enter this before the work starts: it is then that a bad path, or a path among `inputs`, is
    refused. The files appear only if the block ends without an error.
    """
    inputs = list(inputs)
    with (
        _made(folder) as path,
        open_output(path / "metrics.json", inputs=inputs) as metrics,
        open_output(path / "predictions.tsv", inputs=inputs) as predictions,
        open_output(path / "report.html", inputs=inputs) as report,
    ):

        def write(evaluation: Evaluation) -> dict[str, Any]:
            from cellocate.report.evaluation.page import page
            from cellocate.report.evaluation.predictions import write_predictions
            from cellocate.report.evaluation.summary import Summary

            summary = Summary(evaluation)
            data = summary.data()
            metrics.write(encode(json.dumps(data, indent=1, allow_nan=False) + "\n"))
            write_predictions(predictions, evaluation)
            report.write(encode(page(summary)))
            for stream in (metrics, predictions, report):
                stream.flush()  # a full disk must show before the first file is replaced
            return data

        yield write


@contextmanager
def _made(folder: PathLike) -> Iterator[Path]:
    """The folder, made if need be and then taken away again if the block fails."""
    if is_standard_output(folder):
        raise OutputError("the results are three files: give a folder's name with -o")
    path = Path(folder)
    try:
        new = [part for part in (path, *path.parents) if not part.exists()]
        path.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise OutputError(
            f"cannot write to {folder}: it is a file; give a folder's name"
        ) from error
    except OSError as error:
        raise OutputError(f"cannot write to {folder}: {error.strerror}") from error
    try:
        yield path
    except BaseException:
        with suppress(OSError):
            for part in new:
                part.rmdir()
        raise
