"""The encoder in PyTorch, for a GPU.

It rounds weights and activations as the int8 graph does, so that a head trained on its states
meets the same kind of noise in use.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from cellocate.encoder import esm

_BATCH_TOKENS = 32_768
# Not cuDNN's, which makes a new plan for every length.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# The choice of kernels holds for the whole process, and one batch is enough to fill a GPU.
_one_at_a_time = Lock()


class TorchEncoder:
    """ESM-2 up to the last of `layers`; half precision on a GPU."""

    def __init__(
        self,
        weights: Path,
        checkpoint: esm.Checkpoint,
        layers: Sequence[int],
        device: str | torch.device,
    ) -> None:
        self._device = device
        self._dtype = torch.float32 if str(device) == "cpu" else torch.float16
        self._heads = checkpoint.heads
        self._kept = layers
        self._token_table = self._tensor(esm.read_token_table(weights))
        angles = np.tile(esm.rotary_angles(checkpoint.width // checkpoint.heads), 2)
        self._cos, self._sin = self._tensor(np.cos(angles)), self._tensor(np.sin(angles))
        self._layers = [
            [self._parameters(part) for part in layer]
            for layer in esm.read_layers(weights, max(layers))
        ]

    def embed(self, sequence: str) -> NDArray[np.float32]:
        """Shape (len(sequence), len(layers) * width)."""
        return self.embed_many([sequence])[0]

    def embed_many(self, sequences: Sequence[str]) -> list[NDArray[np.float32]]:
        """The states of each sequence, computed in batches."""
        with _one_at_a_time:
            found = {index: states.cpu() for index, states in self.states(sequences)}
        return [found[index].float().numpy() for index in range(len(sequences))]

    def states(self, sequences: Sequence[str]) -> Iterator[tuple[int, Tensor]]:
        """Yield each sequence's index and its states on the device, the longest first.

        Similar lengths share a batch. Padding reaches neither the attention nor the rounding.
        """
        waiting = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
        start = 0
        while start < len(waiting):
            size = _BATCH_TOKENS // (len(sequences[waiting[start]]) + 2)
            batch = waiting[start : start + size]
            tokens = [torch.from_numpy(esm.tokenize(sequences[index])) for index in batch]
            padded = pad_sequence(tokens, batch_first=True, padding_value=-1).to(self._device)
            for index, states in zip(batch, self._forward(padded), strict=True):
                yield index, states[: len(sequences[index])]
            start += size

    def _forward(self, tokens: Tensor) -> Tensor:
        real = (tokens >= 0)[..., None]
        hidden = self._token_table[tokens]
        width = hidden.shape[-1:]
        kept = []
        for number, layer in enumerate(self._layers, start=1):
            first_norm, query, key, value, output, second_norm, expand, contract = layer
            normed = _round(functional.layer_norm(hidden, width, *first_norm), real)
            queries, keys, values = (
                functional.linear(normed, *part)
                .view(*tokens.shape, self._heads, -1)
                .transpose(1, 2)
                for part in (query, key, value)
            )
            with sdpa_kernel(_ATTENTION_KERNELS):
                mixed = functional.scaled_dot_product_attention(
                    self._rotate(queries), self._rotate(keys), values, real.mT[:, None]
                )
            mixed = _round(mixed.transpose(1, 2).flatten(2), real)
            hidden = hidden + functional.linear(mixed, *output)
            normed = _round(functional.layer_norm(hidden, width, *second_norm), real)
            expanded = functional.gelu(functional.linear(normed, *expand))
            hidden = hidden + functional.linear(_round(expanded, real), *contract)
            if number in self._kept:
                kept.append(functional.layer_norm(hidden, width))
        return torch.cat(kept, dim=2)[:, 1:-1]

    def _rotate(self, heads: Tensor) -> Tensor:
        length = heads.shape[2]
        first, second = heads.chunk(2, dim=3)
        return heads * self._cos[:length] + torch.cat((-second, first), 3) * self._sin[:length]

    def _parameters(self, part: esm.Norm | esm.Dense) -> tuple[Tensor, Tensor]:
        weight = part.gain if isinstance(part, esm.Norm) else (part.weights * part.scale).T
        return self._tensor(weight), self._tensor(part.bias)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array).to(self._device, self._dtype).contiguous()


def _round(activations: Tensor, real: Tensor) -> Tensor:
    """Round each protein's activations to 256 levels, as DynamicQuantizeMatMul does."""
    activations = activations.masked_fill(~real, 0)
    low, high = torch.aminmax(activations.flatten(1), dim=1)
    step = ((high.clamp(min=0) - low.clamp(max=0)) / 255)[:, None, None]
    return (activations / step).round_().mul_(step)
