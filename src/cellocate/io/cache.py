"""The folder for what is slow to make and safe to delete."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Where prepared encoders and profiles are kept: CELLOCATE_CACHE, or the user's cache."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("CELLOCATE_CACHE") or user_cache_path("cellocate"))
