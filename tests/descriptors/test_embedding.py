import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cellocate.descriptors import memo
from cellocate.descriptors.sequence.embedding import Embedding
from cellocate.encoder.runtime import Encoder
from cellocate.errors import InputError, OutputError
from cellocate.protein import Protein
from tests.tiny import random_protein

PROTEINS = [Protein(str(length), random_protein(length)) for length in (5, 50, 90)]


@pytest.fixture
def embedding(tiny_hub):
    return Embedding("tiny", layers=(1, 3), pools=("mean", "end"), residues=60)


def test_values_are_the_means_of_the_encoders_states(embedding, tiny_esm):
    encoder, matrix = Encoder(tiny_esm.checkpoint, (1, 3)), embedding.transform(PROTEINS)
    assert matrix.shape == (3, len(embedding.columns))
    for row, protein in zip(matrix, PROTEINS, strict=True):
        whole = protein.sequence
        states = encoder.embed(whole if len(whole) <= 60 else whole[:30] + whole[-30:])
        assert_allclose(row, np.r_[states.mean(0), states[-6:].mean(0)], atol=2e-3)


def test_a_later_run_embeds_only_what_changed(embedding, tmp_path, monkeypatch):
    with memo.remembering(tmp_path):
        expected = embedding.transform(PROTEINS)
    embed, calls = Encoder.embed, []
    monkeypatch.setattr(Encoder, "embed", lambda self, x: calls.append(x) or embed(self, x))
    with memo.remembering(tmp_path):
        assert_array_equal(embedding.transform(PROTEINS), expected)
        assert not calls
        embedding.set_params(residues=70).transform(PROTEINS)
        assert len(calls) == 1
        embedding.set_params(layers=2).transform(PROTEINS)
        assert len(calls) == 4


def test_a_damaged_cache_is_named(tmp_path):
    (tmp_path / memo.FILE).write_text("no database" * 100)
    with pytest.raises(OutputError, match="safe to delete"), memo.remembering(tmp_path):
        pass


@pytest.mark.parametrize("setting", [{"layers": 0}, {"pools": "max"}, {"residues": 5000}])
def test_bad_settings_are_named(embedding, setting):
    with pytest.raises(InputError, match=f"embedding.{next(iter(setting))}"):
        embedding.set_params(**setting).transform(PROTEINS)
