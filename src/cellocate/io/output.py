"""Open the place that a result goes to, so that a failed run damages nothing."""

import glob
import io
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from cellocate.errors import OutputError
from cellocate.io.files import PathLike, walk


def is_standard_output(path: PathLike | None) -> bool:
    """Whether `path` stands for standard output."""
    return path is None or str(path) == "-"


def open_output(
    path: PathLike | None, *, inputs: Iterable[PathLike] = ()
) -> AbstractContextManager[BinaryIO]:
    """Open `path` for writing bytes; `None` and `-` mean standard output.

    A file takes its name only when the block ends without an error, so an earlier file survives a
    failed run. A path that cannot be written, or that is one of `inputs`, is refused on entry.
    """
    if (target := checked_file(path, inputs)) is not None:
        return _replacing(target)
    if path is None or is_standard_output(path):
        return _standard_output()
    return Path(path).open("ab")  # "wb" would empty the file behind `-o /dev/stdout >> file`


def checked_file(path: PathLike | None, inputs: Iterable[PathLike] = ()) -> Path | None:
    """The file to write, or None for a stream. Refuses what cannot or must not be replaced."""
    if path is None or is_standard_output(path):
        return None
    target = Path(path)
    with suppress(FileNotFoundError, NotADirectoryError):
        target.stat()  # an OSError for a loop of links, where `resolve` gives a RuntimeError
    if target.is_dir():
        raise OutputError(f"cannot write {path}: it is a folder; give a file's name")
    if is_stream(target):
        return None
    if not target.resolve().parent.is_dir():
        raise OutputError(f"cannot write {path}: there is no folder {target.parent}")
    if target.exists():
        if any(_reads(source, target) for source in inputs):
            raise OutputError(f"cannot write {path}: it is also an input")
        if not os.access(target, os.W_OK):
            raise OutputError(f"cannot write {path}: it is read-only")
    return target


def publish(partial: Path, path: Path) -> None:
    """Give a complete file its final name, and the permissions of the file that it replaces."""
    target = path.resolve()  # write through a symbolic link
    with partial.open("ab") as stream:
        os.fsync(stream.fileno())
    if target.exists():
        shutil.copymode(target, partial)
    partial.replace(target)


def beside(path: Path, ending: str) -> Path:
    """A hidden name next to `path`, which is short enough however long its own name is."""
    target = path.resolve()
    name = target.name
    if len(name) > 50:
        name = f"{name[:40]}-{zlib.crc32(os.fsencode(name)):08x}"
    return target.with_name(f".{name}.{ending}")


def remove_partials(path: Path) -> None:
    """Delete what killed runs left of their attempts to write `path`."""
    start = beside(path, "")
    for partial in start.parent.glob(f"{glob.escape(start.name)}{'[0-9a-f]' * 8}.part"):
        partial.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """Whether `path` is a device, a pipe or an open descriptor, which a rename would destroy."""
    is_descriptor = path.parent.resolve() in (Path("/dev"), Path("/dev/fd").resolve())
    return path.exists() and (is_descriptor or not path.is_file())


def _reads(source: PathLike, target: Path) -> bool:
    source = Path("/dev/stdin" if str(source) == "-" else source)
    if source.is_dir() and target.resolve().is_relative_to(source.resolve()):
        return any(_reads(file.path, target) for file in walk(str(source)))
    return source.exists() and source.samefile(target)


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    if sys.stdout.isatty():
        # Held back until the end, because the progress bar redraws the same screen.
        yield (held := io.BytesIO())
        sys.stdout.buffer.write(held.getvalue())
    else:
        yield sys.stdout.buffer
    sys.stdout.buffer.flush()


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    partial = beside(path, f"{os.urandom(4).hex()}.part")
    try:
        stream = partial.open("xb")
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error
    try:
        with stream:
            if path.exists():  # so that a private file's successor is never readable
                shutil.copymode(path, partial)
            yield stream
        publish(partial, path)
    finally:
        partial.unlink(missing_ok=True)
