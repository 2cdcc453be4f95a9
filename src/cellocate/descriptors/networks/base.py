"""What the learned descriptors share: training on labels, stored weights and a linear head."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, softmax
from sklearn.exceptions import NotFittedError

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import Floats
from cellocate.descriptors.base import as_proteins
from cellocate.descriptors.settings import require
from cellocate.descriptors.structure.base import StructureDescriptor
from cellocate.encoder.devices import training_device
from cellocate.errors import InputError, ModelError, UnsuitableError
from cellocate.protein import Protein

if TYPE_CHECKING:
    from cellocate.descriptors.networks.trainer import Trainer

Input = TypeVar("Input")
Arrays: TypeAlias = dict[str, NDArray[np.float32]]

_RANGES: dict[str, tuple[type[float], float, float]] = {
    "epochs": (int, 1, 10_000),
    "tuning_epochs": (int, 1, 10_000),
    "batch_size": (int, 2, 4096),
    "learning_rate": (float, 1e-6, 1),
    "weight_decay": (float, 0, 10),
    "neighbours": (int, 1, 64),
    "seed": (int, 0, 2**32 - 1),
}


class NetworkDescriptor(StructureDescriptor, Generic[Input]):
    """The last hidden layer of a network that `fit` trains with PyTorch, and NumPy then runs."""

    supervised = True
    name: ClassVar[str]
    width: ClassVar[int]
    shapes: ClassVar[dict[str, tuple[int, ...]]]
    """The arrays of `arrays_`, without the head's."""

    seed: int
    device: str

    @abstractmethod
    def _input(self, backbone: Backbone) -> Input:
        """What the network reads. May raise `UnsuitableError`."""

    @abstractmethod
    def _train(self, inputs: list[Input], trainer: Trainer) -> Arrays:
        """The arrays of `shapes`, `head` (width, classes) and `head_bias`."""

    @abstractmethod
    def _run(self, given: Input, arrays: Arrays) -> NDArray[np.float32]:
        """Shape (width,)."""

    @classmethod
    def default(cls) -> Self:
        raise InputError(
            f"{cls.name} learns from labelled structures: make a model with "
            f"`cellocate train -d {cls.name}`, and give it with --model"
        )

    @property
    def columns(self) -> list[str]:
        return [f"{self.name}_{number}" for number in range(1, self.width + 1)]

    def fit(
        self, X: Iterable[Protein], y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Train on the proteins that can be described. It runs for a fixed number of epochs."""
        self._check_parameters()
        proteins = as_proteins(X)
        if y is None or len(labels := np.asarray(y)) != len(proteins):
            raise InputError(f"{self.name} learns from labels: give one for each protein")
        device = training_device(self.device, f"training {self.name}")
        from cellocate.descriptors.networks.trainer import Trainer

        inputs = {}
        for row, protein in enumerate(proteins):
            with suppress(UnsuitableError):
                inputs[row] = self._input(self.select(protein))
        if len(inputs) < 2:
            raise InputError(
                f"{self.name} needs at least 2 usable structures to learn from, "
                f"and found {len(inputs)} among {len(proteins)} proteins"
            )
        self.multilabel_ = labels.ndim == 2
        targets = labels if self.multilabel_ else labels[:, None] == np.unique(labels)
        trainer = Trainer(targets[list(inputs)], self.multilabel_, device, self.seed)
        arrays = self._train(list(inputs.values()), trainer)
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise InputError(f"the training of {self.name} diverged: lower its learning_rate")
        self.arrays_ = arrays
        return self

    def prepare(self, protein: Protein) -> None:
        """Compute the network's input ahead, for `memo` to keep for every fold."""
        with suppress(UnsuitableError):
            self._input(self.select(protein))

    def measure(self, backbone: Backbone) -> Floats:
        arrays = self._checked_arrays()
        return self._run(self._input(backbone), arrays).astype(np.float64)

    def classify(self, features: ArrayLike) -> Floats:
        """Shape (proteins, classes): the network's own probabilities, from `transform`'s rows.

        The classes are in sorted order, or in that of a label matrix's columns.
        """
        arrays = self._checked_arrays()
        logits = np.asarray(features, np.float64) @ arrays["head"] + arrays["head_bias"]
        return np.asarray(expit(logits) if self.multilabel_ else softmax(logits, axis=-1))

    def _checked_arrays(self) -> Arrays:
        if not hasattr(self, "arrays_"):
            raise NotFittedError(f"{type(self).__name__} must be fitted on labelled structures")
        classes = np.shape(self.arrays_.get("head_bias", ()))
        expected = {**self.shapes, "head": (self.width, *classes), "head_bias": classes}
        if {name: np.shape(array) for name, array in self.arrays_.items()} != expected:
            raise ModelError(f"the model's {self.name} network is damaged")
        return self.arrays_

    def _check_parameters(self) -> None:
        for name, value in self.get_params().items():
            if name in _RANGES:
                require(f"{self.name}.{name}", value, *_RANGES[name])
