"""Parameters as users type them, such as `pseaac.k=1`, and their checks."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Union, cast, get_args, get_origin

from cellocate.errors import InputError

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

Settings: TypeAlias = dict[str, dict[str, Any]]
"""Values by part, such as a descriptor or a classifier, and then by parameter."""

_SETTING = re.compile(r"\s*([\w-]+)\.([\w-]+)\s*=\s*(\S.*?)\s*")
_ALIASES = {"lambda": "lags", "λ": "lags", "ω": "omega", "γ": "gamma"}
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}
_NAME_CLASSES = ("positive",)  # a class named 1 or yes is text
_HAVE_OPTIONS = ("device", "weights")
_KINDS: dict[object, str] = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "a name",
    NoneType: "none",
}


def parse_settings(texts: Iterable[str] | None) -> Settings:
    """Read texts of the form PART.NAME=VALUE. Of two for one parameter, the later holds.

    >>> parse_settings(["pseaac.k=1.5", "pseaac.lambda=8", "svm.c=1,10"])
    {'pseaac': {'k': 1.5, 'lags': 8}, 'svm': {'c': (1, 10)}}
    """
    settings: Settings = {}
    for text in texts or ():
        if not (found := _SETTING.fullmatch(text)) or "=" in found[3]:
            raise InputError(f"--set takes one PART.NAME=VALUE, as in pseaac.k=1; found {text!r}")
        part, name = found[1].lower().replace("_", "-"), found[2].lower().replace("-", "_")
        value = found[3] if name in _NAME_CLASSES else _value(found[3])
        settings.setdefault(part, {})[_ALIASES.get(name, name)] = value
    return settings


def apply_settings(settings: Settings, parts: Mapping[str, BaseEstimator]) -> None:
    """Set the parameters of `parts` in place. Each part checks its own ranges when it is used."""
    for part, values in settings.items():
        if part not in parts:
            raise InputError(f"--set names {part}, but this run uses only {', '.join(parts)}")
        present = parts[part].get_params(deep=False)
        for name, value in values.items():
            if name in _HAVE_OPTIONS and name in present:
                raise InputError(f"give --{name} in place of --set {part}.{name}")
            if name not in present:
                known = ", ".join(sorted(present.keys() - _HAVE_OPTIONS)) or "none"
                raise InputError(f"{part} has no parameter {name!r}: it has {known}")
            if (hint := _hint(type(parts[part]), name)) and not _fits(value, hint):
                raise InputError(f"{part}.{name} must be {_in_words(hint)}, not {value!r}")
        parts[part].set_params(**values)


def configure(
    parts: Mapping[str, BaseEstimator], *, device: str = "cpu", weights: Path | None = None
) -> None:
    """Pass `--device` and `--weights` to the parts that have such a parameter."""
    options = {"device": device, "weights": weights}
    for part in parts.values():
        part.set_params(**{name: options[name] for name in options.keys() & part.get_params(False)})


def require(name: str, value: Any, kind: type[float], low: float, high: float) -> None:
    """Raise InputError unless `value` is an `int`, or any number, from `low` to `high`."""
    is_number = isinstance(value, Integral if kind is int else Real)
    if not is_number or not low <= cast(float, value) <= high:
        expected = f"a {'whole ' if kind is int else ''}number from {low:,} to {high:,}"
        raise InputError(f"{name} must be {expected}, not {value!r}")


def _value(text: str) -> Any:
    if "," in text:
        return tuple(_value(item.strip()) for item in text.split(",") if item.strip())
    for number in (int, float):
        with suppress(ValueError):
            if math.isfinite(float(text)):
                return number(text)
    return _WORDS.get(text.lower(), text)


def _hint(owner: type, name: str) -> Any:
    """The annotation of a constructor's parameter, or None if it cannot be known at run time."""
    try:
        return inspect.signature(owner, eval_str=True).parameters[name].annotation
    except NameError:
        return None


def _fits(value: Any, hint: Any) -> bool:
    origin, options = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return any(_fits(value, option) for option in options)
    if origin is Literal:
        return value in options
    if origin in (tuple, Sequence):
        return isinstance(value, tuple) and bool(value) and all(_fits(x, options[0]) for x in value)
    return hint not in _KINDS or type(value) is hint or (hint, type(value)) == (float, int)


def _in_words(hint: Any) -> str:
    if get_origin(hint) in (tuple, Sequence):
        return "a list with commas"
    return " or ".join(map(_in_words, get_args(hint))) or _KINDS.get(hint, str(hint))
