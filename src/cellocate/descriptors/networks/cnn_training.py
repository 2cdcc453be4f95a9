"""Train the two convolutional networks. Needs PyTorch."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from cellocate.descriptors.networks.convolution import FEATURES, KERNELS, PADDING
from cellocate.descriptors.networks.histograms import Images
from cellocate.descriptors.networks.trainer import Schedule, Trainer, to_arrays

_DROPOUT = {"angles": 0.2, "distances": 0.0}
_INITIAL_SPREAD = 0.01
_EPSILON = 1e-5
_CHUNK = 256  # images at a time, outside training


class Block:
    """A convolution and batch norm."""

    def __init__(self, shape: tuple[int, ...], padding: int, trainer: Trainer) -> None:
        side, _, channels, maps = shape
        weight = trainer.random.normal(0, _INITIAL_SPREAD, (maps, channels, side, side))
        self.parameters = [trainer.parameter(x) for x in (weight, np.ones(maps), np.zeros(maps))]
        self._padding = padding

    def __call__(self, images: Tensor) -> Tensor:
        """Normalized by the statistics of these images."""
        _, gain, bias = self.parameters
        maps = self._convolve(images)
        return functional.batch_norm(maps, None, None, gain, bias, training=True, eps=_EPSILON)

    @torch.no_grad()
    def freeze(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Its result for all the images, and a kernel and a bias that give it without a norm."""
        weight, gain, bias = self.parameters
        maps = torch.cat([self._convolve(chunk) for chunk in images.split(_CHUNK)])  # type: ignore[no-untyped-call]
        variance, mean = torch.var_mean(maps, (0, 2, 3), correction=0)
        scale = gain * (variance + _EPSILON).rsqrt()
        shift = bias - mean * scale
        maps = maps.mul_(scale[:, None, None]).add_(shift[:, None, None])
        return maps, weight.permute(2, 3, 1, 0) * scale, shift

    def _convolve(self, images: Tensor) -> Tensor:
        weight = self.parameters[0]
        if images.shape[2:] == weight.shape[2:]:  # one position, where a product is much faster
            return functional.linear(images.flatten(1), weight.flatten(1))[..., None, None]
        return functional.conv2d(images, weight, padding=self._padding)


class Tower:
    """The network of one kind of image, with all its training images on the device."""

    def __init__(self, name: str, images: NDArray[np.float32], trainer: Trainer) -> None:
        self._name, self._trainer = name, trainer
        centred = trainer.tensor(images)
        self.frozen = {f"{name}_mean": (mean := centred.mean(0))}
        self._images = centred.sub_(mean).permute(0, 3, 1, 2)
        first, second, _ = KERNELS[name]
        self.early = [Block(first, PADDING[name], trainer), Block(second, 0, trainer)]
        self._start_last_block()

    @property
    def parameters(self) -> list[Tensor]:
        """Those that are not frozen."""
        return [*(x for block in (*self.early, self.last) for x in block.parameters), *self.head]

    def logits(self, rows: Tensor) -> Tensor:
        maps = self._images[rows]
        for block in self.early:
            maps = _pool(block(maps))
        features = self._drop(self.last(self._drop(maps)).relu().flatten(1))
        return torch.addmm(self.head[1], features, self.head[0])

    def prepare_tuning(self) -> None:
        """Freeze the first two blocks, so that they need not run again, and renew the rest."""
        for number, block in enumerate(self.early, start=1):
            self._images = _pool(self._freeze(block, number))
        self.early = []
        self._start_last_block()

    def finish(self) -> Tensor:
        """Freeze the last block, and give the training images' features."""
        return self._freeze(self.last, 3).relu().flatten(1)

    def _start_last_block(self) -> None:
        trainer = self._trainer
        self.last = Block(KERNELS[self._name][2], 0, trainer)
        weight = trainer.random.normal(0, _INITIAL_SPREAD, (FEATURES, trainer.classes))
        self.head = trainer.parameter(weight), trainer.parameter(np.zeros(trainer.classes))

    def _freeze(self, block: Block, number: int) -> Tensor:
        maps, kernel, bias = block.freeze(self._images)
        self.frozen |= {f"{self._name}_kernel{number}": kernel, f"{self._name}_bias{number}": bias}
        return maps

    def _drop(self, values: Tensor) -> Tensor:
        if not (share := _DROPOUT[self._name]):
            return values
        return values * (self._trainer.uniform(*values.shape).ge_(share) / (1 - share))


def train(
    inputs: Sequence[Images], trainer: Trainer, pretraining: Schedule, tuning: Schedule
) -> dict[str, NDArray[np.float32]]:
    """Train both networks whole, then only a new last block and head of each."""
    if trainer.device.type == "cuda":
        torch.backends.cudnn.deterministic = True  # never put back: other threads may be training
    stacks = map(np.stack, zip(*inputs, strict=True))
    towers = [Tower(name, images, trainer) for name, images in zip(KERNELS, stacks, strict=True)]

    def run(schedule: Schedule) -> None:
        trainer.train(
            lambda _, rows: torch.stack([tower.logits(rows) for tower in towers]),
            [parameter for tower in towers for parameter in tower.parameters],
            schedule,
        )

    run(pretraining)
    for tower in towers:
        tower.prepare_tuning()
    run(tuning)
    for tower in towers:
        tower.finish()
    # One head, which gives the mean of the two networks' logits.
    weights, biases = zip(*(tower.head for tower in towers), strict=True)
    head = {"head": torch.cat(weights) / len(towers), "head_bias": torch.stack(biases).mean(0)}
    return to_arrays({name: x for tower in towers for name, x in tower.frozen.items()} | head)


def _pool(maps: Tensor) -> Tensor:
    return functional.max_pool2d(maps, 2).relu()  # the same as ReLU first, on a quarter of the maps
