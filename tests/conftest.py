"""Fixtures for the whole suite."""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

from cellocate.cli import main
from cellocate.compartments import CLASSES, SIGNALS
from cellocate.encoder import esm, weights
from cellocate.encoder.summary import SUMMARY_WIDTH
from cellocate.encoder.view import View
from cellocate.encoder.windows import Windows
from cellocate.io.accessions import SERVICES
from cellocate.learning import model_file
from cellocate.learning.calibration import Calibration
from tests import tiny


def pytest_addoption(parser):
    parser.addoption(
        "--download", action="store_true", help="fetch the real encoders that are not cached"
    )


def pytest_configure():
    """The workers, which start after this, have a core each."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def no_live_services():
    """Forbid look-ups, also in the processes that tests start. A test may name its own mock."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in SERVICES:
            patch.setenv(variable, "")
        yield


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """The folder of public reference data, which is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def examples() -> Path:
    return Path(__file__).resolve().parents[1] / "examples"


@pytest.fixture
def command(monkeypatch, capfd):
    """Run `cellocate` in this process, and give its exit code, output and messages."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cellocate", *map(str, arguments)])
        monkeypatch.setattr(signal, "signal", lambda *_: None)
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capfd.readouterr()

    return run


@pytest.fixture
def real_weights(request):
    """Give a published checkpoint's file, skipping the test if that would take a download."""
    from huggingface_hub import try_to_load_from_cache

    def find(checkpoint):
        place = checkpoint.repository, "model.safetensors"
        if cached := try_to_load_from_cache(*place, revision=checkpoint.revision):
            return Path(cached)
        if not request.config.getoption("--download"):
            pytest.skip(f"{checkpoint.name} is not cached: run with --download")
        return weights.download(checkpoint)

    return find


@pytest.fixture(scope="session")
def tiny_esm(tmp_path_factory):
    return tiny.make_esm(tmp_path_factory.mktemp("weights"))


@pytest.fixture
def tiny_hub(tiny_esm, tmp_path, monkeypatch):
    """An empty cache, and a hub that has only the tiny encoder. Gives the list of downloads."""
    monkeypatch.setenv("CELLOCATE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(esm.CHECKPOINTS, tiny_esm.checkpoint.name, tiny_esm.checkpoint)
    downloads = []

    def download(repository, name, *, revision, local_dir):
        assert (repository, revision) == (tiny_esm.checkpoint.repository, "main")
        downloads.append(name)
        target = Path(local_dir or tmp_path / "hub", name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(tiny_esm.file.read_bytes())
        return str(target)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return downloads


@pytest.fixture(scope="session")
def tiny_head(tiny_esm):
    """An untrained head on the tiny encoder, and its graph."""
    import torch

    from cellocate.learning.attention import AttentionHead
    from cellocate.learning.export import to_onnx

    torch.manual_seed(0)
    widths = 2 * tiny_esm.checkpoint.width, SUMMARY_WIDTH, len(CLASSES), len(SIGNALS)
    head = AttentionHead(tiny.SHAPE, *widths).eval()
    return head, to_onnx(head)


@pytest.fixture
def tiny_model(tiny_esm, tiny_head, tiny_hub, tmp_path):
    """The file of a model with two untrained heads, which read different residues."""
    views = [
        View(tiny_esm.checkpoint, (1, 3), Windows(20, 10, 8, 6, 6)),
        View(tiny_esm.checkpoint, (1, 2), Windows(30, 10)),
    ]
    count = len(CLASSES)
    calibration = Calibration(np.full((2, count), 4.0), np.zeros(count), np.full(count, 0.5))
    heads = tuple(model_file.Head(view, tiny_head[1]) for view in views)
    path = tmp_path / "tiny.cellocate"
    model_file.save(model_file.Model(CLASSES, heads, calibration, shortest=40), path)
    return path
