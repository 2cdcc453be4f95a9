"""Gzip that can be continued after a kill, which a stream inside zlib cannot."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, BinaryIO, cast

from cellocate.io.files import PathLike

BLOCK = 1 << 19
"""Bytes that are compressed together."""
_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"  # no name or time, so the same rows give the same bytes


@dataclass
class Deflated:
    """All that a `Gzip` remembers."""

    waiting: bytearray = field(default_factory=bytearray)
    size: int = 0
    checksum: int = 0


class Gzip(io.RawIOBase):
    """One gzip member, made of blocks that do not refer to each other."""

    def __init__(self, stream: BinaryIO, state: Deflated) -> None:
        self._stream, self._state = stream, state

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._state.waiting += data
        while len(self._state.waiting) >= BLOCK:
            self._deflate(zlib.Z_FULL_FLUSH)
        return len(data)

    def finish(self) -> None:
        self._deflate(zlib.Z_FINISH)
        self._stream.write(struct.pack("<II", self._state.checksum, self._state.size % 2**32))

    def _deflate(self, mode: int) -> None:
        state, deflater = self._state, zlib.compressobj(wbits=-zlib.MAX_WBITS)
        block = state.waiting[:BLOCK]
        del state.waiting[:BLOCK]
        start = b"" if state.size else _HEADER
        self._stream.write(start + deflater.compress(block) + deflater.flush(mode))
        state.size += len(block)
        state.checksum = zlib.crc32(block, state.checksum)


@contextmanager
def compressed(
    stream: BinaryIO, path: PathLike | None, state: Deflated | None = None
) -> Iterator[BinaryIO]:
    """The stream, through gzip if `path` ends in `.gz`."""
    if str(path).lower().endswith(".gz"):
        yield cast(BinaryIO, zipped := Gzip(stream, state or Deflated()))
        zipped.finish()
    else:
        yield stream
