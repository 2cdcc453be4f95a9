"""Result tables: one description of the columns, written in any format.

Rows are dictionaries. A key that is absent or `None` is an empty value.

>>> import numpy as np
>>> columns = {"id": Kind.TEXT, "shape": Block(["width", "height"])}
>>> to_frame([{"id": "1e96", "shape": np.array([1.5, 2])}, {"id": "007"}], columns)
     id  width  height
0  1e96    1.5     2.0
1   007    NaN     NaN
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, BinaryIO

from cellocate.errors import InputError
from cellocate.io.files import PathLike
from cellocate.io.output import is_standard_output, open_output
from cellocate.io.tables.base import Block, Columns, Kind, Row, Writer
from cellocate.io.tables.compression import compressed

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Block",
    "Columns",
    "Format",
    "Kind",
    "Row",
    "Writer",
    "open_table",
    "open_writer",
    "to_frame",
]


class Format(StrEnum):
    """The formats that a user can ask for."""

    TSV = "tsv"
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"
    XLSX = "xlsx"
    DEEPLOC = "deeploc"
    GFF3 = "gff3"


PACKED = (Format.PARQUET, Format.XLSX)
"""Not text: a file of theirs can be neither shown nor continued."""

# By name, so that a format's libraries are imported only when it is used.
_WRITERS = {
    Format.TSV: "delimited:TsvWriter",
    Format.CSV: "delimited:CsvWriter",
    Format.JSON: "json:JsonWriter",
    Format.PARQUET: "arrow:ParquetWriter",
    Format.XLSX: "xlsx:XlsxWriter",
    Format.DEEPLOC: "delimited:DeepLocWriter",
    Format.GFF3: "gff3:Gff3Writer",
    None: "terminal:TerminalWriter",
}
_SUFFIXES = {
    ".csv": Format.CSV,
    ".json": Format.JSON,
    ".parquet": Format.PARQUET,
    ".pq": Format.PARQUET,
    ".xlsx": Format.XLSX,
    ".gff3": Format.GFF3,
    ".gff": Format.GFF3,
}
# Names that promise a format we do not write; any other name gets TSV.
_FOREIGN = {".xls", ".ods", ".html", ".jsonl", ".zip", ".bz2", ".xz", ".zst"}


@contextmanager
def open_table(
    path: PathLike | None,
    columns: Columns,
    format: Format | str | None = None,
    *,
    inputs: Iterable[PathLike] = (),
) -> Iterator[Writer]:
    """Open a table at `path`, or on standard output, and give a writer: `table.write(rows)`.

    Without `format`, the suffix decides, and a terminal gets a readable table. A final `.gz`
    compresses. Enter this before the work starts: it is then that a bad path or format, or a path
    among `inputs`, is refused. The file appears only if the block ends without an error.
    """
    chosen = choose_format(path, format)
    with (
        open_output(path, inputs=inputs) as stream,
        compressed(stream, path) as stream,
        open_writer(stream, columns, chosen) as writer,
    ):
        yield writer


def choose_format(path: PathLike | None, format: Format | str | None) -> Format | None:
    """The format that `open_table` would write; None is the table for a terminal."""
    name = "" if is_standard_output(path) else str(path).lower()
    on_terminal = not name and sys.stdout.isatty()
    if format is not None and format not in _WRITERS:
        raise InputError(f"unknown format {format!r}: choose from {', '.join(Format)}")
    chosen = Format(format) if format else None if on_terminal else _infer(name)
    if chosen in PACKED and on_terminal:
        raise InputError(f"{chosen} is not text: write it to a file with -o")
    return chosen


def new_writer(stream: BinaryIO, columns: Columns, format: Format | None) -> Writer:
    """A writer that the caller must finish and close."""
    writer: Writer = resolve_name(f"{__name__}.{_WRITERS[format]}")(stream, columns)
    return writer


def check_columns(columns: Columns, format: Format | None) -> None:
    """Refuse now the columns that the format cannot hold."""
    new_writer(BytesIO(), columns, format).close()


@contextmanager
def open_writer(stream: BinaryIO, columns: Columns, format: Format | None) -> Iterator[Writer]:
    """A table on an open stream, which stays open. No format means the table for a terminal."""
    with closing(new_writer(stream, columns, format)) as writer:
        yield writer
        writer.finish()


def to_frame(rows: Iterable[Row], columns: Columns) -> pd.DataFrame:
    """The rows as a data frame. An empty value is NaN in a float column, else `pd.NA` or `None`."""
    from cellocate.io.tables.arrow import to_arrow, to_pandas

    return to_pandas(to_arrow(list(rows), columns))


def _infer(name: str) -> Format:
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix in _FOREIGN:
        raise InputError(f"cannot write {suffix} files: choose from {', '.join(Format)}")
    return _SUFFIXES.get(suffix, Format.TSV)
