"""TSV, CSV, and the CSV layout of DeepLoc 2."""

import math
import re
from collections.abc import Iterable
from typing import Any, BinaryIO

from cellocate.compartments import COMPARTMENTS, SIGNALS
from cellocate.errors import InputError
from cellocate.io.cells import SEPARATOR, protect
from cellocate.io.tables.base import FLOAT, Block, Columns, Kind, Row, Writer, flat, names

_NEEDS_QUOTES = {delimiter: re.compile(f'[{delimiter}"\r\n]') for delimiter in ",\t"}


def cell(value: Any, kind: Kind) -> str:
    """One value as text."""
    if value is None:
        return ""
    match kind:
        case Kind.FLOAT:
            return "" if math.isnan(value) else FLOAT % float(value)
        case Kind.BOOLEAN:
            return "true" if value else "false"
        case Kind.TEXTS:
            return SEPARATOR.join(value)
    return str(value)


class CsvWriter(Writer):
    """Quotes as RFC 4180 does, by hand, so that a whole block is formatted in one call."""

    delimiter = ","

    def __init__(self, stream: BinaryIO, columns: Columns) -> None:
        super().__init__(stream, flat(columns))
        self._put(self.delimiter.join(map(self._text, names(self.columns))) + "\n")

    def write(self, rows: Iterable[Row]) -> None:
        for row in rows:
            fields = (self._field(row.get(key), kind) for key, kind in self.columns.items())
            self._put(self.delimiter.join(fields) + "\n")

    def _field(self, value: Any, kind: Kind | Block) -> str:
        if isinstance(kind, Block):
            if value is None:
                return self.delimiter * (len(kind.names) - 1)
            template = self.delimiter.join([FLOAT] * len(kind.names))
            return (template % tuple(value.tolist())).replace("nan", "")
        text = cell(value, kind)
        return self._text(text) if kind in (Kind.TEXT, Kind.TEXTS) else text

    def _text(self, text: str) -> str:
        text = protect(text)
        if _NEEDS_QUOTES[self.delimiter].search(text):
            return '"' + text.replace('"', '""') + '"'
        return text


class TsvWriter(CsvWriter):
    delimiter = "\t"


class DeepLocWriter(CsvWriter):
    """DeepLoc's columns and names, for pipelines that were built on its output."""

    def __init__(self, stream: BinaryIO, columns: Columns) -> None:
        if not COMPARTMENTS.keys() <= columns.keys():
            raise InputError("the deeploc format holds only predictions of the ten compartments")
        layout = {"Protein_ID": Kind.TEXT, "Localizations": Kind.TEXTS, "Signals": Kind.TEXTS}
        super().__init__(stream, layout | dict.fromkeys(COMPARTMENTS.values(), Kind.FLOAT))

    def write(self, rows: Iterable[Row]) -> None:
        super().write(
            {
                "Protein_ID": row["id"],
                "Localizations": [COMPARTMENTS[name] for name in row.get("locations") or ()],
                "Signals": [SIGNALS[name] for name in row.get("signals") or () if name in SIGNALS],
                **{theirs: row.get(ours) for ours, theirs in COMPARTMENTS.items()},
            }
            for row in rows
        )
