"""Features or scores that another program wrote, looked up by protein id."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from os import fspath
from typing import Self

import numpy as np

from cellocate.descriptors.base import Description, Descriptor
from cellocate.errors import InputError, UnsuitableError
from cellocate.io import numbers
from cellocate.io.files import File, PathLike
from cellocate.io.ids import Ids, counted
from cellocate.protein import Protein


class Table(Descriptor):
    """The numeric columns of a CSV, TSV, Excel or Parquet table. Make one with `from_file`.

    A model file keeps the headings but not the values; `supply` gives a reloaded table new ones.
    """

    reads_sequence = False
    warnings: tuple[str, ...] = ()
    """The columns that `from_file` skipped, for the user to be told."""
    _ids: Ids | None = None

    def __init__(
        self, name: str = "table", headings: Sequence[str] = (), evidence: str = "sequence"
    ) -> None:
        self.name = name
        self.headings = headings
        self.evidence = evidence  # type: ignore[misc, assignment]

    @classmethod
    def from_file(
        cls, path: PathLike, *, evidence: str = "sequence", ignore: Iterable[str] = ()
    ) -> Self:
        """Take every column of numbers but ids, folds, groups and those named in `ignore`."""
        found = numbers.read(path, ignore=ignore)
        table = cls(File(fspath(path)).stem, tuple(found.headings), evidence)
        table._hold(found)
        table.warnings = tuple(
            f"columns of {path} that are skipped as {cause}: {', '.join(headings)}"
            for cause, headings in found.skipped.items()
            if headings
        )
        return table

    @classmethod
    def default(cls) -> Self:
        raise InputError("a table is not computed: name its file with --table")

    def supply(self, paths: Iterable[PathLike]) -> None:
        """Read the values from the file that has this table's columns, in any order.

        Among several such files, the one with the original's name is taken.
        """
        lacking = {}
        for path in paths:
            present = set(numbers.headings(path))
            lacking[fspath(path)] = [name for name in self.headings if name not in present]
        fitting = [path for path, names in lacking.items() if not names]
        chosen = [path for path in fitting if File(path).stem == self.name] or fitting
        if len(chosen) > 1:
            raise InputError(
                f"{' and '.join(chosen)} all have the columns of the model's table {self.name}: "
                "give that name to the right file alone"
            )
        if not chosen:
            gaps = (f"{path} lacks columns: {counted(names)}" for path, names in lacking.items())
            raise InputError("; ".join([self._needed, *gaps]))
        self._hold(numbers.read(chosen[0], only=self.headings))

    @property
    def columns(self) -> list[str]:
        own = all(heading.startswith(self.name) for heading in self.headings)
        return [heading if own else f"{self.name}_{heading}" for heading in self.headings]

    @property
    def ids(self) -> list[str]:
        """Those of the file that was read, in its order."""
        return list(self._rows)

    def _describe(self, protein: Protein) -> Description:
        if self._ids is None:
            raise InputError(self._needed)
        if (id := self._ids.find(protein.id)) is None:
            number = self._ids.as_number(protein.id)
            hint = f", but a spreadsheet may have turned its id into {number}" if number else ""
            raise UnsuitableError(f"no row in the table {self.name}{hint}")
        values = self._rows[id]
        if len(empty := np.flatnonzero(np.isnan(values))):
            headings = [self.headings[i] for i in empty.tolist()]
            raise UnsuitableError(f"empty cells in the table {self.name}: {counted(headings)}")
        return Description(values)

    def _hold(self, found: numbers.Numbers) -> None:
        found.values.flags.writeable = False
        self._ids, self._rows = Ids(found.ids), dict(zip(found.ids, found.values, strict=True))

    @property
    def _needed(self) -> str:
        return f"the model was trained with the table {self.name}: give its like with --table"

    def __sklearn_clone__(self) -> Self:
        return copy(self)  # the values are not learned, so every fold shares them
