"""Proteins' locations, or any other classes, from a table as people save it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from cellocate.compartments import COMPARTMENTS
from cellocate.errors import InputError
from cellocate.io import uniprot
from cellocate.io.files import PathLike
from cellocate.io.ids import counted
from cellocate.io.sheets import ID_HEADINGS, MISSING, find_column, key, open_sheet

# The names that each column may have, best first.
LOCATION_HEADINGS = (
    *("location", "locations", "localization", "localizations", "localisation", "localisations"),
    *("subcellular_location", "compartment", "label", "labels", "subcellular_location_cc", "class"),
)
SEQUENCE_HEADINGS = ("sequence", "protein_sequence", "seq", "fasta")

_ZERO_DECIMALS = re.compile(r"^([+-]?\d+)[.,]0+(?:[eE]\+0+)?$")
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|(\d++)""")
_WRITTEN_LIST = re.compile(rf"c?[\[({{](?:[\s,]|{_ITEM.pattern})*[\])}}]")


@dataclass(frozen=True, slots=True)
class Label:
    """What a table says of one protein."""

    locations: tuple[str, ...]
    """Our names for the ten compartments; any other class as first written. May be empty."""
    sequence: str | None
    """As written; None if the table has no such column."""
    extra: Mapping[str, str] = field(default_factory=dict)
    """The cells of the further columns that were asked for. A cell may be empty."""


class Labels(dict[str, Label]):
    """Labels by id, in the table's order."""

    path: str = "the table"
    warnings: tuple[str, ...] = ()
    """What the table says that gave no label, for the user to be told."""


def read(
    path: PathLike,
    *,
    column: str | None = None,
    extra: Sequence[str] = (),
    experimental: bool = False,
) -> Labels:
    """Read a CSV, TSV, Excel or Parquet table. Rows that share an id pool their classes.

    Classes are in `column`, separated by `|`, `;` or `,`. Without it, they are in a column with
    a usual name, in a 0/1 column for each compartment, or in the text of a UniProt export, of which
    `experimental` keeps only what an experiment showed. `extra` names further columns to keep.
    Raises InputError, naming the line, for a row that could be misread.
    """
    wanted = [column] if column else [*LOCATION_HEADINGS, *COMPARTMENTS]

    def is_header(row: list[str]) -> bool:
        return None not in (find_column(row, ID_HEADINGS), find_column(row, wanted))

    labels = Labels()
    with open_sheet(path, is_header, f"an 'id' and a {wanted[0]!r} column") as sheet:
        reader = _Reader(sheet.header, column, extra, experimental)
        for cells in sheet:
            reader.add(labels, cells)
        labels.path, labels.warnings = str(path), reader.finish(labels)
    return labels


def respelt(found: Sequence[Label], model: Sequence[Label]) -> list[Label]:
    """The labels of one table, with each class spelt as in those of another."""
    spellings = {_class_key(name): name for label in model for name in label.locations}
    return [
        replace(label, locations=tuple(spellings.get(_class_key(x), x) for x in label.locations))
        for label in found
    ]


class _Reader:
    """Turns the rows under one header into labels."""

    def __init__(
        self, header: list[str], column: str | None, extra: Sequence[str], experimental: bool
    ) -> None:
        self._id = _required(header, ID_HEADINGS)
        self._location = find_column(header, [column] if column else LOCATION_HEADINGS)
        self._flags = {n: i for n in COMPARTMENTS if (i := find_column(header, [n])) is not None}
        if self._flags and not column and self._location == find_column(header, ["class"]):
            self._location = None
        self._sequence = find_column(header, SEQUENCE_HEADINGS)
        self._extra = {name: _required(header, [name]) for name in extra}
        # "None" is no location, but it can be a kind of signal peptide.
        named = column and key(column) not in LOCATION_HEADINGS
        self._missing = MISSING - {"-", "none"} if named else MISSING - {"-"}
        self._spellings = {_class_key(name): name for name in COMPARTMENTS}
        self._experimental, self._from_uniprot = experimental, False
        self._unmapped: Counter[str] = Counter()
        self._left_out: dict[str, list[str]] = {}
        self._with_comma: dict[bool, str] = {}  # a cell that was taken for a number, and one not

    def add(self, labels: Labels, cells: list[str]) -> None:
        id = cells[self._id]
        classes = self._classes(id, cells)
        sequence = None if self._sequence is None else cells[self._sequence]
        extra = {name: _group(cells[index]) for name, index in self._extra.items()}
        if not id:
            if classes:
                raise InputError("the id is empty")
            return
        if earlier := labels.get(id):
            classes = [*earlier.locations, *classes]
            sequence = _agreed(id, "sequence", earlier.sequence, sequence)
            extra = {n: _agreed(id, n, earlier.extra[n], cell) or "" for n, cell in extra.items()}
        labels[id] = Label(tuple(dict.fromkeys(classes)), sequence, extra)

    def finish(self, labels: Labels) -> tuple[str, ...]:
        """Settle what only the whole table can tell, and give the warnings."""
        if self._experimental and not self._from_uniprot:
            raise InputError("only a UniProt export tells which locations are experimental")
        if len(self._with_comma) > 1:
            raise InputError(
                f"{self._with_comma[True]!r} may be one class or two: separate classes with |"
            )
        if "-" in self._spellings and "+" not in self._spellings:  # a dash alone means no value
            for id, label in labels.items():
                labels[id] = replace(label, locations=tuple(c for c in label.locations if c != "-"))
        warnings = [f"UniProt entries {why}: {counted(ids)}" for why, ids in self._left_out.items()]
        if self._unmapped:
            common = "; ".join(f"{term}: {n:,}" for term, n in self._unmapped.most_common(5))
            total = self._unmapped.total()
            warnings.append(f"UniProt locations outside the ten compartments: {total:,} ({common})")
        return tuple(warnings)

    def _classes(self, id: str, cells: list[str]) -> list[str]:
        if self._location is None:
            return [name for name, index in self._flags.items() if _flag(cells[index], name)]
        cell = cells[self._location]
        if cell.startswith(uniprot.START) or "{ECO:" in cell:
            return self._compartments(id, cell)
        cell = _unlisted(cell)
        if "," in cell:
            self._with_comma.setdefault(_whole(cell) != cell, cell)
        names = (" ".join(name.split()) for name in re.split("[|;,\n]", _whole(cell)))
        return [
            self._spellings.setdefault(_class_key(name), name)
            for name in names
            if name.lower() not in self._missing
        ]

    def _compartments(self, id: str, cell: str) -> list[str]:
        self._from_uniprot = True
        said = list(uniprot.statements(cell))
        # An export does not tell which isoform its sequence is.
        whole = [statement for statement in said if statement.whole_protein]
        terms = [s.term for s in whole if s.experimental or not self._experimental]
        if said and not terms:
            why = "with no experimental location" if whole else "located only by isoform or chain"
            self._left_out.setdefault(why, []).append(id)
        self._unmapped.update(term for term in terms if not uniprot.compartments(term))
        return [name for term in terms for name in uniprot.compartments(term)]


def _required(header: list[str], names: Sequence[str]) -> int:
    if (index := find_column(header, names)) is None:
        raise InputError(f"it has no column {names[0]!r}, only {', '.join(filter(None, header))}")
    return index


def _agreed(id: str, column: str, earlier: str | None, later: str | None) -> str | None:
    if earlier and later and earlier != later:
        raise InputError(f"{id} appears again with another {column}")
    return earlier or later


def _whole(cell: str) -> str:
    """Class 1 and fold 1 are often saved as 1.0."""
    return _ZERO_DECIMALS.sub(r"\1", cell)


def _group(cell: str) -> str:
    """A fold or a group. R and spreadsheets write NA for none."""
    return "" if cell.lower() in MISSING else _whole(cell)


def _unlisted(cell: str) -> str:
    """Data frames save a column of lists as Python's or R's source text.

    >>> _unlisted("['nucleus', 'cytoplasm']"), _unlisted("c(1, 0)"), _unlisted("(none)")
    ('nucleus|cytoplasm', '1|0', '(none)')
    """
    return "|".join(map("".join, _ITEM.findall(cell))) if _WRITTEN_LIST.fullmatch(cell) else cell


def _class_key(name: str) -> str:
    """Case and spacing make no class of their own, but signs do, as in ER+ and ER-."""
    return re.sub(r"[\s_]+", "", key(name) if key(name) in COMPARTMENTS else name.casefold())


def _flag(cell: str, column: str) -> bool:
    if (word := cell.lower()) in MISSING or word in ("false", "no"):
        return False
    if word in ("true", "yes", "x"):
        return True
    with suppress(ValueError):
        if (number := float(cell.replace(",", "."))) in (0, 1):
            return bool(number)
    raise InputError(f"expected 0 or 1 under {column}, but found {cell!r}")
