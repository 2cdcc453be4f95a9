"""The shipped models' attention head, trained on a user's own labels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from threading import Lock
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cellocate.descriptors.base import as_proteins
from cellocate.descriptors.sequence.embedding import LAYERS
from cellocate.descriptors.settings import require
from cellocate.encoder import esm
from cellocate.encoder.devices import training_device
from cellocate.encoder.view import View
from cellocate.encoder.windows import Windows
from cellocate.errors import InputError, ModelError
from cellocate.io.files import PathLike
from cellocate.learning.calibration import Calibration
from cellocate.learning.classifiers.base import Blocks, Classifier, Floats, Split, Targets
from cellocate.learning.heads import RunnableHead
from cellocate.learning.states import States
from cellocate.protein import Protein

WINDOWS = Windows(n_terminal=112, c_terminal=48, hydrophobic=32, basic=24, central=40)
MAX_STATE_BYTES = 8 * 10**9
"""Of the training proteins' states: 12,000 proteins or more with the default encoder."""

# A head trains on PyTorch's global generator, and its export patches PyTorch for a moment.
_training = Lock()


class Attention(Classifier):
    """An attention head on a frozen ESM-2. Its X is proteins, and only `fit` needs PyTorch.

    A head is trained for each inner fold, to calibrate the scores, and then one on all proteins.
    """

    graph_: bytes
    """The head, as ONNX."""
    encoder_: tuple[str, str]
    """The encoder's name and checksum."""
    layers_: tuple[int, ...]
    calibration_: Floats
    """Shape (2, classes): the slope and the intercept that turn a logit into log-odds."""

    def __init__(
        self,
        encoder: str = esm.ESM2_150M.name,
        layers: tuple[int, ...] | int | None = None,
        epochs: int = 4,
        seed: int = 0,
        device: str = "cpu",
        weights: PathLike | None = None,
    ) -> None:
        self.encoder = encoder
        self.layers = layers
        self.epochs = epochs
        self.seed = seed
        self.device = device
        self.weights = weights

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        splits: Sequence[Split] | None = None,
    ) -> Self:
        """As for any classifier, but `X` is proteins."""
        self._sequences = _sequences(X)
        try:
            if len(self._sequences) != (labels := len(np.atleast_1d(y))):
                raise InputError(f"{len(self._sequences)} proteins, but {labels} labels")
            return super().fit(np.zeros((labels, 1)), y, groups, splits)
        finally:
            del self._sequences

    def _fit(self, blocks: Blocks, targets: Targets, splits: list[Split]) -> Floats:
        require("attention.epochs", self.epochs, int, 1, 1000)
        view = _view(esm.checkpoint(self.encoder), self.layers)
        _check_size(view, self._sequences)
        device = training_device(self.device, "training the attention classifier")
        from cellocate.learning.head_training import cross_fit

        states = States(view, self.weights, self.device)
        with _training:
            logits, self.graph_ = cross_fit(
                states, self._sequences, targets, splits, self.epochs, self.seed, device
            )
        self.encoder_, self.layers_ = (view.checkpoint.name, view.checkpoint.sha256), view.layers
        self.calibration_ = _calibrate(logits, targets)
        return self._probabilities(logits)

    @property
    def view(self) -> View:
        """What the fitted head reads."""
        return _view(esm.stored_checkpoint(*self.encoder_), self.layers_)

    def _like_training(self, X: Any) -> Any:
        check_is_fitted(self, "inner_scores_")
        return _sequences(X)

    def _score(self, sequences: Any) -> Floats:
        states = States(self.view, self.weights, self.device)
        head = _head(states.view, self.graph_)
        logits = np.empty((len(sequences), len(self.classes_)))
        for row, sequence, own in zip(logits, sequences, states.of(sequences), strict=True):
            positions = states.view.windows.positions(sequence)
            found = head.read(sequence, positions, own.astype(np.float32)).logits
            if found.shape != row.shape or self.calibration_.shape != (2, *row.shape):
                raise ModelError("the model's network does not fit its classes")
            row[:] = found
        return self._probabilities(logits)

    def _probabilities(self, logits: Floats) -> Floats:
        slopes, intercepts = self.calibration_
        scores = expit(logits * slopes + intercepts)
        return np.asarray(scores if self.multilabel_ else scores / scores.sum(1, keepdims=True))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


def _sequences(X: Iterable[Protein]) -> list[str]:
    proteins = as_proteins(X)
    for protein in proteins:
        if protein.problem or not protein.sequence:
            raise InputError(f"cannot use {protein.id}: {protein.problem or 'it has no sequence'}")
    return [protein.sequence for protein in proteins]


def _view(checkpoint: esm.Checkpoint, layers: Sequence[int] | int | None) -> View:
    chosen = np.unique(LAYERS.get(checkpoint, ()) if layers is None else layers).tolist()
    for layer in chosen or [layers]:
        require("attention.layers", layer, int, 1, checkpoint.depth)
    return View(checkpoint, tuple(chosen), WINDOWS)


def _check_size(view: View, sequences: Sequence[str]) -> None:
    residues = sum(min(len(sequence), view.windows.size) for sequence in sequences)
    if (size := residues * view.width * np.dtype(np.half).itemsize) > MAX_STATE_BYTES:
        raise InputError(
            f"the encoder's states of {len(sequences):,} proteins would take {size / 1e9:.1f} GB, "
            f"and the limit is {MAX_STATE_BYTES / 1e9:.0f} GB: use fewer proteins, or one layer "
            f"(--set attention.layers={view.layers[-1]}), or the embedding descriptor"
        )


def _calibrate(logits: Floats, targets: Targets) -> Floats:
    """A class whose out-of-fold logits say nothing for it is scored at its frequency."""
    frequencies = (targets.sum(0) + 0.5) / (len(targets) + 1)
    fitted = np.array([np.zeros_like(frequencies), logit(frequencies)])
    varied = np.flatnonzero(targets.any(0) & ~targets.all(0))
    found = Calibration.fit(logits[:, None, varied], targets[:, varied].astype(float))
    rising = found.weights[0] > 0
    fitted[:, varied[rising]] = found.weights[0, rising], found.intercepts[rising]
    return fitted


_head = lru_cache(maxsize=2)(RunnableHead)
