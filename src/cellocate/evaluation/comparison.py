"""Which models `evaluate` compares."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

from cellocate.descriptors.base import Descriptor
from cellocate.errors import InputError
from cellocate.evaluation.results import Role
from cellocate.learning import FUSIONS
from cellocate.learning.fusion import KINDS, Design, layouts, of_kind

MAX_DESCRIPTORS = 12
"""They already make some 850 models."""

_SETS = {
    Role.PAIR: (2, ("concatenate", "vote")),
    # Votes cost nothing once their members are trained.
    Role.TRIPLE: (3, ("vote",)),
    Role.QUADRUPLE: (4, ("vote",)),
}


class Entry(NamedTuple):
    """One row of the comparison. Of several designs, each fold's inner folds choose one."""

    designs: tuple[Design, ...]
    roles: frozenset[Role] = frozenset()


def only(asked: Design) -> list[Entry]:
    return [Entry((asked,), frozenset({Role.ASKED}))]


def comparison(asked: Design, descriptors: Mapping[str, Descriptor]) -> list[Entry]:
    """The design asked for, and the other ways to use its descriptors with its classifier."""
    names, classifier, fusion = asked
    if len(names) > MAX_DESCRIPTORS:
        raise InputError(
            f"the comparison takes up to {MAX_DESCRIPTORS} descriptors and tables, "
            f"not {len(names)}: add --no-compare"
        )
    roles = {asked: {Role.ASKED}}

    def add(role: Role, chosen: tuple[str, ...], how: str | None) -> None:
        design = Design(chosen, classifier, how if len(chosen) > 1 else None)
        if applies(design, descriptors):
            roles.setdefault(design, set()).add(role)

    for name in names:
        add(Role.ALONE, (name,), None)
    if len(names) < 2:
        return [Entry((asked,), frozenset(roles[asked]))]
    for role, (size, fusions) in _SETS.items():
        for chosen in combinations(names, size):
            for how in fusions:
                add(role, chosen, how)
    sequence, structure = (of_kind(kind, names, descriptors) for kind in KINDS)
    for how in FUSIONS:
        add(Role.ALL, names, how)
        if sequence and structure:
            add(Role.FUSED, names, how)
    if sequence and structure:
        add(Role.SEQUENCE, sequence, "concatenate" if fusion == "multi-kernel" else fusion)
    entries = [Entry((design,), frozenset(found)) for design, found in roles.items()]
    # The first of equally good designs wins, so the smaller sets go first.
    candidates = tuple(sorted(roles, key=lambda design: len(design.descriptors)))
    return [*entries, Entry(candidates, frozenset({Role.BEST_SET}))]


def applies(design: Design, descriptors: Mapping[str, Descriptor]) -> bool:
    """Whether the design's classifier and fusion suit its descriptors."""
    try:
        layouts(design, descriptors)
    except InputError:
        return False
    return True
