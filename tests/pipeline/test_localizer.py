from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from cellocate.descriptors import memo
from cellocate.descriptors.structure.gauss import Gauss
from cellocate.descriptors.structure.graph import Graph
from cellocate.descriptors.structure.substructures import Substructures
from cellocate.errors import InputError, ModelError
from cellocate.evaluation.comparison import only
from cellocate.evaluation.cross_validation import Labelled, cross_validate
from cellocate.learning import model_file
from cellocate.learning.classifiers.base import Split
from cellocate.learning.classifiers.forest import Forest
from cellocate.learning.classifiers.multi_kernel import MultiKernelSVM
from cellocate.learning.classifiers.svm import SVM
from cellocate.learning.classifiers.voting_svm import VotingSVM
from cellocate.learning.described import describe
from cellocate.learning.localizer import Localizer
from cellocate.protein import Protein
from tests.pipeline import toys

QUICK = {
    "svm": SVM(c=(1, 8), gamma=0.1),
    "forest": Forest(trees=30),
    "voting-svm": VotingSVM(c=10, gamma=0.01, w=1, standardize=True),
}
KERNELS = MultiKernelSVM(c=4, beta=(0.3, 0.7), sigma=1)
PROTEINS, Y = toys.proteins(48, classes=2)
TRAIN, TEST = np.arange(36), np.arange(36, 48)


def reloaded(model, tmp_path):
    model_file.save(model, tmp_path / "model")
    return model_file.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("classifier", "fusion"),
    [(c, f) for c in QUICK for f in ("concatenate", "vote", "weighted-vote")]
    + [("svm", "multi-kernel")],
)
def test_a_model_learns_and_scores_alike_reloaded_and_in_evaluate(classifier, fusion, tmp_path):
    model = Localizer("homology,surface", QUICK[classifier], fusion, kernels=KERNELS, inner_folds=3)
    model.set_params(select=["surface"]).fit(PROTEINS[:36], Y[:36])
    scores = model.predict_proba(PROTEINS[36:])
    assert model.score(PROTEINS[36:], Y[36:]) > 0.9
    assert np.array_equal(reloaded(model, tmp_path).predict_proba(PROTEINS[36:]), scores)

    design, kit = model.plan()
    data = Labelled(describe(PROTEINS, kit.descriptors), Y)
    (result,) = cross_validate(kit, only(design), data, [Split(TRAIN, TEST)]).results
    np.testing.assert_allclose(result.scores, scores)


def test_a_network_classifies_by_its_own_head(tmp_path):
    pytest.importorskip("torch")
    model = Localizer({"graph": Graph(epochs=1)}, "network", inner_folds=2).fit(PROTEINS, Y)
    graph = model.descriptors_["graph"]
    expected = graph.classify(graph.transform(PROTEINS))
    np.testing.assert_allclose(reloaded(model, tmp_path).predict_proba(PROTEINS), expected)


@pytest.mark.parametrize("name", ["weights_", "biases_"])
def test_a_model_that_lacks_a_part_is_refused(name, tmp_path):
    model = Localizer("surface", QUICK["svm"]).fit(PROTEINS, Y)
    delattr(model if hasattr(model, name) else model.members_[0][1], name)
    with pytest.raises(ModelError, match=f"damaged.*lacks {name}"):
        reloaded(model, tmp_path)


def test_multi_label(tmp_path):
    proteins, y = toys.proteins(60)
    targets = np.column_stack([y != "nucleus", y != "plastid"]).astype(int)
    model = Localizer("split-composition,homology", QUICK["svm"], inner_folds=3)
    model = reloaded(model.fit(proteins[:45], targets[:45], classes=["a", "b"]), tmp_path)
    assert (model.predict(proteins[45:]) == targets[45:]).mean() > 0.9
    assert model.classify(proteins[:1])[0].called == ("a", "b")


def test_scikit_learn_can_cross_validate_it():
    model = Localizer(["split-composition"], QUICK["forest"])
    assert cross_val_score(model, PROTEINS, Y, cv=2).min() > 0.8
    assert not hasattr(clone(model.fit(PROTEINS, Y)), "members_")


def test_a_missing_descriptor_abstains_from_a_vote_and_is_noted():
    bare, unusable = replace(PROTEINS[0], backbone=None), Protein("x", "", problem="empty")
    model = Localizer("pseaac,surface", QUICK["svm"], "vote").fit(PROTEINS, Y)
    alone = Localizer("pseaac", QUICK["svm"]).fit(PROTEINS, Y)
    partial, nothing = model.classify([bare, unusable])
    np.testing.assert_allclose(partial.scores, alone.predict_proba([bare])[0])
    assert partial.notes == ("surface: needs a structure, found only a sequence",)
    assert nothing == (None, (), ("empty",))
    with pytest.raises(InputError, match="cannot classify x: empty"):
        model.predict([unusable])


def test_a_missing_descriptor_takes_the_training_mean_in_a_concatenation():
    bare = replace(PROTEINS[0], backbone=None)
    model = Localizer("pseaac,surface", QUICK["svm"], "concatenate").fit([bare, *PROTEINS[1:]], Y)
    pseaac, surface = model.descriptors_.values()
    row = np.hstack([pseaac.transform([bare])[0], surface.transform(PROTEINS[1:]).mean(0)])
    np.testing.assert_allclose(
        model.predict_proba([bare]), model.members_[0][1].predict_proba([row])
    )


def test_contacts_are_selected_bin_by_bin_unless_told_not_to():
    model = Localizer("contacts", QUICK["forest"], inner_folds=2).fit(PROTEINS, Y)
    kept = model.reductions_["contacts"][1]
    assert len(set(kept // 210)) > 1
    assert len(kept) < 400
    assert model.set_params(select=()).fit(PROTEINS, Y).members_[0][1].widths_ == [1680]


def test_ward_heights_are_tuned_only_where_left_open():
    fitted = {(x.protein_height, x.pooled_height): x for x in Substructures().variants(PROTEINS)}
    assert len(fitted) == 6
    plain = Substructures(3.0, 1.5).fit(PROTEINS).codebook_
    np.testing.assert_allclose(np.sort(fitted[3.0, 1.5].codebook_, 0), np.sort(plain, 0))
    model = Localizer({"motifs": Substructures(protein_height=2.5)}, QUICK["svm"]).fit(PROTEINS, Y)
    chosen = model.descriptors_["motifs"]
    assert chosen.protein_height == 2.5
    assert chosen.pooled_height in (3.0, 2.0, 1.5)


def test_stateless_descriptors_are_computed_once_across_runs(tmp_path, monkeypatch):
    with memo.remembering(tmp_path):
        first = describe(PROTEINS[:4], {"gauss": Gauss()}).values["gauss"]
    np.testing.assert_array_equal(first, Gauss().transform(PROTEINS[:4]))
    monkeypatch.setattr(Gauss, "measure", None)
    with memo.remembering(tmp_path):
        np.testing.assert_array_equal(describe(PROTEINS[:4], {"g": Gauss()}).values["g"], first)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Localizer(), "at least one descriptor"),
        (Localizer("gauss", "tree"), "unknown classifier"),
        (Localizer("gauss,pseaac", "forest", "multi-kernel"), "forest can concatenate"),
        (Localizer("gauss,surface", "svm", "multi-kernel"), "both sequence and structure"),
        (Localizer("gauss", "network"), "for cnn and graph"),
        (Localizer("cnn,graph", "network", "concatenate"), "by itself"),
        (Localizer("gauss", "attention"), "reads sequences itself"),
        (Localizer("gauss", fusion="sum"), "unknown fusion"),
        (Localizer("gauss", search="staged"), "pseaac with voting-svm"),
        (Localizer("gauss", select=["surface"]), "not among the descriptors"),
    ],
)
def test_parts_that_do_not_fit_are_refused(model, message):
    with pytest.raises(InputError, match=message):
        model.plan()
