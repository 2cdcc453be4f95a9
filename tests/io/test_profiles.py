import gzip
import io
import shutil

import pytest
from numpy.testing import assert_array_equal

from cellocate.errors import CellocateError, InputError
from cellocate.io import psiblast, pssm
from cellocate.io.inputs import read
from cellocate.io.profiles import NO_FILE, NO_HITS, with_profiles
from cellocate.protein import AMINO_ACIDS, Protein
from tests.io.profile_files import (
    as_pssm,
    make_database,
    random_profile,
    random_sequence,
    relatives,
)

SEQUENCE = random_sequence(80)
PROFILE = random_profile(SEQUENCE)
TEXT = as_pssm(SEQUENCE, PROFILE)


def parse(text, sequence=SEQUENCE):
    return pssm.read(io.BytesIO(text.encode()), sequence)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        as_pssm(SEQUENCE, PROFILE, order=AMINO_ACIDS[::-1]),
        as_pssm(SEQUENCE, PROFILE, width=3),
        as_pssm(SEQUENCE + "*", [*PROFILE, PROFILE[0]]),
        "\ufeffMy profile\r\n" + TEXT.replace("\n", "\r\n\r\n").lower(),
        TEXT.replace("  ", "\t"),
    ],
    ids=["psiblast", "other order", "blastpgp", "stop", "Windows", "tabs"],
)
def test_scores_are_read_in_our_order(text):
    assert_array_equal(parse(text), PROFILE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line names the 20 amino acids"),
        ("PssmWithParameters ::= {", "-out_ascii_pssm"),
        (TEXT[: TEXT.index("   41 ")], "it has 40 residues, and the sequence 80"),
        (TEXT[: TEXT.index("   41 ") + 30], "20 whole numbers"),
        (TEXT.replace("    1 M", "    1 M 0.5"), "20 whole numbers"),
        (TEXT.replace("    1 M", "    1 W"), "it has W at position 1, and the sequence M"),
    ],
    ids=["empty", "checkpoint", "cut", "cut in a row", "fractions", "mutant"],
)
def test_a_bad_profile_is_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


@pytest.mark.parametrize("name", ["7CEI.A.pssm", "C7GQS7.txt.pssm", "P27797.pssm"])
def test_real_files_equal_a_reading_by_columns(shared_data, name):
    lines = (shared_data / "profiles" / name).read_text().splitlines()[3:-6]
    protein = Protein(name.split(".pssm")[0].removesuffix(".txt"), "".join(x[6] for x in lines))
    (found,) = with_profiles([protein], shared_data / "profiles")
    assert found.profile[:, 0].tolist() == [int(line[9:13]) for line in lines]
    assert found.profile[:, AMINO_ACIDS.index("V")].tolist() == [int(x[85:89]) for x in lines]


def test_a_profile_of_blastpgp_finds_its_sequence(shared_data):
    folder = shared_data / "oracles"
    first, *others = with_profiles(read(folder / "sequences.fasta"), folder)
    assert first.profile[0, AMINO_ACIDS.index("M")] == 10
    assert all(protein.profile is None and NO_FILE in protein.notes for protein in others)


@pytest.mark.parametrize(
    ("id", "name"),
    [
        ("P1", "p1.PSSM"),
        ("P1", "P1.fasta.pssm.gz"),
        ("NP_1.2", "NP_1.2.txt"),
        ("sp|P1|NAME_HUMAN", "P1.pssm"),
        ("P1", "sp|P1|NAME_HUMAN.pssm"),
        ("sp|P1|NAME_HUMAN", "sp_P1_NAME_HUMAN.pssm"),
    ],
)
def test_files_are_matched_by_id(tmp_path, id, name):
    data = TEXT.encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    (found,) = with_profiles([Protein(id, SEQUENCE)], tmp_path)
    assert_array_equal(found.profile, PROFILE)


def test_one_bad_file_costs_one_record(tmp_path):
    (folder := tmp_path / "profiles").mkdir()
    for path in (folder / "a.pssm", folder / "b.pssm", tmp_path / "outside.pssm"):
        path.write_text(TEXT)
    proteins = [Protein("a", SEQUENCE[1:]), Protein("b", SEQUENCE), Protein("../outside", SEQUENCE)]
    wrong, right, absent = with_profiles(proteins, folder)
    assert "a.pssm: it has 80 residues, and the sequence 79" in wrong.problem
    assert (right.problem, right.notes, right.profile.shape) == ("", (), (80, 20))
    assert (absent.profile, absent.notes) == (None, (NO_FILE,))


def test_what_is_missing_is_reported_before_any_protein_is_read(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="holds no profiles"):
        with_profiles([], tmp_path)
    with pytest.raises(InputError, match="No such file"):
        with_profiles([], tmp_path / "absent")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CellocateError, match="apt install ncbi-blast"):
        with_profiles([], database="swissprot")


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.setenv("CELLOCATE_CACHE", str(tmp_path / "cache"))
    return make_database(tmp_path / "blast" / "tiny", relatives(SEQUENCE))


@pytest.fixture
def searched(monkeypatch):
    """The sequences that psiblast has been run on."""
    sequences, search = [], psiblast.PsiBlast._search

    def spy(self, sequence):
        sequences.append(sequence)
        return search(self, sequence)

    monkeypatch.setattr(psiblast.PsiBlast, "_search", spy)
    return sequences


def test_psiblast_makes_profiles_once(database, searched):
    database = database.parent.rename(database.parent.with_name("my databases")) / database.name
    proteins = [
        Protein("-out ../a b", SEQUENCE + "UOBX"),
        Protein("orphan", random_sequence(30, seed=9)),
        Protein("bad", "", problem="empty sequence"),
    ]
    first, again = (list(with_profiles(proteins, database=database, cpus=2)) for _ in range(2))
    assert len(searched) == 2
    assert first == again == [proteins[0], proteins[1].with_note(NO_HITS), proteins[2]]
    assert_array_equal(again[0].profile, first[0].profile)
    consensus = [AMINO_ACIDS[i] for i in first[0].profile[:80].argmax(1)]
    assert sum(map(str.__eq__, consensus, SEQUENCE)) > 70


def test_a_rebuilt_database_or_a_damaged_cache_is_searched_again(database, searched, tmp_path):
    def profile():
        return next(with_profiles([Protein("a", SEQUENCE)], database=database)).profile

    first = profile()
    (saved,) = tmp_path.glob("cache/profiles/*/*")
    saved.write_bytes(b"")
    assert_array_equal(profile(), first)
    shutil.rmtree(database.parent)
    make_database(database, relatives(SEQUENCE, seed=1))  # the same name, title and size
    assert (profile() != first).any()
    assert len(searched) == 3


def test_psiblast_fills_the_gaps_of_a_folder(database, searched, tmp_path):
    (tmp_path / "a.pssm").write_text(TEXT)
    a, b = with_profiles([Protein("a", SEQUENCE), Protein("b", SEQUENCE[1:])], tmp_path, database)
    assert_array_equal(a.profile, PROFILE)
    assert (searched, b.profile.shape) == ([SEQUENCE[1:]], (79, 20))


def test_a_missing_database_says_how_to_get_one(database):
    with pytest.raises(InputError, match=r"absent.*makeblastdb"):
        with_profiles([], database=database.with_name("absent"))


def test_a_failed_search_is_not_taken_for_one_without_hits(database, tmp_path):
    proteins = with_profiles([Protein("a", SEQUENCE)], database=database)
    shutil.rmtree(database.parent)
    with pytest.raises(CellocateError, match="psiblast failed: BLAST Database error"):
        next(proteins)
    assert not list(tmp_path.glob("cache/profiles/*/*"))
