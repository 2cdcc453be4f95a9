"""What every classifier promises."""

import json

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from cellocate.errors import InputError
from cellocate.learning import stored
from cellocate.learning.classifiers.base import Split, make_splits
from cellocate.learning.classifiers.forest import Forest
from cellocate.learning.classifiers.multi_kernel import MultiKernelSVM
from cellocate.learning.classifiers.svm import SVM
from cellocate.learning.classifiers.tuning import macro_f1
from cellocate.learning.classifiers.voting_svm import VotingSVM
from cellocate.learning.selection import Stepwise

CLASSIFIERS = {
    "svm": SVM(c=(1, 10), gamma=(0.1, 1, 30)),
    "forest": Forest(trees=(20, 40)),
    "multi-kernel": MultiKernelSVM(c=(1, 10), beta=(0, 0.5, 1), sigma=(0.3, 1)),
    "voting-svm": VotingSVM(c=(1, 10), gamma=(0.1, 1), w=1),
}
CASES = [
    (name, task)
    for name in CLASSIFIERS
    for task in ("two classes", "five classes", "multi-label")
    if name != "voting-svm" or task == "two classes"
]
each_classifier = pytest.mark.parametrize("name", CLASSIFIERS)
each_case = pytest.mark.parametrize(("name", "task"), CASES)


def halves(matrix):
    return tuple(np.array_split(matrix, 2, axis=1))


def problem(task="two classes", rows=200):
    generator = np.random.default_rng(0)
    noise = generator.normal(size=(rows, 10))
    if task == "multi-label":
        y = (generator.random((rows, 5)) < 0.35).astype(int)
        return noise + 3 * np.tile(y, 2), y
    which = generator.integers(2 if task == "two classes" else 5, size=rows)
    return noise + 3 * np.tile(np.eye(5)[which], 2), np.array(list("edcba"), object)[which]


@each_case
def test_it_learns_in_a_pipeline_under_cross_validation(name, task):
    pipeline = make_pipeline(Stepwise(), FunctionTransformer(halves), CLASSIFIERS[name])
    assert cross_val_score(pipeline, *problem(task), cv=3, scoring="f1_macro").mean() > 0.88


@each_case
def test_scores_are_probabilities_that_survive_storage_and_ignore_other_rows(name, task):
    matrix, y = problem(task)
    fitted = clone(CLASSIFIERS[name]).fit(halves(matrix[:150]), y[:150])
    scores = fitted.predict_proba(halves(matrix))
    for values in (scores, fitted.inner_scores_):
        assert ((values >= 0) & (values <= 1)).all()
        assert np.allclose(values.sum(1), 1) == (task != "multi-label")
    np.testing.assert_allclose(fitted.predict_proba(halves(matrix[-1:])), scores[-1:], atol=1e-12)
    assert fitted.predict_proba(halves(matrix[:0])).shape == (0, scores.shape[1])

    text = json.dumps(stored.dump(fitted, files := {}))
    reloaded = stored.restore(json.loads(text), files.__getitem__)
    np.testing.assert_array_equal(reloaded.predict_proba(halves(matrix)), scores)
    np.testing.assert_array_equal(reloaded.predict(halves(matrix)), fitted.predict(halves(matrix)))
    again = clone(fitted).fit(halves(matrix[:150]), y[:150])
    np.testing.assert_array_equal(again.predict_proba(halves(matrix)), scores)


def test_a_selection_survives_storage():
    matrix, y = problem()
    fitted = Stepwise().fit(matrix, y)
    reloaded = stored.restore(stored.dump(fitted, files := {}), files.__getitem__)
    np.testing.assert_array_equal(reloaded.transform(matrix), fitted.transform(matrix))


@each_classifier
def test_shuffled_labels_score_at_chance(name):
    matrix, y = problem(rows=600)
    y = np.random.default_rng(1).permutation(y)
    fitted = clone(CLASSIFIERS[name]).fit(halves(matrix[:300]), y[:300])
    assert 0.41 < fitted.score(halves(matrix[300:]), y[300:]) < 0.59
    assert np.mean(fitted.classes_[fitted.inner_scores_.argmax(1)] == y[:300]) < 0.61


@each_classifier
def test_groups_keep_copies_out_of_the_inner_scores(name):
    generator = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 3)
    matrix, y = generator.normal(size=(100, 10))[groups], groups % 2
    leaky, honest = (clone(CLASSIFIERS[name]).fit(halves(matrix), y, x) for x in (None, groups))
    assert np.mean(leaky.inner_scores_.argmax(1) == y) > 0.85
    assert np.mean(honest.inner_scores_.argmax(1) == y) < 0.67


@each_classifier
def test_splits_may_bring_their_own_features(name):
    matrix, y = problem()
    generator = np.random.default_rng(1)
    splits = make_splits(y)
    splits[2] = splits[2]._replace(features=halves(generator.normal(size=(200, 4))))
    fitted = clone(CLASSIFIERS[name]).fit(halves(matrix), y, splits=splits)
    right = fitted.classes_[fitted.inner_scores_.argmax(1)] == y
    assert right[splits[2].test].mean() < 0.75
    assert right[splits[2].train].mean() > 0.9
    assert fitted.score(halves(matrix), y) > 0.9


@each_case
def test_a_class_of_one_protein_and_constant_columns(name, task):
    matrix, y = problem(task, rows=40)
    if task == "multi-label":
        y[:, 0], y[:, 1], y[:, 2] = np.arange(40) == 0, 0, 1
    else:
        y[y == "e"], y[0] = "d", "e"
    for features in (matrix, np.ones_like(matrix)):
        fitted = clone(CLASSIFIERS[name]).fit(halves(features), y)
        assert np.isfinite(fitted.inner_scores_).all()
        assert np.isfinite(fitted.predict_proba(halves(matrix))).all()


@each_classifier
def test_two_proteins_are_enough_not_to_fail(name):
    fitted = clone(CLASSIFIERS[name]).fit(halves(np.eye(2)), ["a", "b"])
    assert np.allclose(fitted.predict_proba(halves(np.eye(2))).sum(1), 1)


def test_bad_input_is_refused():
    matrix, y = problem(rows=20)
    rows = np.arange(20)
    for message, arguments in {
        "at least two classes": (matrix, ["a"] * 20),
        "expected 20 rows": (matrix[1:], y),
        "row 4 of the features": (np.where(rows[:, None] == 3, np.nan, matrix), y),
        "must be a matrix": (matrix[:, 0], y),
        "not homologues": (matrix, y, np.zeros(20)),
        "each row exactly once": (matrix, y, None, [Split(rows[:10], rows[10:])]),
        "none that it tests": (matrix, y, None, [Split(rows, rows)]),
    }.items():
        with pytest.raises(InputError, match=message):
            SVM().fit(*arguments)
    with pytest.raises(InputError, match=r"trained on \[10\] columns, not \[9\]"):
        SVM().fit(matrix, y).predict(matrix[:, 1:])


@pytest.mark.parametrize(
    "classifier",
    [
        SVM(c=0),
        SVM(gamma=()),
        SVM(c="high"),
        MultiKernelSVM(beta=2),
        VotingSVM(w=np.nan),
        Forest(trees=2.5),
        Forest(trees=10**9),
        Forest(seed=-1),
    ],
)
def test_bad_settings_are_refused(classifier):
    matrix, y = problem(rows=20)
    with pytest.raises(InputError, match="must be"):
        classifier.fit(halves(matrix), y)


def test_macro_f1_equals_scikit_learns():
    generator = np.random.default_rng(0)
    scores, y = generator.random((200, 4)).round(1), generator.integers(4, size=200)
    targets = y[:, None] == np.arange(4)
    expected = f1_score(y, scores.argmax(1), average="macro")
    assert macro_f1(scores, targets, multilabel=False) == pytest.approx(expected)
    curves = map(precision_recall_curve, targets.T, scores.T)
    expected = np.mean([np.max(2 * p * r / (p + r + 1e-12)) for p, r, _ in curves])
    assert macro_f1(scores, targets, multilabel=True) == pytest.approx(expected)
