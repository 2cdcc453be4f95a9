"""The ER-resident model and the fusion: no leak, and the scores that `predict` gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cellocate
from benchmarks import fusion
from cellocate.compartments import COMPARTMENTS, LOCATIONS
from cellocate.descriptors.structure.environments import Environments
from cellocate.learning import model_file
from cellocate.protein import Protein
from tests.descriptors.chains import random_chain
from tests.tiny import random_protein
from training import chains, residents


def test_a_partitions_labels_change_none_of_its_resident_calls(tiny_model, tmp_path):
    model, generator = model_file.load(tiny_model), np.random.default_rng(0)
    table = pd.DataFrame({"partition": np.arange(150) % 5, "small_set": True})
    table["resident"] = generator.random(150) < 0.3
    ends = np.where(table["resident"] ^ (generator.random(150) < 0.1), "KDEL", "KDAA")
    table["sequence"] = [f"M{'L' * (i % 20)}{random_protein(70, i)}{x}" for i, x in enumerate(ends)]
    tested = table["partition"] == 0
    trainer = residents.Trainer(table, model, tmp_path)
    before = trainer.held_out().sort_index()
    flipped = table.assign(resident=table["resident"] ^ tested)
    after = residents.Trainer(flipped, model, tmp_path).held_out().sort_index()
    assert before[tested].equals(after[tested])
    assert not before[~tested].equals(after[~tested])

    model_file.save(replace(model, residents=trainer.fit((1, 2, 3, 4))), tiny_model)
    rows = cellocate.predict(table["sequence"][tested], model=tiny_model)
    assert_allclose(rows["er_resident_score"], before["score"][tested], atol=1e-6)
    assert rows["er_resident"].tolist() == before["shipped"][tested].tolist()
    assert rows["er_resident"].nunique() == 2


@pytest.fixture
def solved(monkeypatch):
    monkeypatch.setattr(chains, "FEWEST_CHAINS", 5)
    shapes = [random_chain(40, seed) for seed in range(50)]
    proteins = [Protein("", x.residues, backbone=x, is_chain=True) for x in shapes]
    labels = np.random.default_rng(0).random((50, len(COMPARTMENTS))) < 0.4
    return pd.DataFrame(labels, columns=list(COMPARTMENTS)).assign(
        plastid=False,
        kind="experimental",
        cluster=np.arange(50),
        locations="",
        unseen=np.arange(50) >= 25,
        protein=proteins,
        chain=[x.sequence for x in proteins],
        full_sequence=[f"MKT{x.sequence}" for x in proteins],
        environments=list(Environments().transform(proteins)),
    )


def test_a_folds_labels_change_none_of_its_fused_scores(solved, tiny_model, tmp_path):
    def scores(table):
        trainer = chains.Trainer(table, model, tmp_path)
        judge = fusion.Judge(trainer, model.calibration.thresholds[LOCATIONS])
        return judge.fusions[0], judge.scores(trainer.unseen, fusion.fused)[0]

    model, tested = model_file.load(tiny_model), solved["unseen"] & (solved["cluster"] % 5 == 0)
    fitted, before = scores(solved)
    _, after = scores(solved.assign(nucleus=solved["nucleus"] ^ tested))
    assert_array_equal(before[::5], after[::5])
    assert not np.array_equal(before, after)

    alone = cellocate.predict(solved["protein"][tested].tolist(), model=tiny_model)
    model_file.save(replace(model, chains=fitted), tiny_model)
    rows = cellocate.predict(solved["protein"][tested].tolist(), model=tiny_model)
    assert_allclose(rows[list(COMPARTMENTS)], before[::5], atol=1e-4)
    assert_allclose(rows["plastid"], alone["plastid"], atol=1e-8)  # no chain to learn it from
