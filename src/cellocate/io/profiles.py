"""Give proteins their PSI-BLAST profiles, from a folder of files or by searching a database."""

import io
import re
from collections import defaultdict
from collections.abc import Generator, Iterable
from dataclasses import replace
from pathlib import Path

from cellocate.errors import InputError
from cellocate.io import pssm
from cellocate.io.files import File, PathLike
from cellocate.io.ids import Ids
from cellocate.io.psiblast import PsiBlast
from cellocate.parallel import map_ordered
from cellocate.protein import Protein

NO_FILE = "no profile in the folder: using the sequence alone"
NO_HITS = "no PSI-BLAST hits: using the sequence alone"

MAX_BYTES = 50_000_000  # the longest sequence allowed has a profile of 20 MB
SUFFIXES = (".pssm", ".ascii", ".mat", ".txt")
# Scripts add a suffix to the query's whole name, as in P12345.fasta.pssm.
_ENDINGS = re.compile(r"(\.(pssm|ascii|mat|txt|fasta|faa?|seq|gz))+$", re.IGNORECASE)


def with_profiles(
    proteins: Iterable[Protein],
    folder: PathLike | None = None,
    database: PathLike | None = None,
    cpus: int | None = None,
) -> Generator[Protein, None, None]:
    """Yield the proteins in order, each with its `profile` or a note that it has none.

    Files in `folder` come first, and psiblast searches `database` for the rest. A protein whose
    file is damaged, or is of another sequence, gets a `problem`. A folder, program or database
    that is missing is reported at once.
    """
    files = None if folder is None else _Folder(Path(folder))
    blast = None if database is None else PsiBlast(database)

    def complete(protein: Protein) -> Protein:
        if protein.problem or protein.profile is not None:
            return protein
        if files and (found := files.find(protein.id)):
            return _from_files(protein, found)
        if blast is None:
            return protein.with_note(NO_FILE) if files else protein
        profile = blast.profile(protein.sequence)
        return protein.with_note(NO_HITS) if profile is None else replace(protein, profile=profile)

    return map_ordered(complete, proteins, cpus=cpus if blast else 1)


class _Folder:
    """The profiles in a folder. An id is looked up among their names, never made into a path."""

    def __init__(self, folder: Path) -> None:
        try:
            files = [File(str(path)) for path in sorted(folder.iterdir())]
        except OSError as error:
            raise InputError(f"cannot read the profiles in {folder}: {error.strerror}") from error
        named = [(_ENDINGS.sub("", f.stem), f) for s in SUFFIXES for f in files if f.suffix == s]
        if not named:
            raise InputError(f"{folder} holds no profiles: name each after its id, as in ID.pssm")
        self._ids = Ids(name for name, _ in named)
        self._files = defaultdict(list)
        for name, file in named:
            self._files[_key(name)].append(file)

    def find(self, id: str) -> list[File]:
        """The files named after the id, or else after another id of that protein."""
        return self._files.get(_key(id)) or self._files.get(_key(self._ids.find(id) or id), [])


def _key(name: str) -> str:
    """Loose, because file names cannot hold every id and each match is checked by its residues."""
    return re.sub(r"\W", "_", name.casefold())


def _from_files(protein: Protein, files: list[File]) -> Protein:
    causes = []
    for file in files:
        try:
            content = io.BytesIO(file.read(MAX_BYTES))
            return replace(protein, profile=pssm.read(content, protein.sequence))
        except InputError as error:
            causes.append(f"cannot use the profile {file.path}: {error}")
    return replace(protein, problem=causes[0])
