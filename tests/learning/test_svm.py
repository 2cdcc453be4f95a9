import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit, logit
from sklearn.datasets import make_classification
from sklearn.metrics import f1_score, recall_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import MinMaxScaler, minmax_scale
from sklearn.svm import SVC

from cellocate.errors import InputError
from cellocate.learning.classifiers import kernels, machines
from cellocate.learning.classifiers.base import make_splits
from cellocate.learning.classifiers.multi_kernel import MultiKernelSVM
from cellocate.learning.classifiers.solver import solve
from cellocate.learning.classifiers.svm import SVM


def problem(rows=300, classes=4, **options):
    options = {"n_informative": 6, "flip_y": 0.1, "random_state": 0, **options}
    return make_classification(rows, 12, n_classes=classes, **options)


@pytest.mark.parametrize("seed", range(8))
def test_the_solver_equals_libsvm_along_the_costs(seed):
    generator = np.random.default_rng(seed)
    matrix, y = problem(generator.integers(20, 200), 2, random_state=seed)
    matrix[:5] = matrix[5:10]
    gram = np.exp(-(10 ** generator.uniform(-3, 0)) * cdist(matrix, matrix) ** 2)
    weights, costs = generator.uniform(0.5, 2, len(y)), np.logspace(-2, 3, 6)
    path, biases = solve(gram.astype(np.float32), weights * (2 * y - 1), costs, 1e-4)
    for cost, coefficients, bias in zip(costs, path, biases, strict=True):
        peer = SVC(C=cost, kernel="precomputed", tol=1e-5).fit(gram, y, sample_weight=weights)
        values = gram @ coefficients + bias
        np.testing.assert_allclose(values, peer.decision_function(gram), atol=3e-3)


@pytest.mark.parametrize("rows", [0, 1, 3])
@pytest.mark.parametrize("sign", [-1.0, 1.0])
def test_one_class_is_its_own_answer(rows, sign):
    path, biases = solve(np.eye(rows, dtype=np.float32), np.full(rows, sign), np.ones(2), 1e-3)
    assert not path.any()
    assert biases.tolist() == [sign if rows else 0] * 2


@pytest.mark.parametrize(("c", "gamma"), [(0.125, 2**-11), (2, 2), (512, 2**-7), (512, 2)])
def test_decision_values_equal_libsvm_one_against_one(c, gamma):
    matrix, y = problem()
    matrix = matrix * np.logspace(-3, 3, 12) + 1000
    scaled = MinMaxScaler().fit(matrix[:200]).transform(matrix)
    peer = SVC(C=c, gamma=gamma, decision_function_shape="ovo").fit(scaled[:200], y[:200])
    values = SVM(c, gamma).fit(matrix[:200], y[:200]).decision_values(matrix)
    np.testing.assert_allclose(values, peer.decision_function(scaled), atol=0.01)


def test_balanced_multilabel_machines_equal_libsvm_one_against_rest():
    matrix, y = problem()
    targets = np.column_stack([y == 0, y < 2, y != 1])
    values = SVM(4, 1, balanced=True).fit(matrix, targets).decision_values(matrix)
    for column, target in zip(values.T, targets.T, strict=True):
        peer = SVC(C=4, gamma=1, class_weight="balanced").fit(minmax_scale(matrix), target)
        np.testing.assert_allclose(column, peer.decision_function(minmax_scale(matrix)), atol=0.01)


def test_balance_finds_more_of_a_rare_class():
    matrix, y = problem(1500, 2, weights=[0.92], class_sep=0.5, flip_y=0)
    plain, balanced = (SVM(1, 0.5, x).fit(matrix[:700], y[:700]) for x in (False, True))
    found = [recall_score(y[700:], svm.predict(matrix[700:])) for svm in (plain, balanced)]
    assert found[1] > found[0] + 0.15


def test_the_search_picks_the_setting_that_libsvm_finds_best():
    matrix, y = problem()
    costs, gammas = (0.125, 4, 512), (2**-9, 2**-3, 2)
    folds = [split[:2] for split in make_splits(y)]
    merits = {}
    for c, gamma in ((c, gamma) for c in costs for gamma in gammas):
        calls = cross_val_predict(SVC(C=c, gamma=gamma), minmax_scale(matrix), y, cv=folds)
        merits[c, gamma] = f1_score(y, calls, average="macro")
    fitted = SVM(costs, gammas).fit(matrix, y)
    assert merits[fitted.c_, fitted.gamma_] == max(merits.values())


def test_the_default_gammas_follow_wide_data():
    matrix, y = problem(150, 2, n_clusters_per_class=1, flip_y=0)
    narrow, wide = (SVM().fit(x, y) for x in (matrix, np.tile(matrix, 4**5)))
    assert wide.gamma_ < 2**-7
    assert wide.inner_scores_[np.arange(150), y].mean() == pytest.approx(
        narrow.inner_scores_[np.arange(150), y].mean(), abs=0.02
    )


def test_probabilities_are_calibrated_on_new_rows():
    matrix, y = problem(3500, 3)
    scores = SVM(8, 2).fit(matrix[:500], y[:500]).predict_proba(matrix[500:])
    right, sureness = scores.argmax(1) == y[500:], scores.max(1)
    for part in np.array_split(np.argsort(sureness), 3):
        assert sureness[part].mean() == pytest.approx(right[part].mean(), abs=0.08)


def test_a_sigmoid_is_recovered_but_never_reversed():
    generator = np.random.default_rng(0)
    values = generator.normal(size=20_000)
    sides = np.where(generator.random(20_000) < expit(2 * values - 1), 1, -1)
    assert machines.fit_sigmoid(values, sides, False, True) == pytest.approx((2, -1), abs=0.06)
    assert machines.fit_sigmoid(-values, sides, False, True)[0] == 0
    assert machines.fit_sigmoid(values - 0.5, sides, False, False) == pytest.approx(
        (2, 0), abs=0.06
    )


def test_coupling_recovers_probabilities_from_their_pairs():
    truth = np.random.default_rng(0).dirichlet(np.ones(5), 20)
    first, second = (truth[:, side] for side in np.triu_indices(5, 1))
    identity = np.tile([1.0, 0], (10, 1))
    coupled = machines.probabilities(logit(first / (first + second)), identity, 5, False)
    np.testing.assert_allclose(coupled, truth, atol=1e-9)


def test_the_multi_kernel_machine_equals_libsvm_on_the_summed_kernel():
    matrix, y = problem(200)
    blocks = matrix[:, :4], matrix[:, 4:]
    fitted = MultiKernelSVM(c=4, beta=0.3).fit(blocks, y)
    gram = sum(
        weight * np.exp(-(cdist(x, x) ** 2) / 2 / (sigma * np.median(pdist(x))) ** 2)
        for weight, sigma, x in zip(
            (0.3, 0.7), fitted.sigmas_, map(minmax_scale, blocks), strict=True
        )
    )
    peer = SVC(C=4, kernel="precomputed", decision_function_shape="ovo").fit(gram, y)
    assert fitted.beta_ == 0.3
    np.testing.assert_allclose(
        fitted.decision_values(blocks), peer.decision_function(gram), atol=0.01
    )


def test_the_kernel_weight_follows_the_evidence():
    generator = np.random.default_rng(0)
    y = np.arange(200) % 4
    first, second, noise = generator.normal(size=(3, 200, 5))
    first[:, 0] += 9 * (y % 2)
    second[:, 0] += 9 * (y // 2)
    both = np.hstack([first, second])
    assert MultiKernelSVM().fit((both, noise), y).beta_ == 1
    assert MultiKernelSVM().fit((noise, both), y).beta_ == 0
    assert 0 < MultiKernelSVM().fit((first, second), y).beta_ < 1


def test_limits_and_missing_blocks_are_refused():
    rows = np.arange(kernels.MAX_ROWS + 1)
    with pytest.raises(InputError, match="at most 20,000 proteins"):
        SVM().fit(rows[:, None], rows % 2, groups=rows % 5)
    with pytest.raises(InputError, match="at most 50 classes"):
        SVM().fit(np.eye(51), rows[:51])
    with pytest.raises(InputError, match="two matrices"):
        MultiKernelSVM().fit(*problem())


def test_a_column_of_vanishing_e_values_counts_as_constant():
    column = np.array([[0], [1e-320]])
    assert not kernels.Scaling.by_spread(column, np.ptp(column, axis=0))(column).any()
