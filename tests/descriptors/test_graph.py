import tracemalloc
from itertools import combinations_with_replacement

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.preprocessing import minmax_scale

from cellocate.descriptors.networks import graph_attention, graph_training
from cellocate.descriptors.networks.trainer import Trainer
from cellocate.descriptors.networks.window_graph import window_graph
from cellocate.descriptors.structure.surface import ORDER, PROPERTIES
from cellocate.errors import UnsuitableError
from tests.descriptors.chains import HELIX, from_angles, random_chain, trace

CHAINS = [random_chain(150, 1), from_angles([HELIX] * 10), random_chain(60, 2)]


@pytest.fixture
def layer():
    generator = np.random.default_rng(0)
    shapes = graph_attention.ARRAYS.items()
    return {name: generator.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes}


@pytest.fixture
def on_device():
    trainer = Trainer(np.eye(3), False, torch.device("cpu"), seed=0)
    return graph_training.Graphs(list(map(window_graph, CHAINS)), trainer)


def neighbours_of(graph):
    return np.split(graph.neighbours, graph.degrees.cumsum()[:-1])


def test_the_graph_equals_its_definition():
    chain = CHAINS[0]
    windows = [
        np.r_[a : a + 10, b : b + 10]
        for a, b in combinations_with_replacement(range(0, 141, 5), 2)
        if cdist(chain.ca[a : a + 10], chain.ca[b : b + 10]).mean() < 10
    ]
    letters = np.array(list(chain.residues))[windows]
    shares = (letters[..., None] == list(ORDER)).mean(1)
    centres = chain.ca[windows].mean(1)
    graph = window_graph(chain)
    assert_allclose(graph.nodes, minmax_scale(np.c_[shares, shares @ PROPERTIES.T]), atol=1e-6)
    for found, near in zip(neighbours_of(graph), cdist(centres, centres) <= 10, strict=True):
        assert_array_equal(found, np.flatnonzero(near))


def test_the_layer_equals_its_formula_link_by_link(layer):
    graph = window_graph(CHAINS[0])
    weights, states = np.vstack([layer["sender"], layer["receiver"]]), graph.nodes
    for _ in range(3):
        updated = []
        for own, around in zip(states, neighbours_of(graph), strict=True):
            out = np.array([np.r_[states[j], own] @ weights + layer["bias"] for j in around])
            scores = np.where(out[:, -1] > 0, 1, 0.2) * out[:, -1]
            updated.append(softmax(scores) @ out[:, :-1].clip(0))
        states = np.array(updated)
    expected = np.r_[states.max(0), states.mean(0)]
    assert_allclose(graph_attention.features(graph, layer), expected, atol=1e-4)


def test_numpy_equals_pytorch_when_all_neighbours_are_heard(layer, on_device):
    rows = np.array([2, 0, 1, 2])
    tensors = {name: torch.from_numpy(array) for name, array in layer.items()}
    found = graph_training.features(on_device.batch(rows, heard=40), tensors)
    expected = [graph_attention.features(window_graph(CHAINS[row]), layer) for row in rows]
    assert_allclose(found, expected, atol=1e-4)


def test_samples_hold_distinct_neighbours_and_in_time_all_of_them(on_device):
    everyone = neighbours_of(window_graph(CHAINS[0]))
    assert max(map(len, everyone)) > 3
    seen = [set() for _ in everyone]
    for _ in range(60):
        batch = on_device.batch(np.array([0]), heard=3)
        for node, around in enumerate(everyone):
            sample = batch.neighbours[node][~batch.unused[node]].tolist()
            assert len(set(sample)) == len(sample) == min(3, len(around))
            seen[node].update(sample)
    assert seen == [set(around) for around in everyone]


@pytest.mark.parametrize("length", [500, 2000])
def test_overlapping_atoms_are_refused_before_their_links_are_listed(length):
    chain = trace(np.zeros((length, 3)))
    window_graph(CHAINS[1])  # compiles
    tracemalloc.start()
    with pytest.raises(UnsuitableError, match="closer together"):
        window_graph(chain)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
