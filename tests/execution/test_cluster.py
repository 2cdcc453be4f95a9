"""Against a real scheduler and worker processes, which see none of the client's paths."""

import shutil
import socket
import sys
from pathlib import Path

import pytest

from benchmarks import loopback
from cellocate.prediction.predictor import Predictor
from tests.descriptors.chains import as_pdb, random_chain
from tests.execution.runs import Watch, write_fasta
from tests.tiny import random_protein

dask = pytest.importorskip("dask")

# Teaches a worker the tiny encoder. With DOOMED, it is killed in the middle of its second batch.
PRELOAD = """
import itertools, os
from cellocate.encoder.esm import CHECKPOINTS, Checkpoint
from cellocate.prediction.predictor import Predictor

CHECKPOINTS["tiny"] = {checkpoint!r}

def doomed(*arguments, batches=itertools.count(), compute=Predictor.compute):
    if next(batches) == 1 and os.path.exists("doomed") and os.environ.get("DOOMED"):
        os.kill(os.getpid(), 9)
    return compute(*arguments)

Predictor.compute = doomed
"""


class Bottomless:
    def __reduce__(self):
        return exec, ("def again(): again()\nagain()", {})


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, tiny_esm):
    """The address, the workers' folder, and the worker that can be killed. They share a cache."""
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "teach.py").write_text(PRELOAD.format(checkpoint=tiny_esm.checkpoint))
    shutil.copytree(tiny_esm.folder, folder / "weights")
    with loopback.cluster(folder) as started:
        options = "--preload", folder / "teach.py"
        own = {"CELLOCATE_CACHE": str(folder / "cache"), "HF_HUB_OFFLINE": "1"}
        started.add_worker(*options, **own)
        doomed = started.add_worker(*options, **own, DOOMED="1")
        loopback.wait_for_workers(started.address, 2)
        yield started.address, folder, doomed


@pytest.fixture
def predict(command, tiny_model, tiny_esm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_esm.folder, "weights")
    write_fasta(Path("in.fasta"))
    options = "--model", tiny_model.name, "--weights", "weights"
    return lambda *arguments: command("predict", "in.fasta", *options, *arguments)


def test_workers_give_the_local_bytes_though_one_is_killed(cluster, predict, monkeypatch):
    address, folder, doomed = cluster
    with Path("in.fasta").open("a") as file:
        file.writelines(f">n{i}\n{random_protein(60, i)}\n" for i in range(200))
    Path("known.csv").write_text(f"id,location,sequence\nk,Nucleus,{random_protein(60, 7)}\n")
    options = "--reference", "known.csv", "--format", "json"
    _, expected, _ = predict(*options)
    watch = Watch(Predictor, monkeypatch)
    (folder / "doomed").touch()
    assert predict(*options, "--scheduler", address, "-o", "out")[0] == 0
    assert Path("out").read_text() == expected
    assert '"reference_id":"k"' in expected
    assert (watch.computed, doomed.poll()) == ([], -9)


def test_structure_files_are_sent_unread(cluster, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("chains").mkdir()
    for i in range(3):
        Path(f"chains/{i}.pdb").write_text(as_pdb(random_chain(30, i)))
    Path("chains/1-gone.pdb").symlink_to("nowhere")
    arguments = "features", "chains", "-d", "signals"
    assert command(*arguments, "--scheduler", cluster[0]) == command(*arguments)


def test_a_users_model_and_tables_reach_the_workers(cluster, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scores.csv").write_text("id,x\n" + "".join(f"p{i},{i % 2 + i / 99}\n" for i in range(20)))
    Path("labels.csv").write_text("id,location\n" + "".join(f"p{i},c{i % 2}\n" for i in range(20)))
    command("train", "--labels", "labels.csv", "--table", "scores.csv", "-o", "own", "--cpus", 1)
    arguments = "predict", "--model", "own", "--table", "scores.csv"
    code, output, _ = command(*arguments, "--scheduler", cluster[0])
    rows = [line.split("\t") for line in output.splitlines()[1:]]
    assert [(row[0], row[2]) for row in rows] == [(f"p{i}", f"c{i % 2}") for i in range(20)]
    assert (code, output) == command(*arguments)[:2]


def test_a_worker_checks_its_own_weights(cluster, predict):
    address, folder, _ = cluster
    weights = folder / "weights" / "tiny" / "model.safetensors"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:-1000])  # as a download that was cut off
    code, _, messages = predict("--scheduler", address, "-o", "out")
    weights.write_bytes(whole)
    assert code == 1
    assert "the worker tcp://127.0.0.1" in messages
    assert "is damaged" in messages


def test_an_error_that_dask_could_not_send_ends_the_run(cluster, predict, monkeypatch):
    monkeypatch.setattr("cellocate.execution.cluster._with_content", lambda *_: Bottomless())
    code, _, messages = predict("--scheduler", cluster[0])
    assert code == 1
    assert "RecursionError" in messages


def test_a_worker_with_other_code_is_refused(cluster, predict, monkeypatch):
    monkeypatch.setattr("cellocate.execution.cluster.code_digest", lambda: "newer")
    assert "install the same version" in predict("--scheduler", cluster[0])[2]


def test_an_absent_scheduler_is_explained(predict):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        code, output, messages = predict("--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert (code, output) == (1, "")
    assert "cannot reach a Dask scheduler" in messages


def test_the_missing_extra_is_named(predict, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "cellocate.execution.cluster", raising=False)
    assert "cellocate[dask]" in predict("--scheduler", "127.0.0.1:0")[2]
