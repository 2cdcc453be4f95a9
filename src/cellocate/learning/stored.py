"""Fitted estimators as JSON and plain files, and back. Only listed classes are ever built.

An estimator is its constructor's arguments and its public attributes whose names end in `_`.
Those names are therefore part of the model file's format.
"""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Mapping
from functools import cache
from inspect import get_annotations
from pkgutil import resolve_name
from typing import Any

import numpy as np

from cellocate.descriptors import DESCRIPTORS
from cellocate.learning import ESTIMATORS

_CLASSES = {
    **{name: f"cellocate.descriptors.{place}" for name, place in DESCRIPTORS.items()},
    **{name: f"cellocate.learning.{place}" for name, place in ESTIMATORS.items()},
}
# Arguments that describe a machine and not a model, with the values that are stored for them.
_LOCAL = {"device": "cpu", "weights": None}


def dump(value: Any, files: dict[str, bytes]) -> Any:
    """`value` as JSON. Arrays and graphs are added to `files`, and the JSON names them."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, bytes):
        return {"bytes": _add(files, value, "bin")}
    if isinstance(value, np.ndarray):
        np.save(saved := io.BytesIO(), value, allow_pickle=False)
        return {"array": _add(files, saved.getvalue(), "npy")}
    if isinstance(value, list):
        return [dump(item, files) for item in value]
    if isinstance(value, tuple):
        return {"tuple": dump(list(value), files)}
    if isinstance(value, dict):
        return {"dict": [dump(list(pair), files) for pair in value.items()]}
    parameters = {name: _LOCAL.get(name, x) for name, x in value.get_params(deep=False).items()}
    return {
        "estimator": _names()[f"{type(value).__module__}:{type(value).__name__}"],
        "parameters": {name: dump(x, files) for name, x in parameters.items()},
        "fitted": {name: dump(x, files) for name, x in vars(value).items() if _is_fitted(name)},
    }


def restore(stored: Any, read: Callable[[str], bytes], local: Mapping[str, Any] = _LOCAL) -> Any:
    """The inverse of `dump`; `read` gives a file by its name, `local` this machine's arguments."""
    match stored:
        case list():
            return [restore(item, read, local) for item in stored]
        case {"float": text}:
            return float(text)
        case {"bytes": name}:
            return read(name)
        case {"array": name}:
            return np.lib.format.read_array(io.BytesIO(read(name)), allow_pickle=False)
        case {"tuple": items}:
            return tuple(restore(items, read, local))
        case {"dict": pairs}:
            return dict(restore(pairs, read, local))
        case {"estimator": name, "parameters": parameters, "fitted": fitted}:
            if name not in _CLASSES or not all(map(_is_fitted, fitted)):
                raise ValueError(f"it holds an unknown part, {name!r}")
            arguments = {
                key: local.get(key, restore(x, read, local)) for key, x in parameters.items()
            }
            estimator = resolve_name(_CLASSES[name])(**arguments)
            vars(estimator).update({key: restore(x, read, local) for key, x in fitted.items()})
            if fitted and (lost := _declared(type(estimator)) - fitted.keys()):
                raise ValueError(f"its {name} lacks {min(lost)}")
            return estimator
        case dict():
            raise ValueError("it holds a value of an unknown kind")
    return stored


def _is_fitted(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _declared(kind: type) -> set[str]:
    """The attributes that a fitted estimator of this class has."""
    return {name for base in kind.__mro__ for name in get_annotations(base) if _is_fitted(name)}


def _add(files: dict[str, bytes], data: bytes, suffix: str) -> str:
    name = f"parts/{len(files)}.{suffix}"
    files[name] = data
    return name


@cache
def _names() -> dict[str, str]:
    return {place: name for name, place in _CLASSES.items()}
