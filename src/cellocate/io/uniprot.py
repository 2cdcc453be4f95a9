"""UniProt's `Subcellular location [CC]` text as compartments."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

START = "SUBCELLULAR LOCATION:"
EXPERIMENT = "ECO:0000269"
TERMS = Path(__file__).with_name("uniprot_terms.json")
"""Made by training/vocabulary.py."""

_MOLECULE = re.compile(r"\[.*?\]:")  # its name may hold brackets
_STATEMENT = re.compile(r"(?:[^.{]|\{[^}]*\}?)+")  # evidence may hold full stops
_LOCATION = re.compile(r"([^;{]*)(\{[^}]*)?")  # a topology and an orientation may follow


class Statement(NamedTuple):
    """One location of an entry."""

    term: str
    experimental: bool
    whole_protein: bool
    """False if it is said of one isoform or cleaved chain."""


def statements(text: str) -> Iterator[Statement]:
    """The locations in a cell of an export, without topologies, orientations and notes."""
    for block in map(str.strip, text.split(START)):
        molecule = _MOLECULE.match(block)
        listed = block[molecule.end() if molecule else 0 :].partition("Note=")[0]
        for statement in _STATEMENT.findall(listed):
            location = _LOCATION.match(statement)
            if location and (term := " ".join(location[1].split())):
                yield Statement(term, EXPERIMENT in (location[2] or ""), not molecule)


def compartments(term: str) -> list[str]:
    """The compartments that a term is, or is part of; often none.

    >>> compartments("Cell projection, cilium membrane"), compartments("Lipid droplet")
    (['cell_membrane'], [])
    """
    # A term that is newer than our table still names its parents, before its commas.
    for part in reversed(term.lower().split(",")):
        if found := _table().get(part.strip()):
            return found
    return []


@cache
def _table() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for compartment, terms in json.loads(TERMS.read_text("utf-8"))["terms"].items():
        for term in terms:
            table.setdefault(term, []).append(compartment)
    return table
