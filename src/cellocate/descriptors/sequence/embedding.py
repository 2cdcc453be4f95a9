"""A language model's view of a sequence."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from cellocate.descriptors.base import Description, Descriptor, as_proteins
from cellocate.descriptors.memo import recall
from cellocate.encoder import esm
from cellocate.encoder.engines import GPU_BATCH, shared_encoder
from cellocate.encoder.view import POOLS, View, pool
from cellocate.encoder.windows import Windows
from cellocate.errors import InputError
from cellocate.io.files import PathLike
from cellocate.parallel import batched
from cellocate.protein import Protein

# The layers that locate best for their cost; the last two pairs are the shipped models'.
LAYERS = {esm.ESM2_35M: (7, 12), esm.ESM2_150M: (6, 10), esm.ESM2_650M: (24, 33)}


class Embedding(Descriptor):
    """ESM-2's states, frozen, and averaged over each of `pools`.

    `mean` takes every residue that is read, `start` the first 30 and `end` the last 6. Of a protein
    longer than `residues`, half that number are read at either end.
    """

    prefers_threads: ClassVar[bool] = True

    encoder_sha256_: str

    def __init__(
        self,
        encoder: str = esm.ESM2_150M.name,
        layers: tuple[int, ...] | int | None = None,
        pools: tuple[str, ...] | str = ("mean", "start"),
        residues: int = esm.MAX_RESIDUES,
        device: str = "cpu",
        weights: PathLike | None = None,
    ) -> None:
        self.encoder = encoder
        self.layers = layers
        self.pools = pools
        self.residues = residues
        self.device = device
        self.weights = weights

    @property
    def view(self) -> View:
        checkpoint = esm.checkpoint(self.encoder)
        esm.stored_checkpoint(checkpoint.name, getattr(self, "encoder_sha256_", checkpoint.sha256))
        layers = np.unique(LAYERS.get(checkpoint, ()) if self.layers is None else self.layers)
        if (
            not len(layers)
            or layers.dtype.kind != "i"
            or not 1 <= layers[0] <= layers[-1] <= checkpoint.depth
        ):
            raise InputError(f"embedding.layers must be whole numbers from 1 to {checkpoint.depth}")
        if not 2 <= self.residues <= esm.MAX_RESIDUES:
            raise InputError(f"embedding.residues must be from 2 to {esm.MAX_RESIDUES}")
        return View(checkpoint, tuple(layers.tolist()), Windows(*[self.residues // 2] * 2))

    @property
    def columns(self) -> list[str]:
        view = self.view
        return [
            f"embedding_{name}_{layer}_{channel + 1}"
            for name in self._pools
            for layer in view.layers
            for channel in range(view.checkpoint.width)
        ]

    def fit(self, X: Iterable[Protein], y: Any = None, groups: Any = None) -> Self:
        """Learn nothing, but record the encoder's checksum for the model file."""
        self.encoder_sha256_ = esm.checkpoint(self.encoder).sha256
        return self

    def transform(self, X: Iterable[Protein]) -> NDArray[np.float64]:
        """As for any descriptor, but in batches, which a GPU needs."""
        proteins = as_proteins(X)
        if not proteins or any(protein.problem for protein in proteins):
            return super().transform(proteins)
        batches = batched((p.sequence for p in proteins), 1 if self.device == "cpu" else GPU_BATCH)
        return np.concatenate([self._values(batch) for batch in batches])

    def _describe(self, protein: Protein) -> Description:
        return Description(self._values([protein.sequence])[0])

    @property
    def _pools(self) -> list[str]:
        pools = [self.pools] if isinstance(self.pools, str) else list(self.pools)
        if not pools or not set(pools) <= set(POOLS):
            raise InputError(f"embedding.pools must be some of {', '.join(POOLS)}")
        return pools

    def _values(self, sequences: Sequence[str]) -> NDArray[np.float64]:
        view = self.view
        excerpts = [view.excerpt(sequence)[0] for sequence in sequences]

        @cache
        def pooled() -> NDArray[np.float16]:
            each = shared_encoder(view, self.weights, self.device).embed_many(excerpts)
            # Half precision is finer than the int8 encoder, and halves the cache.
            return np.array(list(map(pool, each)), np.half)

        key = "embedding", view.checkpoint.sha256, view.layers
        rows = [recall((*key, x), lambda i=i: pooled()[i]) for i, x in enumerate(excerpts)]  # type: ignore[misc]
        chosen = [list(POOLS).index(name) for name in self._pools]
        return np.array(rows, np.float64)[:, chosen].reshape(len(rows), -1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
