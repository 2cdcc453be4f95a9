from itertools import product

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import accuracy_score, matthews_corrcoef, recall_score
from sklearn.model_selection import cross_val_predict

from cellocate.descriptors import descriptor_class
from cellocate.descriptors.sequence.pseaac import PseAAC
from cellocate.descriptors.settings import apply_settings, parse_settings
from cellocate.errors import InputError
from cellocate.evaluation.presets import preset
from cellocate.learning import model_file, staged_search
from cellocate.learning.classifiers.base import make_splits
from cellocate.learning.classifiers.voting_svm import VotingSVM
from cellocate.learning.staged_search import PAPER_SPACE, Space, mean_by_k, search
from cellocate.protein import Protein
from tests.io.profile_files import random_sequence

SPACE = Space(k=(0, 8), lags=(1, 3), omega=(0.05, 0.5))
SVM = VotingSVM(c=(1, 100), gamma=(1, 10), w=(1, 2))
LABELS = np.array(["kept", "lost", "lost", "lost"] * 15)
GROUPS = np.arange(60) // 4


def protein(number, label):
    """Both classes have the same residues, and only where they lie tells them apart."""
    body = random_sequence(80, number)
    cut = 80 if label == "kept" else 40
    return Protein(str(number), body[:cut] + "HHCCHH" + body[cut:])


PROTEINS = [protein(*pair) for pair in enumerate(LABELS)]


def run(proteins=PROTEINS, labels=LABELS, groups=GROUPS, **options):
    defaults = {"descriptor": PseAAC(), "classifier": SVM, "space": SPACE, "cpus": 1}
    return search(proteins, labels, groups, **defaults | options)


@pytest.fixture(scope="module")
def exhaustive():
    return run(exhaustive=True)


def test_the_weights_that_uncover_an_end_signal_win(exhaustive):
    by_k = exhaustive.by_k()
    assert exhaustive.descriptor["k"] == 8
    assert by_k[8]["mcc"] > 0.8 > 0.5 > by_k[0]["mcc"]
    assert mean_by_k([exhaustive, exhaustive]) == by_k


@pytest.mark.parametrize(("cross", "standardize"), [(True, False), (False, True)])
def test_trials_equal_cross_validation_of_the_estimators(cross, standardize):
    descriptor, classifier = PseAAC(cross=cross), clone(SVM).set_params(standardize=standardize)
    found = run(descriptor=descriptor, classifier=classifier)
    splits = [split[:2] for split in make_splits(LABELS == "kept", GROUPS)]
    for trial in (found.first[1], found.final[-1], found.best):
        matrix = PseAAC(trial["k"], trial["lags"], trial["omega"], cross).transform(PROTEINS)
        svm = VotingSVM(trial["c"], trial["gamma"], trial["w"], standardize)
        calls = cross_val_predict(svm, matrix, LABELS, cv=splits)
        recalls = recall_score(LABELS, calls, average=None)
        expected = [*recalls, accuracy_score(LABELS, calls), matthews_corrcoef(LABELS, calls)]
        assert [trial[name] for name in staged_search.METRICS] == pytest.approx(expected)


def test_the_finalists_are_the_first_stages_best_on_the_whole_grid(exhaustive, monkeypatch):
    monkeypatch.setattr(staged_search, "FINALISTS", 3)
    shares = []
    found = run(cpus=2, progress=shares.append)
    ranked = sorted(range(8), key=lambda index: -found.first[index]["mcc"])
    assert found.final == [exhaustive.final[index] for index in ranked[:3]]
    assert sum(shares) == pytest.approx(1)


def test_set_values_replace_a_grid_and_those_of_a_preset_do_not(command, tmp_path):
    rows = (f"{p.id},{p.sequence},{label}\n" for p, label in zip(PROTEINS, LABELS, strict=True))
    (labels := tmp_path / "labels.csv").write_text("id,sequence,location\n" + "".join(rows))
    options = ("train", "--labels", labels, "--preset", "miao2019", "--search", "staged")
    options += ("--no-cache", "-o", tmp_path / "model", "--set", "pseaac.omega=0.05")
    settings = ("pseaac.k=0,8", "pseaac.lambda=1", "voting-svm.c=12.3", "voting-svm.w=1")
    code, _, said = command(*options, *(f"--set={x}" for x in settings))
    assert code == 0, said
    model = model_file.load(tmp_path / "model")
    ((_, svm),) = model.members_
    assert model.descriptors_["pseaac"].get_params() == PseAAC(8, 1, 0.05).get_params()
    assert (svm.c_, svm.w_) == (12.3, 1)
    assert svm.gamma_ != 0.01
    assert (model.predict(PROTEINS) == LABELS).mean() > 0.9

    for mistake, message in {"lambda=2,2.5": "not 2.5", "k=,": "one or more"}.items():
        code, _, said = command(*options, "--set", f"pseaac.{mistake}")
        assert code != 0
        assert message in said


def test_proteins_too_short_for_every_setting_are_left_out(exhaustive):
    more = [Protein("short", "MKT"), *PROTEINS], ["kept", *LABELS], [99, *GROUPS]
    assert run(*more, exhaustive=True) == exhaustive


def test_a_setting_that_cannot_describe_a_protein_is_skipped():
    proteins = [Protein("odd", "E" + "A" * 9 + "R"), *PROTEINS[1:]]
    assert [x["k"] for x in run(proteins, space=Space([0, 9], [10], [0.55])).first] == [0]
    with pytest.raises(InputError, match="no setting"):
        run(proteins, space=Space([9], [10], [0.55]))


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0, 1, 2] * 20, "two exclusive classes"), ([1] + [0] * 59, "two proteins of each class")],
)
def test_other_problems_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        run(labels=labels)


def test_the_papers_grid_holds_its_preset():
    method = preset("Miao2019")
    descriptor, svm = descriptor_class(*method.descriptors)(1, 2, 0.1), VotingSVM(standardize=True)
    parts = {"pseaac": descriptor, method.classifier: svm}
    apply_settings(parse_settings(method.settings), parts)
    assert len(settings := set(product(*PAPER_SPACE))) == 1805
    assert (descriptor.k, descriptor.lags, descriptor.omega) in settings & {(0.1, 16, 0.55)}
    assert (svm.c, svm.gamma, svm.w, svm.standardize) == (1000, 0.01, 1.2, False)
    with pytest.raises(InputError, match="choose from miao2019, erpred"):
        preset("chou")
