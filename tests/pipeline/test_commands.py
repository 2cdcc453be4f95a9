"""`train` and `evaluate` from end to end."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cellocate.errors import InputError
from cellocate.evaluation import cross_validation
from cellocate.evaluation.api import evaluate, train
from cellocate.evaluation.results import Role
from cellocate.evaluation.task import Task
from cellocate.learning import model_file
from tests.descriptors.chains import as_pdb
from tests.pipeline import toys

PROTEINS, Y = toys.proteins(45)
FOREST = ("--classifier", "forest", "--set", "forest.trees=20")
QUICK = {"descriptors": "pseaac", "classifier": "forest", "settings": ["forest.trees=20"]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CELLOCATE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.fasta").write_text("".join(f">{p.id}\n{p.sequence}\n" for p in PROTEINS))
    write_labels()
    return tmp_path


def write_labels(path="labels.csv", rows=slice(None), **columns):
    table = pd.DataFrame({"id": [p.id for p in PROTEINS], "location": Y} | columns)
    table[rows].to_csv(path, index=False)


def sequences():
    return [protein.sequence for protein in PROTEINS]


def test_train_then_predict(command, folder):
    write_labels(rows=slice(2, None), id=[*(p.id for p in PROTEINS[:-1]), "stray"])
    code, _, said = command(
        "train", "in.fasta", "--labels", "labels.csv", "-d", "pseaac", *FOREST, "-o", "m"
    )
    assert code == 0, said
    assert "no label: 3 (first p0, p1, p44)" in said
    assert "no protein: 1 (first stray)" in said
    assert command("predict", "in.fasta", "--model", "m", "-o", "out.tsv")[0] == 0
    assert (pd.read_csv("out.tsv", sep="\t")["locations"] == Y).mean() > 0.9


def test_evaluate_compares_sequence_with_structure(command, folder):
    (folder / "models").mkdir()
    for protein in PROTEINS[1:]:
        (folder / "models" / f"{protein.id}.pdb").write_text(as_pdb(protein.backbone))
    code, _, said = command(
        *("evaluate", "in.fasta", "--labels", "labels.csv", "--structures", "models"),
        *("-d", "split-composition,surface", "--fusion", "multi-kernel", "--folds", 3, "-o", "out"),
    )
    assert code == 0, said
    assert "proteins that lack surface: 1 (first p0)" in said
    assert json.loads((folder / "out/metrics.json").read_text())["accuracy"] > 0.85
    assert pd.read_csv("out/predictions.tsv", sep="\t")["id"].tolist() == [p.id for p in PROTEINS]
    assert "nested best set" in (folder / "out/report.html").read_text().lower()


def test_sequence_and_structure_get_a_kernel_each_with_the_svms_settings():
    settings = ["svm.balanced=true", "svm.c=2", "multi-kernel.c=4"]
    task = Task(labels="labels.csv", descriptors="pseaac,gauss", settings=settings)
    design, kit = task.localizer({}).plan()
    assert design.fusion == "multi-kernel"
    assert (kit.classifiers["multi-kernel"].balanced, kit.classifiers["multi-kernel"].c) == (
        True,
        4,
    )
    for change in {"descriptors": "surface,gauss"}, {"classifier": "forest", "settings": ()}:
        assert replace(task, **change).localizer({}).plan()[0].fusion == "weighted-vote"


def test_a_table_needs_no_input_and_never_reads_its_own_labels():
    codes = np.unique(Y, return_inverse=True)[1]
    noise = np.random.default_rng(0).random(len(Y))
    write_labels(location=codes, block=codes, x=noise)
    options = {"labels": "labels.csv", "tables": ["labels.csv"], "warn": (said := []).append}
    model = train(**options, group_column="block", classifier="forest")
    assert model.descriptors_["labels"].headings == ("x",)
    assert "homologues are not kept apart" in evaluate(**options, folds=2).protocol.lower()
    assert any("cannot be kept together" in line for line in said)


def test_folds_keep_homologues_together_and_cull_drops_them():
    twins = [PROTEINS[i % 15].sequence + "A" * (i // 15) for i in range(45)]
    write_labels(sequence=twins)
    folds = evaluate(labels="labels.csv", folds=3, **QUICK).folds.reshape(3, 15)
    assert (folds == folds[0]).all()
    assert len(set(folds[0])) > 1
    with pytest.warns(UserWarning, match="culled at 25% identity|too few"):
        assert len(evaluate(labels="labels.csv", folds=2, cull=True, **QUICK).ids) <= 15


def test_given_folds_with_extra_rows_and_split_homologues():
    folds, families = ["a", "b"] * 20 + [""] * 5, [f"f{i}" for i in range(45)]
    write_labels(sequence=sequences(), part=folds, family=families)
    options = {"labels": "labels.csv", "fold_column": "part", "group_column": "family", **QUICK}
    result = evaluate(**options)
    assert result.folds.tolist() == folds[:40]
    assert "5 proteins with no fold" in result.protocol
    write_labels(sequence=sequences(), part=folds, family=["f1", *families[1:]])
    with pytest.warns(UserWarning, match=r"split homologues.*2 \(first p0, p1\)"):
        assert "do not keep homologues apart" in evaluate(**options).protocol


def test_a_test_set_is_scored_as_by_train_and_predict(folder):
    write_labels(rows=slice(30), sequence=sequences())
    write_labels("test.csv", rows=slice(29, None), sequence=sequences())
    options = {"labels": "labels.csv", "identity": 0.9, **QUICK}
    with pytest.warns(UserWarning, match=r"share a cluster.*1 \(first p29\)"):
        result = evaluate(test_labels="test.csv", **options)
    model_file.save(train(**options), "m")
    np.testing.assert_allclose(
        result.asked.scores, model_file.load("m").predict_proba(PROTEINS[29:])
    )


def test_a_test_set_may_spell_classes_its_own_way_or_have_new_ones():
    write_labels(rows=slice(30), sequence=sequences(), location=[f"In {x}" for x in Y])
    spelt = [*(f"in_{x}" for x in Y[:-1]), "elsewhere"]
    write_labels("test.csv", rows=slice(30, None), sequence=sequences(), location=spelt)
    result = evaluate(labels="labels.csv", test_labels="test.csv", warn=len, **QUICK)
    assert result.classes == ["In cytoplasm", "In nucleus", "In plastid", "elsewhere"]
    assert (result.asked.calls == result.truth).all(1).mean() > 0.8
    assert any("always missed: 1 (first elsewhere)" in line for line in result.warnings)


def test_a_test_set_cannot_make_the_task_multi_label():
    write_labels(rows=slice(30), sequence=sequences())
    write_labels("test.csv", slice(30, None), sequence=sequences(), location=[*Y[:-1], "a|nucleus"])
    with pytest.raises(InputError, match=r"several classes: 1 \(first p44\).*--single-label"):
        evaluate(labels="labels.csv", test_labels="test.csv", warn=len, **QUICK)


def test_one_protein_with_a_class_of_its_own_does_not_spoil_the_others():
    write_labels(sequence=sequences(), location=[*Y[:-1], "plastid|vacuole"])
    result = evaluate(labels="labels.csv", folds=3, descriptors="split-composition", warn=len)
    assert not result.asked.calls[:, -1].any()
    assert (result.asked.calls == result.truth).all(1).mean() > 0.8


def test_a_fold_with_one_class_to_learn_is_explained():
    write_labels(sequence=sequences(), location=["yes", *["no"] * 44])
    with pytest.raises(InputError, match="one fold would train on the class no alone"):
        evaluate(labels="labels.csv", warn=len, **QUICK)


def test_each_folds_choices_stand_beside_its_name(command, folder):
    write_labels(fold=[9] * 20 + [10] * 25)
    options = "--labels", "labels.csv", "--fold-column", "fold", "-d", "pseaac", *FOREST
    assert command("evaluate", "in.fasta", *options, "-o", "out")[0] == 0
    by_fold = json.loads((folder / "out/metrics.json").read_text())["by_fold"]
    assert [(x["fold"], x["proteins"]) for x in by_fold] == [("9", 20), ("10", 25)]
    page = (folder / "out/report.html").read_text()
    assert page.index('<th scope="row">9<') < page.index('<th scope="row">10<')


@pytest.mark.parametrize("name", ["yes", "1", "None"])
def test_any_class_can_be_named_as_the_positive(name):
    write_labels(sequence=sequences(), kind=np.where(Y == "nucleus", "other", name))
    options = {"label_column": "kind", "settings": [f"voting-svm.positive={name}"]}
    assert train(labels="labels.csv", preset="miao2019", **options).members_[0][1].positive_ == name


def test_jackknife_is_labelled(monkeypatch):
    write_labels(sequence=sequences(), location=np.where(Y == "nucleus", "yes", "no"))
    result = evaluate(labels="labels.csv", jackknife=True, preset="miao2019")
    assert "not kept apart" in result.protocol
    assert "tuned:" not in result.protocol
    assert (result.asked.calls == result.truth).mean() > 0.85
    tuned = evaluate(
        labels="labels.csv", jackknife=True, preset="miao2019", settings=["voting-svm.c=1,9"]
    )
    assert "tuned:" in tuned.protocol
    write_labels(rows=slice(15), sequence=sequences())
    assert len(evaluate(labels="labels.csv", jackknife=True, **QUICK).asked.choices) == 15


def test_several_labels_a_protein():
    write_labels(sequence=sequences(), location=np.where(Y == "plastid", "nucleus|cytoplasm", Y))
    result = evaluate(labels="labels.csv", folds=3, **QUICK | {"descriptors": "pseaac,homology"})
    assert result.multi_label
    assert (result.asked.calls == result.truth).mean() > 0.8
    assert len(result.having(Role.ALONE)) == len(result.having(Role.PAIR)) == 2


def test_processes_give_the_same_scores(monkeypatch):
    options = {"labels": "labels.csv", "folds": 2, "cache": False, **QUICK}
    alone = evaluate("in.fasta", cpus=1, **options)
    monkeypatch.setattr(cross_validation, "ROWS_FOR_PROCESSES", 0)
    assert np.array_equal(evaluate("in.fasta", cpus=2, **options).asked.scores, alone.asked.scores)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--jackknife", "--folds", 3], "give one"),
        (["--test", "in.fasta"], "needs --test-labels"),
        (["--classifier", "forest", "--fusion", "multi-kernel"], "needs --classifier svm"),
        (["-d", "pseaac", "--set", "pseaac.q=1"], "no parameter 'q'"),
        (["--identity", 30], "--identity"),
        (["--classifier", "multi-kernel"], "give --fusion multi-kernel"),
        (["--preset", "nope"], "unknown preset"),
        (["-d", "gauss"], "no protein has gauss (p0: needs a structure"),
        (["--fold-column", "fold"], "no column 'fold'"),
    ],
)
def test_bad_options_are_refused(command, folder, arguments, message):
    code, _, said = command(
        "evaluate", "in.fasta", "--labels", "labels.csv", "-o", "out", *arguments
    )
    assert code == 1
    assert message in said
    assert not (folder / "out").exists()


def test_an_input_is_never_overwritten(command, folder):
    code, _, said = command("train", "in.fasta", "--labels", "labels.csv", "-o", "labels.csv")
    assert (code, "also an input" in said) == (1, True)
