import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from cellocate.descriptors.networks import cnn_training, convolution
from cellocate.descriptors.networks.histograms import (
    SHAPES,
    angle_image,
    distance_image,
    histograms,
)
from cellocate.descriptors.networks.trainer import Trainer, to_arrays
from cellocate.descriptors.structure.cnn import Cnn
from cellocate.protein import AMINO_ACIDS
from tests.descriptors.chains import from_angles, protein, random_chain

BLUR = [0.107, 0.786, 0.107]
CHAINS = [random_chain(30 + 5 * seed, seed) for seed in range(6)]


def test_angles_are_counted_by_type_and_blurred_around_the_circle():
    image = angle_image(from_angles([(-64, 175)] * 7, "WAAACXW"))
    expected = np.zeros((19, 19, 20))
    for letter, count in ("A", 3), ("C", 1):  # the ends have one angle only
        blurred = count * np.outer(BLUR, [*BLUR, BLUR[1]])
        expected[5:8, [17, 0, 1, 18], AMINO_ACIDS.index(letter)] = blurred
    assert_allclose(image, expected, atol=1e-6)


def test_distances_equal_a_plain_count():
    chain = random_chain(90)
    types = [AMINO_ACIDS.index(letter) for letter in chain.residues]
    counts = np.zeros((20, 20, 8))
    for i, j, distance in zip(*np.triu_indices(90, 1), pdist(chain.ca), strict=True):
        nearest = np.abs(np.arange(5, 45, 5) - distance).argmin()
        for a, b in {(types[i], types[j]), (types[j], types[i])}:
            counts[a, b, nearest] += 1
    expected = np.apply_along_axis(np.convolve, 2, counts, BLUR, "same")
    assert_allclose(distance_image(chain), expected, rtol=1e-6)


@pytest.mark.parametrize(("index", "name"), list(enumerate(SHAPES)))
def test_numpy_equals_pytorch_with_its_batch_norms(index, name, monkeypatch):
    monkeypatch.setitem(cnn_training._DROPOUT, name, 0)
    monkeypatch.setattr(cnn_training, "_CHUNK", 4)
    images = np.stack([histograms(chain)[index] for chain in CHAINS])
    trainer = Trainer(np.eye(6), False, torch.device("cpu"), seed=0)
    tower = cnn_training.Tower(name, images.copy(), trainer)
    for parameter in tower.parameters:  # so that gains and biases matter, some below 0
        parameter.data += trainer.uniform(*parameter.shape) * 3 - 1.5
    last, head = tower.last, tower.head
    expected = tower.logits(torch.arange(6)).detach()
    tower.prepare_tuning()
    tower.last = last
    tower.finish()
    arrays = to_arrays(tower.frozen | {"head": head[0], "bias": head[1]})
    features = np.stack([convolution.features(name, image, arrays) for image in images])
    assert_allclose(features @ arrays["head"] + arrays["bias"], expected, atol=5e-3)


def test_tuning_changes_the_last_block_only():
    short, long = (
        Cnn(epochs=1, tuning_epochs=n).fit(map(protein, CHAINS), [0, 1] * 3).arrays_ for n in (1, 3)
    )
    for name in short:
        if name.startswith("head") or name.endswith("3"):
            assert not np.array_equal(short[name], long[name]), name
        else:
            assert_array_equal(short[name], long[name])
