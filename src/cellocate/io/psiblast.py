"""Make profiles with NCBI's psiblast, keeping each one so that a stopped run can resume."""

import hashlib
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from cellocate.errors import CellocateError, InputError, OutputError
from cellocate.io import pssm
from cellocate.io.cache import cache_folder
from cellocate.io.files import PathLike
from cellocate.io.output import open_output
from cellocate.protein import AMINO_ACIDS

SETTINGS = ("-num_iterations", "3", "-evalue", "0.001", "-inclusion_ethresh", "0.001")
NO_REPORTING = {"BLAST_USAGE_REPORT": "false"}
"""Left to itself, BLAST+ tells NCBI about every run."""

_NO_HITS = b"no hits"


class PsiBlast:
    """Searches of one database. Making one checks that the programs and the database exist."""

    def __init__(self, database: PathLike, cache: Path | None = None) -> None:
        if not (shutil.which("psiblast") and shutil.which("blastdbcmd")):
            raise CellocateError(
                "making profiles needs psiblast and blastdbcmd on the PATH: install NCBI BLAST+, "
                "as with `apt install ncbi-blast+` or `brew install blast`"
            )
        self._database = f'"{os.fspath(database)}"'  # BLAST splits an unquoted name at spaces
        identity = (_run("psiblast", "-version").stdout, SETTINGS, self._identify())
        self._folder = (cache or cache_folder() / "profiles") / _digest(ascii(identity))
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(
                f"cannot write in {self._folder.parent} ({error.strerror}): "
                "set CELLOCATE_CACHE to another folder"
            ) from error

    def profile(self, sequence: str) -> pssm.Profile | None:
        """The profile, or None if nothing in the database is similar. Safe in threads."""
        saved = self._folder / _digest(sequence)
        with suppress(FileNotFoundError):
            if (data := saved.read_bytes()) == _NO_HITS:
                return None
            if len(data) == len(sequence) * len(AMINO_ACIDS):
                return np.frombuffer(data, np.int8).reshape(len(sequence), -1)
        profile = self._search(sequence)
        with open_output(saved) as stream:
            stream.write(_NO_HITS if profile is None else profile.tobytes())
        return profile

    def _search(self, sequence: str) -> pssm.Profile | None:
        with TemporaryDirectory() as scratch:
            result = Path(scratch, "profile")
            outputs = "-out_ascii_pssm", str(result), "-outfmt", "6 evalue", "-out", os.devnull
            query = f">query\n{sequence}\n"
            run = _run("psiblast", "-db", self._database, *SETTINGS, *outputs, text=query)
            if run.returncode:
                raise CellocateError(f"psiblast failed: {_complaint(run)}")
            return pssm.read(result.open("rb"), sequence) if result.exists() else None

    def _identify(self) -> object:
        """Changes when the database is rebuilt, even under the same name."""
        run = _run("blastdbcmd", "-db", self._database, "-dbtype", "prot", "-info")
        if run.returncode:
            raise InputError(
                f"cannot open the BLAST database {self._database} ({_complaint(run)}). Give its "
                "name without .pin or .psq. To make one, run `makeblastdb -dbtype prot -in "
                "proteins.fasta -out NAME`; to download one, run "
                "`update_blastdb --decompress swissprot` (update_blastdb.pl on some systems)"
            )
        volumes = run.stdout.rpartition("Volumes:")[2].splitlines()
        files = (Path(f"{volume.strip()}.psq") for volume in volumes)
        return run.stdout, [file.stat().st_mtime_ns for file in files if file.is_file()]


def _run(*command: str, text: str = "") -> subprocess.CompletedProcess[str]:
    environment = {**NO_REPORTING, **os.environ}
    return subprocess.run(
        command, input=text, capture_output=True, env=environment, errors="replace", check=False
    )


def _complaint(run: subprocess.CompletedProcess[str]) -> str:
    lines = (line for line in run.stderr.splitlines() if line and not line.startswith("Warning"))
    return next(lines, f"it ended with status {run.returncode}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
