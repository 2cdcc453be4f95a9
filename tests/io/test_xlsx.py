import os
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from cellocate.errors import OutputError
from cellocate.io.tables import Block, Kind, xlsx
from tests.io.test_tables import GOOD, write

IDS = [
    *("=1+1", "{=1+1}", "+1", "-1", "@SUM(A1)", "'=1", "1e96", "007", "SEPT2", "TRUE", "#N/A"),
    *("https://example.org", "</script><b>x", "<r><t>x</t></r>", " a\tb\n", 'β&"'),
]


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """No test, passing or failing to write, may leave a temporary file."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.iterdir())


def cells(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def test_values_keep_their_types(tmp_path):
    header, good, unusable = ([c.value for c in row] for row in cells(write(tmp_path / "a.XLSX")))
    flat = {key: GOOD[key] for key in GOOD if key not in ("signal_ranges", "importance")}
    lists = {"locations": "nucleus|lysosome_vacuole", "signals": "nuclear_export"}
    assert dict(zip(header, good, strict=True)) == flat | lists
    assert good[header.index("membrane")] is False
    assert unusable == ["007", *[None] * (len(header) - 2), "empty sequence"]


def test_text_is_verbatim_in_text_cells(tmp_path):
    path = write(tmp_path / "a.xlsx", [{"=id": id} for id in IDS], {"=id": Kind.TEXT})
    assert [(c.value, c.data_type, c.hyperlink) for (c,) in cells(path)] == [
        (text, "s", None) for text in ["=id", *IDS]
    ]


def test_text_that_xml_cannot_hold(tmp_path):
    path = write(tmp_path / "a.xlsx", [{"id": "a\x1bb_x0041_"}, {"id": "caf\udce9"}])
    with CalamineWorkbook.from_path(path) as book:  # openpyxl does not decode Excel's escapes
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[0] for row in rows[1:]] == ["a\x1bb_x0041_", "caf\\udce9"]


def test_blocks_spread_and_nan_is_empty(tmp_path):
    rows = [{"wide": np.array([0, np.nan, 1 / 3])}]
    path = write(tmp_path / "a.xlsx", rows, {"wide": Block("abc")})
    assert [[c.value for c in row] for row in cells(path)] == [[*"abc"], [0, None, 0.333333]]


def test_the_bytes_depend_on_the_rows_alone(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        write(pipe, format="xlsx")
    assert received.result() == write(tmp_path / "a.xlsx").read_bytes()
    properties = openpyxl.load_workbook(tmp_path / "a.xlsx").properties
    assert properties.created.year == properties.modified.year == 1980


def test_excels_limits_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.xlsx"
    with pytest.raises(OutputError, match="16,384 columns, and this table has 16,385"):
        write(path, [], {"wide": Block([f"x{i}" for i in range(16_385)])})
    with pytest.raises(OutputError, match="32,767 characters"):
        write(path, [{"id": "x" * 32_768}])
    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    with pytest.raises(OutputError, match="3 rows"):
        write(path, [GOOD] * 3)
    assert not path.exists()
    assert len(cells(write(path, [{"id": "x" * 32_767}] * 2))) == 3
