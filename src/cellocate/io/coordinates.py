"""PDB, mmCIF and BinaryCIF content as gemmi's objects."""

from __future__ import annotations

import io
import re
from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import gemmi

from cellocate.errors import InputError, MissingExtraError

MAX_CHAIN = 200_000
"""Residues and waters under one chain name in mmCIF, which gemmi reads in quadratic time."""
MAX_VALUES = 200_000_000
"""In BinaryCIF, whose run-length codes can unpack to any size: ten million atoms."""

_CIF = re.compile(rb"(?:\s|#[^\n]*\n)*+data_", re.IGNORECASE)
# Columns 73 to 80 hold nothing we need, and in old files the entry's code and a line number.
_PDB_WIDTH = 72
_CA_PLACE = re.compile(rb" CA  (?<=ATOM  .{11})....(.{6})")  # chain, number and insertion code
# The residue number, in columns 23 to 26, of an atom that has no alternative location.
_ATOM_NUMBER = re.compile(rb"^ATOM  .{10} .{5} {0,3}(-?\d{1,4})(?<=^.{26})", re.MULTILINE)
_END = re.compile(rb"\nEND\b")
_PDB_REMARK = re.compile(rb"^(?:TITLE|REMARK|PARENT).*", re.MULTILINE)
_CIF_REMARKS = ("_struct.title", "_software.name", "_ma_qa_metric.type", "_ma_qa_metric.name")
# Without one of these, gemmi silently reads no atoms.
_ATOM_COLUMNS = (
    "id",
    "type_symbol",
    "label_alt_id",
    "label_asym_id",
    "Cartn_x",
    "Cartn_y",
    "Cartn_z",
)


class Parsed(NamedTuple):
    structure: gemmi.Structure
    block: gemmi.cif.Block
    """The mmCIF categories; empty for a PDB file."""
    remarks: str
    """What the file says of itself: its title, remarks, software and quality metrics."""
    notes: tuple[str, ...] = ()
    """What was not read."""


def parse(data: bytes, *, binary: bool = False) -> Parsed:
    """Parse the content of a file, or raise InputError."""
    try:
        if binary:
            return _from_cif(_unpack(data))
        text = _ascii(data)
        return _from_cif(gemmi.cif.read_string(text)[0]) if _CIF.match(text) else _from_pdb(text)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"not a valid structure file ({' '.join(str(error).split())})") from error


def _from_pdb(text: bytes) -> Parsed:
    end = _END.search(text)
    unread = end and text.find(b"\nATOM ", end.end()) >= 0
    notes = ("atoms after the END record are not read",) if unread else ()
    structure = gemmi.read_pdb_string(_add_ters(text), _PDB_WIDTH, split_chain_on_ter=True)
    remarks = _PDB_REMARK.findall(text, 0, text.find(b"\nATOM ") + 1)
    return Parsed(structure, gemmi.cif.Block("pdb"), b"\n".join(remarks).decode(), notes)


def _add_ters(text: bytes) -> bytes:
    """If residue numbers repeat, a TER record wherever they fall, or gemmi would merge chains."""
    places = _CA_PLACE.findall(text.partition(b"\nENDMDL")[0])
    if len(set(places)) == len(places):
        return text
    atoms = ((int(atom[1]), atom.start()) for atom in _ATOM_NUMBER.finditer(text))
    cuts = [at for (last, _), (number, at) in pairwise(atoms) if number < last]
    return b"TER\n".join(text[start:stop] for start, stop in pairwise([0, *cuts, len(text)]))


def _from_cif(block: gemmi.cif.Block) -> Parsed:
    columns = {tag.lower() for tag in block.find_mmcif_category("_atom_site.").tags}
    missing = [name for name in _ATOM_COLUMNS if f"_atom_site.{name.lower()}" not in columns]
    if columns and missing:
        raise ValueError(f"_atom_site lacks {', '.join(missing)}")
    if _longest_chain(block) > MAX_CHAIN:
        raise ValueError(f"a chain is too long: the limit is {MAX_CHAIN:,} residues and waters")
    remarks = "\n".join(value for tag in _CIF_REMARKS for value in block.find_values(tag))
    return Parsed(gemmi.make_structure_from_block(block), block, remarks)


def _longest_chain(block: gemmi.cif.Block) -> int:
    """Counted only if it could pass the limit, since counting takes longer than parsing."""

    def column(name: str) -> gemmi.cif.Column:
        by_author = block.find_values(f"_atom_site.auth_{name}")
        return by_author or block.find_values(f"_atom_site.label_{name}")

    if len(chains := column("asym_id")) <= MAX_CHAIN:
        return 0
    residues = set(zip(chains, column("seq_id"), strict=False))
    return max(Counter(chain for chain, _ in residues).values(), default=0)


def _ascii(data: bytes) -> bytes:
    """Content with Unix line ends and one byte a character, as fixed columns need."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace").read()
    for control in "\0\x1b":  # gemmi would skip such lines in silence
        if (at := text.find(control)) >= 0:
            line = text.count("\n", 0, at) + 1
            raise ValueError(f"expected plain text, but line {line} holds {control!r}")
    return text.replace("\xa0", " ").encode("ascii", errors="replace")


def _unpack(data: bytes) -> gemmi.cif.Block:
    """Rewrite BinaryCIF as mmCIF categories, so that both are interpreted by the same code."""
    try:
        import msgpack
        from biotite.structure.io import pdbx
    except ImportError as error:
        raise MissingExtraError("BinaryCIF", "bcif") from error

    block = gemmi.cif.Block("bcif")
    try:
        packed = msgpack.unpackb(data)
        if _unpacked_values(packed) > MAX_VALUES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_VALUES:,} values")
        for name, category in pdbx.BinaryCIFFile.deserialize(packed).block.items():
            columns = {
                key: [_quote(value) for value in column.as_array(str).tolist()]
                for key, column in category.items()
            }
            block.set_mmcif_category(f"_{name}", columns, raw=True)
    except Exception as error:  # the decoders trust the file's types and sizes
        raise ValueError(f"expected BinaryCIF: {error}") from error
    return block


def _unpacked_values(packed: Any) -> int:
    def longest(part: Any) -> int:
        if isinstance(part, dict):
            return max([int(part.get("srcSize") or 0), *map(longest, part.values())])
        return max(map(longest, part), default=0) if isinstance(part, list) else 0

    categories = (category for block in packed["dataBlocks"] for category in block["categories"])
    return sum(longest(column) for category in categories for column in category["columns"])


def _quote(value: str) -> str:
    return value if value in (".", "?") else gemmi.cif.quote(value)
