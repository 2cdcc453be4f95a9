"""The header and rows of a table as people save it: CSV, TSV, Excel or Parquet.

Every cell comes as text, so that no id is taken for a number.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from os import fspath
from typing import IO, TYPE_CHECKING, TypeAlias
from zipfile import BadZipFile, ZipFile

from cellocate.errors import InputError
from cellocate.io.cells import SEPARATOR, unprotect
from cellocate.io.files import File, PathLike, check_size, read_all

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

ID_HEADINGS = (
    *("id", "protein_id", "accession", "acc", "entry", "sid", "protein", "name"),
    *("uniprot", "uniprot_id", "uniprot_accession", "sequence_id", "seq_id", "pdb", "pdb_id"),
)
"""The names of the id column, best first, as `key` spells them."""
MISSING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none"})
"""What people write for no value, in lower case."""
TITLE_LINES = 50
"""How far down the header may be."""
MAX_LINE = 10_000_000  # characters; a row of 100,000 numbers has a fifth of them

_ZIP = b"PK\x03\x04"  # xlsx, xlsb and ods
_WORKBOOK_STARTS = (_ZIP, b"\xd0\xcf\x11\xe0")  # and xls

Rows: TypeAlias = Iterator[tuple[int, list[str]]]
"""Each row's number and cells."""
IsHeader: TypeAlias = Callable[[list[str]], bool]


@dataclass
class Sheet:
    """Iterate once for the rows that hold anything, each as wide as the header."""

    header: list[str]
    _rows: Rows
    delimiter: str = ""
    """Empty unless the file is text."""
    place: str = ""
    """Where the row at hand is, such as `line 7`; empty when there is none."""

    def __iter__(self) -> Iterator[list[str]]:
        width = len(self.header)
        for number, cells in self._rows:
            self.place = f"{'line' if self.delimiter else 'row'} {number}"
            if any(cells[width:]):
                raise InputError(
                    f"{len(cells)} values under {width} headings: "
                    f"put quotes round a value that holds {self.delimiter!r}"
                )
            if any(cells) and cells != self.header:  # joined files repeat their header
                yield cells[:width] + [""] * (width - len(cells))
            self.place = ""


@contextmanager
def open_sheet(path: PathLike, is_header: IsHeader, expected: str) -> Iterator[Sheet]:
    """The table under the first row that `is_header`; `expected` describes such a row.

    An InputError raised within the block gains the file's name and the row at hand.
    """
    sheet = None
    try:
        with (
            File(fspath(path)).open() as stream,
            io.TextIOWrapper(stream, "utf-8-sig", newline="") as text,
        ):
            start, seen = stream.peek(4)[:4], list[list[str]]()

            def fits(row: list[str]) -> bool:
                seen.append([cell for cell in row if cell])
                return is_header(row)

            if start in _WORKBOOK_STARTS:
                sheet = _from_workbook(read_all(stream), fits)
            elif start == b"PAR1":
                sheet = _from_parquet(read_all(stream), fits)
            else:
                sheet = _from_text(_lines(text), fits)
            if sheet is None:
                raise InputError(f"expected a header with {expected}, but found {_widest(seen)}")
            yield sheet
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {path}: save it as CSV or TSV in UTF-8") from error
    except InputError as error:
        place = f"{sheet.place}: " if sheet and sheet.place else ""
        raise InputError(f"cannot read {path}: {place}{error}") from error


def key(name: str) -> str:
    """One spelling for all the ways to type a heading.

    >>> key(" Lysosome/Vacuole")
    'lysosome_vacuole'
    """
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The column with the first of the names that is there, however it is typed."""
    keys = [key(heading) for heading in header]
    for name in names:
        if name in header:
            return header.index(name)
        if key(name) and key(name) in keys:
            return keys.index(key(name))
    return None


def _widest(rows: list[list[str]]) -> str:
    cells = max(rows, key=len, default=[])
    shown = ", ".join(cell[:30] for cell in cells[:12]) + (", ..." if cells[12:] else "")
    return f"only {shown}" if cells else "none"


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise InputError(f"a line is too long: the limit is {MAX_LINE:,} characters")
        yield line


def _from_text(lines: Iterator[str], is_header: IsHeader) -> Sheet | None:
    for number, line in enumerate(islice(lines, TITLE_LINES), 1):
        for delimiter in "\t,;|":
            try:
                row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:  # a very wide header is one overlong cell to the wrong delimiter
                continue
            if is_header(header := _tidy(row)):
                return Sheet(header, _text_rows(lines, delimiter, number), delimiter)
    return None


def _text_rows(lines: Iterator[str], delimiter: str, above: int) -> Rows:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            yield above + rows.line_num, _tidy(row)
    except csv.Error as error:
        raise InputError(f"{error} on line {above + rows.line_num}: check the quotes") from error


def _tidy(row: list[str]) -> list[str]:
    return [unprotect(cell) if cell[:1] == "'" else cell for cell in map(str.strip, row)]


def _from_workbook(data: bytes, is_header: IsHeader) -> Sheet | None:
    import python_calamine as calamine

    found = {}
    try:
        if data.startswith(_ZIP):
            check_size(sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()))
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.visible == calamine.SheetVisibleEnum.Visible:
                rows = _workbook_rows(workbook, about.name)
                top = (cells for _, cells in islice(rows, TITLE_LINES))
                if header := next(filter(is_header, top), None):
                    found[about.name] = Sheet(header, rows)
    except (calamine.CalamineError, BadZipFile, NotImplementedError) as error:
        raise InputError(
            f"it is not a workbook, or is damaged, locked or huge ({error})"
        ) from error
    if len(found) > 1:
        raise InputError(f"the sheets {', '.join(found)} all hold such a table: save one alone")
    return next(iter(found.values()), None)


def _workbook_rows(workbook: CalamineWorkbook, name: str) -> Rows:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:  # in an ods file
        sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged downwards holds for each of its rows.
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return ((number, [_text(cell) for cell in row]) for number, row in enumerate(rows, 1))


def _from_parquet(data: bytes, is_header: IsHeader) -> Sheet | None:
    rows = enumerate(_parquet_rows(data))
    _, header = next(rows)
    return Sheet(header, rows) if is_header(header) else None


def _parquet_rows(data: bytes) -> Iterator[list[str]]:
    """The header, and then the rows, which are unpacked a few at a time."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        yield file.schema_arrow.names
        for batch in file.iter_batches(1024):
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield [_text(cell) for cell in row]
    except (pa.ArrowException, OSError, OverflowError, ValueError) as error:
        raise InputError(f"the Parquet data is damaged or cut short ({error})") from error


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")  # a spreadsheet has no integers
    if isinstance(cell, list):
        return SEPARATOR.join(map(_text, cell))
    return "" if cell is None else str(cell).strip()
