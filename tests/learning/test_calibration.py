import numpy as np
import pytest
from scipy.special import expit

from cellocate.learning.calibration import Calibration, at_least_one, best_threshold, matthews


def test_overconfident_logits_become_the_true_probabilities():
    generator = np.random.default_rng(0)
    true_logits = generator.normal(-1, 2, size=(20_000, 2))
    targets = (generator.random(true_logits.shape) < expit(true_logits)).astype(float)
    targets[::2, 1] = np.nan
    noise = generator.normal(size=true_logits.shape)
    logits = np.stack([3 * true_logits + 2, noise], axis=1)
    calibration = Calibration.fit(logits, targets)
    assert np.abs(calibration.probabilities(logits) - expit(true_logits)).mean() < 0.01


@pytest.mark.parametrize("shape", [(0.3, 2), (1, 18)], ids=["sharp", "rare and weak"])
def test_the_threshold_comes_near_the_best_of_brute_force(shape):
    generator = np.random.default_rng(0)
    probabilities = generator.beta(*shape, 30_000)
    truth = generator.random(30_000) < probabilities
    best = matthews(probabilities[:, None] >= probabilities[:500], truth[:, None]).max()
    chosen = matthews(probabilities >= best_threshold(probabilities, truth), truth)
    assert chosen == pytest.approx(best, abs=0.015)


def test_every_protein_gets_a_label_and_keeps_those_it_earned():
    generator = np.random.default_rng(0)
    probabilities, thresholds = generator.random((500, 4)) ** 3, np.array([0.2, 0.4, 0.6, 0.8])
    calls, earned = at_least_one(probabilities, thresholds), probabilities >= thresholds
    assert (calls[earned.any(1)] == earned[earned.any(1)]).all()
    assert set(calls[~earned.any(1)].sum(1)) == {1}


@pytest.mark.parametrize("seed", range(6))
def test_a_rare_class_without_signal_is_not_called(seed):
    generator = np.random.default_rng(seed)
    truth = generator.random(200) < 0.05 * (seed > 0)
    scores = 0.05 + generator.random(200) * 0.03 * (seed % 2)
    assert not (scores >= best_threshold(scores, truth)).any()
