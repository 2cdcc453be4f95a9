import gzip
import io
import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import cellocate
from cellocate.compartments import COMPARTMENTS
from tests.tiny import random_protein


@pytest.fixture
def predict(command, tiny_model):
    return lambda *arguments: command("predict", "--model", tiny_model, *arguments)


@pytest.fixture
def fasta(tmp_path):
    path = tmp_path / "in.fasta.gz"
    text = f">=1+1\n{random_protein(90)}\n>stop\nMKV*LLAAKKDEEF\n>1e96\n{random_protein(50, 1)}\n"
    path.write_bytes(gzip.compress(text.encode()))
    return path


def test_the_table_has_the_documented_columns_and_a_row_a_record(predict, fasta):
    code, output, messages = predict(fasta)
    table = pd.read_csv(io.StringIO(output), sep="\t", converters={"id": str})
    first = ["id", "length", "locations", "signals", "membrane", "membrane_score"]
    then = ["er_resident", "er_resident_score", "evidence", "source"]
    assert list(table) == [*first, *then, *COMPARTMENTS, "note"]
    assert table["id"].tolist() == ["'=1+1", "stop", "1e96"]
    assert table["locations"].isna().tolist() == [False, True, False]
    assert code == 0
    assert "1 of 3 records could not be used" in messages


@pytest.mark.parametrize(
    ("arguments", "read"),
    [
        (["out.csv"], pd.read_csv),
        (["out.parquet"], pd.read_parquet),
        (["out.json"], pd.read_json),
        (["out.csv", "--format", "deeploc"], lambda x: pd.read_csv(x).rename(columns=str.lower)),
    ],
)
def test_every_format_gives_pythons_numbers(predict, fasta, tiny_model, arguments, read):
    output = fasta.with_name(arguments[0])
    assert predict(fasta, "-o", output, *arguments[1:])[0] == 0
    expected = cellocate.predict(fasta, model=tiny_model)["nucleus"]
    assert_allclose(read(output)["nucleus"], expected, rtol=1e-5)


def test_gff3_has_the_ranges_of_json(predict, fasta):
    rows = json.loads(predict(fasta, "--format", "json")[1])
    expected = [(x["start"], x["end"]) for row in rows for x in row["signal_ranges"] or ()]
    lines = [
        x.split("\t") for x in predict(fasta, "--format", "gff3")[1].splitlines() if x[0] != "#"
    ]
    assert expected
    assert [(int(line[3]), int(line[4])) for line in lines] == expected


def test_a_structure_is_predicted_from_its_sequence(predict, examples, tiny_model):
    (row,) = json.loads(predict(examples / "2hhb.pdb.gz", "--chain", "B", "--format", "json")[1])
    (chain,) = cellocate.read(examples / "2hhb.pdb.gz", chain="B")
    expected = cellocate.predict({"B": chain.sequence}, model=tiny_model)
    assert (row["id"], row["length"], row["evidence"]) == ("2hhb_B", 146, "sequence")
    assert row["nucleus"] == pytest.approx(expected["nucleus"][0], rel=1e-5)


def test_the_reference_adds_the_homologue(predict, fasta, tmp_path):
    known = tmp_path / "known.csv"
    known.write_text(f"id,location,sequence\nk,Nucleus,{random_protein(90)[:81]}\nlost,,MKV\n")
    _, output, messages = predict(fasta, "--reference", known, "--format", "json")
    first, _, last = json.loads(output)
    assert [first[f"reference_{x}"] for x in ("id", "identity", "locations")] == [
        "k",
        0.9,
        ["nucleus"],
    ]
    assert last["reference_id"] is None
    assert "warning: the reference leaves out" in messages


def test_a_run_with_no_usable_record_fails_and_keeps_the_earlier_output(predict, tmp_path):
    (tmp_path / "dna.fasta").write_text(">a\n" + "ACGT" * 20)
    (tmp_path / "out.tsv").write_text("earlier")
    code, _, messages = predict(tmp_path / "dna.fasta", "-o", tmp_path / "out.tsv")
    assert code == 1
    assert "nucleotide" in messages
    assert (tmp_path / "out.tsv").read_text() == "earlier"


def test_mistakes_are_caught_before_any_download(predict, fasta, tiny_model, tiny_hub, tmp_path):
    assert "no such file" in predict(tmp_path / "absent.fasta")[2]
    (tmp_path / "cut.fasta.gz").write_bytes(fasta.read_bytes()[:-20])
    assert "cannot read" in predict(fasta, tmp_path / "cut.fasta.gz", "--quiet")[2]
    assert "no folder" in predict(fasta, "-o", tmp_path / "absent" / "out.tsv")[2]
    assert "also an input" in predict(fasta, "-o", tiny_model)[2]
    assert not tiny_hub


def test_fetched_weights_serve_a_machine_with_no_network(
    command, predict, fasta, tiny_model, tiny_hub, tmp_path
):
    assert command("fetch", "--model", tiny_model, "--to", tmp_path / "carried")[0] == 0
    tiny_hub.clear()
    assert predict(fasta, "--weights", tmp_path / "carried")[0] == 0
    assert not tiny_hub


def test_after_fetch_nothing_is_downloaded(command, predict, fasta, tiny_model, tiny_hub):
    assert command("fetch", "--model", tiny_model)[0] == 0
    tiny_hub.clear()
    assert predict(fasta)[0] == 0
    assert not tiny_hub
