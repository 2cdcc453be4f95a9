"""What a finished model makes of sequences, through the code of `predict`, kept on disk."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellocate.descriptors.memo import recall, remembering
from cellocate.encoder.runtime import Encoder
from cellocate.encoder.view import POOLS, pool
from cellocate.learning.heads import RunnableHead
from cellocate.learning.model_file import Head, Model
from cellocate.parallel import map_ordered


class Readings(NamedTuple):
    probabilities: NDArray[np.float64]
    """Shape (sequences, classes)."""
    pools: NDArray[np.float32]
    """Shape (sequences, pools, width), of the first head's states."""


def read(model: Model, sequences: Iterable[str], work: Path) -> Readings:
    """A run that was stopped goes on where it was."""
    sequences, count = list(sequences), len(model.classes)
    with remembering(work):
        each = [_rows(head, sequences) for head in model.heads]
    logits = np.stack([rows[:, :count] for rows in each], axis=1)
    pools = each[0][:, count:].reshape(len(sequences), len(POOLS), -1)
    return Readings(model.calibration.probabilities(logits), pools)


def _rows(head: Head, sequences: list[str]) -> NDArray[np.float32]:
    encoder = Encoder(head.view.checkpoint, head.view.layers)
    name = "reading", head.view, hashlib.sha256(head.graph).hexdigest()
    runnable = RunnableHead(head.view, head.graph)

    def row(sequence: str) -> NDArray[np.float32]:
        def compute() -> NDArray[np.float32]:
            excerpt, positions = head.view.excerpt(sequence)
            states = encoder.embed(excerpt)
            return np.append(runnable.read(sequence, positions, states).logits, pool(states))

        return recall((name, sequence), compute)

    return np.array(list(map_ordered(row, sequences, cpus=None)))
