import errno
import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from cellocate.descriptors import extraction
from cellocate.descriptors.extraction import Describer
from cellocate.execution import resume
from cellocate.io import matching
from cellocate.io.tables import arrow, compression, xlsx
from cellocate.prediction.predictor import Predictor
from tests.descriptors.chains import as_pdb, random_chain
from tests.execution.runs import Watch, write_fasta
from tests.tiny import random_protein

# A real process, which sends itself a signal at a row.
SIGNALLED = """
import itertools, os, sys
from cellocate.cli import main
from cellocate.descriptors.extraction import Describer
from cellocate.execution import resume, stream

number, rows, row = int(sys.argv.pop(1)), itertools.count(), Describer.row
resume.INTERVAL, stream.BATCHES_FOR_PROCESSES = 0, 2

def signalling(*arguments):
    if next(rows) == 600:
        os.kill(os.getpid(), number)
    return row(*arguments)

Describer.row = signalling
main()
"""


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(resume, "INTERVAL", 0)
    monkeypatch.setattr(extraction, "BATCH", 2)
    monkeypatch.setattr(compression, "BLOCK", 500)
    monkeypatch.setattr(arrow, "ROW_GROUP", 16)


@pytest.fixture
def fasta(tmp_path):
    return write_fasta(tmp_path / "in.fasta")


@pytest.fixture
def out(tmp_path):
    (tmp_path / "results").mkdir()
    return tmp_path / "results" / "out.tsv"


@pytest.fixture
def watch(monkeypatch):
    return Watch(Predictor, monkeypatch)


@pytest.fixture
def predict(command, tiny_model):
    return lambda *arguments: command("predict", "--model", tiny_model, *arguments)


def contents(folder):
    """Of a folder that must hold nothing but files, which are then deleted."""
    found = {path.name: path.read_bytes() for path in folder.iterdir()}
    for name in found:
        (folder / name).unlink()
    return found


def warnings(messages):
    return [line for line in messages.splitlines() if line.startswith("warning")]


@pytest.mark.parametrize(
    "options",
    [
        *([f"out.{x}"] for x in ("tsv", "csv", "json", "gff3", "parquet", "xlsx", "json.gz")),
        ["out.csv", "--format", "deeploc"],
        ["out.tsv", "--report", "report.html"],
    ],
    ids=" ".join,
)
def test_a_run_that_is_stopped_often_gives_the_same_bytes(
    predict, fasta, out, watch, monkeypatch, options
):
    monkeypatch.chdir(out.parent)
    code, _, messages = predict(fasta, "-o", *options)
    expected, distinct = contents(out.parent), len(watch.computed)
    assert code == 0
    (earlier := out.with_name(options[0])).write_text("earlier")
    computed = 0
    for stop in (7, 1, 12, 9):
        watch.reset(stop)
        assert predict(fasta, "-o", *options, "--cpus", 1)[0] == 130
        assert earlier.read_text() == "earlier"
        computed += len(watch.computed)
        with (out.parent / f".{earlier.name}.resume" / "rows").open("ab") as draft:
            draft.write(b"what a kill leaves after the checkpoint")
    if "--report" in options:
        (out.parent / ".report.html.0123abcd.part").touch()
    watch.reset()
    code, _, resumed = predict(fasta, "-o", *options)
    assert (code, warnings(resumed)) == (0, warnings(messages))
    assert contents(out.parent) == expected
    assert f"resuming after {40 - len(watch.rows)} records" in resumed
    assert len(watch.rows) < 20
    assert computed + len(watch.computed) <= distinct + 4 * 2  # a batch for each stop


@pytest.mark.parametrize("name", ["out.tsv.gz", "out.json", "out.parquet", "out.xlsx"])
def test_a_pipe_gives_the_bytes_of_a_file(command, fasta, out, monkeypatch, name):
    arguments = "-d", "signals", "-o", out.with_name(name)
    command("features", fasta, *arguments)
    expected = contents(out.parent)
    with fasta.open() as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        command("features", "-", *arguments)
    assert contents(out.parent) == expected != {}


def test_a_changed_input_is_written_again_and_only_its_new_sequences_computed(
    predict, fasta, out, watch
):
    watch.reset(36)
    predict(fasta, "-o", out)
    before = fasta.stat()
    fasta.write_text(fasta.read_text().replace("\nM", "\nA", 1).replace(">p2 ", ">q2 "))
    os.utime(fasta, ns=(before.st_atime_ns, before.st_mtime_ns))
    watch.reset()
    assert "starting again: the input" in predict(fasta, "-o", out)[2]
    assert watch.computed == ["p0"]
    assert out.read_text() == predict(fasta)[1]


@pytest.mark.parametrize("change", ["organism", "reference", "model", "format", "code"])
def test_other_options_reuse_nothing_stale(predict, fasta, out, watch, monkeypatch, change):
    known = fasta.with_name("known.csv")
    known.write_text(f"id,location,sequence\nk,Nucleus,{random_protein(50, 20)}\n")
    options = ["--reference", known]
    watch.reset(30)
    predict(fasta, "-o", out, *options)
    watch.reset()
    if change == "reference":
        known.write_text(known.read_text().replace("Nucleus", "Plastid"))
    elif change == "model":
        with fasta.with_name("tiny.cellocate").open("ab") as model:
            model.write(b" ")
    elif change == "code":
        monkeypatch.setattr("cellocate.execution.job.code_digest", lambda: "newer")
    else:
        options += [f"--{change}", {"organism": "animal", "format": "csv"}[change]]
    assert "starting again" in predict(fasta, "-o", out, *options)[2]
    assert ("p0" in watch.computed) == (change != "format")
    assert out.read_text() == predict(fasta, *options)[1]


def test_a_mistyped_command_costs_no_work(predict, fasta, out, watch):
    watch.reset(30)
    predict(fasta, "-o", out)
    for mistake in (["--device", "gpu"], ["--structures", "absent"], ["absent.fasta"]):
        assert predict(fasta, "-o", out, *mistake)[0] == 1
    watch.reset()
    assert "resuming" in predict(fasta, "-o", out)[2]
    assert out.read_text() == predict(fasta)[1]


@pytest.mark.parametrize(
    "mistake", [["--format", "gff3"], ["--device", "gpu"], ["--device", "cuda:99"]], ids=" ".join
)
def test_a_refused_format_or_device_costs_no_work(command, fasta, out, monkeypatch, mistake):
    arguments, watch = (
        ("features", fasta, "-d", "signals", "-o", out),
        Watch(Describer, monkeypatch),
    )
    watch.reset(30)
    command(*arguments)
    watch.reset()
    assert command(*arguments, *mistake)[0] == 1
    assert "resuming" in command(*arguments)[2]


def test_a_draft_that_lost_its_end_is_written_again(predict, fasta, out, watch):
    watch.reset(30)
    predict(fasta, "-o", out)
    os.truncate(out.with_name(".out.tsv.resume") / "rows", 100)
    watch.reset()
    assert predict(fasta, "-o", out)[0] == 0
    assert out.read_text() == predict(fasta)[1]


def test_damaged_work_is_named(predict, fasta, out):
    (folder := out.with_name(".out.tsv.resume")).mkdir()
    (folder / "work.sqlite").write_text("not a database" * 99)
    code, _, messages = predict(fasta, "-o", out)
    assert code == 1
    assert f"{folder} is damaged" in messages


def test_structures_resume_between_files(command, tmp_path, out, monkeypatch):
    (folder := tmp_path / "chains").mkdir()
    for i in range(7):
        text = as_pdb(random_chain(30, i), "A") + "TER\n" + as_pdb(random_chain(40, i), "B")
        (folder / f"{i}.pdb").write_text(text)
    arguments, watch = ("features", folder, "-d", "surface"), Watch(Describer, monkeypatch)
    watch.reset(9)
    command(*arguments, "-o", out)
    watch.reset()
    command(*arguments, "-o", out)
    assert watch.rows == [f"{i}_{chain}" for i in (4, 5, 6) for chain in "AB"]
    assert out.read_text() == command(*arguments)[1]


def test_matching_resumes_without_reading_the_folder_again(
    predict, tmp_path, examples, out, watch, monkeypatch
):
    (folder := tmp_path / "structures").mkdir()
    for name in ("2hhb.pdb.gz", "4cup.cif.gz"):
        shutil.copy(examples / name, folder)
    alpha = next(matching.inputs.read(folder)).sequence
    fasta = write_fasta(tmp_path / "in.fasta")
    fasta.write_text(f">alpha\n{alpha}\n{fasta.read_text()}")
    _, expected, messages = predict(fasta, "--structures", folder)
    assert "structure 2hhb_A covers 141 of 141" in expected
    assert "matched to no protein: 1 (first 4cup.cif.gz)" in messages
    watch.reset(20)
    predict(fasta, "--structures", folder, "-o", out)
    watch.reset()
    monkeypatch.setattr(matching, "_outline", lambda *_: pytest.fail("read again"))
    assert warnings(predict(fasta, "--structures", folder, "-o", out)[2]) == warnings(messages)
    assert out.read_text() == expected


def test_a_second_job_is_refused_and_harms_nothing(predict, fasta, out):
    with resume.open_work(out, "method", "layout") as work:
        code, _, messages = predict(fasta, "-o", out)
        assert code == 1
        assert "another job is writing the same output" in messages
        work.begin()
        assert (work.folder / "work.sqlite").exists()


def test_a_failure_while_packing_repeats_no_row(predict, fasta, out, watch, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(arrow.ParquetWriter, "finish", full)
        assert "No space left" in predict(fasta, "-o", out.with_suffix(".parquet"))[2]
    watch.reset()
    assert predict(fasta, "-o", out.with_suffix(".parquet"))[0] == 0
    assert (watch.rows, list(contents(out.parent))) == ([], ["out.parquet"])


def test_too_many_rows_for_excel_are_refused_before_the_work(
    predict, fasta, out, watch, monkeypatch
):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 40)
    assert "at most 40 rows" in predict(fasta, "-o", out.with_suffix(".xlsx"))[2]
    assert (watch.computed, contents(out.parent)) == ([], {})


@pytest.mark.parametrize("end", ["SIGKILL", "SIGTERM", "full disk"])
def test_a_real_process_continues(command, tmp_path, out, end):
    arguments = "features", write_fasta(tmp_path / "in.fasta", 3000), "-d", "signals"
    limit = (400_000,) * 2 if end == "full disk" else resource.getrlimit(resource.RLIMIT_FSIZE)
    number = getattr(signal, end, 0)
    cpus = "2" if end == "SIGKILL" else "1"
    # With -B, since the limit would cut short a bytecode file.
    # Reading the messages to their end also waits for the worker processes, which share the pipe.
    ended = subprocess.run(
        [sys.executable, "-Bc", SIGNALLED, str(int(number)), *arguments, "-o", out, "--cpus", cpus],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ended.returncode == {"SIGKILL": -9, "SIGTERM": 143, "full disk": 1}[end]
    assert "Traceback" not in ended.stderr
    assert not out.exists()
    assert "resuming after" in command(*arguments, "-o", out, "--cpus", 1)[2]
    assert contents(out.parent) == {out.name: command(*arguments, "--cpus", 1)[1].encode()}
