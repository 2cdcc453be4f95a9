"""The graph attention layer, once it is trained.

For node i and its neighbours j:  h_i ← Σ_j softmax_j(LeakyReLU(a·z + a0)) ReLU(W z + b),  where
z = [h_j; h_i]. Since W z = W1 h_j + W2 h_i, the products are taken once a node, not once a link.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from cellocate.descriptors.networks.window_graph import WIDTH, WindowGraph
from cellocate.jit import kernel

ROUNDS = 3
SLOPE = 0.2

# The last column of each is the attention score's, the others are the message's.
ARRAYS: dict[str, tuple[int, ...]] = {
    "sender": (WIDTH, WIDTH + 1),
    "receiver": (WIDTH, WIDTH + 1),
    "bias": (WIDTH + 1,),
}

_Floats = NDArray[np.float32]


def features(graph: WindowGraph, arrays: Mapping[str, _Floats]) -> _Floats:
    """Shape (84,): the maximum and the mean over the nodes, after three rounds of the one layer."""
    states = graph.nodes
    for _ in range(ROUNDS):
        sent, received = states @ arrays["sender"], states @ arrays["receiver"] + arrays["bias"]
        states = np.zeros_like(states)
        _attend(sent, received, graph.degrees, graph.neighbours, states)
    return np.concatenate((states.max(axis=0), states.mean(axis=0)))


@kernel
def _attend(
    sent: _Floats,
    received: _Floats,
    degrees: NDArray[np.int32],
    neighbours: NDArray[np.int32],
    out: _Floats,
) -> None:
    zero, slope, width = np.float32(0), np.float32(SLOPE), out.shape[1]
    start = 0
    for i in range(len(out)):
        around, own, state = neighbours[start : start + degrees[i]], received[i], out[i]
        start += degrees[i]
        top = sent[i, width]
        for j in around:
            top = max(top, sent[j, width])
        top += own[width]
        top, total = max(top, slope * top), zero
        for j in around:
            score = sent[j, width] + own[width]
            weight = np.exp(max(score, slope * score) - top)
            total += weight
            for k in range(width):
                state[k] += weight * max(sent[j, k] + own[k], zero)
        for k in range(width):
            state[k] /= total
