"""Find, fetch and verify ESM-2's weights, and keep the int8 graphs made from them."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from cellocate.encoder.esm import Checkpoint
from cellocate.errors import WeightsError
from cellocate.io.cache import cache_folder

_WEIGHTS_FILE = "model.safetensors"
_GRAPH_FILE = "encoder.onnx"
_GRAPH_VERSION = 1  # raise it when graph.py computes something else, so old graphs are remade


def prepared_graph(checkpoint: Checkpoint, layers: Sequence[int], folder: Path | None) -> Path:
    """The cached ONNX graph, made first if need be from the weights that `locate` finds."""
    name = [checkpoint.name, checkpoint.sha256[:12], *map(str, layers), f"v{_GRAPH_VERSION}"]
    home = cache_folder() / "-".join(name)
    if not home.exists():
        from cellocate.encoder.graph import write_graph

        with _scratch_in(home.parent) as scratch:
            draft = Path(scratch, "graph")
            draft.mkdir()
            write_graph(locate(checkpoint, folder), checkpoint, layers, draft / _GRAPH_FILE)
            try:
                draft.rename(home)
            except OSError:
                if not home.exists():  # otherwise another job got there first
                    raise
    return home / _GRAPH_FILE


def _scratch_in(cache: Path) -> TemporaryDirectory[str]:
    try:
        cache.mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(dir=cache, prefix=".unfinished-")
    except OSError as error:
        raise WeightsError(
            f"cannot write in {cache} ({error.strerror}): set CELLOCATE_CACHE to another folder"
        ) from error


def locate(checkpoint: Checkpoint, folder: Path | None = None) -> Path:
    """The verified weights: from `folder` if one is given, else from the Hugging Face hub."""
    if folder is None:
        return download(checkpoint)
    weights = folder / checkpoint.name / _WEIGHTS_FILE
    if not weights.is_file():
        raise WeightsError(
            f"{weights} is missing. On a machine with a network, run "
            f"`cellocate fetch --model NAME --to FOLDER` and copy that folder here."
        )
    return _verified(weights, checkpoint)


def download(checkpoint: Checkpoint, folder: Path | None = None) -> Path:
    """Fetch the weights, once, into `folder` or else the hub's own cache."""
    from huggingface_hub import hf_hub_download

    try:
        weights = hf_hub_download(
            checkpoint.repository,
            _WEIGHTS_FILE,
            revision=checkpoint.revision,
            local_dir=folder and folder / checkpoint.name,
        )
    except PermissionError as error:
        raise WeightsError(
            f"cannot save the download ({error}): choose another folder with --to or HF_HUB_CACHE"
        ) from error
    except Exception as error:  # the hub passes on whatever its HTTP library raises
        raise WeightsError(
            f"cannot download {checkpoint.repository} from the Hugging Face hub ({error}). "
            "Without a network, give --weights a folder made by `cellocate fetch --to FOLDER`."
        ) from error
    return _verified(Path(weights), checkpoint)


def _verified(weights: Path, checkpoint: Checkpoint) -> Path:
    with weights.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != checkpoint.sha256:
        raise WeightsError(
            f"{weights.resolve()} is damaged or is not {checkpoint.name}: its SHA-256 is {found}, "
            f"expected {checkpoint.sha256}. Delete it and fetch it again."
        )
    return weights
