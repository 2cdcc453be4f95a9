"""What has been computed, by key and on disk."""

import io
import pickle
import sqlite3
import zlib
from typing import Any

KEY_BYTES = 16
_WINDOW = -12  # bits; small, since setting zlib up costs more than compressing a result
_NUMPY_MAKERS = ("_reconstruct", "_frombuffer", "ndarray", "dtype", "scalar")


class _PlainValues(pickle.Unpickler):
    """Builds nothing but arrays and numbers, so that a store from elsewhere cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] != "numpy" or name not in _NUMPY_MAKERS:
            raise sqlite3.DatabaseError(f"it holds a {module}.{name}")
        return super().find_class(module, name)


class Store:
    """Results share most of their bytes, so each is compressed against one of the first."""

    TABLES = ("results", "primers")

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute
        self._run("CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, primer INT, value BLOB)")
        self._run("CREATE TABLE IF NOT EXISTS primers (value BLOB)")
        found = self._run("SELECT value FROM primers ORDER BY rowid")
        self._primers: list[bytes] = [b"", *(value for (value,) in found)]

    def __contains__(self, key: bytes) -> bool:
        return bool(self._run("SELECT 1 FROM results WHERE key = ?", (key[:KEY_BYTES],)).fetchone())

    def __getitem__(self, key: bytes) -> Any:
        found = self._run("SELECT primer, value FROM results WHERE key = ?", (key[:KEY_BYTES],))
        primer, value = found.fetchone()
        data = zlib.decompressobj(_WINDOW, self._primers[primer]).decompress(value)
        return _PlainValues(io.BytesIO(data)).load()

    def __setitem__(self, key: bytes, computed: Any) -> None:
        data = pickle.dumps(computed)
        if len(start := data[:1024]) > 2 * len(self._primers[-1]):  # the first may be an empty one
            self._primers.append(start)
            self._run("INSERT INTO primers VALUES (?)", (start,))
        deflater = zlib.compressobj(1, wbits=_WINDOW, memLevel=4, zdict=self._primers[-1])
        values = key[:KEY_BYTES], len(self._primers) - 1, deflater.compress(data) + deflater.flush()
        self._run("INSERT INTO results VALUES (?, ?, ?)", values)
