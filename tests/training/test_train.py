import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from safetensors.torch import save

import cellocate
from benchmarks import cross_validation, held_out
from cellocate.compartments import CLASSES, COMPARTMENTS, LOCATIONS, SIGNALS
from cellocate.encoder.runtime import Encoder
from cellocate.encoder.view import View
from cellocate.encoder.windows import Windows
from cellocate.learning import model_file
from cellocate.learning.fitting import Recipe
from tests.tiny import SHAPE, random_protein
from training import data, encoding, options
from training.designs import MODELS
from training.heads import Design, Heads
from training.train import assemble, train

SIZE = 100


@pytest.fixture
def design(tiny_esm, tiny_hub):
    return Design(View(tiny_esm.checkpoint, (1,), Windows(12, 8)), Recipe(SHAPE, epochs=4))


def random_dataset(first_partition_seed=0):
    """Only the sequences and labels of partition 0 depend on the seed."""
    partitions = np.arange(SIZE) % 5
    seeds = np.arange(SIZE) + SIZE * first_partition_seed * (partitions == 0)
    generators = list(map(np.random.default_rng, seeds))
    lengths = np.where(seeds < SIZE, 50, 45)
    sequences = list(map(random_protein, lengths, seeds))
    return data.Dataset(
        pd.DataFrame({"Partition": partitions, "Sequence": sequences}),
        pd.DataFrame([x.integers(2, size=len(CLASSES)) for x in generators], None, CLASSES, "f4"),
        [
            x.integers(len(SIGNALS) + 1, size=n, dtype=np.int8)
            for x, n in zip(generators, lengths, strict=True)
        ],
    )


def test_a_folds_model_owes_nothing_to_its_test_partition(design, tmp_path, monkeypatch):
    monkeypatch.setattr("training.heads.to_onnx", lambda head: save(head.state_dict()))  # quicker
    files = []
    for seed in (0, 1):
        train({"m": (design,)}, random_dataset(seed), tmp_path, "cpu", tmp_path / "shipped")
        files.append([options.fold_model(tmp_path, "m", fold).read_bytes() for fold in (0, 1)])
    assert files[0][0] == files[1][0]
    assert files[0][1] != files[1][1]


def test_cross_validation_scores_the_calls_that_predict_makes(design, tmp_path, monkeypatch):
    monkeypatch.setattr(data, "PARTITIONS", (0,))
    monkeypatch.setitem(MODELS, "m", (design,))
    dataset, file = random_dataset(), options.fold_model(tmp_path, "m", 0)
    heads = Heads(design, dataset, tmp_path, "cpu")
    model_file.save(assemble([heads], dataset, (1, 2, 3, 4)), file)
    rows = dataset.rows((0,))
    shipped = cellocate.predict(dataset.table["Sequence"][rows], model=file)
    rerun, stored = (how(dataset, tmp_path, "m") for how in (held_out.score, held_out.stored))
    calls = cross_validation.calls_of(held_out.HeldOut(*(array[rows] for array in rerun)))
    assert calls[:, LOCATIONS].tolist() == [
        [x in y for x in COMPARTMENTS] for y in shipped.locations
    ]
    assert calls[:, -1].tolist() == shipped["membrane"].tolist()
    assert_allclose(rerun.probabilities[rows, LOCATIONS], shipped[list(COMPARTMENTS)])
    assert_allclose(stored.probabilities[rows], rerun.probabilities[rows], atol=2e-3)


def test_interrupted_embedding_goes_on_where_it_was(design, tmp_path, monkeypatch):
    dataset = random_dataset()
    expected = encoding.encode(dataset, design.view, tmp_path / "unbroken", "cpu").states
    embed, calls = Encoder.embed, []

    def embed_until_interrupted(encoder, sequence):
        calls.append(sequence)
        if len(calls) == 150:
            raise KeyboardInterrupt
        return embed(encoder, sequence)

    monkeypatch.setattr(Encoder, "embed", embed_until_interrupted)
    monkeypatch.setattr(encoding, "_PROTEINS_PER_CHECKPOINT", 16)
    monkeypatch.setattr(encoding, "available_cpus", lambda: 1)
    with pytest.raises(KeyboardInterrupt):
        encoding.encode(dataset, design.view, tmp_path, "cpu")
    assert torch.equal(encoding.encode(dataset, design.view, tmp_path, "cpu").states, expected)
    assert len(calls) <= 2 * SIZE + 16


def test_a_signal_is_absent_only_where_that_is_known(tmp_path):
    table = pd.DataFrame(0, range(3), [*COMPARTMENTS.values(), "Membrane"]).assign(
        ACC=["annotated", "secreted", "nuclear"],
        Kingdom="Fungi",
        Partition=0,
        Sequence=random_protein(40),
        Extracellular=[1, 1, 0],
        Nucleus=[0, 0, 1],
    )
    table.to_csv(tmp_path / data.PROTEINS_FILE)
    signals = {"ACC": ["annotated"], "Types": ["SP_GPI"], "Annot": ["1" * 5 + "9" * 35]}
    pd.DataFrame(signals).to_csv(tmp_path / data.SIGNALS_FILE, sep="\t")
    dataset = data.load(tmp_path)
    np.testing.assert_equal(dataset.targets["signal_peptide"].tolist(), [1, np.nan, 0])
    np.testing.assert_equal(dataset.targets["nuclear_localization"].tolist(), [0, 0, np.nan])
    assert dataset.residue_labels[0].tolist() == [1] * 5 + [0] * 5 + [9] * 30
    assert set(dataset.residue_labels[1]) == {-1}


def test_a_piece_keeps_its_location_but_only_the_signals_it_holds():
    sequence, labels = random_protein(300), np.repeat(np.int8([1, 0]), [20, 280])
    targets = pd.DataFrame(0.0, range(50), CLASSES).assign(extracellular=1.0, signal_peptide=1.0)
    whole = data.Dataset(pd.DataFrame({"Sequence": [sequence] * 50}), targets, [labels] * 50)
    pieces = whole.truncated()
    starts = np.array([sequence.index(piece) for piece in pieces.sequences])
    expected = np.select([starts == 0, starts >= 20], [1, 0], np.nan)
    assert {0, 1} <= set(expected)
    np.testing.assert_equal(pieces.targets["signal_peptide"].to_numpy(), expected)
    assert pieces.targets["extracellular"].all()
