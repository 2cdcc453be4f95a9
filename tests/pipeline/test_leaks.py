"""Nothing that a model learns or chooses may come from the proteins that score it."""

import numpy as np
import pytest
from sklearn.base import clone

from cellocate.descriptors.memo import remembering
from cellocate.descriptors.sequence.homology import Homology
from cellocate.descriptors.structure.cnn import Cnn
from cellocate.descriptors.structure.graph import Graph
from cellocate.descriptors.structure.substructures import Substructures
from cellocate.evaluation.comparison import Entry, comparison
from cellocate.evaluation.cross_validation import Labelled, cross_validate
from cellocate.evaluation.results import Role
from cellocate.learning import FUSIONS
from cellocate.learning.classifiers.base import make_splits
from cellocate.learning.classifiers.forest import Forest
from cellocate.learning.classifiers.multi_kernel import MultiKernelSVM
from cellocate.learning.classifiers.network import OwnNetwork
from cellocate.learning.classifiers.svm import SVM
from cellocate.learning.classifiers.voting_svm import VotingSVM
from cellocate.learning.described import describe
from cellocate.learning.fusion import Design
from cellocate.learning.selection import Stepwise
from cellocate.learning.workbench import Kit
from tests.pipeline import toys

CLASSIFIERS = {
    "svm": SVM(c=(1, 64), gamma=(0.02, 1)),
    "multi-kernel": MultiKernelSVM(c=4, beta=(0.2, 0.8), sigma=1),
    "forest": Forest(trees=30),
    "voting-svm": VotingSVM(c=(1, 10), gamma=0.05, w=1),
    "network": OwnNetwork(),
}
DESCRIPTORS = {"noise": toys.Noise(), "parrot": toys.Parrot(), "homology": Homology()}
KIT = Kit(DESCRIPTORS, CLASSIFIERS, select=["noise"], inner_folds=3)


def entries(classifier):
    if classifier == "network":
        return [Entry((Design(("parrot",), "network"),))]
    return comparison(Design(tuple(DESCRIPTORS), classifier, "vote"), DESCRIPTORS)


@pytest.fixture(scope="module")
def shuffled():
    proteins, y = toys.proteins(150, classes=2)
    return Labelled(describe(proteins, DESCRIPTORS), np.random.default_rng(0).permutation(y))


@pytest.mark.parametrize("classifier", ["svm", "forest", "voting-svm", "network"])
def test_shuffled_labels_score_at_chance_in_outer_and_inner_folds(shuffled, classifier):
    splits = make_splits(shuffled.y, count=3)
    results = cross_validate(KIT, entries(classifier), shuffled, splits).results
    truth = shuffled.y == "nucleus"
    for result in results:
        # Three standard errors. A leak gives over 0.7, as the next test shows.
        assert abs((result.calls[:, 1] == truth).mean() - 0.5) < 0.125, result.name
        assert np.mean([x["inner_macro_f1"] for x in result.choices]) < 0.66, result.name
    fusions = {result.fusion for result in results if Role.ALL in result.roles}
    assert len(fusions) == {"svm": len(FUSIONS), "network": 0}.get(classifier, len(FUSIONS) - 1)


def test_shuffled_labels_score_at_chance_with_the_descriptors_that_learn(shuffled):
    pytest.importorskip("torch")
    learned = {"cnn": Cnn(2, 2, 25), "graph": Graph(2, 25), "motifs": Substructures(motifs=8)}
    designs = [Design((name,), "svm") for name in learned]
    designs += [Design(("cnn", "graph"), "network", "vote")]
    kit, splits = (
        Kit(learned, CLASSIFIERS, ["cnn"], inner_folds=2),
        make_splits(shuffled.y, count=2),
    )
    with remembering(None):
        outcome = cross_validate(kit, [Entry((x,)) for x in designs], shuffled, splits)
    for result in outcome.results:
        assert abs((result.calls[:, 1] == (shuffled.y == "nucleus")).mean() - 0.5) < 0.125


def test_the_features_that_are_drawn_do_not_give_away_the_labels(shuffled):
    splits = make_splits(shuffled.y, count=2)
    outcome = cross_validate(KIT, [Entry((Design(("homology",), "forest"),))], shuffled, splits)
    values, test = outcome.features["homology"], splits[0].test
    assert (values[:, -2:].argmax(1) == (shuffled.y == "nucleus")).mean() < 0.625
    alone = Homology().fit(shuffled.described.proteins, shuffled.y)
    own = alone.transform([shuffled.described.proteins[row] for row in test])
    assert np.array_equal(values[test, :20], own[:, :20])


def test_the_toys_would_show_a_leak(shuffled):
    proteins, y = shuffled.described.proteins, shuffled.y
    selected = Stepwise().fit_transform(shuffled.described.values["noise"], y)
    for leaky in (selected, toys.Parrot().fit_transform(proteins, y)):
        scores = clone(CLASSIFIERS["svm"]).fit(leaky, y).inner_scores_
        assert ((scores[:, 1] > 0.5) == (y == "nucleus")).mean() > 0.7


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_test_folds_labels_change_none_of_its_scores(multi_label):
    proteins, y = toys.proteins(60)
    if multi_label:
        y = np.column_stack([y != "nucleus", y != "plastid"]).astype(int)
    described, splits = describe(proteins, DESCRIPTORS), make_splits(y, count=2)
    test, changed = splits[0].test, y.copy()
    changed[test] = np.roll(y[test], 1, axis=0)
    before, after = (
        cross_validate(KIT, entries("svm"), Labelled(described, labels), splits).results
        for labels in (y, changed)
    )
    for old, new in zip(before, after, strict=True):
        assert np.array_equal(old.scores[test], new.scores[test])
        assert np.array_equal(old.calls[test], new.calls[test])
    assert not np.array_equal(before[0].scores, after[0].scores)  # the other fold trained on them
