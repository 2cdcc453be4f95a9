import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import StandardScaler

from cellocate.learning.ridge import Ridge


@pytest.mark.parametrize("gamma", [0, 0.5])
def test_scores_equal_scikit_learns(gamma):
    generator = np.random.default_rng(0)
    known, new = generator.normal(3, 10, (2, 40, 8))
    targets, penalty = generator.random((40, 3)), generator.uniform(0.5, 3, 40)
    scale = StandardScaler().fit(known).transform
    theirs = KernelRidge(1, kernel="rbf", gamma=gamma / 8) if gamma else KernelRidge(8)
    theirs.fit(scale(known), targets - targets.mean(0), sample_weight=1 / penalty)
    ours = Ridge.fit(known, targets, penalty, gamma)
    assert_allclose(ours.scores(new), theirs.predict(scale(new)), atol=1e-3)
