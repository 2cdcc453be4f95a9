import gzip
import io
import random
import sys
from pathlib import Path

import numpy as np
import pytest
from biotite import structure as biotite
from biotite.structure.io import pdbx

from cellocate.errors import InputError
from cellocate.io.files import File
from cellocate.io.inputs import parse, read
from tests.io.pdb_text import SEQUENCE, as_cif, atom, residue, seqres, strand, three_letters

EXAMPLES = Path(__file__).parents[2] / "examples"


def load(content, name="x.pdb", chain=None):
    data = content.encode() if isinstance(content, str) else content
    return parse((File(name, named=True, data=data),), chain)


@pytest.fixture(params=["pdb", "cif"])
def either(request):
    """Reads PDB text as it is, or after conversion to mmCIF."""
    return load if request.param == "pdb" else lambda text, **kw: load(as_cif(text), "x.cif", **kw)


@pytest.fixture(scope="module")
def bromodomain():
    with gzip.open(EXAMPLES / "4cup.cif.gz", "rt") as text:
        return pdbx.CIFFile.read(text)


def test_coordinates_and_sequence_equal_biotites(bromodomain):
    (protein,) = read(EXAMPLES / "4cup.cif.gz")
    atoms = pdbx.get_structure(bromodomain, model=1, altloc="first")
    atoms = atoms[biotite.filter_amino_acids(atoms)]
    for slot, name in enumerate(["N", "CA", "C", "O"]):
        expected = atoms.coord[atoms.atom_name == name]
        np.testing.assert_allclose(protein.backbone.atoms[:, slot], expected, atol=1e-4)
    assert protein.backbone.residues == str(biotite.to_sequence(atoms)[0][0])
    assert protein.sequence == str(pdbx.get_sequence(bromodomain)["A"])
    assert len(protein.sequence) > len(protein.backbone)


def test_binary_cif_equals_text(bromodomain):
    binary = pdbx.BinaryCIFFile()
    pdbx.set_structure(binary, pdbx.get_structure(bromodomain, model=1))
    pdbx.compress(binary).write(stream := io.BytesIO())
    (protein,), (expected,) = load(stream.getvalue(), "x.bcif"), read(EXAMPLES / "4cup.cif.gz")
    assert protein.backbone.residues == expected.backbone.residues
    np.testing.assert_allclose(protein.backbone.atoms, expected.backbone.atoms, atol=1e-4)


def test_binary_cif_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "biotite.structure.io", None)
    with pytest.raises(InputError, match=r"\[bcif\]"):
        load(b"", "x.bcif")


def test_one_protein_a_chain(either):
    text = strand() + "TER\n" + strand(SEQUENCE[:12], chain="B", y=9)
    assert [(p.id, p.sequence) for p in either(text)] == [("x_A", SEQUENCE), ("x_B", SEQUENCE[:12])]
    assert [p.id for p in either(text, chain="B")] == ["x_B"]
    assert either(text, chain="C")[0].problem == "no protein chain C: the file has A, B"


@pytest.mark.parametrize(("chain", "ids"), [(" ", ["x_1", "x_2"]), ("A", ["x_A", "x_A2"])])
@pytest.mark.parametrize("ter", ["", "TER\n"])
@pytest.mark.parametrize("second", [SEQUENCE, "MWW" + SEQUENCE], ids=["same", "longer"])
def test_chains_of_one_name_are_told_apart_by_their_numbers(chain, ids, ter, second):
    proteins = load(strand(chain=chain) + ter + strand(second, start=-1, chain=chain, y=9))
    assert [(p.id, p.sequence, p.notes) for p in proteins] == [
        (ids[0], SEQUENCE, ()),
        (ids[1], second, ()),
    ]
    assert [set(p.backbone.atoms[..., 1].flat) for p in proteins] == [{0}, {9}]


def test_nameless_chains_that_are_numbered_through():
    text = strand(chain=" ") + "TER\n" + strand(chain=" ", start=21, y=9)
    assert [p.sequence for p in load(text)] == [SEQUENCE] * 2
    text = strand(chain=" ") + "TER\n" + strand(chain=" ", start=25)
    assert [p.sequence for p in load(text)] == [SEQUENCE * 2]


@pytest.mark.parametrize("ter", ["", "TER\n"])
def test_a_fused_domain_with_its_own_numbers_stays_in_its_chain(ter):
    pieces = strand(), strand(start=1001), strand(start=31)
    assert [p.sequence for p in load(ter.join(pieces))] == [SEQUENCE * 3]


def test_anisotropic_b_factors_are_no_repeats():
    lines = (strand("M", start=900) + strand(SEQUENCE[1:], start=2)).splitlines(keepends=True)
    text = "".join(f"{line}ANISOU{line[6:28]}{'    100' * 6}\n" for line in lines)
    assert load(text)[0].sequence == SEQUENCE


def test_numbers_that_repeat_in_mmcif_are_noted():
    text = as_cif(strand() + strand("WW", start=777) + strand(chain="B", y=9))
    first, second = load(text.replace(" 777 ", " 1 ").replace(" 778 ", " 2 "), "x.cif")
    assert (first.sequence, second.notes) == (SEQUENCE, ())
    assert first.notes[0].startswith("residue numbers repeat")


def test_atoms_after_the_end_are_noted():
    assert load(strand() + "END\n")[0].notes == ()
    (protein,) = load(strand() + "END\n" + strand(chain="B", y=9))
    assert protein.notes == ("atoms after the END record are not read",)


def test_only_the_first_model(either):
    (protein,) = either(f"MODEL        1\n{strand()}ENDMDL\nMODEL        2\n{strand(y=9)}ENDMDL\n")
    assert not protein.backbone.ca[:, 1].any()
    assert protein.notes == ("first of 2 models",)


@pytest.mark.parametrize("second", ["SER", "GLY"], ids=["two positions", "two residues"])
@pytest.mark.parametrize(("share", "kept"), [(0.3, 0), (0.5, 0), (0.7, 1)])
def test_the_most_occupied_alternative_and_else_the_first(either, second, share, kept):
    a = residue("SER", 21, (79.8, 0, 0), alt="A", share=1 - share)
    b = residue(second, 21, (79.8, 1, 0), alt="B", share=share)
    (protein,) = either(strand() + a + b)
    assert three_letters(protein.sequence[20:]) == [("SER", second)[kept]]
    assert protein.backbone.atoms[-1, :, 1].tolist() == [kept] * 4
    assert protein.notes == ()


def test_alternative_residues_listed_as_two_blocks(either):
    both = strand("SS", start=21, alt="A", share=0.4) + strand("GG", start=21, alt="B", share=0.6)
    assert [(p.sequence, p.notes) for p in either(strand() + both)] == [(SEQUENCE + "GG", ())]


def test_insertion_codes(either):
    inserted = residue("SER", 20, (79.8, 0, 0), code="A") + residue(
        "SER", 20, (83.6, 0, 0), code="B"
    )
    (protein,) = either(strand() + inserted)
    assert protein.sequence == SEQUENCE + "SS"
    assert not protein.backbone.breaks.any()


@pytest.mark.parametrize(
    ("name", "letter"), [("MSE", "M"), ("HIE", "H"), ("HSE", "H"), ("ZZY", "Y"), ("ZZX", "X")]
)
def test_modified_residues_are_read_as_their_parents(either, name, letter):
    modified = residue(name, 21, (79.8, 0, 0), record="HETATM")
    text = "MODRES 1ABC ZZY A   21  TYR  A TYROSINE\n" + strand() + modified + strand(start=22)
    (protein,) = either(text)
    assert protein.sequence == SEQUENCE + letter + SEQUENCE


@pytest.mark.parametrize("between", ["", "TER\n"])
@pytest.mark.parametrize("atoms", [["N", "CA", "C", "O"], ["CA"]], ids=["full", "trace"])
def test_a_break_does_not_end_the_chain(between, atoms):
    (protein,) = load(strand(atoms=atoms) + between + strand(start=25, atoms=atoms))
    assert protein.sequence == 2 * SEQUENCE
    assert np.flatnonzero(protein.backbone.breaks).tolist() == [19]
    assert np.isnan(protein.backbone.atoms[:, 0]).all() == (atoms == ["CA"])


@pytest.mark.parametrize("ter", ["", "TER\n"])
def test_ligands_water_and_nucleic_acids_are_left_out(either, ter):
    others = (
        residue("GLU", 101, (0, 20, 0), record="HETATM")
        + strand("VK", start=95, y=25, record="HETATM")
        + residue("SAH", 102, (0, 30, 0), record="HETATM")
        + atom("CA", "CA", 103, (0, 33, 0), record="HETATM")
        + atom("O", "HOH", 104, (0, 50, 0), record="HETATM")
        + "".join(atom("P", "DA", i, (6 * i, 60, 0), chain="B") for i in range(1, 15))
    )
    (protein,) = either(strand() + ter + others)
    assert (protein.id, protein.sequence) == ("x", SEQUENCE)


def test_a_cap_with_an_atom_named_ca_is_no_residue(either):
    assert either(strand() + residue("NMA", 21, (79.8, 0, 0)))[0].sequence == SEQUENCE


def test_a_chain_may_be_all_hetatm():
    assert load(strand(record="HETATM"))[0].sequence == SEQUENCE


def test_full_and_observed_sequences_are_both_kept(either):
    listed = seqres(["ACE", *three_letters(SEQUENCE), "NH2"])
    (protein,) = either(listed + strand(SEQUENCE[5:], start=6))
    assert (protein.sequence, protein.backbone.residues) == (SEQUENCE, SEQUENCE[5:])
    assert protein.notes == ()


def test_a_chain_is_never_taken_for_nucleotides():
    assert not load(strand("AG" * 10))[0].problem


def test_an_unusable_sequence_keeps_its_backbone():
    (protein,) = load(strand("X" * 20))
    assert "too few known residues" in protein.problem
    assert len(protein.backbone) == 20


def test_line_numbers_in_the_last_columns():
    lines = strand().splitlines()
    text = "".join(f"{line[:72]:<72}1ABC{i:4d}\n" for i, line in enumerate(lines, 1))
    assert load(text)[0].sequence == SEQUENCE


@pytest.mark.parametrize(
    ("name", "text"), [("x.pdb", strand()), ("x.cif", as_cif(strand()))], ids=["pdb", "cif"]
)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_saved_by_other_systems(name, text, newline):
    (protein,) = load("\ufeff" + text.replace("\n", newline).replace("ATOM ", "ATOM\xa0"), name)
    assert protein.sequence == SEQUENCE
    assert not np.isnan(protein.backbone.atoms).any()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "no atoms"),
        ("data_x\n_entry.id x\n", "no atoms"),
        (seqres(three_letters(SEQUENCE)), "no atoms"),
        (atom("O", "HOH", 1, (0, 0, 0), record="HETATM"), "no protein chain"),
    ],
    ids=["empty", "cif header", "pdb header", "water"],
)
def test_files_without_a_protein_keep_a_row(text, problem):
    assert [(p.id, p.problem) for p in load(text)] == [("x", problem)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("x.pdb", strand()[:-45], "line is too short"),
        ("x.cif", "data_x\nloop_\n_a.b\n_a.c\n1\n", "number of values"),
        ("x.cif", as_cif(strand()).replace("label_alt_id", "other"), "lacks label_alt_id"),
        ("x.pdb", strand().replace("ATOM", "\x1b[1mATOM"), "line 1 holds"),
        ("x.bcif", "<html>", "expected BinaryCIF"),
    ],
    ids=["cut pdb", "cut cif", "missing column", "colour codes", "not bcif"],
)
def test_damaged_files_name_the_cause(name, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text, name)


@pytest.mark.parametrize("text", [strand(), as_cif(strand())], ids=["pdb", "cif"])
def test_random_damage_gives_rows_and_never_an_exception(text):
    rng = random.Random(0)
    for _ in range(200):
        data = bytearray(text.encode())
        for _ in range(5):
            data[rng.randrange(len(data))] = rng.choice(b"\n .?-9A\xff\0")
        for protein in parse((File("x.pdb", data=bytes(data)),)):
            assert protein.problem or np.isfinite(protein.backbone.ca).all()
