"""ER residence and structures in a row, with untrained heads and hand-set parts."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import cellocate
from cellocate.compartments import CLASSES, COMPARTMENTS
from cellocate.encoder import engines
from cellocate.errors import ModelError
from cellocate.learning import model_file
from cellocate.learning.chain_fusion import ChainFusion
from cellocate.learning.residents import Residents
from cellocate.learning.ridge import Ridge
from cellocate.prediction.predictor import Predictor
from cellocate.protein import Protein
from tests.descriptors.chains import as_pdb, random_chain, trace
from tests.tiny import random_protein

SHAPES = [replace(random_chain(60, seed), residues=random_protein(60)) for seed in (0, 1)]
CHAIN = Protein("chain", SHAPES[0].residues, backbone=SHAPES[0], is_chain=True)


@pytest.fixture
def model(tiny_model):
    """KDEL alone makes a resident, and the heads alone never call the ER."""
    generator, count = np.random.default_rng(0), len(COMPARTMENTS)
    loaded = model_file.load(tiny_model)
    loaded.calibration.intercepts[CLASSES.index("endoplasmic_reticulum")] = -20
    family = Ridge.fit(generator.normal(size=(9, 128)), generator.random((9, count)), 1)
    structure = Ridge.fit(generator.normal(size=(9, 241)), generator.random((9, count)), 1, 0.5)
    residents = Residents(np.r_[6.0, np.zeros(3 + 2 * 128)], -3, 0.5)
    chains = ChainFusion(family, structure, np.ones((4, count)), np.ones((3, count)))
    model_file.save(replace(loaded, residents=residents, chains=chains), tiny_model)
    return tiny_model


def scores(row):
    return [row[name] for name in COMPARTMENTS]


def test_a_resident_is_in_the_er_and_shows_its_motif(model):
    body = random_protein(50)
    kept, other = Predictor(model).predict_batch([Protein(x, body + x) for x in ("KDEL", "KDAA")])
    assert (kept["er_resident"], other["er_resident"]) == (True, False)
    assert kept["er_resident_score"] == pytest.approx(1 / (1 + np.exp(-3)))
    assert "endoplasmic_reticulum" in set(kept["locations"]) - set(other["locations"])
    assert "er_retention" in set(kept["signals"]) - set(other["signals"])
    assert [kept["signal_ranges"][-1][x] for x in ("start", "end")] == [51, 54]


@pytest.mark.parametrize(
    ("format", "shown"), [("tsv", True), ("gff3", True), ("json", True), ("deeploc", False)]
)
def test_the_motif_is_in_every_format_but_deeplocs(model, command, tmp_path, format, shown):
    (fasta := tmp_path / "in.fasta").write_text(f">a\n{random_protein(50)}KDEL\n")
    code, output, _ = command("predict", fasta, "--model", model, "--format", format)
    assert (code, "retention" in output) == (0, shown)


def test_a_model_without_the_parts_leaves_the_flag_empty_and_ignores_structures(tiny_model):
    chain, sequence = Predictor(tiny_model).predict_batch([CHAIN, Protein("chain", CHAIN.sequence)])
    assert chain == sequence
    assert (chain["er_resident"], chain["evidence"]) == (None, "sequence")


def test_evidence_says_whether_the_structure_had_weight(model):
    def row(backbone, is_chain=True):
        protein = replace(CHAIN, backbone=backbone, is_chain=is_chain)
        return predictor.key(protein), predictor.predict_batch([protein])[0]

    predictor = Predictor(model)
    (key, first), (other_key, second) = map(row, SHAPES)
    assert first["evidence"] == second["evidence"] == "both"
    assert scores(first) != scores(second)
    assert key != other_key
    assert row(replace(SHAPES[0], origin="predicted")) == row(None) == row(SHAPES[0], False)
    _, stub = row(trace(SHAPES[0].ca[:5]))
    assert stub["evidence"] == "sequence"
    assert "the structure is not used: too short" in stub["note"]


def test_a_structure_file_is_read_as_a_chain(model, tmp_path):
    (file := tmp_path / "chain.pdb").write_text(as_pdb(SHAPES[0]))
    found, as_chain, as_whole = (
        scores(cellocate.predict(x, model=model).iloc[0])
        for x in (file, CHAIN, replace(CHAIN, is_chain=False))
    )
    assert_allclose(found, as_chain)
    assert not np.allclose(found, as_whole)


def test_a_fasta_record_is_fused_only_if_it_is_the_solved_fragment(model, tmp_path):
    (folder := tmp_path / "structures").mkdir()
    fragment = replace(SHAPES[1], residues=f"K{random_protein(59, seed=3)}")
    (folder / "fragment.pdb").write_text(as_pdb(fragment))
    (folder / "whole.pdb").write_text(as_pdb(SHAPES[0]))
    records = {
        "fragment": fragment.residues,
        "longer": f"AS{fragment.residues}",
        "whole": CHAIN.sequence,
    }
    rows = cellocate.predict(records, model=model, structures=folder)
    assert rows["evidence"].tolist() == ["both", "sequence", "sequence"]
    assert rows["note"].str.contains("covers 60 of").all()
    assert scores(rows.iloc[0]) == scores(cellocate.predict(folder, model=model).iloc[0])
    assert rows[1:][list(COMPARTMENTS)].equals(
        cellocate.predict(records, model=model)[1:][list(COMPARTMENTS)]
    )


def test_tags_change_no_score_and_ranges_count_them(model):
    bare = replace(CHAIN, sequence=f"K{CHAIN.sequence}KDEL")
    tagged = replace(bare, sequence=f"MHHHHHHENLYFQG{bare.sequence}LEHHHHHH")
    before, after = Predictor(model).predict_batch([bare, tagged])
    assert scores(after) == scores(before)
    assert after["importance"] == [None] * 14 + before["importance"] + [None] * 8
    assert after["signal_ranges"][-1]["end"] == 14 + len(bare.sequence)
    assert "left out 22 residues of purification tags" in after["note"]


def test_the_parts_survive_saving(model, tmp_path):
    model_file.save(model_file.load(model), tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model.read_bytes()


def test_only_a_protein_that_can_enter_the_er_is_scored(model):
    starts = ("MKLSLVAAMLLLLSAARA", "MKKSDEEAGSKKRPSDEE")
    entering, other = Predictor(model).predict_batch([Protein(x, x + "ST" * 40) for x in starts])
    assert entering["er_resident_score"] == pytest.approx(1 / (1 + np.exp(3)))
    assert (other["er_resident"], other["er_resident_score"]) == (False, 0)


def test_a_part_of_the_wrong_shape_is_refused_on_loading(model):
    loaded = model_file.load(model)
    residents = replace(loaded.residents, weights=np.ones(5))
    chains = replace(loaded.chains, with_structure=np.ones((2, 10)))
    for damaged in (replace(loaded, residents=residents), replace(loaded, chains=chains)):
        model_file.save(damaged, model)
        with pytest.raises(ModelError, match="damaged"):
            model_file.load(model)


def test_the_gpu_path_gives_the_cpus_rows_when_run_on_the_cpu(model, monkeypatch):
    proteins = [CHAIN, *(Protein(str(n), random_protein(n, n)) for n in (12, 200, 45, 30))]
    expected = cellocate.predict(proteins, model=model)
    asked = []
    monkeypatch.setattr(engines, "torch_device", lambda name, _: asked.append(name) or "cpu")
    found = cellocate.predict(proteins, model=model, device="cuda")
    assert set(asked) == {"cuda"}
    assert_allclose(found[list(COMPARTMENTS)], expected[list(COMPARTMENTS)], atol=0.02)
