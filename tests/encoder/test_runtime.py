import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, EsmModel

import cellocate
from cellocate.encoder import esm, weights
from cellocate.encoder.gpu import TorchEncoder
from cellocate.encoder.runtime import Encoder
from cellocate.prediction import SHIPPED_MODELS, models
from tests.tiny import random_protein


def transformers_states(model, layers, sequence):
    outputs = []
    hooks = [
        model.encoder.layer[number - 1].register_forward_hook(lambda *x: outputs.append(x[2]))
        for number in layers
    ]
    tokens = torch.from_numpy(esm.tokenize(sequence))[None]
    with torch.no_grad():
        model(tokens, attention_mask=torch.ones_like(tokens))
    for hook in hooks:
        hook.remove()
    return np.hstack([torch.layer_norm(x, x.shape[-1:])[0, 1:-1] for x in outputs])


def relative_error(states, expected):
    """Against the spread between residues, which a few large, constant channels would hide."""
    return np.linalg.norm(states - expected) / np.linalg.norm(expected - expected.mean(0))


@pytest.mark.parametrize("length", [10, 97, esm.MAX_RESIDUES])
def test_the_tiny_encoder_equals_transformers(tiny_esm, tiny_hub, length):
    model = EsmModel.from_pretrained(tiny_esm.file.parent, add_pooling_layer=False)
    sequence = random_protein(length - 6) + "BJOUXZ"
    states = Encoder(tiny_esm.checkpoint, (1, 3)).embed(sequence)
    assert states.shape == (length, 128)
    assert relative_error(states, transformers_states(model, (1, 3), sequence)) < 0.04


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_the_real_encoder_equals_transformers(real_weights, examples, name):
    view = models.load(name).heads[-1].view
    real_weights(view.checkpoint)
    source = {"revision": view.checkpoint.revision}
    model = EsmModel.from_pretrained(view.checkpoint.repository, add_pooling_layer=False, **source)
    model.encoder.layer = model.encoder.layer[: max(view.layers)]
    sequence = next(cellocate.read(examples / "proteins.fasta")).sequence[:150]
    tokenizer = AutoTokenizer.from_pretrained(view.checkpoint.repository, **source)
    assert esm.tokenize(sequence + "BOUXZ").tolist() == tokenizer.encode(sequence + "BOUXZ")
    states = Encoder(view.checkpoint, view.layers).embed(sequence)
    assert relative_error(states, transformers_states(model, view.layers, sequence)) < 0.15


def test_helper_threads_change_no_digit(real_weights):
    view = models.load("fast").heads[0].view
    real_weights(view.checkpoint)
    alone, helped = (Encoder(view.checkpoint, view.layers, threads=n) for n in (1, 2))
    for sequence in map(random_protein, (7, 61, 255)):
        np.testing.assert_array_equal(helped.embed(sequence), alone.embed(sequence))


def test_the_training_encoder_equals_the_shipped_one(tiny_esm, tiny_hub):
    sequences = [random_protein(length, seed) for seed, length in enumerate([30, 50, 30])]
    shipped = Encoder(tiny_esm.checkpoint, (2, 4))
    encoder = TorchEncoder(tiny_esm.file, tiny_esm.checkpoint, (2, 4), "cpu")
    for sequence, states in zip(sequences, encoder.embed_many(sequences), strict=True):
        assert relative_error(states, shipped.embed(sequence)) < 0.03
        assert relative_error(states, encoder.embed(sequence)) < 0.01  # padding changes nothing


RUN_GRAPHS = """
import sys, numpy
from cellocate.encoder.runtime import open_session
inputs = {"tokens": numpy.load(sys.argv[1])}
for graph in sys.argv[2:]:
    numpy.save(graph + ".npy", open_session(graph).run(None, inputs)[0])
"""


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user"
)
def test_a_cpu_without_vnni_gives_the_same_states(tiny_esm, tiny_hub, tmp_path, monkeypatch):
    sequence = random_protein(60)
    np.save(tmp_path / "tokens.npy", esm.tokenize(sequence)[None])
    expected = Encoder(tiny_esm.checkpoint, (4,)).embed(sequence)
    shipped = weights.prepared_graph(tiny_esm.checkpoint, (4,), None)
    monkeypatch.setattr(esm, "WEIGHT_LIMIT", 127)
    monkeypatch.setenv("CELLOCATE_CACHE", str(tmp_path / "other"))
    full_range = weights.prepared_graph(tiny_esm.checkpoint, (4,), None)

    haswell = ["qemu-x86_64", "-cpu", "Haswell", sys.executable]
    arguments = ["-c", RUN_GRAPHS, tmp_path / "tokens.npy", shipped, full_range]
    subprocess.run(haswell + arguments, check=True, capture_output=True)
    ours, saturated = (np.load(f"{graph}.npy")[0, 1:-1] for graph in (shipped, full_range))
    assert relative_error(ours, expected) < 0.02
    assert relative_error(saturated, expected) > 0.05  # so this CPU does have the fault
