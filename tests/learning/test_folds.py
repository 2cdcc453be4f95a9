import numpy as np
import pytest

from cellocate.errors import InputError
from cellocate.learning.folds import encode_labels, make_folds


def counts_by_fold(y, folds):
    return np.array([encode_labels(y)[1][folds == fold].sum(0) for fold in np.unique(folds)])


@pytest.mark.parametrize("seed", range(10))
def test_without_groups_classes_and_sizes_differ_by_at_most_one(seed):
    generator = np.random.default_rng(seed)
    y = generator.choice(list("abcd"), generator.integers(20, 300), p=[0.6, 0.3, 0.08, 0.02])
    counts = counts_by_fold(y, make_folds(y, count=7, seed=seed))
    assert len(counts) == 7
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(1)) <= 1


def test_groups_stay_whole_and_classes_balanced():
    generator = np.random.default_rng(0)
    groups = np.repeat(np.arange(600), generator.geometric(0.25, 600))
    y = generator.choice(4, 600, p=[0.5, 0.3, 0.15, 0.05])[groups]
    folds = make_folds(y, [f"cluster {group}" for group in groups], count=10)
    assert len(set(zip(groups, folds, strict=True))) == 600
    counts = counts_by_fold(y, folds)
    assert np.ptp(counts[:, :3], axis=0).max() <= 2
    assert counts.min() > 0


def test_a_rare_label_is_spread_among_common_ones():
    y = np.random.default_rng(0).random((1000, 4)) < [0.5, 0.3, 0.1, 0.015]
    counts = counts_by_fold(y, folds := make_folds(y))
    assert np.ptp(counts[:, 3]) <= 1
    assert np.ptp(counts, axis=0).max() <= 4
    assert np.ptp(np.bincount(folds)) <= 12


def test_a_giant_group_has_a_fold_to_itself():
    groups = np.maximum(np.arange(30_000), 19_999)
    folds = make_folds(np.arange(30_000) % 3, groups)
    assert sorted(np.bincount(folds)) == [2_500] * 4 + [20_000]


def test_fewer_groups_than_folds_give_fewer_folds():
    assert sorted(make_folds(list("aabbcc"), [0, 0, 1, 1, 2, 2], count=10)) == [0, 0, 1, 1, 2, 2]


def test_the_seed_decides():
    y = np.arange(100) % 2
    assert np.array_equal(make_folds(y, seed=1), make_folds(y, seed=1))
    assert not np.array_equal(make_folds(y, seed=1), make_folds(y, seed=2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], None, 1), "at least 2 folds"),
        (([0, 1], [0]), "2 labelled rows, but 1"),
        (([0, np.nan],), "none missing"),
        ((["a", None],), "none missing"),
        ((np.array(["a", np.nan], object),), "none missing"),
        (([[0, 2], [1, 0]],), "0 and 1"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        make_folds(*arguments)
