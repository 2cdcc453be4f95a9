import io
from dataclasses import replace
from importlib.resources import files

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from cellocate.descriptors import extraction
from cellocate.descriptors.sequence.pseaac import PseAAC
from cellocate.io.inputs import read
from cellocate.io.profiles import NO_FILE, NO_HITS
from cellocate.learning import model_file
from cellocate.learning.classifiers.voting_svm import VotingSVM
from cellocate.learning.localizer import Localizer
from cellocate.protein import Protein
from tests.io.profile_files import (
    as_pssm,
    make_database,
    random_profile,
    random_sequence,
    relatives,
)

SHIPPED = files("cellocate") / "models" / "fast.cellocate"
A, B = random_sequence(60, 1), random_sequence(50, 2)


@pytest.fixture
def fasta(tmp_path):
    (tmp_path / "in.fasta").write_text(f">a\n{A}\n>b\n{B}\n")
    return tmp_path / "in.fasta"


@pytest.fixture
def features(command, fasta):
    def run(*arguments):
        code, out, err = command("features", fasta, *arguments)
        assert code == 0, err
        return pd.read_csv(io.StringIO(out), sep="\t", keep_default_na=False), err

    return run


def test_settings_reach_the_descriptor(features, fasta):
    table, _ = features("-d", "pseaac,signals", "--set", "pseaac.k=1", "--set", "pseaac.lambda=3")
    assert table.shape == (2, 1 + 32 + 33 + 1)
    assert_allclose(table.iloc[:, 1:33], PseAAC(k=1, lags=3).transform(read(fasta)), rtol=1e-5)


def test_profiles_come_from_a_folder(features, fasta, tmp_path):
    (tmp_path / "a.pssm").write_text(as_pssm(A, random_profile(A)))
    table, err = features("-d", "pseaac", "--profiles", tmp_path)
    a, b = read(fasta)
    expected = PseAAC().transform([replace(a, profile=random_profile(A)), b])
    assert_allclose(table.iloc[:, 1:-1], expected, rtol=1e-5)
    assert table["note"].tolist() == ["", NO_FILE]
    assert "1 of 2 records have no profile" in err
    in_python = extraction.features(fasta, descriptors="pseaac", profiles=tmp_path)
    assert_allclose(in_python.iloc[:, 1:-1], expected)


def test_profiles_come_from_psiblast(features, tmp_path, monkeypatch):
    monkeypatch.setenv("CELLOCATE_CACHE", str(tmp_path / "cache"))
    database = make_database(tmp_path / "tiny", relatives(A))
    (table, _), (plain, _) = (features("-d", "pseaac", *x) for x in (["--blast-db", database], []))
    assert table["note"].tolist() == ["", NO_HITS]
    assert (table["pseaac_A"] == plain["pseaac_A"]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-d homology", "--model"),
        ("-d table", "give your table to `train`"),
        ("-d pseaac --set pseaac.omega=2", "pseaac.omega must be a number from 0 to 1"),
        ("-d signals --set pseaac.k=1", "uses only signals"),
        ("-d substructures --set substructures.motifs=3", "fixed in training"),
        ("-d signals --blast-db swissprot", "only with the descriptor pseaac"),
        ("-d pseaac --model absent.cellocate", "absent.cellocate"),
    ],
)
def test_mistakes_are_explained(command, fasta, arguments, message):
    code, out, err = command("features", fasta, *arguments.split())
    assert (code, out) == (1, "")
    assert message in err


def test_fitted_descriptors_come_from_a_model(command, features, fasta, tmp_path):
    proteins = [Protein(str(number), random_sequence(40, number)) for number in range(12)]
    trained = Localizer({"pseaac": PseAAC(lags=2)}, VotingSVM(1, 1, 1)).fit(
        proteins, ["a", "b"] * 6
    )
    model_file.save(trained, model := tmp_path / "own.cellocate")
    table, _ = features("-d", "pseaac,signals", "--model", model)
    assert table.shape == (2, 1 + 28 + 33 + 1)
    assert_allclose(table.iloc[:, 1:29], PseAAC(lags=2).transform(read(fasta)), rtol=1e-5)
    for arguments, message in [
        (("substructures", "--model", model), "the model has no substructures: it has pseaac"),
        (("pseaac", "--model", model, "--set", "pseaac.k=1"), "fixed in training"),
        (("pseaac", "--model", model, "-o", model, "--format", "tsv"), "it is also an input"),
        (("pseaac", "--model", SHIPPED), "holds no descriptors"),
    ]:
        code, _, err = command("features", fasta, "-d", *arguments)
        assert code == 1
        assert message in err
