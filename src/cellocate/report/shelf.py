"""Records that a page unpacks when it needs them, kept within a fixed size."""

import json
import zlib
from base64 import b64encode
from typing import Any, NamedTuple


class Room(NamedTuple):
    """What a shelf may hold."""

    size: int
    """Bytes in the page."""
    records: int
    block: int
    """Records that are compressed together, and so unpacked together."""


class Shelf:
    """Keeps the first records that it is given, until one block does not fit."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._free = room.size
        self._blocks: list[str] = []
        self._pending: list[Any] = []
        self.count = 0
        self.full = False

    def add(self, record: Any) -> None:
        """Check `full` first, to save making a record that would be dropped."""
        if self.full:
            return
        self._pending.append(record)
        self.count += 1
        if len(self._pending) == self._room.block:
            self._pack()
        self.full |= self.count == self._room.records

    def close(self) -> dict[str, Any]:
        """What assets/scripts/shelf.js reads."""
        if self._pending:
            self._pack()
        self.full = True
        return {"count": self.count, "block": self._room.block, "blocks": self._blocks}

    def _pack(self) -> None:
        text = json.dumps(self._pending, separators=(",", ":"), allow_nan=False)
        block = b64encode(zlib.compress(text.encode())).decode()
        self._free -= len(block) + len('"",')
        if self._free >= 0:
            self._blocks.append(block)
        else:
            self.count -= len(self._pending)
            self.full = True
        self._pending = []
