import pytest

from cellocate.errors import InputError
from cellocate.io.ids import Ids
from cellocate.io.labels import Label, Labels
from cellocate.io.pairing import pair
from cellocate.protein import Protein


@pytest.mark.parametrize(
    ("id", "table", "found"),
    [
        ("sp|P12345|ONE_HUMAN", "P12345 ONE_HUMAN", "P12345"),
        ("sp|P12345|ONE_HUMAN", "one_human", "one_human"),
        ("P12345", "sp|P12345|ONE_HUMAN", "sp|P12345|ONE_HUMAN"),
        ("AF-P12345-F1-model_v6", "tr|P12345|X", "tr|P12345|X"),
        ("AF-P12345-2-F1-model_v6", "P12345 P12345-2", "P12345-2"),
        ("P12345-2", "P12345", None),
        ("1ABC_A", "1abc 1abc_B", "1abc"),
        ("1abc_A", "1abc 1ABC.A", "1ABC.A"),
        ("1abc_A", "1abc_B", None),
        ("pdb1abc", "1abc_A", "1abc_A"),
        ("1abc", "1abc_A 1abc_B", None),
        ("1234_5", "1234", None),
        ("abc", "ABC", "ABC"),
        ("abc", "ABC Abc", None),
        ("7", "007", None),
    ],
)
def test_one_protein_under_two_ids(id, table, found):
    assert Ids(table.split()).find(id) == found


def paired(proteins, ids):
    table = Labels({id: Label((id,), None) for id in ids.split()})
    return pair((Protein(id, "MKTAYIAKQR") for id in proteins.split()), table)


def test_both_kinds_of_leftover_are_counted_and_named():
    proteins, labels, warnings = paired("1abc_a 1abc_A x 2xyz_A 2xyz_B", "2xyz 1abc_A y")
    assert [p.id for p in proteins] == ["1abc_A", "2xyz_A", "2xyz_B"]
    assert [label.locations[0] for label in labels] == ["1abc_A", "2xyz", "2xyz"]
    assert warnings == (
        "the labelled set leaves out proteins with no label: 2 (first 1abc_a, x)",
        "the labelled set leaves out labels with no protein: 1 (first y)",
    )


def test_ids_that_a_spreadsheet_changed_are_explained_when_it_matters():
    *_, warning = paired("a 1e96 007 MARCH1", "a 1.00E+96 7 1-Mar").warnings
    assert "numbers or dates: 3 (first 1e96 to 1.00E+96, 007 to 7, 1-Mar)" in warning
    assert paired("7 1e96", "7 1e96").warnings == ()


def test_nothing_in_common_is_an_error():
    with pytest.raises(InputError, match=r"no usable protein.*\(first a\).*\(first b\)"):
        paired("a", "b")
