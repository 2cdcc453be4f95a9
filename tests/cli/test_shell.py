"""What every subcommand shares, tested through a stand-in subcommand in a real process."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from subprocess import PIPE

import pytest

from cellocate.cli import progress

HEAVY = {"numpy", "pandas", "pyarrow", "rich", "joblib", "onnxruntime", "numba", "sklearn"}
STAND_IN = """
import signal, sys, time
from cellocate.cli import app, main, options
from cellocate.cli.progress import Tally, progress
from cellocate.io.tables import Kind, open_table
from cellocate.parallel import map_ordered

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it

@app.command()
def lengths(inputs: options.Inputs, output: options.Output = None):
    columns = {"id": Kind.TEXT, "length": Kind.INTEGER, "note": Kind.TEXT}
    words = inputs[0].read_text().split()
    with (
        open_table(output, columns, inputs=inputs) as table,
        progress("Measuring", len(words)) as advance,
    ):
        tally = Tally(["length"])
        for word in words:
            rows = [{"id": word, **({"length": len(word)} if word.isalpha() else {"note": "odd"})}]
            table.write(rows)
            tally.add(None, rows[0])
            advance(1)
        tally.conclude()

@app.command()
def wait(output: options.Output = None, processes: bool = False):
    with open_table(output, {"id": Kind.TEXT}):
        for _ in map_ordered(time.sleep, [0.01] * 100_000, cpus=2, processes=processes):
            print(flush=True)

main()
"""


@pytest.fixture
def start(tmp_path):
    def start(*arguments, words="a bc", **options):
        (tmp_path / "words").write_text(words)
        options = {"stdout": PIPE, "stderr": PIPE, "text": True, "cwd": tmp_path} | options
        return subprocess.Popen([sys.executable, "-c", STAND_IN, *arguments], **options)

    return start


def finish(process):
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in log.splitlines()}


def test_version():
    shown = subprocess.check_output([sys.executable, "-m", "cellocate", "--version"], text=True)
    assert shown == f"cellocate {version('cellocate')}\n"


def test_help_imports_nothing_heavy():
    assert not HEAVY & imported("-m", "cellocate", "--help")


def test_writing_tsv_imports_nothing_heavy(tmp_path):
    (tmp_path / "words").write_text("a")
    assert not HEAVY & imported("-c", STAND_IN, "lengths", tmp_path / "words")


@pytest.mark.parametrize("output", [(), ("-o", "/dev/stdout")])
def test_a_clean_run_says_nothing(start, output):
    table = "id\tlength\tnote\na\t1\t\nbc\t2\t\n"
    assert finish(start("lengths", "words", *output)) == (0, table, "")


def test_unusable_records_are_counted(start):
    code, out, err = finish(start("lengths", "words", words="a \x1b[2J 2 3 4"))
    assert (code, len(out.splitlines())) == (0, 6)
    assert err == (
        "warning: 4 of 5 records could not be used (\\x1b[2J: odd; 2: odd; 3: odd; ...)\n"
    )


@pytest.mark.parametrize(
    ("arguments", "words", "message"),
    [
        (("missing", "-o", "out"), "a", "missing: No such file or directory"),
        (("words", "-o", "words"), "a", "cannot write words: it is also an input"),
        (("words", "-o", "out"), "1", "no record could be used (1: odd)"),
        (("words", "-o", "out"), "", "the input holds no proteins"),
    ],
)
def test_a_failure_is_one_line_and_leaves_no_file(start, tmp_path, arguments, words, message):
    assert finish(start("lengths", *arguments, words=words)) == (1, "", f"error: {message}\n")
    assert [path.name for path in tmp_path.iterdir()] == ["words"]


@pytest.mark.parametrize("words", ["a", "a " * 50_000], ids=["short", "long"])
def test_a_closed_pipe_ends_quietly(start, words):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("lengths", "words", words=words, stdout=writer)
    os.close(writer)
    assert finish(process)[2] == ""


@pytest.mark.parametrize(
    ("number", "workers"), [(signal.SIGINT, "--processes"), (signal.SIGTERM, "--no-processes")]
)
def test_a_signal_ends_the_run_cleanly(start, tmp_path, number, workers):
    process = start("wait", "-o", "out", workers, start_new_session=True)
    process.stdout.readline()
    os.killpg(process.pid, number)
    code, _, err = finish(process)
    assert (code, err.strip()) == (128 + number, "")
    assert [path.name for path in tmp_path.iterdir()] == ["words"]


def test_a_terminal_gets_a_bar_that_leaves_the_results_alone(start):
    screen, terminal = pty.openpty()
    process = start("lengths", "words", stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux ends a terminal
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert finish(process)[1] == "id\tlength\tnote\na\t1\t\nbc\t2\t\n"
    assert b"Measuring" in shown
    assert b"left" in shown


@pytest.mark.parametrize(
    ("total", "quiet", "expected"),
    [
        (10, False, "Predicting: 30%, 0:01:24 left\nPredicting: 60%, 0:00:48 left\n"),
        (None, False, "Predicting: 3 done\nPredicting: 6 done\n"),
        (10, True, ""),
    ],
)
def test_a_log_gets_a_line_now_and_then(monkeypatch, capsys, total, quiet, expected):
    monkeypatch.setattr(progress, "monotonic", iter(range(0, 1000, 12)).__next__)
    with progress.progress("Predicting", total, quiet=quiet) as advance:
        for _ in range(7):
            advance(1)
    assert capsys.readouterr() == ("", expected)
