"""Run a model's encoders and heads on sequences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellocate.encoder.engines import open_encoder
from cellocate.encoder.view import pool
from cellocate.io.files import PathLike
from cellocate.learning.heads import Reading, RunnableHead
from cellocate.learning.model_file import Model


class Scores(NamedTuple):
    probabilities: NDArray[np.float64]
    """Shape (classes,)."""
    importance: NDArray[np.float64]
    """Shape (length,): each residue's share of the attention; NaN where no encoder read it."""
    residue_logits: NDArray[np.float64]
    """Shape (length, signals): where each signal would lie; NaN where no encoder read."""
    pools: NDArray[np.float32]
    """Shape (pools, width), of the states that the first head was given."""


class Scorer:
    """A model that is ready to run, from any number of threads."""

    def __init__(
        self, model: Model, weights: PathLike | None = None, device: str = "cpu", threads: int = 1
    ) -> None:
        self._calibration = model.calibration
        self._heads = [RunnableHead(head.view, head.graph) for head in model.heads]
        self._encoders = [
            open_encoder(head.view.checkpoint, head.view.layers, weights, device, threads)
            for head in model.heads
        ]

    def score(self, sequence: str) -> Scores:
        return self.score_many([sequence])[0]

    def score_many(self, sequences: Sequence[str]) -> list[Scores]:
        readings = []
        for head, encoder in zip(self._heads, self._encoders, strict=True):
            excerpts = list(map(head.view.excerpt, sequences))
            states = encoder.embed_many([letters for letters, _ in excerpts])
            positions = (indices for _, indices in excerpts)
            readings.append(list(map(head.read, sequences, positions, states)))
        return list(map(self._join, map(len, sequences), zip(*readings, strict=True)))

    def _join(self, length: int, readings: Sequence[Reading]) -> Scores:
        readers, importance = np.zeros((2, length))
        located = np.zeros((length, readings[0].residue_logits.shape[1]))
        for reading in readings:
            readers[reading.positions] += 1
            importance[reading.positions] += reading.attention / len(readings)
            located[reading.positions] += reading.residue_logits
        importance[readers == 0] = readers[readers == 0] = np.nan
        logits = np.stack([reading.logits for reading in readings])
        probabilities = self._calibration.probabilities(logits)
        pools = pool(readings[0].states)
        return Scores(probabilities, importance, located / readers[:, None], pools)
