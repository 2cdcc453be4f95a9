"""Excel workbooks, in which text can be taken for neither a formula, a number nor a date."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from cellocate.errors import OutputError
from cellocate.io.cells import SEPARATOR
from cellocate.io.tables.base import Columns, Kind, Row, Writer, encode, flat, names
from cellocate.io.tables.json import record

# Excel's own limits.
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_TEXT = 32_767

_TEXT_WIDTH, _NUMBER_WIDTH = 26, 11


class XlsxWriter(Writer):
    """Rows wait in a temporary file, so memory does not grow with the table."""

    def __init__(self, stream: BinaryIO, columns: Columns) -> None:
        super().__init__(stream, flat(columns))
        header = names(self.columns)
        if len(header) > MAX_COLUMNS:
            raise _beyond_excel(f"{MAX_COLUMNS:,} columns, and this table has {len(header):,}")
        self._scratch = TemporaryDirectory(prefix="cellocate-")
        # Not zipped into the stream, where a pipe and a file would get different bytes.
        self._path = Path(self._scratch.name, "table.xlsx")
        options = {"constant_memory": True, "tmpdir": self._scratch.name, "use_zip64": True}
        self._book = Workbook(self._path, options)
        self._book.set_properties({"created": datetime(1980, 1, 1)})  # same rows, same bytes
        self._sheet = self._book.add_worksheet("cellocate")
        self._sheet.freeze_panes(1, 1)
        self._as_text = self._book.add_format({"num_format": "@"})  # also once a user edits it
        bold = self._book.add_format({"num_format": "@", "bold": True})
        self._row, self._last_column = 0, len(header) - 1
        for column, name in enumerate(header):
            is_text = self.columns.get(name) in (Kind.TEXT, Kind.TEXTS)
            width = max(len(name) + 4, _TEXT_WIDTH if is_text else _NUMBER_WIDTH)
            self._sheet.set_column(column, column, width)
            self._text(column, name, bold)

    def write(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._row += 1
            check_rows(self._row)
            for column, value in enumerate(record(row, self.columns).values()):
                if isinstance(value, bool):
                    self._sheet.write_boolean(self._row, column, value)
                elif isinstance(value, int | float):
                    self._sheet.write_number(self._row, column, value)
                elif value:
                    text = value if isinstance(value, str) else SEPARATOR.join(value)
                    self._text(column, text, self._as_text)

    def finish(self) -> None:
        self._sheet.autofilter(0, 0, self._row, self._last_column)
        try:
            self._book.close()
        except FileCreateError as error:
            raise OutputError(f"cannot write in {self._scratch.name}: {error}") from error
        with self._path.open("rb") as workbook:
            copyfileobj(workbook, self.stream)

    def close(self) -> None:
        self._sheet.row_data_fh.close()  # the library closes it only for a finished workbook
        self._scratch.cleanup()

    def _text(self, column: int, text: str, style: object) -> None:
        was_cut = self._sheet.write_string(self._row, column, encode(text).decode(), style)
        if was_cut:
            raise _beyond_excel(f"{MAX_TEXT:,} characters in a cell, and {text[:20]!r}... has more")


def check_rows(count: int) -> None:
    """Refuse more rows than fit under the header."""
    if count >= MAX_ROWS:
        raise _beyond_excel(f"{MAX_ROWS:,} rows")


def _beyond_excel(limit: str) -> OutputError:
    return OutputError(f"an Excel sheet holds at most {limit}: write TSV or Parquet instead")
