"""A compact table for a person to read."""

from collections.abc import Iterable
from typing import BinaryIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cellocate.io.cells import printable
from cellocate.io.tables.base import Columns, Kind, Row, Writer, flat, names
from cellocate.io.tables.delimited import cell
from cellocate.io.tables.json import record

PREDICTION = ("id", "length", "locations", "signals", "membrane", "reference_id", "note")
FIRST_COLUMNS = 5
"""How many columns of any other table are shown, besides the note."""


class TerminalWriter(Writer):
    """Notes are numbered and listed below the table, to fit 80 columns.

    All text goes into Rich's `Text`, which is never parsed as markup.
    """

    def __init__(self, stream: BinaryIO, columns: Columns) -> None:
        super().__init__(stream, flat(columns))
        header = names(self.columns)
        wanted = PREDICTION if "locations" in header else (*header[:FIRST_COLUMNS], "note")
        self._cells: dict[str, list[Text]] = {name: [] for name in header if name in wanted}
        self._notes: dict[str, int] = {}

    def write(self, rows: Iterable[Row]) -> None:
        for row in rows:
            values = record(row, self.columns)
            for name, cells in self._cells.items():
                cells.append(Text("\n".join(map(printable, self._lines(name, values)))))

    def finish(self) -> None:
        shown = {name: cells for name, cells in self._cells.items() if any(cells)}
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in shown:
            table.add_column(
                Text(printable(name.removesuffix("_id"))),
                justify="right" if self._kind(name) in (Kind.INTEGER, Kind.FLOAT) else "left",
                overflow="fold",
            )
        for cells in zip(*shown.values(), strict=True):
            table.add_row(*cells)
        console = Console(highlight=False)
        with console.capture() as captured:
            console.print(table, "")
            for note, number in self._notes.items():
                console.print(Text(f"({number}) {printable(note)}"))
            if len(self._cells) < (total := len(names(self.columns))):
                console.print(f"-o FILE or --format tsv gives all {total:,} columns.", style="dim")
        self._put(captured.get())

    def _kind(self, name: str) -> Kind:
        kind = self.columns.get(name)
        return kind if isinstance(kind, Kind) else Kind.FLOAT

    def _lines(self, name: str, values: Row) -> list[str]:
        value = values[name]
        if value is None or value == "":
            return []
        match name:
            case "locations":
                places = [f"{_spaced(place)} {values[place]:.2f}" for place in value]
                if values.get("er_resident") is True:
                    places.append(f"ER lumen resident {values['er_resident_score']:.2f}")
                return places
            case "signals":
                return [_spaced(signal) for signal in value]
            case "reference_id":
                theirs = map(_spaced, values["reference_locations"])
                return [f"{value} {values['reference_identity']:.0%}", *theirs]
            case "note":
                return [f"({self._notes.setdefault(value, len(self._notes) + 1)})"]
        return [cell(value, self._kind(name))]


def _spaced(name: str) -> str:
    """So that a narrow column breaks the name between its words."""
    return name.replace("_", " ")
