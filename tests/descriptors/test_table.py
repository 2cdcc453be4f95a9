import numpy as np
import pytest
from sklearn.base import clone

from cellocate.descriptors.table import Table
from cellocate.errors import InputError
from cellocate.io.tables import Block, Kind, open_table
from cellocate.learning import stored
from cellocate.protein import Protein

CLEAN = "id,a,b\n1e96,0.5,-2\n007,1.25,3e-2\n"
PROTEINS = [Protein("1e96", ""), Protein("007", "")]
VALUES = [[0.5, -2], [1.25, 0.03]]


@pytest.fixture
def write(tmp_path):
    def write(text, name="t.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace("id", '""').replace("-2", "−2"),
        "Scores, version 2\n\n" + CLEAN + ",,\n" + CLEAN,
        ",ID,Fold,a,taxon_id,kind,b,note\n0,1e96,1,0.5,9606,x,-2,\n1,007,2,1.25,9606,y,3e-2,\n",
    ],
    ids=lambda text: "",
)
def test_tables_as_people_save_them(write, text):
    table = clone(Table.from_file(write(text)))
    assert table.columns == ["t_a", "t_b"]
    assert table.transform(PROTEINS).tolist() == VALUES


@pytest.mark.parametrize("format", ["tsv", "csv", "xlsx", "parquet"])
def test_our_own_output_reads_back(tmp_path, format):
    columns = {"id": Kind.TEXT, "at": Kind.TEXTS, "t": Block(["t_a", "t_b"]), "note": Kind.TEXT}
    rows = [
        {"id": p.id, "at": ["x"], "t": np.array(v)} for p, v in zip(PROTEINS, VALUES, strict=True)
    ]
    with open_table(tmp_path / "t", columns, format) as output:
        output.write([*rows, {"id": "bad", "note": "too short"}])
    table = Table.from_file(tmp_path / "t")
    np.testing.assert_allclose(table.transform(PROTEINS), VALUES, rtol=1e-6)
    assert table.describe(Protein("bad", "")).values is None
    assert table.warnings[0].endswith("skipped as text: at, note")


def test_skipped_columns_and_missing_rows_are_named(write):
    path = write("id,fold,y,a\n1.00E+96,1,0,2\nP12345,2,1,3\n")
    table = Table.from_file(path, ignore=["Y"], evidence="structure")
    assert table.warnings[0].endswith("ids, folds or groups: fold, y")
    assert clone(table).evidence == "structure"
    assert table.describe(Protein("sp|P12345|X", "")).values == [3]
    assert table.describe(Protein("b", "")) == (None, ("no row in the table t",))
    assert "turned its id into 1.00E+96" in table.describe(PROTEINS[0]).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "c,1.2.3,4\n", "line 4: '1.2.3' under a is not a finite number"),
        (CLEAN + "c,inf,4\n", "line 4: 'inf' under a"),
        (CLEAN + "c,1.79e308,4\n", "line 4: '1.79e308' under a"),
        (CLEAN + "c,1_2,4\n", "line 4: '1_2' under a"),
        (CLEAN + "007,1,4\n", "line 4: 007 appears again"),
        (CLEAN + ",1,4\n", "line 4: the id is empty"),
        ("id\ta\nx\t1,234\ny\t987\n", "line 2: '1,234' under a has a comma"),
        ("id,a,a\nx,1,2\n", "two columns are named 'a'"),
        ("id,a\nx,y\n", "no column of numbers"),
        ("id,fold\nx,1\n", "no column of numbers"),
        ("id,a\n", "no column of numbers"),
        ("gene,a\nx,1\n", "an 'id' column, but found only gene, a"),
    ],
)
def test_what_could_be_misread_is_refused(write, text, message):
    with pytest.raises(InputError, match=f"t.csv: .*{message}"):
        Table.from_file(write(text))


def test_a_stored_table_keeps_its_columns_and_is_supplied_again(write):
    saved = stored.dump(Table.from_file(write(CLEAN)), files := {})
    assert not files
    assert "1e96" not in str(saved)
    table = stored.restore(saved, files.get)
    with pytest.raises(InputError, match="--table"):
        table.describe(PROTEINS[0])
    other, new = write("id,a\nx,1\n", "other.csv"), write("b,id,c,a\n2,x,9,1\n", "new.csv")
    with pytest.raises(InputError, match=r"other.csv lacks columns: 1 \(first b\)"):
        table.supply([other])
    with pytest.raises(InputError, match="all have the columns"):
        table.supply([new, write(CLEAN, "twin.csv")])
    table.supply([other, new])
    assert table.describe(Protein("x", "")).values.tolist() == [1, 2]


def test_other_programs_tables(shared_data):
    deeploc = Table.from_file(shared_data / "sequences/hpa_deeploc2_accurate_predictions.csv.gz")
    assert len(deeploc.columns) == 10
    assert deeploc.warnings[0].endswith("text: Localizations, Signals")
    gauss = Table.from_file(shared_data / "wang2021/gauss.tsv.gz")
    assert gauss.columns == [f"gauss_{i}" for i in range(1, 32)]
    assert np.isfinite(gauss.describe(PROTEINS[0]).values).all()
