import numpy as np
import pandas as pd
import pytest
from scipy.stats import f as f_distribution

from cellocate.errors import InputError
from cellocate.learning import selection
from cellocate.learning.selection import Stepwise


def correlated(seed, rows=90, columns=16):
    """Columns that are noisy mixtures of each other, so that later ones displace earlier ones."""
    generator = np.random.default_rng(seed)
    y = np.arange(rows) % 3
    sources = generator.normal(size=(rows, 6)) + generator.normal(size=(3, 6))[y]
    noise = generator.normal(size=(rows, columns)) * generator.uniform(0.1, 1, columns)
    return sources @ generator.normal(size=(6, columns)) + noise, y


def by_determinants(matrix, targets):
    """The method as it is written down, with two determinants for every candidate set."""
    design = np.column_stack([np.ones(len(matrix)), targets])
    left, centred = matrix - design @ np.linalg.lstsq(design, matrix)[0], matrix - matrix.mean(0)
    rows, classes = len(matrix), np.linalg.matrix_rank(design)

    def wilks(chosen):
        within, total = (x[:, sorted(chosen)] for x in (left, centred))
        return np.linalg.det(within.T @ within) / np.linalg.det(total.T @ total)

    def test(smaller, column):
        freedom = rows - classes - len(smaller)
        f = (wilks(smaller) / wilks(smaller | {column}) - 1) * freedom / (classes - 1)
        return f, f_distribution.sf(f, classes - 1, freedom) <= 0.15, column

    chosen, steps = set(), []
    while True:
        f, significant, column = min((test(chosen - {j}, j) for j in chosen), default=(0, True, 0))
        if significant:
            outside = set(range(matrix.shape[1])) - chosen
            f, significant, column = max((test(chosen, j) for j in outside), default=(0, False, 0))
            if not significant:
                return steps, sorted(chosen)
        chosen ^= {column}
        steps.append((column, column in chosen, f, wilks(chosen)))


@pytest.mark.parametrize("multilabel", [False, True])
def test_steps_equal_those_by_determinants(multilabel):
    removals = 0
    for seed in range(8):
        matrix, y = correlated(seed)
        targets = np.column_stack([y == 0, y == 1, np.arange(90) % 2 if multilabel else y == 2])
        steps, chosen = by_determinants(matrix, targets)
        fitted = Stepwise().fit(matrix, targets if multilabel else y)
        np.testing.assert_allclose(fitted.steps_.tolist(), steps, rtol=1e-6)
        np.testing.assert_array_equal(fitted.transform(matrix), matrix[:, chosen])
        removals += (~fitted.steps_["entered"]).sum()
    assert removals


def test_steps_equal_the_authors_log(shared_data):
    table = pd.read_csv(shared_data / "oracles/sda_input.csv")
    expected = pd.read_csv(shared_data / "oracles/sda_expected.csv")
    y = table.pop("class")
    steps = Stepwise().fit(table, y).steps_[: len(expected)]
    assert list(table.columns[steps["column"]]) == list(expected["feature_entered"])
    np.testing.assert_allclose(steps["wilks"], expected["wilks_lambda"], atol=1e-6)
    np.testing.assert_allclose(steps["f"], expected["F"], atol=0.006)


def test_constant_and_repeated_columns_and_units_change_nothing():
    matrix, y = correlated(0)
    padded = np.column_stack([matrix * np.logspace(-9, 9, 16), 3 - matrix, np.full((90, 2), 0.1)])
    expected = Stepwise().fit(matrix, y).selected_
    np.testing.assert_array_equal(Stepwise().fit(padded, y).selected_, expected)


def test_a_column_that_is_the_label_comes_first_and_once():
    matrix, y = correlated(0)
    fitted = Stepwise().fit(np.column_stack([matrix, y, y]), y)
    assert fitted.steps_["column"][0] == 16
    assert 16 in fitted.selected_
    assert 17 not in fitted.selected_


def test_more_columns_than_rows():
    matrix = np.random.default_rng(0).normal(size=(40, 500))
    fitted = Stepwise().fit(matrix, np.arange(40) % 2)
    assert len(fitted.selected_) <= 38
    assert (fitted.steps_["wilks"] > 0).all()


def test_blocks_are_searched_separately():
    matrix, y = correlated(1)
    alone = [start + Stepwise().fit(matrix[:, start : start + 8], y).selected_ for start in (0, 8)]
    names = Stepwise(blocks=2).fit(matrix, y).get_feature_names_out()
    assert list(names) == [f"x{column}" for column in np.concatenate(alone)]


@pytest.mark.parametrize(
    ("matrix", "y", "kept"),
    [
        (np.ones((4, 3)), [0, 0, 1, 1], 0),
        ([[1, 0], [1, 9], [1, 1], [1, 9]], [0, 0, 1, 1], 1),
        (np.eye(3), [0, 0, 0], 0),
    ],
)
def test_with_nothing_significant_the_best_column_is_kept(matrix, y, kept):
    assert Stepwise().fit(matrix, y).selected_.tolist() == [kept]


def test_bad_input_is_refused():
    matrix, y = correlated(0)
    with pytest.raises(InputError, match="3 equal blocks"):
        Stepwise(blocks=3).fit(matrix, y)
    with pytest.raises(InputError, match="between 0 and 1"):
        Stepwise(level=15).fit(matrix, y)
    with pytest.raises(InputError, match="expected 16 columns"):
        Stepwise().fit(matrix, y).transform(matrix[:, 1:])
    with pytest.raises(InputError, match="at most 10,000 columns"):
        Stepwise().fit(np.ones((90, selection.MAX_COLUMNS + 1)), y)
