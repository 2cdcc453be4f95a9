import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from cellocate.errors import InputError
from cellocate.learning.classifiers.base import make_splits
from cellocate.learning.classifiers.ensemble import Votes, mcc, out_of_fold_scores, partition
from cellocate.learning.classifiers.voting_svm import VotingSVM


def problem(positives=14, negatives=56):
    generator = np.random.default_rng(0)
    positive = generator.permutation(positives + negatives) < positives
    return generator.normal(size=(len(positive), 6)) + 0.7 * positive[:, None], positive


def by_libsvm(matrix, positive, members, rows, c, gamma, w):
    peer = SVC(C=c, gamma=gamma, class_weight={True: w}, tol=1e-5)
    values = [peer.fit(matrix[x], positive[x]).decision_function(matrix[rows]) for x in members]
    return np.column_stack(values)


def assert_same_votes(votes, decisions):
    np.testing.assert_allclose(votes.mean_decision, decisions.mean(1), atol=5e-3)
    clear = np.abs(decisions).min(1) > 5e-3
    assert clear.mean() > 0.8
    np.testing.assert_array_equal(votes.share[clear], (decisions > 0).mean(1)[clear])


@pytest.mark.parametrize(
    ("positives", "negatives", "sizes"),
    [
        (124, 1200, [124] * 9 + [84]),
        (118, 1200, [120] * 10),
        (10, 25, [10, 10, 5]),
        (10, 24, [12, 12]),
        (10, 30, [10, 10, 10]),
        (10, 3, [3]),
    ],
)
def test_each_negative_is_in_one_member_with_all_the_positives(positives, negatives, sizes):
    _, positive = problem(positives, negatives)
    members = partition(positive)
    assert [len(rows) - positives for rows in members] == sizes
    np.testing.assert_array_equal(
        np.bincount(np.concatenate(members)), np.where(positive, len(sizes), 1)
    )
    assert len(sizes) == 1 or set(members[0]) != set(partition(positive, seed=1)[0])


def test_the_majority_decides_and_the_mean_breaks_a_tie():
    decisions = np.array([[1, 1, -2, -2], [2, 2, -1, -1], [1, 1, 1, -9], [-1, -1, -1, 9]])
    assert (Votes.of(decisions).score > 0.5).tolist() == [False, True, True, False]


@pytest.mark.parametrize("standardize", [False, True])
def test_members_equal_libsvm(standardize):
    matrix, positive = problem()
    matrix *= np.linspace(0.5, 2, 6)
    votes = VotingSVM(10, 0.05, 1.5, standardize).fit(matrix, positive).votes(matrix)
    scaled = StandardScaler(with_std=standardize).fit_transform(matrix)
    assert_same_votes(votes, by_libsvm(scaled, positive, partition(positive), ..., 10, 0.05, 1.5))


@pytest.mark.parametrize(
    ("setting", "standardize"),
    [((1000, 0.01, 1.2), False), ((0.1, 0.1, 1), False), ((3, 0.1, 2), True)],
)
def test_the_jackknife_equals_refitting_everything_for_each_row(setting, standardize):
    matrix, positive = problem(12, 36)
    expected = []
    for row in range(len(matrix)):
        scaler = StandardScaler(with_std=standardize).fit(np.delete(matrix, row, axis=0))
        members = [rows[rows != row] for rows in partition(positive)]
        expected.append(by_libsvm(scaler.transform(matrix), positive, members, [row], *setting))
    votes = VotingSVM(*setting, standardize).jackknife(matrix, positive)
    assert_same_votes(votes, np.vstack(expected))


def test_the_search_equals_fitting_each_fold_and_picks_the_best_mcc():
    matrix, positive = problem(30, 120)
    splits, grids = make_splits(positive), {"c": (0.1, 10), "gamma": (0.01, 1), "w": (0.8, 2)}
    scores = out_of_fold_scores(matrix, positive, splits, **grids)
    train, test, _ = splits[1]
    alone = VotingSVM(10, 0.01, 2).fit(matrix[train], positive[train]).predict_proba(matrix[test])
    np.testing.assert_allclose(scores[0, 1, 1, test], alone[:, 1], atol=1e-3)

    fitted = VotingSVM(**grids).fit(matrix, positive)
    best = matthews_corrcoef(positive, fitted.inner_scores_.argmax(1))
    assert best == pytest.approx(mcc(scores, positive).max())
    chosen = out_of_fold_scores(matrix, positive, splits, fitted.c_, fitted.gamma_, fitted.w_)
    assert mcc(chosen, positive).item() == pytest.approx(best)
    np.testing.assert_array_equal(
        fitted.jackknife(matrix, positive).share,
        VotingSVM(fitted.c_, fitted.gamma_, fitted.w_).jackknife(matrix, positive).share,
    )


def test_the_positive_class_is_the_rarer_unless_named():
    matrix, positive = problem()
    y = np.where(positive, "resident", "secreted")
    fitted = VotingSVM(1, 0.1, 1).fit(matrix, y)
    assert fitted.positive_ == "resident"
    np.testing.assert_array_equal(
        fitted.predict(matrix) == "resident", fitted.votes(matrix).score > 0.5
    )
    named = VotingSVM(1, 0.1, 1, positive="secreted").fit(matrix, y)
    assert (named.positive_, named.votes(matrix).members) == ("secreted", 1)


def test_bad_input_is_refused():
    matrix, positive = problem()
    with pytest.raises(InputError, match="must be False or True, not 'yes'"):
        VotingSVM(positive="yes").fit(matrix, positive)
    with pytest.raises(InputError, match="the labels have 3"):
        VotingSVM().fit(matrix, np.arange(70) % 3)
    with pytest.raises(InputError, match="one label"):
        VotingSVM().fit(matrix, np.column_stack([positive, ~positive]))
    with pytest.raises(InputError, match="one value each"):
        VotingSVM().jackknife(matrix, positive)
    rows = np.arange(20_002)
    with pytest.raises(InputError, match="at most 20,000"):
        VotingSVM().fit(rows[:, None], rows % 2, groups=rows % 5)


def test_a_huge_unscaled_column_costs_no_precision():
    matrix, positive = problem()
    matrix[:, 0] = 50_000 * (matrix[:, 0] > 0)
    votes = VotingSVM(10, 0.1, 1).fit(matrix, positive).votes(matrix)
    assert_same_votes(votes, by_libsvm(matrix, positive, partition(positive), ..., 10, 0.1, 1))
    splits = make_splits(positive)
    train, test, _ = splits[0]
    alone = VotingSVM(10, 0.1, 1).fit(matrix[train], positive[train]).votes(matrix[test])
    scores = out_of_fold_scores(matrix, positive, splits, 10, 0.1, 1)
    np.testing.assert_allclose(scores[0, 0, 0, test], alone.score, atol=1e-3)
