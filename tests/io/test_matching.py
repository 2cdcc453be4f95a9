import itertools
import tarfile

import pytest

from cellocate.errors import InputError
from cellocate.io.agreement import agreement
from cellocate.io.matching import with_structures
from cellocate.protein import Protein
from tests.families import mutate, protein
from tests.io.pdb_text import strand

A, B, C, D = (protein(seed) for seed in range(4))
TAG = "MGSSHHHHHHSSGLVPRGSH"
FILES = {
    "AF-P12345-F1-model_v6.pdb": strand(A),
    "1abc.pdb": strand(B[50:120]) + "TER\n" + strand(C[:90], chain="B", y=20),
    "2xyz.pdb": strand(TAG + mutate(B[40:140] + B[200:280], 0.98)),
    "d.pdb": strand(mutate(D, 0.8)),
    "spare.pdb": strand(protein(9)),
    "broken.cif": "data_x\nloop_ '",
}
PROTEINS = [
    Protein("sp|P12345|A_HUMAN", A),
    Protein("1abc_A", B),
    Protein("anything", C),
    Protein("d", D),
    Protein("lone", protein(5)),
]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "structures").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("archived", [False, True])
def test_matches_by_accession_name_and_sequence(folder, archived):
    if archived:
        with tarfile.open(archive := folder.with_suffix(".tar.gz"), "w:gz") as tar:
            tar.add(folder, ".")
    warnings = []
    source = archive if archived else folder
    found = list(with_structures(PROTEINS, source, cpus=1, warn=warnings.append))
    assert [(p.id, p.sequence) for p in found] == [(p.id, p.sequence) for p in PROTEINS]
    assert [len(p.backbone or "") for p in found] == [300, 200, 90, 0, 0]
    assert found[1].notes[0].startswith("structure 2xyz covers 18")
    assert found[2].notes == ("structure 1abc_B covers 90 of 300 residues at 100% identity",)
    assert found[3].notes == ("structure d.pdb is not used: its sequence differs",)
    assert found[4] == PROTEINS[4]
    assert warnings[0].endswith("matched to no protein: 2 (first d.pdb, spare.pdb)")
    assert "cannot be used: 1 (first broken.cif: cannot be read" in warnings[1]


def test_a_whole_named_model_needs_no_other_file_and_the_input_streams(folder, monkeypatch):
    monkeypatch.setattr("cellocate.io.matching._outline", None)
    stream = with_structures(itertools.repeat(PROTEINS[0]), folder)
    assert [len(p.backbone) for p in itertools.islice(stream, 3)] == [300] * 3


def test_a_bad_folder_is_refused_at_once(tmp_path):
    (tmp_path / "a.fasta").write_text(f">a\n{A}\n")
    for path, message in ((tmp_path, "no structure files"), (tmp_path / "no", "no such file")):
        with pytest.raises(InputError, match=message):
            with_structures(PROTEINS, path)


@pytest.mark.parametrize(
    ("residues", "agrees"),
    [
        (TAG + A[100:160], True),
        (A[:60] + A[220:], True),
        (A[:50] + "X" * 8 + A[58:100], True),
        (mutate(A, 0.96), True),
        (mutate(A, 0.92), False),
        (A[:200] + B[:100], False),
        (A[:20] + B[:20], False),
        (A + B, False),
        (B, False),
        ("UUUUUUUUUU", False),
    ],
    ids=lambda value: str(value)[:5],
)
def test_agreement(residues, agrees):
    assert (agreement(residues, A) is not None) == agrees
