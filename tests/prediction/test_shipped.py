"""The shipped models on textbook proteins: a check of the wiring, not of accuracy."""

import subprocess
import sys

import pytest

import cellocate
from cellocate.prediction import SHIPPED_MODELS, models

# From each entry's UniProt annotation.
LOCATIONS = {
    "PAX6_HUMAN": "nucleus",
    "GCN4_YEAST": "nucleus",
    "1433E_HUMAN": "cytoplasm",
    "IFNA2_HUMAN": "extracellular",
    "HLAA_HUMAN": "cell_membrane",
    "OPSD_HUMAN": "cell_membrane",
    "CHDH_HUMAN": "mitochondrion",
    "TUSC3_HUMAN": "endoplasmic_reticulum",
}


@pytest.fixture(params=SHIPPED_MODELS)
def model(request, real_weights):
    for head in models.load(request.param).heads:
        real_weights(head.view.checkpoint)
    return request.param


def test_textbook_proteins(model, examples):
    frame = cellocate.predict(examples / "proteins.fasta", model=model)
    frame.index = frame["id"].str.rpartition("|")[2]
    for name, location in LOCATIONS.items():
        assert location in frame.loc[name, "locations"], name
    assert frame.loc[["OPSD_HUMAN", "PAX6_HUMAN"], "membrane"].tolist() == [True, False]
    (found,) = frame.loc["IFNA2_HUMAN", "signal_ranges"]
    assert (found["signal"], found["start"]) == ("signal_peptide", 1)
    assert found["end"] == pytest.approx(23, abs=3)


def test_kdel_raises_a_secreted_proteins_residence_and_a_chain_is_fused(model, examples):
    (secreted,) = (x.sequence for x in cellocate.read(examples / "proteins.fasta") if "IFN" in x.id)
    inputs = {"secreted": secreted, "retained": f"{secreted}SEKDEL"}, examples / "4cup.cif.gz"
    before, after, bromodomain = cellocate.predict(*inputs, model=model).to_dict("records")
    assert after["er_resident_score"] > 20 * before["er_resident_score"] > 0
    assert (bromodomain["evidence"], bromodomain["locations"][0]) == ("both", "nucleus")


def test_predicting_needs_no_pytorch(real_weights, examples):
    real_weights(models.load("fast").heads[0].view.checkpoint)
    script = "import sys; sys.modules['torch'] = None; from cellocate.cli import main; main()"
    arguments = [sys.executable, "-c", script, "predict", examples / "proteins.fasta"]
    assert b"extracellular" in subprocess.check_output(arguments)
