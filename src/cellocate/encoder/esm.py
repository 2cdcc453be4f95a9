"""What ESM-2 is: its published checkpoints, its alphabet and the layout of its weights."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellocate.errors import InputError, ModelError

NORM_EPSILON = 1e-5
ROTARY_BASE = 10_000
MAX_RESIDUES = 1022  # what ESM-2 was trained on
# Token dropout acts at inference too: 1 - 0.15 * 0.8, with nothing masked.
_TOKEN_DROPOUT_SCALE = 0.88
# CPUs without VNNI add pairs of uint8 × int8 products in 16 bits, and 2 × 255 × 64 just fits.
WEIGHT_LIMIT = 64

_START, _END = 0, 2
_LETTERS = "LAGVSERTIDPKQNFYMHWCXBUZO"  # tokens 4 to 28
_TOKENS = np.full(256, 4 + _LETTERS.index("X"), dtype=np.int64)
_TOKENS[list(_LETTERS.encode())] = range(4, 4 + len(_LETTERS))


@dataclass(frozen=True)
class Checkpoint:
    """One `model.safetensors` on the Hugging Face hub."""

    repository: str
    revision: str
    sha256: str
    width: int
    heads: int = 20
    depth: int = field(default=33, repr=False, compare=False)

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]


ESM2_35M = Checkpoint(
    "facebook/esm2_t12_35M_UR50D",
    "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
    "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
    width=480,
    depth=12,
)
ESM2_150M = Checkpoint(
    "facebook/esm2_t30_150M_UR50D",
    "a695f6045e2e32885fa60af20c13cb35398ce30c",
    "c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
    width=640,
    depth=30,
)
ESM2_650M = Checkpoint(
    "facebook/esm2_t33_650M_UR50D",
    "08e4846e537177426273712802403f7ba8261b6c",
    "a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0",
    width=1280,
)
CHECKPOINTS = {checkpoint.name: checkpoint for checkpoint in (ESM2_35M, ESM2_150M, ESM2_650M)}


def checkpoint(name: str) -> Checkpoint:
    """By its name on the hub, or by its size alone.

    >>> checkpoint("35m").name
    'esm2_t12_35M_UR50D'
    """
    for known in CHECKPOINTS.values():
        if name.lower() == known.name.lower() or f"_{name.upper()}_" in known.name:
            return known
    raise InputError(f"unknown encoder {name!r}: choose from {', '.join(CHECKPOINTS)}")


def stored_checkpoint(name: str, sha256: str) -> Checkpoint:
    """The encoder that a model was trained with."""
    if name not in CHECKPOINTS or CHECKPOINTS[name].sha256 != sha256:
        raise ModelError(f"this release does not know its encoder, {name}")
    return CHECKPOINTS[name]


class Norm(NamedTuple):
    gain: NDArray[np.float32]
    bias: NDArray[np.float32]


class Dense(NamedTuple):
    """x ↦ x @ (weights * scale) + bias, with a scale for each column."""

    weights: NDArray[np.int8]
    scale: NDArray[np.float32]
    bias: NDArray[np.float32]


class Layer(NamedTuple):
    attention_norm: Norm
    query: Dense
    key: Dense
    value: Dense
    attention_output: Dense
    feed_forward_norm: Norm
    expand: Dense
    contract: Dense


def tokenize(sequence: str) -> NDArray[np.int64]:
    """ESM-2's tokens, with the start and end marks. J, which it lacks, is read as X.

    >>> tokenize("MKJ").tolist()
    [0, 20, 15, 24, 2]
    """
    residues = _TOKENS[np.frombuffer(sequence.encode("ascii"), dtype=np.uint8)]
    return np.concatenate(([_START], residues, [_END]))


def rotary_angles(head_width: int) -> NDArray[np.float64]:
    """Shape (MAX_RESIDUES + 2, head_width / 2): each position's rotations, in radians."""
    frequencies = ROTARY_BASE ** (-np.arange(0, head_width, 2) / head_width)
    return np.outer(np.arange(MAX_RESIDUES + 2), frequencies)


def read_token_table(weights: Path) -> NDArray[np.float32]:
    """Shape (33, width): the first layer's input for each token."""
    table = _read(weights, "esm.embeddings.word_embeddings.weight")
    return table * np.float32(_TOKEN_DROPOUT_SCALE)


def read_layers(weights: Path, count: int) -> Iterator[Layer]:
    """The first `count` layers, quantized, one in memory at a time."""
    for index in range(count):
        layer = f"esm.encoder.layer.{index}"
        yield Layer(
            _read_norm(weights, f"{layer}.attention.LayerNorm"),
            _read_dense(weights, f"{layer}.attention.self.query"),
            _read_dense(weights, f"{layer}.attention.self.key"),
            _read_dense(weights, f"{layer}.attention.self.value"),
            _read_dense(weights, f"{layer}.attention.output.dense"),
            _read_norm(weights, f"{layer}.LayerNorm"),
            _read_dense(weights, f"{layer}.intermediate.dense"),
            _read_dense(weights, f"{layer}.output.dense"),
        )


def _read_norm(weights: Path, name: str) -> Norm:
    return Norm(_read(weights, f"{name}.weight"), _read(weights, f"{name}.bias"))


def _read_dense(weights: Path, name: str) -> Dense:
    matrix = _read(weights, f"{name}.weight").T
    scale = np.maximum(np.abs(matrix).max(axis=0), np.float32(1e-12)) / WEIGHT_LIMIT
    rounded = np.rint(matrix / scale).astype(np.int8, order="C")
    return Dense(rounded, scale, _read(weights, f"{name}.bias"))


def _read(weights: Path, name: str) -> NDArray[np.float32]:
    from safetensors import safe_open

    # Opened for each tensor, so that the mapped pages of a 2.6 GB file do not pile up in memory.
    with safe_open(weights, "numpy") as file:
        return np.asarray(file.get_tensor(name), dtype=np.float32)
