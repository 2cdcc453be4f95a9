"""Keep the results of costly steps, so that folds and later runs do not repeat them.

Only what depends on one protein alone belongs here, never anything learned from others.
"""

from __future__ import annotations

import hashlib
import io
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields, is_dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import OutputError

FILE = "descriptors.sqlite"


class _Store:
    def __init__(self, database: sqlite3.Connection, folder: Path | None) -> None:
        self.folder = folder
        self._database, self._lock = database, threading.Lock()
        self._run("PRAGMA synchronous = OFF")  # what a power cut loses can be computed again
        self._run("CREATE TABLE IF NOT EXISTS steps (key BLOB PRIMARY KEY, array BLOB)")
        self._release = version("cellocate")
        self._seen: dict[bytes, NDArray[Any]] = {}

    def recall(self, key: object, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        digest = hashlib.sha256(b"".join(_pieces((self._release, key)))).digest()
        if (array := self._seen.get(digest)) is not None:
            return array
        if found := self._run("SELECT array FROM steps WHERE key = ?", digest):
            array = np.load(io.BytesIO(found[0]))
        else:
            array = compute()
            np.save(saved := io.BytesIO(), array, allow_pickle=False)
            self._run("INSERT OR IGNORE INTO steps VALUES (?, ?)", digest, saved.getvalue())
        array.flags.writeable = False
        return self._seen.setdefault(digest, array)

    def _run(self, statement: str, *values: bytes) -> Any:
        with self._lock:
            return self._database.execute(statement, values).fetchone()


_stores: list[_Store] = []


@contextmanager
def remembering(folder: Path | None) -> Iterator[None]:
    """Within the block, `recall` keeps results in `folder`, or with None in memory only."""
    if _stores and _stores[-1].folder == folder:  # share what the outer block has in memory
        yield
        return
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
    file = ":memory:" if folder is None else folder / FILE
    try:
        options: dict[str, Any] = {"isolation_level": None, "check_same_thread": False}
        with closing(sqlite3.connect(file, timeout=60, **options)) as database:
            _stores.append(store := _Store(database, folder))
            try:
                yield
            finally:
                _stores.remove(store)
    except sqlite3.Error as error:
        raise OutputError(f"cannot use the cache {file} ({error}): it is safe to delete") from error


def recall(key: object, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """What `compute` gives, read-only; computed once a key while `remembering`, else each time.

    The key must hold all that the result depends on: the step's name, its parameters and its
    input, as text, numbers, arrays, dataclasses or tuples of them.
    """
    return _stores[-1].recall(key, compute) if _stores else compute()


def _pieces(key: object) -> Iterator[bytes]:
    if isinstance(key, np.ndarray):
        yield from (f"{key.dtype}{key.shape}".encode(), key.tobytes())
    elif is_dataclass(key):
        yield from _pieces(tuple(getattr(key, field.name) for field in fields(key)))
    elif isinstance(key, tuple | list):
        yield b"("
        for item in key:
            yield from (*_pieces(item), b",")
        yield b")"
    else:
        yield ascii(key).encode()
