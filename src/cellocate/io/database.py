"""What a run must remember of every protein, kept on disk so that memory does not grow."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

from cellocate.errors import OutputError
from cellocate.protein import Protein


@contextmanager
def open_database(path: Path | None = None) -> Iterator[sqlite3.Connection]:
    """A database that no other process can use meanwhile. What is not committed is dropped.

    Without a path it is temporary: in memory while it is small, then in TMPDIR.
    """
    try:
        with closing(sqlite3.connect(path or "", timeout=0, check_same_thread=False)) as database:
            # With one user the log needs no shared memory, which network file systems lack.
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            yield database
    except sqlite3.Error as error:
        if path is None:
            message = f"cannot keep temporary files ({error}): set TMPDIR to a folder with room"
        elif getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            message = f"another job is writing the same output: it is using {path.parent}"
        elif isinstance(error, sqlite3.OperationalError):
            message = f"cannot write in {path.parent}: {error}"
        else:
            message = f"the work in {path.parent} is damaged ({error}): delete that folder"
        raise OutputError(message) from error


class SeenIds:
    """The ids that have come so far."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS ids (id BLOB PRIMARY KEY) WITHOUT ROWID")

    def noted(self, protein: Protein) -> Protein:
        """The protein, with a note if an earlier one had its id."""
        digest = blake2b(protein.id.encode(errors="surrogatepass"), digest_size=12).digest()
        added = self._database.execute("INSERT OR IGNORE INTO ids VALUES (?)", (digest,)).rowcount
        return protein if added else protein.with_note("duplicate id")
