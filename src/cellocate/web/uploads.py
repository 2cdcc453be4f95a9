"""Proteins from what a client sends. A name is only ever a label, and text only ever content."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain as concatenate
from itertools import islice
from pathlib import PureWindowsPath
from typing import NamedTuple

from cellocate.errors import InputError
from cellocate.io.files import ARCHIVE_SUFFIXES, File, open_archive, unpacked_size
from cellocate.io.inputs import from_text, note_duplicates, read_files
from cellocate.io.tables.base import encode
from cellocate.protein import Protein
from cellocate.web.limits import Limits, too_large, too_many_bytes

PASTED = "pasted"
"""The `source` of proteins that came as text."""
MAX_NAME = 1_000

_HAS_RECORDS = re.compile(r">|^ATOM ", re.MULTILINE)


class Upload(NamedTuple):
    proteins: list[Protein]
    size: int
    """Bytes, after decompression."""


def as_file(name: str, content: bytes) -> File:
    label = PureWindowsPath(name).name  # which splits at either kind of slash
    return File(label or "upload", named=True, data=content)


def read(
    sequences: str | Mapping[str, str], files: list[File], chain: str | None, limits: Limits
) -> Upload:
    """Text, then files. Raises RefusalError past a limit, and InputError if nothing is usable."""
    typed: Iterable[Protein] = ()
    size = 0
    if isinstance(sequences, Mapping):
        size = sum(len(id) + len(text) for id, text in sequences.items())
        typed = (from_text(id, text, source=PASTED) for id, text in sequences.items())
    elif _HAS_RECORDS.search(sequences):
        files = [as_file(PASTED, encode(sequences)), *files]
    elif sequences.strip():
        size, typed = len(sequences), [_bare(sequences)]

    for file in files:
        size += unpacked_size(file, limits.upload - size)
        if size > limits.upload:
            raise too_many_bytes(limits)
        _check_names(file)
    stream = note_duplicates(concatenate(typed, read_files(files, chain)))
    proteins = list(islice(stream, limits.proteins + 1))
    if len(proteins) > limits.proteins:
        raise too_large(f"{limits.proteins:,} proteins a job")
    if not proteins:
        raise InputError("there is nothing to predict: give sequences or files")
    if all(protein.problem for protein in proteins):
        causes = "; ".join(f"{protein.id[:60]}: {protein.problem}" for protein in proteins[:3])
        raise InputError(f"no record could be used ({causes})")
    return Upload(proteins, size)


def _bare(text: str) -> Protein:
    """One sequence without a header, as it is copied from a database's page."""
    protein = from_text("sequence", text, source=PASTED)
    if protein.problem:
        raise InputError(
            f"the text is neither FASTA nor one protein sequence ({protein.problem}); "
            "accessions are looked up only on the command line"
        )
    if (lines := sum(1 for line in text.splitlines() if line.strip())) > 1:
        return protein.with_note(f"no '>' header, so {lines} lines were read as one sequence")
    return protein


def _check_names(file: File) -> None:
    """Refuse the files whose cost does not show in their size."""
    files = [file]
    if file.suffix in ARCHIVE_SUFFIXES:
        with suppress(InputError), open_archive(file) as archive:  # reading it reports damage
            files = archive.files
    for each in files:
        if len(each.path) > MAX_NAME:  # every row from the file repeats it
            raise too_large(f"{MAX_NAME:,} characters in a file's name")
        if each.suffix == ".bcif":  # its run-length codes can unpack to any size
            raise InputError(f"cannot read {each.path}: this server takes mmCIF, but not BinaryCIF")
