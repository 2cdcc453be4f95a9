"""Every name in docs/api.md imports, and has the signature shown, where `...` stands for more."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import cellocate
from cellocate.descriptors import DESCRIPTORS, descriptor_class

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
SHOWN = dict(re.findall(r"^\| `(cellocate\.[\w.]+)(.*?)`", PAGE, re.MULTILINE))


def without_types(function):
    signature = inspect.signature(function)
    plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return str(inspect.Signature(plain))


@pytest.mark.parametrize("name", SHOWN)
def test_the_signature_is_true(name):
    found = resolve_name(name)
    assert inspect.getdoc(found)
    if SHOWN[name]:
        pattern = re.escape(SHOWN[name]).replace(re.escape("..."), ".+")
        assert re.fullmatch(pattern, without_types(found)), without_types(found)


def test_nothing_is_missing():
    assert {f"cellocate.{name}" for name in cellocate.__all__} <= SHOWN.keys()
    classes = map(descriptor_class, DESCRIPTORS.keys() - {"table"})
    assert {f"{each.__module__}.{each.__name__}" for each in classes} <= SHOWN.keys()
