"""Descriptors turn a protein into a fixed number of named values.

Each is a scikit-learn transformer over a list of proteins. To add one, subclass `Descriptor` in a
file of its own and give it a line in `DESCRIPTORS`.

>>> descriptor_class("gauss")().get_feature_names_out()[:3].tolist()
['gauss_size', 'gauss_length', 'gauss_12']
"""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from cellocate.errors import InputError

if TYPE_CHECKING:
    from cellocate.descriptors.base import Descriptor

# By name, so that a descriptor's libraries are imported only when it is used.
DESCRIPTORS = {
    "contacts": "structure.contacts:Contacts",
    "dihedrals": "structure.dihedrals:Dihedrals",
    "substructures": "structure.substructures:Substructures",
    "surface": "structure.surface:Surface",
    "gauss": "structure.gauss:Gauss",
    "persistence": "structure.persistence:Persistence",
    "cnn": "structure.cnn:Cnn",
    "graph": "structure.graph:Graph",
    "environments": "structure.environments:Environments",
    "pseaac": "sequence.pseaac:PseAAC",
    "split-composition": "sequence.split_composition:SplitComposition",
    "signals": "sequence.signals:Signals",
    "homology": "sequence.homology:Homology",
    "embedding": "sequence.embedding:Embedding",
    "table": "table:Table",
}


def descriptor_class(name: str) -> type[Descriptor]:
    """The descriptor that the command line knows by this name."""
    if name not in DESCRIPTORS:
        raise InputError(f"unknown descriptor {name!r}: choose from {', '.join(DESCRIPTORS)}")
    return cast("type[Descriptor]", resolve_name(f"{__name__}.{DESCRIPTORS[name]}"))
