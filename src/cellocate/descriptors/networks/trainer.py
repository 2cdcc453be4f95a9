"""The training loop of the learned descriptors. Needs PyTorch.

All chance comes from a trainer's own generators, so fits in other threads change nothing. No step
reads a result back from the device.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from cellocate.descriptors.algorithms.vectors import Indices

_WARM_UP = 0.1  # the share of the steps over which the rate rises; then it falls to 0


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float


class Trainer:
    """One fit's targets, a 0/1 matrix (proteins, classes), with its device and its generators."""

    def __init__(
        self, targets: NDArray[Any], multilabel: bool, device: torch.device, seed: int
    ) -> None:
        self.device = device
        self.count, self.classes = targets.shape
        self.random = np.random.default_rng(seed)
        self._noise = torch.Generator(device).manual_seed(int(self.random.integers(2**63)))
        self._multilabel = multilabel
        self._targets = self.tensor(targets.astype(np.float32))

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """A writable array, on the device."""
        return torch.from_numpy(array).to(self.device)

    def parameter(self, values: NDArray[Any]) -> Tensor:
        return self.tensor(values.astype(np.float32)).requires_grad_()

    def uniform(self, *shape: int) -> Tensor:
        """Random numbers from 0 up to 1."""
        return torch.rand(shape, generator=self._noise, device=self.device)

    def train(
        self,
        logits: Callable[[Indices, Tensor], Tensor],
        parameters: Iterable[Tensor],
        schedule: Schedule,
    ) -> None:
        """Lower the cross-entropy of `logits`, shape (..., batch, classes), with AdamW.

        It is given a batch's rows twice: on the host and on the device.
        """
        size = min(schedule.batch_size, self.count)
        # Epochs run into each other, so that every batch has one shape.
        order = np.concatenate(
            [self.random.permutation(self.count) for _ in range(schedule.epochs)]
        )
        batches = order[: len(order) // size * size].reshape(-1, size)
        progress = (np.arange(len(batches)) + 0.5) / len(batches)
        rates = np.interp(progress, (0, _WARM_UP, 1), (0, schedule.learning_rate, 0)).tolist()
        optimizer = torch.optim.AdamW(parameters, weight_decay=schedule.weight_decay, fused=True)
        with torch.enable_grad():
            for rate, rows, on_device in zip(rates, batches, self.tensor(batches), strict=True):
                optimizer.param_groups[0]["lr"] = rate
                optimizer.zero_grad()
                loss = self._loss(logits(rows, on_device), self._targets[on_device])
                loss.backward()  # type: ignore[no-untyped-call]
                optimizer.step()

    def _loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        if self._multilabel:
            return functional.binary_cross_entropy_with_logits(logits, targets.expand_as(logits))
        return -(logits.log_softmax(-1) * targets).sum(-1).mean()


def to_arrays(tensors: Mapping[str, Tensor]) -> dict[str, NDArray[np.float32]]:
    return {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}
