import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics as theirs

from cellocate.evaluation import metrics
from cellocate.evaluation.significance import (
    Bootstrap,
    confidence_in_truth,
    mcnemar,
    paired_t_test,
)


def guesses(generator, count, shares, skill=0.6):
    """True and called classes, as numbers."""
    true, other = generator.choice(len(shares), (2, count), p=shares)
    return true, np.where(generator.random(count) < skill, true, other)


def one_hot(labels, classes):
    return np.eye(classes, dtype=bool)[labels]


@pytest.mark.parametrize("seed", range(4))
def test_fold_means_equal_scikit_learns_even_where_a_fold_lacks_a_class(seed):
    generator = np.random.default_rng(seed)
    true, called = guesses(generator, 70, [0.5, 0.3, 0.16, 0.04])
    folds = generator.choice(list("abcdefg"), 70)
    assert any(3 not in true[folds == fold] for fold in folds)
    parts = [(true[folds == fold], called[folds == fold]) for fold in set(folds)]
    calls, truth = one_hot(called, 4), one_hot(true, 4)
    assert metrics.measure(calls, truth, folds) == pytest.approx(
        {
            "accuracy": np.mean([theirs.accuracy_score(*part) for part in parts]),
            "macro_f1": np.mean([theirs.f1_score(*part, average="macro") for part in parts]),
            "pooled_accuracy": theirs.accuracy_score(true, called),
            "pooled_macro_f1": theirs.f1_score(true, called, average="macro"),
        }
    )
    expected = theirs.confusion_matrix(true, called, labels=range(4))
    assert (metrics.confusion(calls, truth) == expected).all()


@pytest.mark.parametrize("positive", [0, 1])
def test_measures_of_two_classes_equal_scikit_learns(positive):
    true, called = guesses(np.random.default_rng(0), 200, [0.85, 0.15])
    found = metrics.measure(
        one_hot(called, 2), one_hot(true, 2), np.arange(200) % 7, False, positive
    )
    assert [found[x] for x in ("sensitivity", "specificity", "precision", "mcc")] == pytest.approx(
        [
            theirs.recall_score(true, called, pos_label=positive),
            theirs.recall_score(true, called, pos_label=1 - positive),
            theirs.precision_score(true, called, pos_label=positive),
            theirs.matthews_corrcoef(true, called),
        ]
    )


def test_calling_nothing_positive_has_an_mcc_of_zero():
    found = metrics.measure(one_hot([0, 0, 0], 2), one_hot([0, 0, 1], 2), positive=1)
    assert (found["mcc"], found["precision"], found["specificity"]) == (0, 0, 1)


def test_measures_of_several_labels_equal_scikit_learns():
    calls, truth = np.random.default_rng(0).random((2, 80, 4)) < 0.4
    found = metrics.measure(calls, truth, multi_label=True)
    expected = metrics.overall(calls, truth) | {"hamming_loss": theirs.hamming_loss(truth, calls)}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("multi_label", "positive"), [(False, 1), (True, None)])
def test_each_resample_equals_measuring_the_repeated_groups(multi_label, positive):
    generator = np.random.default_rng(1)
    calls, truth = (one_hot(x, 2) for x in guesses(generator, 60, [0.7, 0.3]))
    if multi_label:
        calls, truth = generator.random((2, 60, 3)) < 0.4
    groups = generator.permutation(60) % 12
    folds = groups % 6  # so small that some resamples lose one
    resampled = Bootstrap(truth, folds, groups, multi_label, positive, draws=20).resample(calls)
    generator = np.random.default_rng(0)
    for draw in range(20):
        rows = np.concatenate(
            [np.flatnonzero(groups == g) for g in generator.integers(12, size=12)]
        )
        expected = metrics.measure(calls[rows], truth[rows], folds[rows], multi_label, positive)
        assert {name: x[draw] for name, x in resampled.items()} == pytest.approx(expected, abs=1e-6)


def test_copies_of_a_protein_do_not_narrow_the_interval():
    true, called = guesses(np.random.default_rng(2), 400, [0.5, 0.5])
    right, copies = true == called, np.repeat(np.arange(400), 9)
    calls, truth = one_hot(called, 2)[copies], one_hot(true, 2)[copies]
    _, *limits = Bootstrap(truth, groups=copies).estimate(calls)["accuracy"]
    assert_allclose(limits, stats.norm.interval(0.95, right.mean(), stats.sem(right)), atol=0.006)


def test_intervals_of_a_fold_mean_cover_its_expectation():
    generator, folds = np.random.default_rng(3), np.arange(300) % 10
    estimates = []
    for _ in range(200):
        truth, calls = (one_hot(x, 3) for x in guesses(generator, 300, [0.6, 0.3, 0.1]))
        estimates.append(Bootstrap(truth, folds, draws=200).estimate(calls)["macro_f1"])
    value, low, high = np.array(estimates).T
    assert 0.9 <= ((low < value.mean()) & (value.mean() < high)).mean() <= 0.99


def test_a_gain_is_paired():
    truth, before = (one_hot(x, 2) for x in guesses(np.random.default_rng(4), 500, [0.5, 0.5]))
    after = np.concatenate([truth[:50], before[50:]])
    bootstrap = Bootstrap(truth)
    gain, alone = bootstrap.gain(before, after)["accuracy"], bootstrap.estimate(before)["accuracy"]
    assert gain.value == pytest.approx((before != after).any(1).mean())
    assert 0 < gain.low < gain.value < gain.high < alone.high - alone.value
    assert bootstrap.gain(before, before)["macro_f1"] == (0, 0, 0)


@pytest.mark.parametrize("count", [2, 10, 1000])
def test_the_t_test_equals_scipys(count):
    before, after = np.random.default_rng(count).random((2, count))
    expected = stats.ttest_rel(after, before)
    assert paired_t_test(before, after)[1:] == pytest.approx((expected.statistic, expected.pvalue))


def test_the_t_test_without_variance():
    assert paired_t_test(np.ones(4), np.ones(4)) == (0, 0, 1)
    assert paired_t_test(np.ones(4), np.zeros(4)) == (-1, -math.inf, 0)
    assert paired_t_test(np.zeros(1), np.ones(1)).p == 1


@pytest.mark.parametrize(("corrected", "spoiled"), [(0, 0), (1, 0), (4, 4), (3, 12), (700, 600)])
def test_mcnemars_test_equals_counting_coin_tosses(corrected, spoiled):
    counts = [corrected, spoiled, 5, 7]
    before, after = (np.repeat(x, counts).astype(bool) for x in ([0, 1, 0, 1], [1, 0, 0, 1]))
    n = corrected + spoiled
    ways = sum(math.comb(n, k) for k in range(n + 1) if abs(2 * k - n) >= abs(corrected - spoiled))
    assert mcnemar(before, after) == pytest.approx((corrected, spoiled, ways / 2**n))


def test_raising_every_score_is_no_gain_in_confidence():
    truth, scores = np.array([[True, False]]), np.array([[0.6, 0.2]])
    assert confidence_in_truth(scores, truth) == [0.6]
    assert_allclose([confidence_in_truth(scores + x, truth, True) for x in (0, 0.3)], 0.7)
