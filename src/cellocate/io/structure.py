"""One protein for each protein chain of a PDB, mmCIF or BinaryCIF file."""

from __future__ import annotations

from cellocate.io import coordinates
from cellocate.io.chains import protein_chains
from cellocate.io.confidence import Provenance
from cellocate.io.files import File
from cellocate.protein import Protein


def read(file: File, chain: str | None = None) -> list[Protein]:
    """The file's protein chains, or one record whose `problem` says why there are none.

    Sequences are not yet checked, since fragments may have to be joined first.
    """
    parsed = coordinates.parse(file.read(), binary=file.suffix == ".bcif")
    structure = parsed.structure

    def unusable(problem: str) -> list[Protein]:
        return [Protein(file.stem, "", source=file.path, problem=problem)]

    if not len(structure) or not structure[0].count_atom_sites():
        return unusable("no atoms")
    models = (f"first of {len(structure)} models",) if len(structure) > 1 else ()
    del structure[1:]
    chains = protein_chains(structure)
    if not chains:
        return unusable("no protein chain")
    names = [found.name for found in chains]
    if chain is not None and chain not in names:
        return unusable(f"no protein chain {chain}: the file has {', '.join(names)}")

    provenance = Provenance(parsed)
    proteins = []
    for found in chains:
        if chain in (None, found.name):
            id = f"{file.stem}_{found.name}" if len(chains) > 1 else file.stem
            backbone, notes = provenance.backbone(found)
            notes += models + parsed.notes + found.notes
            fields = id, found.full_sequence, "", file.path, backbone
            proteins.append(Protein(*fields, notes=notes, is_chain=True))
    return proteins
