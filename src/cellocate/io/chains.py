"""Which residues of a structure are protein, and which chain each belongs to.

Files disagree on TER records and on what is HETATM, so the rule rests mostly on geometry.
Everything works on whole arrays: a Python loop over atoms would take most of a run's time.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import TypeAlias

import gemmi
import numpy as np
from numpy.typing import NDArray

from cellocate.backbone import MAX_CA_STEP
from cellocate.errors import InputError

_Flat: TypeAlias = SimpleNamespace
"""These columns of a gemmi.FlatStructure, which itself copies those of text at every use."""
_COLUMNS = (
    *("atom_names", "residue_names", "chain_ids", "subchains", "entity_ids", "entity_type"),
    *("resnums", "icodes", "altlocs", "het_flags", "pos", "occ", "b_iso"),
)

_BACKBONE_ATOMS = (b"N", b"CA", b"C", b"O")
# Amber's and CHARMM's names for protonation states and disulfides.
_FORCE_FIELD_NAMES = {
    **dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "HIS"),
    **{"CYX": "CYS", "CYM": "CYS", "ASH": "ASP", "GLH": "GLU", "LYN": "LYS"},
}
_CAPS = frozenset({"ACE", "FOR", "NH2", "NMA", "NME"})
_NOT_RESIDUES = np.array([*_CAPS, "CA"], "S")  # calcium and some caps have an atom named CA
_REPEATS = "residue numbers repeat in the chain: only one residue of each number is read"


@dataclass(frozen=True, eq=False)
class Chain:
    """The n amino acids of one chain that have a Cα atom."""

    name: str
    residues: str
    full_sequence: str
    """With the residues that were not observed; equal to `residues` if the file gives none."""
    atoms: NDArray[np.float64]
    """Shape (n, 4, 3), as in `Backbone`."""
    numbers: NDArray[np.int32]
    """Shape (n,): the author's residue numbers."""
    b_values: NDArray[np.float64]
    """Shape (n,): the B column of each Cα."""
    one_b_a_residue: bool
    """Whether side chains are present, and all atoms of each residue share one B value."""
    label: str
    """mmCIF's `label_asym_id`."""
    notes: tuple[str, ...]


def protein_chains(structure: gemmi.Structure) -> list[Chain]:
    """The protein chains of a structure that holds one model."""
    flat = _flatten(structure)
    # A piece is a run of atoms with one chain name and no TER record.
    sizes = [piece.count_atom_sites() for piece in structure[0]]
    piece = np.repeat(np.arange(len(sizes)), sizes)
    residue = np.zeros(len(piece), np.intp)
    residue[1:] = np.cumsum(np.diff([piece, flat.resnums, flat.icodes]).any(axis=0))

    names = flat.atom_names
    atoms = np.full((residue[-1] + 1, 4, 3), np.nan)
    for slot, atom_name in enumerate(_BACKBONE_ATOMS):
        found = _most_occupied(flat, np.flatnonzero(names == atom_name), residue)
        atoms[residue[found], slot] = flat.pos[found]

    every_ca = np.flatnonzero((names == b"CA") & np.isfinite(flat.pos).all(axis=1))
    every_ca = every_ca[~np.isin(flat.residue_names[every_ca], _NOT_RESIDUES)]
    # Alternative residues share their number, but need not follow each other.
    number = flat.resnums.astype(np.int64) * 256 + flat.icodes
    ca = _most_occupied(flat, every_ca, piece * 2**41 + number)
    lost = np.delete(every_ca, np.searchsorted(every_ca, ca))
    repeating = set(piece[lost[flat.altlocs[lost] == 0]])
    parents = _FORCE_FIELD_NAMES | {m.res_id.name: m.parent_comp_id for m in structure.mod_residues}
    kinds, kind = np.unique(flat.residue_names[ca], return_inverse=True)
    letters = np.frombuffer(_spell(map(bytes.decode, kinds), parents).encode(), "S1")[kind]

    listed = cache(lambda entity_id: _spell(_listed(structure, entity_id.decode()), parents))
    chains = []
    for name, members in _assign(flat, ca, piece[ca], number[ca]).items():
        own = ca[members]
        residues = letters[members].tobytes().decode()
        entity_id = flat.entity_ids[own[0]] or flat.chain_ids[own[0]]  # SEQRES goes by chain
        span = slice(*np.searchsorted(residue, [residue[own[0]], residue[own[-1]] + 1]))
        b_varies = (np.diff(flat.b_iso[span]) != 0) & (np.diff(residue[span]) == 0)
        chains.append(
            Chain(
                name=name,
                residues=residues,
                full_sequence=max(listed(entity_id), residues, key=len),
                atoms=atoms[residue[own]].round(6),  # BinaryCIF decodes the last bit differently
                numbers=flat.resnums[own],
                b_values=flat.b_iso[own].astype(np.float64).round(4),
                one_b_a_residue=bool((names[span] == b"CG").any() and not b_varies.any()),
                label=flat.subchains[own[0]].decode(),
                notes=(_REPEATS,) if repeating and repeating & set(piece[own]) else (),
            )
        )
    return chains


def _flatten(structure: gemmi.Structure) -> _Flat:
    try:
        flat = gemmi.FlatStructure(structure)
    except RuntimeError as error:  # a name of 8 or more characters
        raise InputError(str(error)) from error
    flat.strings_as_numbers = False
    columns = {name: getattr(flat, name) for name in _COLUMNS}
    for name in ("pos", "b_iso"):  # a number that would overflow counts as missing
        columns[name] = np.where(np.abs(columns[name]) < 1e30, columns[name], np.nan)
    return SimpleNamespace(**columns)


def _most_occupied(flat: _Flat, found: NDArray[np.intp], key: NDArray[np.intp]) -> NDArray[np.intp]:
    """Of the found atoms that share a key, the one of highest occupancy; the first on a tie."""
    if (np.diff(key[found]) > 0).all():
        return found
    ranked = found[np.argsort(-flat.occ[found], kind="stable")]
    return np.sort(ranked[np.unique(key[ranked], return_index=True)[1]])


def _assign(
    flat: _Flat, ca: NDArray[np.intp], piece: NDArray[np.intp], number: NDArray[np.int64]
) -> dict[str, NDArray[np.intp]]:
    """Each chain's residues, as indices into `ca`, without ligands that have a Cα atom."""
    chains: dict[str, list[NDArray[np.intp]]] = {}
    numbers: dict[str, set[int]] = {}
    copies: Counter[str] = Counter()
    for run in np.split(np.arange(len(ca)), np.flatnonzero(np.diff(piece)) + 1):
        if len(run) < 2:
            continue
        chain_id = flat.chain_ids[ca[run[0]]].decode()
        name = _name(chain_id, copies[chain_id])
        earlier = chains.get(name)
        if not len(members := run[_is_polymer(flat, ca[run], follows=bool(earlier))]):
            continue
        # A TER record may mark a mere break. Without a name, only skipped numbers show that.
        own_numbers = number[members].tolist()
        if not earlier:
            continues = False
        elif chain_id:
            continues = numbers[name].isdisjoint(own_numbers)
        else:
            continues = flat.resnums[ca[members[0]]] > flat.resnums[ca[earlier[-1][-1]]] + 1
        copies[chain_id] += not continues
        name = _name(chain_id, copies[chain_id])
        if not continues:
            chains[name], numbers[name] = [], set()
        chains[name].append(members)
        numbers[name].update(own_numbers)
    return {name: np.concatenate(runs) for name, runs in chains.items()}


def _name(chain_id: str, copy: int) -> str:
    return chain_id if chain_id and copy == 1 else f"{chain_id}{copy}"


def _is_polymer(flat: _Flat, ca: NDArray[np.intp], *, follows: bool) -> NDArray[np.bool_]:
    """Which of one piece's Cα atoms lie between the first and last sure members of a chain.

    `follows` says that an earlier piece had the chain's name.
    """
    steps = np.linalg.norm(np.diff(flat.pos[ca], axis=0), axis=1)
    stretch = np.append(0, np.cumsum(steps > MAX_CA_STEP))
    standard = flat.het_flags[ca] != ord("H")
    if follows or standard.any():  # a stretch of HETATM records alone is then a ligand
        sure = np.bincount(stretch, standard)[stretch] > 0
    else:
        sure = np.bincount(stretch)[stretch] > 1
    inside = np.logical_or.accumulate(sure) & np.logical_or.accumulate(sure[::-1])[::-1]
    ligand = flat.entity_type[ca] == gemmi.EntityType.NonPolymer.value  # only mmCIF says so
    return np.asarray(inside & ~ligand)


def _listed(structure: gemmi.Structure, entity_id: str) -> list[str]:
    """The residue names of a full sequence, with the first of any alternatives."""
    entity = structure.get_entity(entity_id)
    names = map(gemmi.Entity.first_mon, entity.full_sequence if entity else [])
    return [name for name in names if name not in _CAPS]


def _spell(names: Iterable[str], parents: dict[str, str]) -> str:
    return "".join(_letter(name) or _letter(parents.get(name, "")) or "X" for name in names)


@lru_cache(maxsize=1024)
def _letter(name: str) -> str:
    residue = gemmi.find_tabulated_residue(name)
    return residue.one_letter_code.upper().strip() if residue.is_amino_acid() else ""
