"""Generated sequences, profiles and BLAST databases."""

import shutil
import subprocess

import numpy as np
import pytest

from cellocate.protein import AMINO_ACIDS

BLAST_ORDER = "ARNDCQEGHILKMFPSTWYV"


def random_sequence(length, seed=0):
    return "M" + "".join(np.random.default_rng(seed).choice(list(AMINO_ACIDS), length - 1))


def random_profile(sequence, seed=0):
    return np.random.default_rng(seed).integers(-12, 13, (len(sequence), 20), dtype=np.int8)


def as_pssm(sequence, profile, order=BLAST_ORDER, width=4):
    """The text that psiblast writes; blastpgp's has a width of 3."""
    lines = ["", "Last position-specific scoring matrix computed", "  ".join([" " * 9, *order * 2])]
    for position, (residue, row) in enumerate(zip(sequence, profile, strict=True), 1):
        scores = "".join(f"{row[AMINO_ACIDS.index(acid)]:{width}}" for acid in order)
        lines.append(f"{position:5} {residue}  {scores} {'   5' * 20}  0.50 0.35")
    return "\n".join([*lines, "", "      K         Lambda", "Standard Ungapped  0.13  0.31", ""])


def relatives(sequence, count=8, seed=0):
    """Copies with a fifth of the residues replaced."""
    generator = np.random.default_rng(seed)
    changed = generator.random((count, len(sequence))) < 0.2
    others = generator.choice(list(AMINO_ACIDS), changed.shape)
    return ["".join(row) for row in np.where(changed, others, list(sequence))]


def make_database(path, sequences):
    if not shutil.which("makeblastdb"):
        pytest.skip("NCBI BLAST+ is not installed")
    path.parent.mkdir(exist_ok=True)
    text = "".join(f">s{number}\n{sequence}\n" for number, sequence in enumerate(sequences))
    command = [shutil.which("makeblastdb"), "-dbtype", "prot", "-title", "tiny", "-out", path.name]
    options = {"env": {"BLAST_USAGE_REPORT": "false"}, "capture_output": True, "check": True}
    subprocess.run(command, input=text.encode(), cwd=path.parent, **options)
    return path
