"""Time the classifiers beside the same searches in scikit-learn, on one core.

    python -m benchmarks.classifiers [--rows 1000] [--columns 100]

The data are generated. scikit-learn gets the same inner folds and the same savings: precomputed
kernels, and one forest whose prefixes are scored. Times are CPU seconds, after compilation.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, minmax_scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.tables import show
from cellocate.learning.classifiers.base import make_splits
from cellocate.learning.classifiers.ensemble import Votes, partition
from cellocate.learning.classifiers.forest import TREES, Forest
from cellocate.learning.classifiers.multi_kernel import MultiKernelSVM
from cellocate.learning.classifiers.svm import COSTS, GAMMAS, SVM
from cellocate.learning.classifiers.voting_svm import VotingSVM
from cellocate.learning.selection import Stepwise

TESTED = 2000  # rows, beside those trained on
PUBLISHED = 1000, 0.01, 1.2  # the voting SVM's c, γ and w

macro_f1 = partial(f1_score, average="macro")


def generated(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Four unequal, overlapping classes, about as hard to tell apart as locations are."""
    shape = {"n_informative": 8, "n_classes": 4, "weights": [0.37, 0.27, 0.21], "flip_y": 0.15}
    return make_classification(rows, columns, random_state=0, **shape)


def peer_svm(matrix: np.ndarray, y: np.ndarray):
    squares = euclidean_distances(minmax_scale(matrix), squared=True)
    folds = [split[:2] for split in make_splits(y)]
    search = GridSearchCV(
        SVC(kernel="precomputed"), {"C": COSTS}, scoring="f1_macro", cv=folds, refit=False
    )
    trials = [
        (search.fit(np.exp(-gamma * squares), y).best_score_, search.best_params_["C"], gamma)
        for gamma in GAMMAS
    ]
    _, cost, gamma = max(trials)
    return make_pipeline(MinMaxScaler(), SVC(C=cost, gamma=gamma)).fit(matrix, y)


def peer_forest(matrix: np.ndarray, y: np.ndarray):
    calls = np.empty((len(TREES), len(y)), int)
    for train, test, _ in make_splits(y):
        forest = RandomForestClassifier(TREES[-1], random_state=0).fit(matrix[train], y[train])
        votes = np.cumsum([tree.predict_proba(matrix[test]) for tree in forest], axis=0)
        calls[:, test] = votes[np.array(TREES) - 1].argmax(-1)
    trees = TREES[np.argmax([macro_f1(y, x) for x in calls])]
    return RandomForestClassifier(trees, random_state=0).fit(matrix, y)


def peer_jackknife(matrix: np.ndarray, positive: np.ndarray) -> Votes:
    """Refits a member only without one of its support vectors."""
    c, gamma, w = PUBLISHED
    svm = SVC(C=c, kernel="precomputed", class_weight={True: w})
    gram, columns = rbf_kernel(matrix, gamma=gamma), []
    for rows in partition(positive):
        values = svm.fit(gram[np.ix_(rows, rows)], positive[rows]).decision_function(gram[:, rows])
        for row in rows[svm.support_]:
            kept = rows[rows != row]
            svm.fit(gram[np.ix_(kept, kept)], positive[kept])
            values[row] = svm.decision_function(gram[[row]][:, kept])[0]
        columns.append(values)
    return Votes.of(np.column_stack(columns))


def timed(function: Callable, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def compared(seconds: list[float], merits: list[float] | None = None) -> dict[str, object]:
    """A row of the table, from our figures and then the peer's."""
    ratio = seconds[1] / seconds[0]
    row = {"Seconds": seconds[0], "scikit-learn": seconds[1], "Speed-up": f"{ratio:.1f}"}
    return row | dict(zip(["Macro F1", "scikit-learn's"], merits or [], strict=False))


def measure(rows: int, columns: int) -> dict[str, dict[str, object]]:
    matrix, y = generated(rows + TESTED, columns)
    training, table = (matrix[:rows], y[:rows]), {}
    for name, ours, peer in [("SVM", SVM(), peer_svm), ("Forest", Forest(), peer_forest)]:
        ours.fit(matrix[:50], y[:50]).predict(matrix[:1])
        models, seconds = zip(*(timed(fit, *training) for fit in (ours.fit, peer)), strict=True)
        calls, predicting = zip(*(timed(x.predict, matrix[rows:]) for x in models), strict=True)
        table[f"{name}, tuned fit"] = compared(seconds, [macro_f1(y[rows:], x) for x in calls])
        table[f"{name}, predicting {TESTED:,} rows"] = compared(predicting)
    halves = tuple(np.array_split(training[0], 2, axis=1))
    table["Multi-kernel SVM, tuned fit"] = {
        "Seconds": timed(MultiKernelSVM().fit, halves, y[:rows])[1]
    }
    table["Stepwise, 1,680 columns"] = {"Seconds": timed(Stepwise().fit, *generated(rows, 1680))[1]}

    # As large as the published set, and spread like its descriptor: squared distances near 0.11.
    positive = np.arange(1318) < 118
    matrix = 0.026 * (np.random.default_rng(0).normal(size=(1318, 84)) + 0.25 * positive[:, None])
    jackknives = VotingSVM(*PUBLISHED).jackknife, peer_jackknife
    votes, seconds = zip(*(timed(x, matrix, positive) for x in jackknives), strict=True)
    merits = [macro_f1(positive, x.score > 0.5) for x in votes]
    table["Voting SVM, jackknife of 118 + 1,200 × 84"] = compared(seconds, merits)
    table["Voting SVM, tuned fit of the same"] = {
        "Seconds": timed(VotingSVM().fit, matrix, positive)[1]
    }
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--columns", type=int, default=100)
    options = parser.parse_args()
    with threadpool_limits(1):
        show(f"{options.rows:,} × {options.columns}", measure(options.rows, options.columns))


if __name__ == "__main__":
    main()
