"""What a graph attention network learns from the chemistry of a chain's compact parts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cellocate.backbone import Backbone
from cellocate.descriptors.networks import graph_attention
from cellocate.descriptors.networks.base import Arrays, NetworkDescriptor
from cellocate.descriptors.networks.window_graph import WIDTH, WindowGraph, window_graph
from cellocate.descriptors.structure.windows import FRAGMENT

if TYPE_CHECKING:
    from cellocate.descriptors.networks.trainer import Trainer


class Graph(NetworkDescriptor[WindowGraph]):
    """84 values: the maxima and the means of the nodes' 42 states after three rounds of attention.

    In a training step a node hears a sample of at most `neighbours` others; afterwards, all.
    """

    name = "graph"
    width = 2 * WIDTH
    shapes = graph_attention.ARRAYS
    min_residues = FRAGMENT

    def __init__(
        self,
        epochs: int = 6,
        batch_size: int = 64,
        learning_rate: float = 0.03,
        weight_decay: float = 1.0,
        neighbours: int = 8,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.neighbours = neighbours
        self.seed = seed
        self.device = device

    def _input(self, backbone: Backbone) -> WindowGraph:
        return window_graph(backbone)

    def _train(self, inputs: list[WindowGraph], trainer: Trainer) -> Arrays:
        from cellocate.descriptors.networks.graph_training import train
        from cellocate.descriptors.networks.trainer import Schedule

        schedule = Schedule(self.epochs, self.batch_size, self.learning_rate, self.weight_decay)
        return train(inputs, trainer, schedule, self.neighbours)

    def _run(self, given: WindowGraph, arrays: Arrays) -> NDArray[np.float32]:
        return graph_attention.features(given, arrays)
