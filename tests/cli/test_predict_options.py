"""The options that bring more than sequences to `predict`, and its report."""

import io
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import cellocate
from cellocate.descriptors.sequence.signals import Signals
from cellocate.descriptors.table import Table
from cellocate.errors import InputError
from cellocate.learning import model_file
from cellocate.learning.classifiers.svm import SVM
from cellocate.learning.localizer import Localizer
from tests.io.profile_files import as_pssm, random_profile
from tests.pipeline import toys

PROTEINS, Y = toys.proteins(12, classes=2)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.fasta").write_text("".join(f">{x.id}\n{x.sequence}\n" for x in PROTEINS))


@pytest.fixture
def predict(command):
    def run(*arguments):
        code, output, messages = command("predict", *arguments)
        assert code == 0, messages
        return pd.read_csv(io.StringIO(output), sep="\t")

    return run


def trained(descriptors):
    model = Localizer(descriptors, SVM(c=1, gamma=0.1), inner_folds=2).fit(PROTEINS, Y)
    model_file.save(model, "own")
    return model


def test_structures_reach_a_model_that_needs_them(predict, examples):
    model, (chain,) = trained("surface"), cellocate.read(examples / "4cup.cif.gz")
    for name in ("2hhb.pdb.gz", "4cup.cif.gz"):
        Path("chains").mkdir(exist_ok=True)
        shutil.copy(examples / name, "chains")
    Path("in.fasta").write_text(f">a\n{chain.sequence}\n>b\n{PROTEINS[0].sequence}\n")
    table = predict("in.fasta", "--model", "own", "--structures", "chains")
    assert table["nucleus"][0] == pytest.approx(model.predict_proba([chain])[0, 1], rel=1e-5)
    assert "needs a structure" in table["note"][1]
    with pytest.warns(UserWarning, match="matched to no protein: 1"):
        in_python = cellocate.predict("in.fasta", model="own", structures="chains")
    assert_allclose(in_python["nucleus"], table["nucleus"], rtol=1e-5)


def test_profiles_tell_identical_sequences_apart(predict):
    model, sequence = trained("pseaac"), PROTEINS[0].sequence
    Path("in.fasta").write_text(f">a\n{sequence}\n>b\n{sequence}\n")
    Path("b.pssm").write_text(as_pssm(sequence, profile := random_profile(sequence)))
    expected = model.predict_proba([PROTEINS[0], replace(PROTEINS[0], profile=profile)])[:, 1]
    assert expected[0] != pytest.approx(expected[1])
    table = predict("in.fasta", "--model", "own", "--profiles", ".")
    assert_allclose(table["nucleus"], expected, rtol=1e-5)
    assert_allclose(cellocate.predict("in.fasta", model="own", profiles=".")["nucleus"], expected)


def test_only_a_model_of_tables_needs_no_input(command, predict):
    rows = (f"{x.id},{i % 2 + i / 99}\n" for i, x in enumerate(PROTEINS))
    Path("scores.csv").write_text("id,x\n" + "".join(rows))
    trained({"scores": Table.from_file("scores.csv")})
    table = predict("--model", "own", "--table", "scores.csv")
    assert table["id"].tolist() == [x.id for x in PROTEINS]
    assert table["locations"].tolist() == Y.tolist()
    in_python = cellocate.predict(model="own", tables="scores.csv")
    assert_allclose(in_python["nucleus"], table["nucleus"], rtol=1e-5)
    assert command("predict", "--model", "own")[0] == 2
    trained({"scores": Table.from_file("scores.csv"), "signals": Signals()})
    with pytest.raises(InputError, match="reads more than tables"):
        cellocate.predict(model="own", tables="scores.csv")


def test_the_report_holds_every_row(predict, tiny_model):
    table = predict("in.fasta", "--model", tiny_model, "--report", "report.html")
    page = Path("report.html").read_text()
    data = json.loads(re.search(r'id="results"[^>]*>(.*?)</script>', page, re.DOTALL)[1])
    assert data["totals"]["records"] == data["table"]["count"] == len(table) == len(PROTEINS)
    assert data["model"] == tiny_model.name


def test_report_taken_for_a_switch_replaces_no_input(command, tiny_model):
    shutil.copy("in.fasta", "first.fasta")
    code, _, messages = command(
        "predict", "--model", tiny_model, "--report", "first.fasta", "in.fasta"
    )
    assert (code, Path("first.fasta").read_text()) == (1, Path("in.fasta").read_text())
    assert "such as report.html" in messages


@pytest.mark.parametrize("option", ["-o", "--report"])
def test_a_loop_of_links_is_explained(command, tiny_model, option):
    Path("loop").symlink_to("loop")
    assert (
        "symbolic links" in command("predict", "in.fasta", "--model", tiny_model, option, "loop")[2]
    )


@pytest.mark.parametrize(
    ("model", "message"), [("fast", "holds no descriptors"), ("absent", "no model absent")]
)
def test_features_names_a_model_that_it_cannot_use(command, model, message):
    assert message in command("features", "in.fasta", "-d", "signals", "--model", model)[2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "out.tsv", "-o", "./out.tsv"], "cannot go to the same place"),
        (["--report", "-"], "cannot go to the same place"),
        (["--report", "in.fasta"], "also an input"),
        (["--report", "absent/report.html"], "no folder"),
        (["--profiles", "."], "only with the descriptor pseaac"),
        (["--blast-db", "swissprot", "-o", "out.tsv"], "only with the descriptor pseaac"),
        (["--device", "tpu"], "unknown device"),
    ],
)
def test_mistakes_are_refused_and_leave_nothing(command, tiny_model, options, message):
    code, output, messages = command("predict", "in.fasta", "--model", tiny_model, *options)
    assert (code, output) == (1, "")
    assert message in messages
    assert not [*Path().glob("*out.tsv*")]
