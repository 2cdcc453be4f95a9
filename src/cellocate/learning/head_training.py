"""Train an attention head on hundreds or thousands of a user's proteins. Needs PyTorch."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import torch

from cellocate.encoder.summary import summarize
from cellocate.encoder.view import terminal_distances
from cellocate.learning import fitting
from cellocate.learning.attention import AttentionHead, Shape
from cellocate.learning.classifiers.base import Floats, Split, Targets
from cellocate.learning.examples import UNLABELLED, Examples
from cellocate.learning.export import to_onnx
from cellocate.learning.states import States

SHAPE = Shape(members=2, residue_width=64, protein_width=128, attention_maps=4)
LEARNING_RATE = 2e-3
_STEPS_PER_EPOCH = 32
_BATCH_SIZES = 8, 128
_LEAST_STEPS = 40  # a few dozen proteins get more epochs


def cross_fit(
    states: States,
    sequences: Sequence[str],
    targets: Targets,
    splits: Sequence[Split],
    epochs: int,
    seed: int,
    device: torch.device,
) -> tuple[Floats, bytes]:
    """Each protein's logits from the split that left it out, and the graph of a head on all.

    It seeds PyTorch's global generators, and puts them back: run one at a time.
    """
    examples = encode(states, sequences, targets, device)
    size = int(np.clip(len(sequences) // _STEPS_PER_EPOCH, *_BATCH_SIZES))

    def fit(rows: np.ndarray) -> AttentionHead:
        passes = max(epochs, math.ceil(_LEAST_STEPS / math.ceil(len(rows) / size)))
        recipe = fitting.Recipe(SHAPE, passes, size, LEARNING_RATE, variant_share=0, seed=seed)
        seen = torch.tensor(rows, device=device)
        return fitting.fit(examples, seen, seen, 0, recipe)

    logits = np.empty(targets.shape)
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        for train, test, _ in splits:
            unseen = torch.tensor(test, device=device)
            logits[test] = fitting.logits(fit(train), examples, unseen).cpu().numpy()
        return logits, to_onnx(fit(np.arange(len(sequences))))


def encode(
    states: States, sequences: Sequence[str], targets: Targets, device: torch.device
) -> Examples:
    """The proteins as examples without residue labels."""
    positions = [states.view.windows.positions(sequence) for sequence in sequences]
    counts = np.array([len(each) for each in positions])
    joined = np.empty((counts.sum(), states.view.width), np.half)
    # As many threads as PyTorch will train with, which is one in a worker process.
    each = states.of(sequences, torch.get_num_threads())
    for place, own in zip(np.split(joined, counts.cumsum()[:-1]), each, strict=True):
        place[:] = own
    arrays = (
        joined,
        np.concatenate(list(map(terminal_distances, positions, map(len, sequences)))),
        np.full(len(joined), UNLABELLED, np.int8),
        counts,
        np.stack(list(map(summarize, sequences))),
        targets.astype(np.float32),
    )
    return Examples(*(torch.from_numpy(array).to(device) for array in arrays))
