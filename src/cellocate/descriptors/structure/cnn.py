"""What convolutional networks learn from a chain's angles and distances (Zacharaki 2017)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cellocate.backbone import Backbone
from cellocate.descriptors.networks import convolution
from cellocate.descriptors.networks.base import Arrays, NetworkDescriptor
from cellocate.descriptors.networks.histograms import SHAPES, Images, histograms

if TYPE_CHECKING:
    from cellocate.descriptors.networks.trainer import Trainer


class Cnn(NetworkDescriptor[Images]):
    """1000 values: 500 from a network on φ/ψ histograms, 500 from one on distance histograms.

    `fit` trains both networks whole for `epochs`, on its own proteins alone. Then it freezes their
    first two blocks, and trains a new third block and head for `tuning_epochs`.
    """

    name = "cnn"
    width = len(SHAPES) * convolution.FEATURES
    shapes = convolution.ARRAYS
    min_residues = 3

    def __init__(
        self,
        epochs: int = 6,
        tuning_epochs: int = 5,
        batch_size: int = 128,
        learning_rate: float = 1e-3,
        weight_decay: float = 0.1,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        self.epochs = epochs
        self.tuning_epochs = tuning_epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.seed = seed
        self.device = device

    def _input(self, backbone: Backbone) -> Images:
        return histograms(backbone)

    def _train(self, inputs: list[Images], trainer: Trainer) -> Arrays:
        from cellocate.descriptors.networks.cnn_training import train
        from cellocate.descriptors.networks.trainer import Schedule

        schedule = Schedule(self.epochs, self.batch_size, self.learning_rate, self.weight_decay)
        return train(inputs, trainer, schedule, schedule._replace(epochs=self.tuning_epochs))

    def _run(self, given: Images, arrays: Arrays) -> NDArray[np.float32]:
        pairs = zip(SHAPES, given, strict=True)
        return np.concatenate([convolution.features(name, image, arrays) for name, image in pairs])
