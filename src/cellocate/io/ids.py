"""Recognise one protein under the ids that different files give it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

EXAMPLES = 3
"""Ids that a count names."""

_ACCESSION = r"(?:[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?"
_UNIPROT = re.compile(r"(?:sp|tr)\|([^|]+)(?:\|(.*))?", re.IGNORECASE)
_ALPHAFOLD = re.compile(rf"AF-({_ACCESSION})(?:-F\d+.*)?", re.IGNORECASE)
_PDB = re.compile(
    r"(?:pdb_0000|pdb)?((?!\d{4})[1-9][a-z\d]{3})(?:[_.:]([a-z\d]{1,4}))?", re.IGNORECASE
)
_NUMBER = re.compile(r"\d+(\.\d+)?(e[+-]?\d+)?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")


class Ids:
    """The ids of one file, to be found by those of another.

    >>> ids = Ids(["P01308", "1abc", "2xyz_A"])
    >>> [ids.find(id) for id in ("sp|P01308|INS_HUMAN", "1ABC_B", "2xyz", "2xyz_B")]
    ['P01308', '1abc', '2xyz_A', None]
    """

    def __init__(self, ids: Iterable[str]) -> None:
        self._exact = dict.fromkeys(ids)
        self._spelt: defaultdict[str, list[str]] = defaultdict(list)
        self._named: defaultdict[str, list[str]] = defaultdict(list)
        self._numbers = {float(id): id for id in self._exact if _NUMBER.fullmatch(id)}
        for id in self._exact:
            self._spelt[_spelling(id)].append(id)
            for name in names(id):
                self._named[name].append(id)

    def find(self, id: str) -> str | None:
        """The id that means the same protein, or None if none does or several might."""
        if id in self._exact:
            return id
        own = names(id)
        found = (
            self._spelt.get(_spelling(id))
            or next((self._spelt[name] for name in own if name in self._spelt), None)
            or [
                other
                for other in dict.fromkeys(o for name in own for o in self._named.get(name, ()))
                if not other_chain(id, other)
            ]
        )
        if len(found) > 1:  # they differ by case, so case must decide
            found = [other for other in found if other in id.split("|")]
        return found[0] if len(found) == 1 else None

    def as_number(self, id: str) -> str | None:
        """What a spreadsheet would have made of this id, if that is among ours.

        >>> Ids(["1.00E+96"]).as_number("1e96")
        '1.00E+96'
        """
        return self._numbers.get(float(id)) if _NUMBER.fullmatch(id) else None


def names(id: str) -> list[str]:
    """What an id stands for, case-folded: an accession and entry name, a PDB entry, or itself.

    >>> names("AF-P04637-2-F1-model_v6"), names("pdb1ABC_B")
    (['p04637-2'], ['1abc'])
    """
    if match := _UNIPROT.fullmatch(id) or _ALPHAFOLD.fullmatch(id):
        return [name.casefold() for name in match.groups() if name]
    return [(match[1] if (match := _PDB.fullmatch(id)) else id).casefold()]


def other_chain(id: str, other: str) -> bool:
    """Whether both ids name a chain of a PDB entry, and not the same one."""
    return len({match[2] for match in map(_PDB.fullmatch, (id, other)) if match and match[2]}) > 1


def looks_like_date(id: str) -> bool:
    """Whether this may be what a spreadsheet made of an id such as MARCH1."""
    return bool(_DATE.fullmatch(id))


def counted(ids: Sequence[str]) -> str:
    """How many there are, and the first few.

    >>> counted(["a", "b", "c", "d"])
    '4 (first a, b, c)'
    """
    return f"{len(ids):,} (first {', '.join(ids[:EXAMPLES])})"


def _spelling(id: str) -> str:
    match = _PDB.fullmatch(id)
    return ("_".join(filter(None, match.groups())) if match else id).casefold()
