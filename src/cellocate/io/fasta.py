"""FASTA files, one record at a time."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import IO

from cellocate.errors import InputError
from cellocate.io.sequences import MAX_LENGTH, clean, from_text
from cellocate.protein import Protein

SUFFIXES = frozenset({".fasta", ".fa", ".faa", ".fas", ".fsa", ".pep", ".aa", ".afa", ".mpfa"})
PIECE = 1_000_000
"""Characters read at once, so that no line can fill the memory. A header is cut off there."""

_SKIPPED = Protein("", "", problem="skipped")


def read(stream: IO[bytes], source: str = "", skip: int = 0) -> Iterator[Protein]:
    """Yield every record of a binary stream, usable or not, but stand-ins for the first `skip`.

    >>> [(p.id, p.problem) for p in read(io.BytesIO(b">a kinase\\nMKTAYIAKQR\\n>b\\n"))]
    [('a', ''), ('b', 'empty sequence')]
    """
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as lines:
        for number, (header, text) in enumerate(_records(lines, skip), 1):
            if number <= skip:
                yield _SKIPPED
                continue
            id, *rest = header.split(maxsplit=1) or [f"record_{number}"]
            protein = from_text(id, text, description="".join(rest), source=source)
            yield protein if header else protein.with_note("the header has no id")


def _records(text: IO[str], skip: int = 0) -> Iterator[tuple[str, str]]:
    header: str | None = None
    blocks: list[str] = []
    length = 0
    number = 1
    while raw := text.readline(PIECE):
        if skip and ">" not in raw and header is not None and len(raw) < PIECE:
            continue
        line = raw.lstrip("\ufeff").strip()  # concatenated files keep their byte-order marks
        is_comment = line.startswith((";", "#"))
        # A header can follow residues: `cat` leaves that after a file without a final newline.
        residues, starts_record, title = ("" if is_comment else line).partition(">")
        if residues and header is None:
            raise InputError(
                f"expected FASTA (UTF-8 text that starts with a '>' header), "
                f"but line {number} begins {line[:20]!r}"
            )
        # A chromosome given by mistake is refused, not stored.
        if length <= MAX_LENGTH and (block := clean(residues)):
            blocks.append(block)
            length += len(block)
        while (is_comment or starts_record) and raw and not raw.endswith("\n"):
            raw = text.readline(PIECE)  # the rest of such a line is no sequence
        number += raw.endswith("\n")
        if starts_record:
            if header is not None:
                yield header, "".join(blocks)
                skip = max(skip - 1, 0)
            header, blocks, length = title.strip(), [], 0
    if header is None:
        raise InputError("it holds no FASTA records")
    yield header, "".join(blocks)
