import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cellocate.descriptors.sequence import homology
from cellocate.descriptors.sequence.homology import Homology
from cellocate.errors import InputError, ModelError
from cellocate.learning import stored
from cellocate.protein import Protein
from tests.families import mutate, protein

FAMILY = np.repeat(np.arange(8), 3)
PROTEINS = [Protein(f"p{i}", mutate(protein(int(f), 150), 0.8, i)) for i, f in enumerate(FAMILY)]
Y = np.where(FAMILY % 2, "odd", "even")


def test_homologues_vote_and_strangers_get_nothing():
    fitted = Homology().fit(PROTEINS, Y)
    assert fitted.columns[19:] == [
        f"homology_{name}" for name in ("composition_Y", "class_even", "class_odd")
    ]
    queries = [mutate(protein(3, 150), 0.6), protein("stranger"), "AAAC"]
    values = fitted.transform(Protein("q", sequence) for sequence in queries)
    np.testing.assert_allclose(values[:, 20:], [[0, 1], [0, 0], [0, 0]], atol=0.01)
    assert values[2, :2].tolist() == [0.75, 0.25]


def test_several_labels_a_protein():
    values = Homology().fit(PROTEINS, np.c_[FAMILY < 2, FAMILY < 1, FAMILY > 1]).transform(PROTEINS)
    assert values[[0, 3, 6], 20:].round(2).tolist() == [[1, 1, 0], [1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize("groups", [FAMILY, None])
def test_training_rows_leave_their_own_cluster_out(groups):
    assert Homology().fit_transform(PROTEINS, Y, groups)[:, 20:].max() < 0.1


def test_a_row_is_what_training_without_its_group_gives():
    groups = np.arange(len(Y)) % 3
    together = Homology().fit_transform(PROTEINS, Y, groups)
    others = np.flatnonzero(groups)
    apart = Homology().fit([PROTEINS[i] for i in others], Y[others]).transform(PROTEINS[::3])
    assert apart[:, 20:].max(axis=1).min() > 0.9
    np.testing.assert_allclose(together[::3], apart)


def test_folds_share_alignments_but_no_labels(monkeypatch):
    monkeypatch.setattr(homology, "_latest", homology._Library())
    fresh = Homology().fit(PROTEINS[6:], Y[6:]).transform(PROTEINS)
    Homology().fit(PROTEINS, Y).transform(PROTEINS)
    monkeypatch.setattr(homology, "align", None)
    assert_array_equal(Homology().fit(PROTEINS[6:], Y[6:]).transform(PROTEINS), fresh)
    assert fresh[:6, 20:].max() < 0.1


def test_a_model_records_whether_it_had_profiles():
    profiled = [replace(p, profile=np.zeros((150, 20), np.int8)) for p in PROTEINS]
    fitted = Homology().fit(profiled, Y)
    assert fitted.describe(profiled[0]).values[20:40].tolist() == [0.5] * 20
    values, notes = fitted.describe(PROTEINS[0])
    assert len(values) == len(fitted.columns) == 42
    assert notes == ("the model was trained with profiles, and this protein has none",)
    assert len(Homology().fit(PROTEINS, Y).describe(profiled[0]).values) == 22


def test_a_stored_model_gives_the_same_values(monkeypatch):
    fitted = Homology().fit(PROTEINS, Y)
    expected = fitted.transform(PROTEINS)
    saved = stored.dump(fitted, files := {})
    monkeypatch.setattr(homology, "_latest", homology._Library())
    for copy in (stored.restore(saved, files.get), pickle.loads(pickle.dumps(fitted))):
        assert_array_equal(copy.transform(PROTEINS), expected)
    damaged = stored.restore(saved, files.get)
    damaged.members_ = damaged.members_[1:]
    with pytest.raises(ModelError, match="damaged"):
        damaged.describe(PROTEINS[0])


def test_it_needs_labels():
    with pytest.raises(InputError, match="--model"):
        Homology.default()
    with pytest.raises(InputError, match="a label for each"):
        Homology().fit(PROTEINS)
