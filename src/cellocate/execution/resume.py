"""The folder beside an output in which its unfinished work survives a kill.

The database and the mark in the table move together, in one transaction. Whatever was written
after the last of these is dropped on resuming.

A checkpoint is a pickle, which could run code. It is read only from the user's own folder, and
only if it names the input's time stamps, which a folder that came from elsewhere cannot know.
"""

from __future__ import annotations

import os
import pickle
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic
from typing import Any

from cellocate.errors import OutputError
from cellocate.execution.store import Store
from cellocate.io.database import open_database
from cellocate.io.inputs import Place
from cellocate.io.output import beside
from cellocate.io.tables.resumable import DRAFT, Mark

INTERVAL = 2.0
"""Seconds between checkpoints."""
_DATABASE = "work.sqlite"
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"


@dataclass
class Checkpoint:
    """How far a run has come."""

    total: int | None = None
    done: int = 0
    """Work items, as is `total`."""
    place: Place = (0, 0)
    table: Mark = field(default_factory=Mark)
    tallies: list[dict[str, Any]] = field(default_factory=list)
    """The attributes of whatever else has seen every row."""


class Work:
    """`method` names all that results depend on, and `layout` all else that the output does.

    With another layout, or with None, the output starts again but equal proteins keep their
    results. With another method, nothing is kept.
    """

    def __init__(
        self, folder: Path, database: sqlite3.Connection, method: str, layout: str | None
    ) -> None:
        self.folder, self.database = folder, database
        self.checkpoint = Checkpoint()
        self.change = ""
        """Why an earlier run is not continued."""
        self.notebook = folder / f"notes-{layout[:16]}" if layout else None
        """A file for what is learned of this very input, on a schedule of its own."""
        self._run, self._saved_at = (method, layout), monotonic()
        database.execute("BEGIN")
        database.execute("CREATE TABLE IF NOT EXISTS run (method TEXT, layout TEXT, state BLOB)")
        earlier = database.execute("SELECT * FROM run").fetchone()
        self._opened_at, self._has_begun, self._is_discarded = monotonic(), False, False
        self.was_there = earlier is not None
        kept = ["run"]
        if earlier and earlier[0] != method:
            self.change = (
                "the model, the options or cellocate itself changed since the last attempt"
            )
        elif earlier:
            kept += Store.TABLES
            if layout and earlier[1] == layout:
                checkpoint, draft = pickle.loads(earlier[2]), folder / DRAFT
                if (draft.stat().st_size if draft.exists() else 0) >= checkpoint.table.size:
                    self.checkpoint = checkpoint
                    return
            elif layout:
                self.change = "the input or the kind of output changed since the last attempt"
        for (table,) in database.execute(_TABLES).fetchall():
            if table not in kept:
                database.execute(f"DROP TABLE {table}")

    def begin(self) -> None:
        """Give up the stale work, before the table is touched. A mistake until now costs none."""
        self.database.execute("DELETE FROM run")
        self.database.execute("INSERT INTO run VALUES (?, ?, NULL)", self._run)
        self.save()
        for file in self.folder.glob("notes-*"):
            if not (self.notebook and file.name.startswith(self.notebook.name)):
                file.unlink()
        self._has_begun = True

    def discard(self) -> None:
        self._is_discarded = True

    @property
    def is_worth_keeping(self) -> bool:
        has_worked = self._has_begun and monotonic() - self._opened_at >= INTERVAL
        return (self.was_there or has_worked) and not self._is_discarded

    @property
    def is_due(self) -> bool:
        return monotonic() - self._saved_at >= INTERVAL

    def save(self) -> None:
        """Commit the checkpoint, with everything else that has been put in the database."""
        self.database.execute("UPDATE run SET state = ?", (pickle.dumps(self.checkpoint),))
        self.database.commit()
        self._saved_at = monotonic()


@contextmanager
def open_work(output: Path, method: str, layout: str | None) -> Iterator[Work]:
    """Claim the output's folder. It is deleted at the end, unless an error leaves work in it."""
    folder = beside(output, "resume")
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with TemporaryFile(dir=folder.parent) as own:  # a network disk may map our user to another
            is_ours = folder.lstat().st_uid == os.fstat(own.fileno()).st_uid
    except OSError as error:
        raise OutputError(f"cannot write {output}: {error.strerror}") from error
    if not is_ours:
        raise OutputError(f"cannot write {output}: another user's work on it is in {folder}")
    work = None
    try:
        with open_database(folder / _DATABASE) as database:
            yield (work := Work(folder, database, method, layout))
            work.discard()
    finally:
        if work and not work.is_worth_keeping:
            shutil.rmtree(folder, ignore_errors=True)
