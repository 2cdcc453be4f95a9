"""What holds for both learned descriptors."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from cellocate.backbone import Backbone
from cellocate.descriptors import memo
from cellocate.descriptors.base import EmptyValuesWarning
from cellocate.descriptors.structure.cnn import Cnn
from cellocate.descriptors.structure.graph import Graph
from cellocate.errors import InputError, MissingExtraError, ModelError
from cellocate.learning import stored
from cellocate.protein import AMINO_ACIDS, Protein
from tests.descriptors.chains import HELIX, from_angles, moved, protein, random_chain, trace

TRAIN, TEST = slice(32), slice(32, None)
QUICK = {"cnn": Cnn(epochs=4, tuning_epochs=8, batch_size=8), "graph": Graph(batch_size=8)}


@pytest.fixture(scope="module")
def task():
    """Chains made of one half of the alphabet or the other. The first label does not sort first."""
    generator = np.random.default_rng(0)
    shapes = [random_chain(n, seed=n).atoms for n in (40, 50, 60)]
    proteins = []
    for number in range(44):
        atoms, letters = shapes[number % 3], AMINO_ACIDS[number % 2 :: 2]
        residues = "".join(generator.choice(list(letters), len(atoms)))
        proteins.append(protein(Backbone(residues, atoms)))
    return proteins, np.array(["nucleus", "cytosol"] * 22)


@pytest.fixture(scope="module", params=QUICK)
def fitted(request, task):
    proteins, y = task
    return clone(QUICK[request.param]).fit(proteins[TRAIN], y[TRAIN])


@pytest.fixture(params=QUICK)
def unfitted(request):
    return clone(QUICK[request.param]).set_params(epochs=1, batch_size=16)


def test_it_classifies_new_chains_by_its_own_head(fitted, task):
    proteins, y = task
    features = fitted.transform(proteins[TEST])
    assert features.shape == (12, {"cnn": 1000, "graph": 84}[fitted.name])
    scores = fitted.classify(features)
    assert_allclose(scores.sum(1), 1)
    assert_array_equal(np.unique(y)[scores.argmax(1)], y[TEST])


def test_each_of_several_labels_has_its_own_probability(fitted, task):
    proteins, y = task
    labels = np.column_stack([y == "nucleus", y == "cytosol", y == "nucleus"]).astype(int)
    descriptor = clone(fitted).fit(proteins[TRAIN], labels[TRAIN])
    assert_array_equal(
        descriptor.classify(descriptor.transform(proteins[TEST])) > 0.5, labels[TEST]
    )


@pytest.mark.parametrize("chain", [random_chain(200, 1), from_angles([(-70, -50)] * 50)])
def test_rotation_and_translation_change_nothing(fitted, chain):
    before, *after = fitted.transform(map(protein, [chain, *(moved(chain, n) for n in range(4))]))
    assert_array_equal(after, [before] * 4)
    assert np.isfinite(before).all()


def test_a_stored_one_gives_the_same_values_and_a_damaged_one_an_error(fitted, task):
    files = {}
    again = stored.restore(stored.dump(fitted, files), files.get, {})
    features = fitted.transform(task[0][:3])
    assert_array_equal(again.transform(task[0][:3]), features)
    assert_array_equal(again.classify(features), fitted.classify(features))
    for name, array in fitted.arrays_.items():
        again.arrays_ = fitted.arrays_ | {name: array[..., 1:]}
        with pytest.raises(ModelError, match="damaged"):
            again.transform(task[0][:1])


def test_describing_imports_no_pytorch(fitted, task):
    script = (
        "import pickle, sys; descriptor, proteins = pickle.load(sys.stdin.buffer);"
        "print(descriptor.classify(descriptor.transform(proteins)).shape, 'torch' in sys.modules)"
    )
    given = pickle.dumps((fitted, task[0][:2]))
    output = subprocess.check_output([sys.executable, "-c", script], input=given)
    assert output.strip() == b"(2, 2) False"


def test_the_seed_alone_decides_even_in_threads(unfitted, task):
    def features(seed):
        return clone(unfitted).set_params(seed=seed).fit_transform(task[0][:16], task[1][:16])

    state = torch.get_rng_state()
    alone = features(0)
    with ThreadPoolExecutor(3) as pool:
        first, other, second = pool.map(features, (0, 1, 0))
    assert_array_equal([first, second], [alone, alone])
    assert not np.allclose(other, alone)
    assert torch.equal(torch.get_rng_state(), state)


def test_remembered_inputs_give_the_same_values(fitted, task, tmp_path):
    expected = fitted.transform(task[0][:3])
    for _ in ("written", "read"):
        with memo.remembering(tmp_path):
            assert_array_equal(fitted.transform(task[0][:3]), expected)


def test_proteins_without_values_are_left_out_of_training(unfitted, task):
    proteins, y = task[0][:8], task[1][:8]
    expected = unfitted.fit_transform(proteins, y)
    with pytest.warns(EmptyValuesWarning, match="needs a structure"):
        found = unfitted.fit_transform([Protein("bare", "MKT"), *proteins], ["cytosol", *y])
    assert np.isnan(found[0]).all()
    assert_array_equal(found[1:], expected)


def test_chains_that_lack_what_it_reads_get_a_note(fitted):
    helix = from_angles([HELIX] * 30)
    lacking = {"cnn": trace(helix.ca), "graph": from_angles([(-150, 160)] * 30)}[fitted.name]
    for chain in lacking, Backbone("X" * 30, helix.atoms):
        values, (note,) = fitted.describe(protein(chain))
        assert values is None
        assert note.startswith("needs")


def test_misuse_is_explained(unfitted, task, monkeypatch):
    proteins, y = task
    with pytest.raises(InputError, match="--model"):
        unfitted.default()
    with pytest.raises(NotFittedError):
        unfitted.transform(proteins)
    for labels in None, y[1:]:
        with pytest.raises(InputError, match="one for each protein"):
            unfitted.fit(proteins, labels)
    with pytest.raises(InputError, match="found 0 among 2"):
        unfitted.fit([Protein("a", "MKT"), Protein("b", "MKT")], y[:2])
    for setting, message in (
        ({"epochs": 0}, "epochs must be a whole number"),
        ({"device": "gpu"}, "unknown device"),
        ({"device": "cuda:99"}, "PyTorch finds"),
    ):
        with pytest.raises(InputError, match=message):
            clone(unfitted).set_params(**setting).fit(proteins, y)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r"\[torch\]"):
        unfitted.fit(proteins, y)
