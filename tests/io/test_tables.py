import csv
import gzip
import io
import json
import os
import re
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellocate.compartments import COMPARTMENTS, SIGNALS
from cellocate.errors import InputError, OutputError
from cellocate.io.cells import unprotect
from cellocate.io.tables import Block, Format, Kind, open_table, to_frame

COLUMNS = {
    "id": Kind.TEXT,
    "length": Kind.INTEGER,
    "locations": Kind.TEXTS,
    "signals": Kind.TEXTS,
    "membrane": Kind.BOOLEAN,
    **dict.fromkeys(COMPARTMENTS, Kind.FLOAT),
    "note": Kind.TEXT,
    "signal_ranges": Kind.RANGES,
    "importance": Kind.FLOATS,
}
GOOD = {
    "id": "1e96",
    "length": 3,
    "locations": ["nucleus", "lysosome_vacuole"],
    "signals": ["nuclear_export"],
    "membrane": False,
    **dict.fromkeys(COMPARTMENTS, 0.125),
    "nucleus": 0.75,
    "note": None,
    "signal_ranges": [{"signal": "nuclear_export", "start": 1, "end": 2, "score": 0.5}],
    "importance": [0.25, None, 0.75],
}
UNUSABLE = dict.fromkeys(COLUMNS) | {"id": "007", "note": "empty sequence"}
ROWS = [GOOD, UNUSABLE]
awkward_text = st.text(st.sampled_from("=+-@'\"\t\r\n,;%>#~ aβ\x1b\u2028"), min_size=1, max_size=6)
seeded = settings(derandomize=True, deadline=None, max_examples=30, database=None)


def write(path, rows=ROWS, columns=COLUMNS, format=None, **options):
    with open_table(path, columns, format, **options) as table:
        table.write(rows)
    return path


def read_cells(path, delimiter):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


@pytest.mark.parametrize(
    ("name", "delimiter"), [("a.tsv", "\t"), ("a.CSV", ","), ("a.txt", "\t"), ("a", "\t")]
)
def test_flat_formats(tmp_path, name, delimiter):
    good, unusable = read_cells(write(tmp_path / name), delimiter)
    assert list(good) == list(COLUMNS)[:-2]
    assert ",".join(good.values()).startswith(
        "1e96,3,nucleus|lysosome_vacuole,nuclear_export,false,0.125,0.75,"
    )
    assert [cell for cell in unusable.values() if cell] == ["007", "empty sequence"]


def test_typed_formats_round_trip(tmp_path):
    assert json.loads(write(tmp_path / "a.json").read_text()) == ROWS
    assert pq.read_table(write(tmp_path / "a.parquet")).to_pylist() == ROWS


def test_numpy_scalars_are_written_as_plain_values(tmp_path):
    ranges = [
        {"signal": "nuclear_export", "start": np.int64(1), "end": 2, "score": np.float32(0.5)}
    ]
    row = GOOD | {
        "length": np.int64(3),
        "membrane": np.False_,
        "nucleus": np.float32(0.75),
        "signal_ranges": ranges,
        "importance": np.array([0.25, np.nan, 0.75], np.float32),
    }
    for format in Format:
        ours = write(tmp_path / "numpy", [row], format=format)
        assert ours.read_bytes() == write(tmp_path / "plain", [GOOD], format=format).read_bytes()


def test_a_table_without_rows_is_valid(tmp_path):
    assert json.loads(write(tmp_path / "a.json", []).read_text()) == []
    assert pq.read_table(write(tmp_path / "a.parquet", [])).column_names == list(COLUMNS)
    assert to_frame([], COLUMNS).dtypes.equals(to_frame(ROWS, COLUMNS).dtypes)


def test_frame_has_nullable_types():
    frame = to_frame(iter(ROWS), COLUMNS)
    assert frame.id.tolist() == ["1e96", "007"]
    assert frame.length.tolist() == [3, pd.NA]
    assert frame.membrane.tolist() == [False, pd.NA]
    assert frame.nucleus.isna().tolist() == [False, True]
    for name in ("locations", "signal_ranges", "importance"):
        assert frame[name].tolist() == [GOOD[name], None]


@seeded
@given(st.lists(awkward_text, min_size=1, max_size=10))
def test_any_id_stays_text(tmp_path_factory, ids):
    path = tmp_path_factory.mktemp("ids") / "table"
    rows = [GOOD | {"id": id} for id in ids]
    for format, delimiter in {"tsv": "\t", "csv": ",", "deeploc": ","}.items():
        table = read_cells(write(path, rows, format=format), delimiter)
        cells = [next(iter(row.values())) for row in table]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
        assert [unprotect(cell) for cell in cells] == ids
    assert [row["id"] for row in json.loads(write(path, rows, format="json").read_bytes())] == ids
    assert pq.read_table(write(path, rows, format="parquet"))["id"].to_pylist() == ids
    features = write(path, rows, format="gff3").read_text().splitlines()[1:]
    seqids = [line.split("\t")[0] for line in features]
    assert all(re.fullmatch(r"([\w.:^*$@!+?|-]|%[0-9A-F]{2})+", s, re.ASCII) for s in seqids)
    assert [unquote(seqid) for seqid in seqids] == ids


@pytest.mark.parametrize("format", [format for format in Format if format != "xlsx"])  # zipped
def test_a_file_name_that_is_not_unicode_can_be_written(tmp_path, format):
    assert b"caf" in write(tmp_path / "a", [GOOD | {"id": "caf\udce9"}], format=format).read_bytes()


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_blocks_spread_into_columns(tmp_path, suffix):
    values = np.random.default_rng(0).normal(size=(4, 50)) * np.logspace(-20, 20, 50)
    values[1, 7] = values[3] = np.nan
    columns = {"id": Kind.TEXT, "wide": Block([f"x{i}" for i in range(50)]), "note": Kind.TEXT}
    rows = [{"id": "nan", "wide": row, "note": "nan"} for row in values]
    rows[3]["wide"] = None
    path = write(tmp_path / f"a.{suffix}", rows, columns)
    for frame in (getattr(pd, f"read_{suffix}")(path), to_frame(rows, columns)):
        assert list(frame) == ["id", *columns["wide"].names, "note"]
        np.testing.assert_allclose(frame.iloc[:, 1:-1], values, rtol=1e-5)


@pytest.mark.parametrize("name", ["a.tsv", "a.tsv.gz", "a.json", "a.parquet", "a.gff3"])
def test_batching_does_not_change_the_bytes(tmp_path, monkeypatch, name):
    monkeypatch.setattr("cellocate.io.tables.arrow.ROW_GROUP", 3)
    whole = write(tmp_path / name, ROWS * 5).read_bytes()
    with open_table(tmp_path / name, COLUMNS) as table:
        for batch in ([], ROWS, ROWS * 4):
            table.write(batch)
    assert (tmp_path / name).read_bytes() == whole


def test_gzip(tmp_path):
    packed = write(tmp_path / "a.csv.gz").read_bytes()
    assert gzip.decompress(packed) == write(tmp_path / "a.csv").read_bytes()


def test_deeploc_layout(tmp_path):
    good, unusable = read_cells(write(tmp_path / "a.csv", format="deeploc"), ",")
    assert good["Localizations"] == "Nucleus|Lysosome/Vacuole"
    assert (good["Signals"], good["Nucleus"]) == ("Nuclear export signal", "0.75")
    assert set(unusable.values()) == {"007", ""}


def test_deeploc_layout_is_that_of_its_own_output(tmp_path, shared_data):
    theirs = pd.read_csv(shared_data / "sequences/hpa_deeploc2_accurate_predictions.csv.gz")
    assert list(pd.read_csv(write(tmp_path / "a.csv", format="deeploc"))) == list(theirs)
    assert set(theirs.Signals.dropna().str.split("|").explode()) <= set(SIGNALS.values())


def test_gff3(tmp_path):
    assert write(tmp_path / "a.gff3").read_text().splitlines() == [
        "##gff-version 3",
        "1e96\tcellocate\tnuclear_export_signal\t1\t2\t0.5\t.\t.\t"
        "Name=Nuclear export signal;signal=nuclear_export",
    ]


@pytest.mark.skipif(not shutil.which("gt"), reason="GenomeTools is not installed")
def test_gff3_passes_a_validator_of_syntax_and_types(tmp_path):
    ranges = [{"signal": signal, "start": 1, "end": 2, "score": 1e-5} for signal in SIGNALS]
    rows = [{"id": id, "signal_ranges": ranges} for id in ("a", "#b", ">c d;", "a")]
    path = write(tmp_path / "a.gff3", rows)
    subprocess.run(["gt", "gff3validator", "-typecheck", "so", path], check=True)


@pytest.fixture
def on_terminal(monkeypatch):
    """Write a table to an 80-column terminal, and give what it shows."""

    def show(rows, columns=COLUMNS, format=None):
        screen = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
        screen.isatty = lambda: True
        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setenv("TERM", "dumb")
        monkeypatch.setattr(sys, "stdout", screen)
        write(None, rows, columns, format)
        return screen.buffer.getvalue().decode()

    return show


def test_a_terminal_gets_a_compact_table(on_terminal):
    shown = on_terminal([*ROWS, GOOD | {"id": "[b]:x:\x1b[2J"}])
    for text in ("nucleus 0.75", "nuclear export", "(1) empty sequence", r"[b]:x:\x1b[2J"):
        assert text in shown
    assert "\x1b" not in shown
    assert "peroxisome" not in shown


def test_a_terminal_gets_the_first_columns_of_a_wide_table(on_terminal):
    columns = {"id": Kind.TEXT, "wide": Block([f"x{i}" for i in range(1900)])}
    shown = on_terminal([{"id": "a", "wide": np.arange(1900.0)}], columns)
    assert shown.split()[:5] == ["id", "x0", "x1", "x2", "x3"]
    assert "1,901 columns" in shown


def test_a_terminal_gets_a_text_format_if_asked(on_terminal):
    assert json.loads(on_terminal(ROWS, format="json")) == ROWS
    with pytest.raises(InputError, match="with -o"):
        on_terminal(ROWS, format="parquet")


@pytest.mark.parametrize("path", [None, "-"])
def test_redirected_output_is_tsv(tmp_path, capsysbinary, path):
    write(path)
    assert capsysbinary.readouterr().out == write(tmp_path / "a.tsv").read_bytes()


@pytest.mark.parametrize("format", Format)
def test_an_earlier_file_survives_a_failed_run(tmp_path, format):
    path = tmp_path / "result"
    path.write_text("earlier")

    def interrupted():
        yield GOOD
        assert path.read_text() == "earlier"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(path, interrupted(), format=format)
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_replacing_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write(link)
    assert link.is_symlink()
    assert target.read_text().startswith("id\t")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


@pytest.mark.parametrize("format", ["tsv", "parquet"])
def test_a_named_pipe_is_written_in_place(tmp_path, format):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        write(pipe, format=format)
    assert pipe.is_fifo()
    assert received.result() == write(tmp_path / "file", format=format).read_bytes()


def test_an_open_descriptor_is_appended_to(tmp_path):
    with (tmp_path / "log").open("ab", buffering=0) as log:
        log.write(b"earlier\n")
        write(f"/dev/fd/{log.fileno()}")
    assert (tmp_path / "log").read_text().startswith("earlier\nid\t")


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("missing/a.tsv", None, "there is no folder"),
        (".", None, "it is a folder"),
        ("a.xls", None, "cannot write .xls files"),
        ("a", "xml", "unknown format"),
        ("a.gff3", None, "sorting signals"),
        ("a", "deeploc", "ten compartments"),
    ],
)
def test_a_bad_output_fails_before_any_work(tmp_path, name, format, message):
    with (
        pytest.raises((InputError, OutputError), match=message),
        open_table(tmp_path / name, {"id": Kind.TEXT}, format),
    ):
        pytest.fail("the work began")
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(tmp_path):
    (fasta := tmp_path / "a.fasta").write_text(">a")
    (link := tmp_path / "link").symlink_to(fasta)
    for source in (fasta, link, tmp_path):
        with pytest.raises(OutputError, match="also an input"):
            write(fasta, inputs=[source])
    for _ in range(2):  # a result may lie beside the inputs
        write(tmp_path / "a.tsv", inputs=[tmp_path])
