"""Compiling loops with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    Kernels check no index and take every number to be finite. The cache notices a change to the
    kernel's own file only: after editing one that others call, delete the `__pycache__` folders.
    """
    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder can be written, as in some containers
        return cast(Function, numba.njit(**options)(function))
