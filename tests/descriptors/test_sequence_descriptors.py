"""`split-composition` and `signals`, and what holds for them and `pseaac` alike."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cellocate.descriptors import descriptor_class
from cellocate.descriptors.sequence.signals import Signals
from cellocate.descriptors.sequence.split_composition import SplitComposition
from cellocate.errors import InputError
from cellocate.protein import AMINO_ACIDS, Protein
from tests.io.profile_files import random_sequence

WIDTHS = {"pseaac": 84, "split-composition": 60, "signals": 33}


def named(descriptor, sequence):
    names = [column.split("_", 1)[1] for column in descriptor.columns]
    return dict(zip(names, descriptor.transform([Protein("a", sequence)])[0], strict=True))


@pytest.mark.parametrize("name", WIDTHS)
def test_columns_are_distinct_and_rare_letters_have_values(name):
    descriptor = descriptor_class(name).default().set_output(transform="pandas")
    frame = descriptor.transform([Protein("a", random_sequence(12) + "UOBZJX")])
    assert frame.shape == (1, WIDTHS[name])
    assert frame.columns.is_unique
    assert frame.columns.str.startswith(f"{name}_").all()
    assert np.isfinite(frame).all(axis=None)


@pytest.mark.parametrize("name", WIDTHS)
def test_cross_validation_finds_a_basic_end(name):
    labels = [0, 1] * 9
    proteins = [Protein("a", random_sequence(40, i) + "KR" * 9 * y) for i, y in enumerate(labels)]
    pipeline = make_pipeline(descriptor_class(name)(), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, proteins, labels, cv=3, error_score="raise").mean() > 0.9


@pytest.mark.parametrize("length", [10, 25, 40, 50, 51, 300])
@pytest.mark.parametrize("end", [4, 25])
def test_split_composition_equals_counting(length, end):
    sequence = random_sequence(length, seed=length)
    parts = [
        [x for j, x in enumerate(sequence) if low <= j < high]
        for low, high in ((0, end), (end, length - end), (length - end, length))
    ]
    expected = [part.count(acid) / (len(part) or 1) for part in parts for acid in AMINO_ACIDS]
    assert_allclose(list(named(SplitComposition(end), sequence).values()), expected)


def test_split_composition_shares_out_ambiguous_letters():
    found = {name: x for name, x in named(SplitComposition(1), "UBO").items() if x}
    assert found == {"start_C": 1, "middle_D": 0.5, "middle_N": 0.5, "end_K": 1}
    with pytest.raises(InputError, match="whole number from 1"):
        named(SplitComposition(0), "UBO")


@pytest.mark.parametrize(
    ("sequence", "expected"),
    [
        ("Q" * 50 + "HDEL", {"kdel": 1, "pts1": 0, "end_charge": -2, "length": 54}),
        ("Q" * 50 + "HDELQSKL", {"kdel": 0, "pts1": 1}),
        ("MGQQQS" + "Q" * 50 + "CVIM", {"myristoylation": 1, "caax": 1}),
        ("RRRSSTE" + "Q" * 50, {"start_arginine": 0.1, "start_hydroxylated": 0.1}),
        ("Q" * 70 + "L" * 19 + "Q" * 70, {"hydropathy": 3.8, "hydropathy_start": -3.5}),
        ("QQQPKKKRKVQQQNQSQNPSQNQT", {"monopartite_nls": 1, "glycosylation": 2, "basic_5": 3}),
    ],
)
def test_signals_are_found_under_their_names(sequence, expected):
    found = named(Signals(), sequence)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
