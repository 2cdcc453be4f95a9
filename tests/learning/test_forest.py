import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import PredefinedSplit, cross_validate

from cellocate.errors import ModelError
from cellocate.learning.classifiers import trees
from cellocate.learning.classifiers.base import make_splits
from cellocate.learning.classifiers.forest import Forest


def noisy():
    return make_classification(1200, 30, n_informative=8, n_classes=3, flip_y=0.2, random_state=0)


@pytest.mark.parametrize(
    "load",
    [noisy, lambda: load_digits(return_X_y=True), lambda: load_breast_cancer(return_X_y=True)],
)
def test_votes_are_close_to_those_of_scikit_learns_forest(load):
    matrix, y = load()
    models = Forest(150), RandomForestClassifier(150, random_state=0)
    ours, peer = (x.fit(matrix[::2], y[::2]).predict_proba(matrix[1::2]) for x in models)
    assert np.mean(ours.argmax(1) == y[1::2]) > np.mean(peer.argmax(1) == y[1::2]) - 0.025
    assert np.abs(ours - peer).mean() < 0.045
    assert ours.max(1).mean() == pytest.approx(peer.max(1).mean(), abs=0.012)


@pytest.mark.parametrize("classes", [2, 4, 9])
def test_the_first_cut_is_the_best_by_gini(classes):
    # The bootstrap barely moves the shares of classes when each bin has hundreds of rows.
    generator = np.random.default_rng(classes)
    rows = np.arange(8000, dtype=np.uint32)
    bins = (rows % 8).astype(np.uint8)
    y = generator.integers(classes, size=8)[bins]
    targets = y[:, None] == np.arange(classes)
    purity = [
        sum((targets[side].sum(0) ** 2).sum() / side.sum() for side in (bins <= cut, bins > cut))
        for cut in range(7)
    ]
    seeds = generator.integers(2**64, size=15, dtype=np.uint64)
    roots, nodes, _ = trees.grow(bins[None], trees.packed(targets), y, rows, rows[:0].copy(), seeds)
    assert purity[np.bincount(nodes[roots, 1]).argmax()] == pytest.approx(max(purity))


def test_inner_scores_are_those_of_forests_trained_on_the_inner_folds():
    matrix, y = noisy()
    matrix = matrix.clip(-1, 1).round()  # every fold then has the same bins
    fitted = Forest((10, 60, 70)).fit(matrix, y)
    train, test, _ = make_splits(y)[3]
    alone = Forest(fitted.trees_).fit(matrix[train], y[train])
    assert fitted.trees_ > 10
    np.testing.assert_array_equal(alone.predict_proba(matrix[test]), fitted.inner_scores_[test])


def test_equal_rows_share_the_votes_among_their_labels():
    fitted = Forest(1000).fit(np.zeros((100, 3)), np.arange(100) < 25)
    np.testing.assert_allclose(fitted.predict_proba(np.zeros((1, 3))), [[0.75, 0.25]], atol=0.05)


def test_one_telling_column_is_found_among_constant_ones():
    matrix, y = np.zeros((400, 100)), np.arange(400) < 10
    matrix[:, 70] = y
    assert (Forest(50).fit(matrix, y).predict_proba(matrix)[:, 1] == y).all()


def test_counts_do_not_overflow_with_many_rows():
    matrix = (np.arange(100_000) % 10)[:, None]
    y = matrix[:, 0] == 9
    fitted = Forest(3).fit(matrix, y, groups=np.arange(100_000) // 50_000)
    assert len(fitted.nodes_) == 3 * 3
    assert fitted.score(matrix, y) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda nodes: nodes * [1, 1, 0],  # loops
        lambda nodes: np.where(nodes[:, :1] < 0, np.add(nodes, [0, 0, 9]), nodes),  # unknown kinds
        lambda nodes: nodes * [99, 1, 1],  # unknown columns
        lambda nodes: nodes[:50],
        lambda nodes: nodes[:, :2],
    ],
)
def test_damaged_trees_are_refused(damage):
    matrix, y = noisy()
    fitted = Forest(5).fit(matrix, y)
    fitted.nodes_ = damage(fitted.nodes_).astype(np.int32)
    with pytest.raises(ModelError, match="damaged"):
        fitted.predict(matrix)


def test_gauss_integrals_score_as_in_the_paper(shared_data):
    labels = pd.read_csv(shared_data / "wang2021/labels.tsv", sep="\t")
    matrix = pd.read_csv(shared_data / "wang2021/gauss.tsv.gz", sep="\t").drop(columns="id")
    folds, scoring = PredefinedSplit(labels["fold"]), ["accuracy", "f1_macro"]
    found = cross_validate(Forest(), matrix, labels["location"], cv=folds, scoring=scoring)
    assert 0.6016 - 0.02 < found["test_accuracy"].mean() < 0.64
    assert found["test_f1_macro"].mean() == pytest.approx(0.54, abs=0.02)
