"""Train the graph attention network. Needs PyTorch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from cellocate.descriptors.algorithms.vectors import Indices
from cellocate.descriptors.networks import graph_attention
from cellocate.descriptors.networks.graph_attention import ROUNDS, SLOPE
from cellocate.descriptors.networks.trainer import Schedule, Trainer, to_arrays
from cellocate.descriptors.networks.window_graph import WIDTH, WindowGraph

_NEVER = -1e9
_EPSILON = 1e-5


class Batch(NamedTuple):
    """b graphs with n nodes in all, as one graph in which each node hears k neighbours."""

    nodes: Tensor
    """Shape (n, 42)."""
    neighbours: Tensor
    """Shape (n, k)."""
    unused: Tensor
    """Shape (n, k): true on the padding of a node that has fewer neighbours."""
    sizes: Tensor
    """Shape (b,): the nodes of each graph."""


class Graphs:
    """All the training graphs, end to end on the device."""

    def __init__(self, graphs: Sequence[WindowGraph], trainer: Trainer) -> None:
        self._trainer = trainer
        nodes, degrees, neighbours = map(np.concatenate, zip(*graphs, strict=True))
        self._sizes = np.array([len(graph.nodes) for graph in graphs])
        self._firsts = self._sizes.cumsum() - self._sizes
        self._nodes, self._neighbours = trainer.tensor(nodes), trainer.tensor(neighbours)
        self._degrees = trainer.tensor(degrees).long()
        self._starts = self._degrees.cumsum(0) - self._degrees

    def batch(self, rows: Indices, heard: int) -> Batch:
        """A node with more than `heard` neighbours gets that many, evenly from a random start."""
        trainer, sizes = self._trainer, self._sizes[rows]
        # Worked out on the host, which would otherwise have to ask the device for the shapes.
        firsts = np.repeat(sizes.cumsum() - sizes, sizes)
        places = np.repeat(self._firsts[rows], sizes) + np.arange(len(firsts)) - firsts
        chosen, offsets, lengths = trainer.tensor(np.concatenate((places, firsts, sizes))).split(  # type: ignore[no-untyped-call]
            (len(places), len(firsts), len(sizes))
        )
        degrees = self._degrees[chosen, None]
        slots = torch.arange(heard, device=trainer.device)
        span = degrees.clamp(min=heard)
        picks = (slots * span // heard + (trainer.uniform(len(chosen), 1) * span).long()) % span
        links = self._starts[chosen, None] + picks.minimum(degrees - 1)
        neighbours = self._neighbours[links] + offsets[:, None]
        return Batch(self._nodes[chosen], neighbours, picks >= degrees, lengths)


def features(batch: Batch, layer: Mapping[str, Tensor]) -> Tensor:
    """Shape (b, 84), as `graph_attention.features`."""
    states = batch.nodes
    for _ in range(ROUNDS):
        received = torch.addmm(layer["bias"], states, layer["receiver"])
        both = _gather(states @ layer["sender"], batch.neighbours) + received[:, None]
        messages, scores = both.split((WIDTH, 1), dim=2)  # type: ignore[no-untyped-call]
        scores = functional.leaky_relu(scores[..., 0], SLOPE).masked_fill(batch.unused, _NEVER)
        states = (scores.softmax(1)[..., None] * messages.relu()).sum(1)
    pooled = [
        torch.segment_reduce(states, how, lengths=batch.sizes, unsafe=True)
        for how in ("max", "mean")
    ]
    return torch.cat(pooled, 1)


def train(
    inputs: Sequence[WindowGraph], trainer: Trainer, schedule: Schedule, heard: int
) -> dict[str, NDArray[np.float32]]:
    graphs = Graphs(inputs, trainer)
    weights = np.hstack([_xavier(trainer, 2 * WIDTH, WIDTH), _xavier(trainer, 2 * WIDTH, 1)])
    layer = {
        "sender": trainer.parameter(weights[:WIDTH]),
        "receiver": trainer.parameter(weights[WIDTH:]),
        "bias": trainer.parameter(np.zeros(WIDTH + 1)),
    }
    head = trainer.parameter(np.zeros((2 * WIDTH, trainer.classes)))
    bias = trainer.parameter(np.zeros(trainer.classes))

    def logits(rows: Indices, _: Tensor) -> Tensor:
        # Graphs differ little at first. Standardized, their differences are learned much sooner.
        pooled = features(graphs.batch(rows, heard), layer)
        pooled = functional.batch_norm(pooled, None, None, training=True, eps=_EPSILON)
        return torch.addmm(bias, pooled, head)

    trainer.train(logits, [*layer.values(), head, bias], schedule)
    arrays = to_arrays(layer | {"head": head, "head_bias": bias})
    # The head takes over the standardization, as it is with every neighbour heard.
    pooled = np.stack([graph_attention.features(graph, arrays) for graph in inputs])
    arrays["head"] /= np.sqrt(pooled.var(axis=0) + _EPSILON)[:, None]
    arrays["head_bias"] -= pooled.mean(axis=0) @ arrays["head"]
    return arrays


def _xavier(trainer: Trainer, inputs: int, outputs: int) -> NDArray[np.float64]:
    bound = (6 / (inputs + outputs)) ** 0.5
    return trainer.random.uniform(-bound, bound, (inputs, outputs))


def _gather(values: Tensor, indices: Tensor) -> Tensor:
    # Each device has one way whose gradient is summed in a fixed order.
    if values.is_cuda:
        return values[indices]
    return values.index_select(0, indices.flatten()).unflatten(0, indices.shape)  # type: ignore[no-untyped-call,no-any-return]
