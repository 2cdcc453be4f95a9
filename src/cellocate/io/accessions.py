"""`uniprot:P11021` and `pdb:1HTI`: entries that are fetched once and then read from the cache.

An entry that does not exist costs its own row. A service that fails stops the run, so that an
outage can never change a result.
"""

from __future__ import annotations

import io
import json
import os
import re
from dataclasses import dataclass, replace
from typing import Any

from cellocate.errors import InputError
from cellocate.io import fasta
from cellocate.io.cache import cached
from cellocate.io.files import File
from cellocate.protein import Protein

SERVICES = {
    "CELLOCATE_UNIPROT_URL": "https://rest.uniprot.org",
    "CELLOCATE_ALPHAFOLD_URL": "https://alphafold.ebi.ac.uk",
    "CELLOCATE_PDB_URL": "https://files.rcsb.org",
}
"""The variable that names a mirror of each service, and the service's own address."""

_CODES = {
    "uniprot": (
        r"([OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9]([A-Z][A-Z0-9]{2}[0-9]){1,2})(-[0-9]{1,4})?",
        "a UniProt accession, such as P11021 or P04637-2",
    ),
    "pdb": (r"[0-9][A-Z0-9]{3}|PDB_[A-Z0-9]{8}", "a PDB id, such as 1HTI or pdb_00001hti"),
}
_EXTENDED = "pdb_0000"  # before a four-character id
_UNIPROT_HEADER = re.compile(rb">(?:sp|tr)\|([A-Z0-9-]+)\|.*\n[A-Z]")
_MMCIF = re.compile(rb"^data_", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Accession:
    database: str
    code: str

    def __str__(self) -> str:
        return f"{self.database}:{self.code}"


class _NoEntryError(Exception):
    """The service works, and says why it has no such entry."""


def parse(text: str) -> Accession | None:
    """The accession that an input names; None if it is a path, as it is if that file exists.

    >>> print(parse("UniProt:p11021"), parse("pdb:PDB_00001HTI"), parse("1HTI"))
    uniprot:P11021 pdb:pdb_00001hti None
    """
    database, colon, code = text.partition(":")
    database, code = database.lower(), code.strip().upper()
    if not colon or database not in _CODES or os.access(text, os.F_OK):
        return None
    pattern, expected = _CODES[database]
    if not re.fullmatch(pattern, code):
        raise InputError(f"cannot read {text}: it is no file, and not {expected}")
    return Accession(database, code.lower() if code.startswith("PDB_") else code)


def fetch(accession: Accession) -> Protein | tuple[File]:
    """A UniProt entry with its AlphaFold model, or a PDB entry's file."""
    source, code = str(accession), accession.code
    try:
        if accession.database == "uniprot":
            return _uniprot_entry(code, source)
        data = cached(f"entries/pdb/{code}.cif", lambda: _get_pdb(code))
        return (File(source, named=True, data=data, name=f"{code}.cif"),)
    except _NoEntryError as reason:
        return Protein(code, "", source=source, problem=str(reason))
    except InputError as error:
        raise InputError(f"cannot fetch {source}: {error}") from error


def _uniprot_entry(code: str, source: str) -> Protein:
    from cellocate.io import structure

    data = cached(f"entries/uniprot/{code}.fasta", lambda: _get_fasta(code))
    protein, *_ = fasta.read(io.BytesIO(data), source)
    current = protein.id.split("|")[1]
    protein = replace(protein, id=code)
    if _entry_of(current) != _entry_of(code):
        protein = protein.with_note(f"UniProt has merged it into {current}")
    if protein.problem:
        return protein
    model = cached(f"entries/alphafold/{code}.cif", lambda: _get_model(current, protein.sequence))
    if not model:
        return protein.with_note("AlphaFold DB has no model of this sequence")
    chain, *others = structure.read(File(f"{code}.cif", data=model))
    if others or chain.sequence != protein.sequence:
        return protein.with_note("the AlphaFold model has another sequence, and is not used")
    return replace(protein, backbone=chain.backbone, notes=protein.notes + chain.notes)


def _get_fasta(code: str) -> bytes:
    url = f"{_address('UNIPROT')}/uniprotkb/{code}"
    data = _get(f"{url}.fasta")
    if data is None:
        raise _NoEntryError("UniProt has no such entry")
    if _UNIPROT_HEADER.match(data):
        return data
    match _get_json(f"{url}.json"):  # a withdrawn entry is found, but has no sequence
        case {"inactiveReason": {"mergeDemergeTo": [_, *_] as heirs}}:
            raise _NoEntryError(f"UniProt has replaced it with {', '.join(map(str, heirs))}")
        case {"entryType": "Inactive"}:
            raise _NoEntryError("UniProt has deleted this entry")
    raise InputError(f"{url}.fasta did not answer with FASTA")


def _get_model(code: str, sequence: str) -> bytes:
    """The mmCIF of this very sequence; empty if there is none."""
    url = f"{_address('ALPHAFOLD')}/api/prediction/{_entry_of(code)}"
    listed = _get_json(url) or []
    if not isinstance(listed, list) or not all(isinstance(model, dict) for model in listed):
        raise InputError(f"{url} did not answer with a list of models")
    # The list also has isoforms, complexes, other providers' models and outdated sequences.
    models = [
        model
        for model in listed
        if model.get("sequence", model.get("uniprotSequence")) == sequence
        and not model.get("isComplex")
        and model.get("cifUrl")
    ]
    if not models:
        return b""
    best = max(models, key=lambda x: (x.get("uniprotAccession") == code, _is_deepmind(x)))
    data = _get_mmcif(str(best["cifUrl"]))
    if data is None:
        raise InputError(f"AlphaFold DB lists {best['cifUrl']}, but does not have it")
    return data


def _get_pdb(code: str) -> bytes:
    """The archive is moving to extended ids, so the other form of an id is tried too."""
    other = _EXTENDED + code.lower() if len(code) == 4 else code.removeprefix(_EXTENDED)
    for name in dict.fromkeys((code, other)):
        if data := _get_mmcif(f"{_address('PDB')}/download/{name}.cif"):
            return data
    raise _NoEntryError("the PDB has no such entry")


def _entry_of(code: str) -> str:
    """The accession without its isoform."""
    return code.partition("-")[0]


def _is_deepmind(model: dict[str, Any]) -> bool:
    return bool(model.get("providerId", "GDM") == "GDM")


def _address(service: str) -> str:
    variable = f"CELLOCATE_{service}_URL"
    if not (address := os.environ.get(variable, SERVICES[variable])):
        raise InputError(f"look-ups are switched off, because {variable} is empty")
    return address.rstrip("/")


def _get(url: str) -> bytes | None:
    from cellocate.io import download  # urllib3 would slow every other input's start

    return download.get(url)


def _get_json(url: str) -> Any:
    data = _get(url)
    try:
        return None if data is None else json.loads(data)
    except ValueError as error:
        raise InputError(f"{url} did not answer with JSON") from error


def _get_mmcif(url: str) -> bytes | None:
    """Checked here, so that a hotel's login page is never cached."""
    data = _get(url)
    if data is not None and not _MMCIF.search(data):
        raise InputError(f"{url} did not answer with mmCIF")
    return data
