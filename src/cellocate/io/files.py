"""Finding and opening input files: on disk, in folders, in tar archives and on standard input."""

from __future__ import annotations

import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO, Literal, Self

from cellocate.errors import InputError
from cellocate.io import fasta

PathLike = str | os.PathLike[str]

STDIN = "-"
MAX_BYTES = 1_000_000_000
"""For content that must be in memory at once, after decompression."""
STRUCTURE_SUFFIXES = frozenset({".pdb", ".ent", ".cif", ".mmcif", ".bcif"})
ARCHIVE_SUFFIXES = frozenset({".tar", ".tgz"})
_NUMBERED_ASSEMBLY = re.compile(r"(?<=^\.pdb)\d+$")  # 1abc.pdb1


@dataclass(frozen=True, slots=True)
class File:
    """One input file, which may be gzipped."""

    path: str
    """As shown to the user; for a member of an archive, `ARCHIVE/MEMBER`."""
    named: bool = False
    """Whether the user named it, so that failing to read it must stop the run."""
    data: bytes | None = None
    """Its content, if it cannot be opened by its path."""
    name: str = ""
    """The file name that gives its id and format, if `path` does not end in one."""
    stored_size: int = 0
    """For a member of an archive that was too large to load, its bytes."""

    @property
    def stem(self) -> str:
        """The name without its extensions."""
        return "stdin" if self.path == STDIN else self._unzipped.stem

    @property
    def suffix(self) -> str:
        """The extension that names the format, in lower case."""
        return _NUMBERED_ASSEMBLY.sub("", self._unzipped.suffix.lower())

    @property
    def _unzipped(self) -> PurePath:
        path = PurePath(self.name or self.path)
        return path.with_suffix("") if path.suffix.lower() == ".gz" else path

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The decompressed content. Failing to read it raises InputError."""
        check_size(self.stored_size)
        with _reading(), ExitStack() as stack:
            if self.data is not None:
                raw: io.BufferedIOBase = io.BytesIO(self.data)
            elif self.path == STDIN:
                raw = _Borrowed(sys.stdin.buffer)
            else:
                raw = stack.enter_context(Path(self.path).open("rb"))
            stream: io.BufferedReader = io.BufferedReader(raw)
            if stream.peek(1).startswith(b"\x1f"):  # a pipe has no name to tell gzip by
                stream = io.BufferedReader(gzip.GzipFile(fileobj=stream))
            yield stream

    def read(self, limit: int = MAX_BYTES) -> bytes:
        """All of the decompressed content. Raises InputError past `limit` bytes."""
        with self.open() as stream:
            return read_all(stream, limit)


def read_all(stream: IO[bytes], limit: int = MAX_BYTES) -> bytes:
    """The rest of a stream. Raises InputError as soon as it passes `limit` bytes."""
    content = io.BytesIO()
    while chunk := stream.read(2**20):
        content.write(chunk)
        check_size(content.tell(), limit)
    return content.getvalue()


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(f"it is too large: the limit is {limit / 1e6:,g} MB after decompression")


class _Borrowed(io.BufferedIOBase):
    """A stream that stays open when the readers stacked on it are closed."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        return self._stream.read(-1 if size is None else size)


def walk(folder: str) -> Iterator[File]:
    """The sequence files, structure files and archives in and below a folder, by name."""
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            file = File(str(Path(parent, name)))
            if _holds_proteins(file) or file.suffix in ARCHIVE_SUFFIXES:
                yield file
    yield from (File(error.filename) for error in closed)  # opening one reports the cause


class _Member(tarfile.TarInfo):
    """Refuses a damaged header, at which tarfile would end the archive in silence."""

    @classmethod
    def fromtarfile(cls, tar: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(tar)
        except (tarfile.EOFHeaderError, tarfile.EmptyHeaderError):  # type: ignore[attr-defined]
            raise  # an end mark, or the end
        except (tarfile.HeaderError, OverflowError) as error:
            raise tarfile.ReadError from error


class Archive:
    """The sequence and structure files of an open tar archive."""

    def __init__(self, path: str, tar: tarfile.TarFile) -> None:
        self._tar = tar
        stored = {member.name: member for member in tar if member.isfile()}
        self._members: dict[File, tarfile.TarInfo] = {}
        for member in tar:
            file = File(f"{path}/{PurePath(member.name)}")
            content = stored.get(member.linkname if member.islnk() else member.name)
            if content and _holds_proteins(file):
                self._members[file] = content

    @property
    def files(self) -> list[File]:
        """In stored order, which is the only fast order in which to load a compressed archive."""
        return list(self._members)

    def size(self, file: File) -> int:
        """The bytes that loading the file would take."""
        return self._members[file].size

    def load(self, file: File) -> File:
        """The file with its content. One past the limit fails when opened, and costs no other."""
        if self.size(file) > MAX_BYTES:
            return replace(file, stored_size=self.size(file))
        stream = self._tar.extractfile(self._members[file])
        assert stream is not None
        return replace(file, data=stream.read())


@contextmanager
def open_archive(file: File) -> Iterator[Archive]:
    """Open a tar archive. Failing to read it raises InputError."""
    # In memory it may have no compression but gzip, which `unpacked_size` counts.
    content = None if file.data is None else io.BytesIO(file.read())
    # Reading on past the end mark checks gzip's checksum, and finds archives that were joined.
    mode: Literal["r:", "r:*"] = "r:" if content else "r:*"
    with (
        _reading(),
        tarfile.open(file.path, mode, content, tarinfo=_Member, ignore_zeros=True) as tar,
    ):
        yield Archive(file.path, tar)


def unpacked_size(file: File, limit: int) -> int:
    """The bytes that reading a file and its members would give, counted until past `limit`.

    Damage ends the count, and is left for the reader to report.
    """
    size = members = 0
    with suppress(InputError):
        with file.open() as stream:
            while size <= limit and (chunk := stream.read1()):
                size += len(chunk)
        if file.suffix in ARCHIVE_SUFFIXES and size <= limit:
            with open_archive(file) as archive:
                for member in archive.files:
                    # Links and sparse files hold more than they take up in the archive.
                    stored, left = archive.size(member), limit - members
                    unzipped = unpacked_size(archive.load(member), left) if stored <= left else 0
                    members += max(stored, unzipped)
                    if members > limit:
                        break
    return max(size, members)


def _holds_proteins(file: File) -> bool:
    hidden = file.stem.startswith(".")  # macOS leaves a ._NAME beside every file it archives
    return not hidden and (file.suffix in STRUCTURE_SUFFIXES or file.suffix in fasta.SUFFIXES)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is damaged or cut short ({error})") from error
    except (tarfile.TarError, lzma.LZMAError) as error:
        raise InputError("it is not a tar archive, or is damaged or cut short") from error
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error
