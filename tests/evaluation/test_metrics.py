import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics as theirs
from sklearn.calibration import calibration_curve

from benchmarks import hpa
from benchmarks.intervals import bootstrap_interval
from cellocate.evaluation import metrics
from cellocate.learning.calibration import matthews


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_scikit_learns(seed):
    calls, truth = np.random.default_rng(seed).random((2, 60, 4)) < [0.5, 0.3, 0.1, 0.4]
    calls[:, 3] = False
    quiet = {"zero_division": 0}
    assert metrics.overall(calls, truth) == pytest.approx(
        {
            "accuracy": theirs.accuracy_score(truth, calls),
            "jaccard": theirs.jaccard_score(truth, calls, average="samples", **quiet),
            "micro_f1": theirs.f1_score(truth, calls, average="micro"),
            "macro_f1": theirs.f1_score(truth, calls, average="macro", **quiet),
        }
    )
    precision, recall, *_ = theirs.precision_recall_fscore_support(truth, calls, **quiet)
    assert_allclose(metrics.precision(calls, truth), precision)
    assert_allclose(metrics.recall(calls, truth), recall)
    expected = list(map(theirs.matthews_corrcoef, truth.T, calls.T))
    assert_allclose(matthews(calls, truth), expected, atol=1e-12)


def test_reliability_equals_scikit_learns():
    probabilities, chances = np.random.default_rng(0).random((2, 20_000))
    truth = chances < probabilities**2
    found, promised = calibration_curve(truth, probabilities, n_bins=10)
    assert_allclose(metrics.reliability(probabilities, truth)[1:], (promised, found))
    assert metrics.calibration_error(probabilities, truth) == pytest.approx(1 / 6, abs=0.01)


def test_the_bootstrap_interval_of_a_mean_is_the_normal_one():
    values = np.random.default_rng(1).normal(size=400)
    limits = bootstrap_interval(lambda rows: values[rows].mean(), len(values))
    assert_allclose(limits, stats.norm.interval(0.95, values.mean(), stats.sem(values)), atol=0.01)


def test_deeplocs_own_predictions_score_as_published(shared_data):
    _, truth, calls = hpa.read_benchmark(shared_data / "sequences")
    scores = list(metrics.overall(calls, truth).values())
    assert_allclose(scores, [0.395, 0.538, 0.601, 0.461], atol=0.0006)
