"""The proteins of the ER-resident benchmarks, and their profiles."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cellocate.io.psiblast import NO_REPORTING, PsiBlast
from cellocate.parallel import map_ordered
from cellocate.protein import Protein
from training.data import PROTEINS_FILE

DATABASE_SIZE = 4000


def proteins(table: pd.DataFrame) -> list[Protein]:
    return [Protein(*pair) for pair in table["sequence"].items()]


def profiled(table: pd.DataFrame, folder: Path, work: Path, cpus: int | None) -> list[Protein]:
    """With profiles from a database of randomly drawn proteins, in which labels play no part."""
    database = work / f"sample-{DATABASE_SIZE}"
    if not database.with_suffix(".pin").exists():
        work.mkdir(parents=True, exist_ok=True)
        sequences = pd.read_csv(folder / PROTEINS_FILE, index_col="ACC")["Sequence"]
        sample = sequences.sample(DATABASE_SIZE, random_state=0)
        text = "".join(f">{id}\n{sequence}\n" for id, sequence in sample.items())
        command = ["makeblastdb", "-dbtype", "prot", "-title", "sample", "-out", database.name]
        subprocess.check_output(
            command, input=text.encode(), cwd=work, env=os.environ | NO_REPORTING
        )
    profiles = map_ordered(PsiBlast(database, work).profile, table["sequence"], cpus=cpus)
    return [replace(p, profile=x) for p, x in zip(proteins(table), profiles, strict=True)]
