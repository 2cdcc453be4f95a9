"""The numeric columns of a table of features or scores, a row a protein."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import InputError
from cellocate.io.files import PathLike
from cellocate.io.sheets import ID_HEADINGS, MISSING, Sheet, find_column, key, open_sheet
from cellocate.parallel import batched

ROWS_AT_ONCE = 512
LARGEST = 1e100
"""Beyond it lie programs' stand-ins for infinity, whose squares overflow."""

# Numbers that say which protein a row is or where it belongs, not what it is like.
_BOOKKEEPING = re.compile(
    r"|index|index_level_\d+|row|row_number|no|unnamed_\d+|(cv|k|test|train|outer|inner)_?fold"
    r"|(fold|partition|split|cluster|group)s?(_(no|number|index))?|.*_(id|partition|cluster)|taxid"
)
_WORDS = {"true": 1.0, "false": 0.0, **dict.fromkeys(MISSING, np.nan)}
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Numbers(NamedTuple):
    ids: list[str]
    headings: list[str]
    values: NDArray[np.float64]
    """Shape (ids, headings); NaN for an empty cell."""
    skipped: dict[str, list[str]]
    """The other columns' headings, by cause."""


@dataclass
class _Column:
    """Parses a column piece by piece, and remembers what did not read plainly."""

    heading: str
    numbers: int = 0
    words: int = 0
    first_word: str = ""
    point: bool = False
    sure_comma: bool = False
    first_comma: str = ""

    def parse(self, cells: Sequence[str], places: Sequence[str]) -> NDArray[np.float64]:
        text = "".join(cells)
        self.point |= "." in text
        values = None
        if "_" not in text:  # Python would read 1_2 as 12
            with suppress(ValueError):
                values = np.array(cells, np.float64)
        if values is None or (np.abs(values) > LARGEST).any():
            values = np.array([self._number(*cell) for cell in zip(cells, places, strict=True)])
        self.numbers += int(np.isfinite(values).sum())
        return values

    def _number(self, cell: str, place: str) -> float:
        if cell.lower() in _WORDS:
            return _WORDS[cell.lower()]
        try:
            number = float(cell.replace(",", ".").replace("−", "-").replace("_", "?"))
        except ValueError:
            number = np.inf
        if abs(number) > LARGEST:
            self.words += 1
            self.first_word = self.first_word or f"{place}: {cell[:40]!r} under {self.heading}"
            return np.nan
        if "," in cell:
            self.first_comma = self.first_comma or f"{place}: {cell!r} under {self.heading}"
            self.sure_comma |= not _MAYBE_THOUSANDS.fullmatch(cell)
        return number


def headings(path: PathLike) -> list[str]:
    """The names of a table's columns."""
    with open_sheet(path, _is_header, "an 'id' column") as sheet:
        return sheet.header


def read(path: PathLike, *, ignore: Iterable[str] = (), only: Sequence[str] = ()) -> Numbers:
    """Every column of numbers that is no id, fold or the like; or `only` the columns named.

    A column that holds at least as many numbers as words must hold no word at all.
    """
    with open_sheet(path, _is_header, "an 'id' column") as sheet:
        id_column = find_column(sheet.header, ID_HEADINGS) or 0
        unwanted = {*ID_HEADINGS, *map(key, ignore)}
        others = {i: heading for i, heading in enumerate(sheet.header) if i != id_column}
        if only:
            columns = {sheet.header.index(heading): _Column(heading) for heading in only}
        else:
            columns = {
                i: _Column(heading)
                for i, heading in others.items()
                if key(heading) not in unwanted and not _BOOKKEEPING.fullmatch(key(heading))
            }
        ids, values = _parse(sheet, id_column, columns)
        kept = [bool(only) or c.numbers >= max(c.words, 1) for c in columns.values()]
        numeric = [column for column, keep in zip(columns.values(), kept, strict=True) if keep]
        _check(numeric, sheet.delimiter)
        skipped = {
            "ids, folds or groups": [h for i, h in others.items() if h and i not in columns],
            "text": [c.heading for c in columns.values() if c.words > c.numbers],
            "empty": [c.heading for c in columns.values() if not c.words + c.numbers],
        }
        return Numbers(ids, [column.heading for column in numeric], values[:, kept], skipped)


def _is_header(row: list[str]) -> bool:
    if find_column(row, ID_HEADINGS) is not None:
        return sum(map(bool, row)) > 1
    return len(row) > 1 and not row[0] and all(row[1:])  # R and pandas leave the ids unnamed


def _parse(
    sheet: Sheet, id_column: int, columns: dict[int, _Column]
) -> tuple[list[str], NDArray[np.float64]]:
    """The distinct ids and their values."""
    found: dict[str, NDArray[np.float64]] = {}
    for batch in batched(((cells, sheet.place) for cells in sheet), ROWS_AT_ONCE):
        rows, places = zip(*batch, strict=True)
        cells = list(zip(*rows, strict=True))
        parsed = [column.parse(cells[i], places) for i, column in columns.items()]
        block = np.reshape(parsed, (len(columns), len(rows))).T
        for id, values, place in zip(cells[id_column], block, places, strict=True):
            if not id and np.isnan(values).all():
                continue
            if not id or (id in found and not np.array_equal(found[id], values, equal_nan=True)):
                sheet.place = place
                raise InputError(
                    f"{id} appears again with other values" if id else "the id is empty"
                )
            found[id] = values
    return list(found), np.reshape(list(found.values()), (len(found), len(columns)))


def _check(columns: list[_Column], delimiter: str) -> None:
    if not columns:
        raise InputError("it has no column of numbers")
    if len({column.heading for column in columns}) < len(columns):
        names = [column.heading for column in columns]
        raise InputError(f"two columns are named {max(names, key=names.count)!r}")
    decimal_commas = delimiter == ";" or any(column.sure_comma for column in columns)
    for column in columns:
        if column.first_word:
            raise InputError(f"{column.first_word} is not a finite number up to {LARGEST:g}")
        if column.first_comma and (column.point or not decimal_commas):
            raise InputError(
                f"{column.first_comma} has a comma that may mark decimals or thousands: "
                "save the numbers with decimal points and without separators"
            )
