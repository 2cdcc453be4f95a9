import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from cellocate.descriptors import memo
from cellocate.encoder import esm
from cellocate.encoder.runtime import Encoder
from cellocate.errors import InputError, MissingExtraError, ModelError
from cellocate.learning import fitting, head_training, stored
from cellocate.learning.classifiers import attention
from cellocate.learning.classifiers.attention import Attention
from cellocate.learning.classifiers.base import make_splits
from cellocate.protein import Protein
from tests.tiny import random_protein

TRAIN, TEST = slice(48), slice(48, None)
STARTS = {"nucleus": "MKRKRKKRK", "membrane": "MLLVILLAV", "cytosol": "MDEEDSDEG"}
Y = np.array(list(STARTS) * 20)
PROTEINS = [Protein(str(n), STARTS[y] + random_protein(8 + n % 7, n)) for n, y in enumerate(Y)]


@pytest.fixture(scope="module")
def unfitted(tiny_esm, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CELLOCATE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setitem(esm.CHECKPOINTS, "tiny", tiny_esm.checkpoint)
        yield lambda **given: Attention("tiny", (1, 3), weights=tiny_esm.folder).set_params(**given)


@pytest.fixture(scope="module")
def fitted(unfitted):
    return unfitted().fit(PROTEINS[TRAIN], Y[TRAIN], splits=make_splits(Y[TRAIN], count=2))


@pytest.fixture
def trained_on(monkeypatch):
    """Stands in for the export, which is slow, and lists the rows that each head was given."""
    rows, fit = [], fitting.fit
    monkeypatch.setattr(head_training, "to_onnx", lambda head: b"")
    monkeypatch.setattr(fitting, "fit", lambda x, *rest: rows.append(rest[0]) or fit(x, *rest))
    return rows


def test_it_learns_a_planted_signal(fitted):
    assert_array_equal(fitted.predict(PROTEINS[TEST]), Y[TEST])
    assert_allclose(fitted.predict_proba(PROTEINS[TEST]).sum(1), 1)
    assert (fitted.classes_[fitted.inner_scores_.argmax(1)] == Y[TRAIN]).mean() > 0.9


def test_shuffled_labels_score_at_chance(unfitted, trained_on):
    y = np.random.default_rng(0).permutation(Y)
    model = unfitted().fit(PROTEINS, y, splits=make_splits(y, count=2))
    assert (model.classes_[model.inner_scores_.argmax(1)] == y).mean() < 0.52  # 1/3 + 3 errors


def test_a_stored_one_gives_the_same_scores_and_a_foreign_one_an_error(fitted):
    files, proteins = {}, [*PROTEINS[TEST], Protein("long", random_protein(2000))]
    again = stored.restore(stored.dump(fitted, files), files.get, {"weights": fitted.weights})
    assert_array_equal(again.predict_proba(proteins), fitted.predict_proba(proteins))
    for name, value in (
        ("graph_", b"not a graph"),
        ("layers_", (1,)),
        ("classes_", np.arange(2)),
        ("encoder_", ("tiny", "another checksum")),
    ):
        vars(again).update(vars(fitted) | {name: value})
        with pytest.raises(ModelError):
            again.predict(proteins)


def test_predicting_imports_no_pytorch(fitted, tiny_esm):
    script = (
        "import pickle, sys; from cellocate.encoder import esm;"
        "esm.CHECKPOINTS['tiny'], model, proteins = pickle.load(sys.stdin.buffer);"
        "print(*model.predict(proteins), 'torch' in sys.modules)"
    )
    given = pickle.dumps((tiny_esm.checkpoint, fitted, PROTEINS[-1:]))
    output = subprocess.check_output([sys.executable, "-c", script], input=given)
    assert output.strip() == b"cytosol False"


def test_several_labels_are_calibrated_out_of_fold(unfitted, trained_on):
    y = np.column_stack([Y == "nucleus", Y != "cytosol", Y == "nowhere"]).astype(int)
    splits = make_splits(y, count=2)
    model = unfitted().fit(PROTEINS, y, splits=splits)
    expected = [*(split.train.tolist() for split in splits), list(range(len(y)))]
    assert [rows.tolist() for rows in trained_on] == expected
    assert ((model.inner_scores_ >= model.thresholds_) == y)[:, :2].mean() > 0.9
    assert model.inner_scores_[:, 2].max() < 0.01


def test_states_are_computed_once_and_the_seed_decides(unfitted, trained_on, monkeypatch):
    embedded, embed = [], Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda self, x: embedded.append(x) or embed(self, x))
    monkeypatch.setattr(head_training, "_LEAST_STEPS", 6)
    proteins, y, state = PROTEINS[:24], Y[:24], torch.get_rng_state()
    with memo.remembering(None):
        first, other, second = (
            unfitted(epochs=1, seed=seed).fit(proteins, y, splits=make_splits(y, count=2))
            for seed in (0, 1, 0)
        )
    assert sorted(embedded) == sorted(protein.sequence for protein in proteins)
    assert_array_equal(first.inner_scores_, second.inner_scores_)
    assert not np.allclose(first.inner_scores_, other.inner_scores_)
    assert torch.equal(torch.get_rng_state(), state)


def test_logits_that_point_the_wrong_way_are_not_turned_round():
    targets = np.array([[True, True]] * 3 + [[False, False]] * 6)
    slopes, _ = attention._calibrate(targets * [2.0, -2.0], targets)
    assert slopes[0] > 0 == slopes[1]


def test_misuse_is_explained_before_any_work(unfitted, monkeypatch):
    monkeypatch.delattr(Encoder, "embed")
    for setting in {"layers": 0}, {"layers": ()}, {"layers": 1.5}, {"epochs": 0}, {"encoder": "x"}:
        with pytest.raises(InputError, match=next(iter(setting))):
            unfitted(**setting).fit(PROTEINS, Y)
    with pytest.raises(InputError, match="59 proteins, but 60 labels"):
        unfitted().fit(PROTEINS[1:], Y)
    with pytest.raises(InputError, match="cannot use odd: too short"):
        unfitted().fit([Protein("odd", "", problem="too short"), *PROTEINS[1:]], Y)
    with pytest.raises(InputError, match=r"15,000 proteins would take 9\.8 GB"):
        Attention().fit([Protein("long", "M" * 300)] * 15_000, [0, 1] * 7500, [0, 0, 1] * 5000)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError):
        unfitted().fit(PROTEINS, Y)
