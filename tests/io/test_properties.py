"""Every reader gives back what was written, however it is laid out, and survives damage."""

import csv
import gzip
import io
import random
import textwrap
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cellocate
from cellocate.compartments import COMPARTMENTS
from cellocate.errors import InputError
from cellocate.io import fasta, labels, numbers, pssm, uniprot
from cellocate.io.files import File
from cellocate.io.inputs import read_files
from cellocate.protein import AMINO_ACIDS
from tests.io import fuzzing
from tests.io.pdb_text import as_cif, strand
from tests.io.profile_files import as_pssm, random_profile

quick = settings(derandomize=True, max_examples=25, deadline=None, database=None)
sequences = st.text(AMINO_ACIDS, min_size=9, max_size=40).map("ME".__add__)
words = st.text("abXY019_.|β", min_size=1, max_size=8)
line_ends = st.sampled_from(["\n", "\r\n", "\r"])
delimiters = st.sampled_from(",;\t")


def proteins(name, data):
    return [(p.id, p.sequence) for p in read_files([File(name, named=True, data=data)])]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table"

    def write(rows, delimiter, end):
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=delimiter, lineterminator=end).writerows(rows)
        return path

    return write


@pytest.mark.parametrize("name", fuzzing.TARGETS)
def test_damage_raises_only_our_own_errors(name, tmp_path):
    if name.endswith(".bcif"):
        pytest.importorskip("biotite")
    outcomes = set(islice(fuzzing.trials(name, tmp_path, seed=0), 100))
    assert outcomes - {"read"} == {"refused"}


@quick
@given(st.dictionaries(words, sequences, min_size=1), st.integers(1, 60), line_ends, st.booleans())
def test_fasta(records, width, end, zipped):
    text = "".join(f">{id} x\n{textwrap.fill(each, width)}\n\n" for id, each in records.items())
    data = text.replace("\n", end).encode()
    assert proteins("x.fa", gzip.compress(data) if zipped else data) == list(records.items())


@pytest.mark.parametrize("piece", range(4, 30))
def test_fasta_lines_may_be_longer_than_a_piece(piece, monkeypatch):
    monkeypatch.setattr(fasta, "PIECE", piece)
    text = (
        b">a MORE WORDS THAN > FIT\r\n; A COMMENT > THAT IS LONG\nMKTAYIAKQRQISF\n>b\nMEEEEEEEEEE"
    )
    assert proteins("x.fa", text) == [("a", "MKTAYIAKQRQISF"), ("b", "MEEEEEEEEEE")]


@quick
@given(st.lists(sequences, min_size=2, max_size=4), st.integers(-99, 200), st.booleans(), line_ends)
def test_pdb_and_mmcif(chains, start, cif, end):
    named = dict(zip("ABCD", chains, strict=False))
    text = "TER\n".join(strand(each, start=start, chain=name) for name, each in named.items())
    data = (as_cif(text) if cif else text).replace("\n", end).encode()
    found = list(read_files([File("x.cif" if cif else "x.pdb", data=data)]))
    assert {p.id: p.sequence for p in found} == {f"x_{name}": s for name, s in named.items()}
    for protein in found:
        expected = 3.8 * (start + np.arange(len(protein.sequence)))
        np.testing.assert_allclose(protein.backbone.ca[:, 0], expected, atol=1e-3)


@quick
@given(st.lists(sequences, min_size=1, max_size=5), st.integers(0, 5), st.booleans())
def test_archives_also_when_joined(chains, cut, zipped):
    members = [(f"d/{i}.pdb.gz", gzip.compress(strand(s).encode())) for i, s in enumerate(chains)]
    parts = members[:cut], members[cut:]
    data = b"".join(fuzzing.as_tar(dict(part), "w:gz" if zipped else "w") for part in parts)
    assert proteins("x.tar", data) == [(str(i), each) for i, each in enumerate(chains)]


def test_a_damaged_archive_never_gives_fewer_or_other_proteins(tmp_path):
    members = {f"{i}.fa": f">{i}\n{'MKE' * (9 + i)}\n".encode() for i in range(9)}
    plain, path, rng = fuzzing.as_tar(members), tmp_path / "x.tar", random.Random(0)
    zipped = gzip.compress(plain, mtime=0)
    header = 4 * 1024
    damaged = [plain[: header + 100], plain[:header] + b"?" + plain[header + 1 :], zipped[:-4]]
    for at in rng.sample(range(10, len(zipped) - 10), 30):
        damaged.append(zipped[:at] + bytes([zipped[at] ^ 0xFF]) + zipped[at + 1 :])
    for data in damaged:
        path.write_bytes(data)
        with pytest.raises(InputError, match="damaged or cut short"):
            list(cellocate.read(path))


@quick
@given(sequences, st.permutations(AMINO_ACIDS), st.sampled_from([3, 4]), line_ends)
def test_pssm(sequence, order, width, end):
    profile = random_profile(sequence)
    text = as_pssm(sequence, profile, order, width).replace("\n", end)
    assert np.array_equal(pssm.read(io.BytesIO(text.encode()), sequence), profile)


@quick
@given(
    st.dictionaries(words, st.lists(st.sampled_from(list(COMPARTMENTS)), unique=True), min_size=1),
    st.sampled_from(["|", "; ", ","]),
    delimiters,
    line_ends,
)
def test_labels(table, truth, separator, delimiter, end):
    rows = [(id, separator.join(names).upper()) for id, names in truth.items()]
    found = labels.read(table([("ID", "Location"), *rows], delimiter, end))
    assert {id: list(label.locations) for id, label in found.items()} == truth


@quick
@given(
    st.dictionaries(words, st.floats(-numbers.LARGEST, numbers.LARGEST), min_size=1),
    delimiters,
    line_ends,
)
def test_numbers(table, truth, delimiter, end):
    point = "," if delimiter == ";" else "."
    rows = [(id, repr(value).replace(".", point)) for id, value in truth.items()]
    found = numbers.read(table([("id", "x"), *rows], delimiter, end))
    assert dict(zip(found.ids, found.values[:, 0], strict=True)) == truth


@quick
@given(
    st.lists(st.tuples(st.sampled_from(["Nucleus, nucleolus", "Secreted"]), st.booleans())),
    st.sampled_from(["", "; Lipid-anchor {ECO:0000269|Ref.1}"]),
    st.sampled_from(["", "Note=Also in the Golgi apparatus. Cytoplasm."]),
)
def test_uniprot_text(truth, topology, note):
    evidence = {True: "{ECO:0000269|Ref.2}", False: "{ECO:0000250}"}
    listed = "".join(f"{term} {evidence[shown]}{topology}. " for term, shown in truth)
    found = uniprot.statements(f"{uniprot.START} {listed}{note}")
    assert [(each.term, each.experimental) for each in found] == truth
