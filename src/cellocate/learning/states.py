"""An encoder's states of many proteins, each computed once while `memo` is remembering."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from cellocate.descriptors.memo import recall
from cellocate.encoder.engines import GPU_BATCH, shared_encoder
from cellocate.encoder.view import View
from cellocate.io.files import PathLike
from cellocate.parallel import batched, map_ordered


@dataclass(frozen=True)
class States:
    """The encoder is loaded only when some protein's states are not remembered."""

    view: View
    weights: PathLike | None
    device: str

    def of(self, sequences: Sequence[str], cpus: int = 1) -> Iterator[NDArray[np.float16]]:
        """For each sequence, shape (residues read, view.width)."""
        size, cpus = (1, cpus) if self.device.lower() == "cpu" else (GPU_BATCH, 1)
        excerpts = (self.view.excerpt(sequence)[0] for sequence in sequences)
        for batch in map_ordered(self._recall, batched(excerpts, size), cpus=cpus):
            yield from batch

    def embed(self, excerpts: Sequence[str]) -> list[NDArray[np.float32]]:
        return shared_encoder(self.view, self.weights, self.device).embed_many(excerpts)

    def _recall(self, excerpts: list[str]) -> list[NDArray[np.float16]]:
        embedded = cache(partial(self.embed, excerpts))

        def halved(index: int) -> NDArray[np.float16]:
            return embedded()[index].astype(np.half)

        key = "states", self.view.checkpoint.sha256, self.view.layers
        return [recall((*key, x), partial(halved, i)) for i, x in enumerate(excerpts)]
