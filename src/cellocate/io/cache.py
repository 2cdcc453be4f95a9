"""The folder for what is slow to make and safe to delete."""

import os
from collections.abc import Callable
from pathlib import Path

from cellocate.errors import OutputError
from cellocate.io.output import open_output


def cache_folder() -> Path:
    """Where encoders, profiles and entries are kept: CELLOCATE_CACHE, or the user's cache."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("CELLOCATE_CACHE") or user_cache_path("cellocate"))


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    """The content kept under a relative path, made first if need be. Jobs can share the cache."""
    path = cache_folder() / name
    if path.is_file():
        return path.read_bytes()
    content = make()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open_output(path) as file:
            file.write(content)
    except OSError as error:
        raise OutputError(
            f"cannot write in {path.parent}: set CELLOCATE_CACHE to another folder"
        ) from error
    return content
