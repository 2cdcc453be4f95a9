"""`predict` with a model that a user trained."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from cellocate.descriptors.table import Table
from cellocate.errors import InputError
from cellocate.io.sequences import NO_INITIAL_M
from cellocate.learning import model_file
from cellocate.learning.classifiers.svm import SVM
from cellocate.learning.localizer import Localizer
from cellocate.prediction.predictor import Predictor
from cellocate.protein import Protein
from tests.pipeline import toys

PROTEINS, Y = toys.proteins(24, classes=2)


def saved(descriptors, labels, folder):
    model = Localizer(descriptors, SVM(c=1, gamma=0.1), inner_folds=2).fit(PROTEINS, labels)
    model_file.save(model, folder / "model")
    return model, folder / "model"


def test_rows_hold_the_models_scores_and_why_there_are_none(tmp_path):
    model, file = saved("surface", Y, tmp_path)
    predictor = Predictor(file)
    *rows, bare = predictor.predict_batch([*PROTEINS, Protein("bare", PROTEINS[0].sequence)])
    assert list(predictor.columns) == ["id", "length", "locations", "cytoplasm", "nucleus", "note"]
    assert_allclose([[x["cytoplasm"], x["nucleus"]] for x in rows], model.predict_proba(PROTEINS))
    assert [x["locations"] for x in rows] == model.predict(PROTEINS)[:, None].tolist()
    assert "locations" not in bare
    assert "needs a structure" in bare["note"]


@pytest.mark.parametrize(("descriptors", "noted"), [("surface", False), ("surface,signals", True)])
def test_a_missing_start_is_noted_only_if_the_model_reads_it(tmp_path, descriptors, noted):
    predictor = Predictor(saved(descriptors, Y, tmp_path)[1])
    (row,) = predictor.predict_batch([PROTEINS[0].with_note(NO_INITIAL_M)])
    assert row["note"] == NO_INITIAL_M * noted


def test_a_class_never_takes_another_columns_place(tmp_path):
    _, file = saved("split-composition", np.where(Y == "nucleus", "note", "id"), tmp_path)
    (row,) = Predictor(file).predict_batch(PROTEINS[:1])
    assert (row["id"], row["note"], row["locations"]) == ("p0", "", ["id_"])
    assert row["id_"] > row["note_"]


def test_a_table_is_read_by_id_even_for_identical_sequences(tmp_path):
    table = tmp_path / "scores.csv"
    values = {"id": [x.id for x in PROTEINS], "score": (Y == "nucleus") + np.arange(24) / 99}
    pd.DataFrame(values).to_csv(table, index=False)
    _, file = saved({"scores": Table.from_file(table)}, Y, tmp_path)
    with pytest.raises(InputError, match="trained with the table scores"):
        Predictor(file)
    predictor, twins = Predictor(file, tables=[table]), [Protein(x, "MKT") for x in ("p0", "p1")]
    assert [x["locations"] for x in predictor.predict_batch(twins)] == [["cytoplasm"], ["nucleus"]]
    assert predictor.key(twins[0]) != predictor.key(twins[1])


def test_a_table_that_would_be_ignored_is_refused(tmp_path, tiny_model):
    for file in (tiny_model, saved("split-composition", Y, tmp_path)[1]):
        with pytest.raises(InputError, match="--table"):
            Predictor(file, tables=[tmp_path / "scores.csv"])
