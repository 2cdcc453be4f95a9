"""A table that a later process can continue from a mark, to the same bytes."""

import io
import os
import pickle
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from cellocate.io.output import publish
from cellocate.io.tables import PACKED, Format, new_writer, open_writer
from cellocate.io.tables.base import Columns, Row, Writer, flat
from cellocate.io.tables.compression import Deflated, compressed

DRAFT = "rows"
"""The file that grows, in the folder of unfinished work."""


@dataclass
class Mark:
    """How far a table has been written."""

    size: int = 0
    writer: dict[str, Any] = field(default_factory=dict)
    deflated: Deflated = field(default_factory=Deflated)


class Draft:
    """An unfinished table."""

    def __init__(self, file: BinaryIO, writer: Writer, mark: Mark) -> None:
        self._file, self._writer, self._mark = file, writer, mark
        self.write = writer.write

    def mark(self) -> Mark:
        """Make the rows so far safe from a power cut, and tell how to continue after them."""
        self._file.flush()
        os.fsync(self._file.fileno())
        self._mark.size = self._file.tell()
        self._mark.writer = {k: v for k, v in vars(self._writer).items() if k != "stream"}
        return self._mark


@contextmanager
def open_draft(
    path: Path, columns: Columns, format: Format, folder: Path, mark: Mark
) -> Iterator[Draft]:
    """Like `open_table`, but written in `folder` from `mark` on, and left there after an error."""
    draft, is_packed = folder / DRAFT, format in PACKED
    with draft.open("ab") as file:
        file.truncate(mark.size)
        file.seek(mark.size)
        with compressed(file, None if is_packed else path, mark.deflated) as stream:
            start = io.BytesIO() if mark.writer else stream  # the header is written only once
            if is_packed:
                writer: Writer = _Spool(start, flat(columns) if format is Format.XLSX else columns)
            else:
                writer = new_writer(start, columns, format)
            vars(writer).update(mark.writer, stream=stream)
            with closing(writer):
                yield Draft(file, writer, mark)
                writer.finish()
    if is_packed:
        rows, draft = _unspooled(draft), folder / "packed"
        with (
            draft.open("wb") as file,
            compressed(file, path) as stream,
            open_writer(stream, columns, format) as writer,
        ):
            writer.write(rows)
    publish(draft, path)


class _Spool(Writer):
    """Rows that wait until the last has come."""

    def write(self, rows: Iterable[Row]) -> None:
        batch = [{key: row.get(key) for key in self.columns} for row in rows]
        pickle.dump(zlib.compress(pickle.dumps(batch), 1), self.stream)


def _unspooled(path: Path) -> Iterator[Row]:
    with path.open("rb") as file:
        while file.peek(1):
            yield from pickle.loads(zlib.decompress(pickle.load(file)))
