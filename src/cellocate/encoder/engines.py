"""The encoder on a device of the user's choice."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from cellocate.encoder.devices import torch_device
from cellocate.encoder.esm import Checkpoint
from cellocate.encoder.runtime import Encoder
from cellocate.encoder.view import View
from cellocate.encoder.weights import locate
from cellocate.io.files import PathLike

if TYPE_CHECKING:
    from cellocate.encoder.gpu import TorchEncoder

GPU_BATCH = 128
"""Proteins to give a GPU at a time."""


def open_encoder(
    checkpoint: Checkpoint,
    layers: Sequence[int],
    weights: PathLike | None = None,
    device: str = "cpu",
    threads: int = 1,
) -> Encoder | TorchEncoder:
    """Through onnxruntime on the CPU, and through PyTorch on any other device."""
    folder = None if weights is None else Path(weights)
    if device.lower() == "cpu":
        return Encoder(checkpoint, layers, folder, threads)
    chosen = torch_device(device, "the encoder on a GPU")
    from cellocate.encoder.gpu import TorchEncoder

    return TorchEncoder(locate(checkpoint, folder), checkpoint, layers, chosen)


_recent, _opening = lru_cache(maxsize=2)(open_encoder), Lock()


def shared_encoder(view: View, weights: PathLike | None, device: str) -> Encoder | TorchEncoder:
    """One copy for all threads, and for the many clones of an estimator that folds make."""
    folder = None if weights is None else Path(weights)
    with _opening:
        return _recent(view.checkpoint, view.layers, folder, device)
