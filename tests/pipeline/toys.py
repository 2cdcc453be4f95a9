"""Generated proteins whose class shows in their sequence, their structure or a table."""

import numpy as np

from cellocate.backbone import Backbone
from cellocate.descriptors.base import Description, Descriptor
from cellocate.errors import UnsuitableError
from cellocate.protein import AMINO_ACIDS, Protein
from tests.descriptors.chains import random_chain

CLASSES = ("cytoplasm", "nucleus", "plastid")
FAVOURITES = ("DE", "KR", "ST")


def sequence(kind, generator, length=60):
    weights = np.array([1 + 5 * (letter in FAVOURITES[kind]) for letter in AMINO_ACIDS])
    return "M" + "".join(generator.choice(list(AMINO_ACIDS), length - 1, p=weights / weights.sum()))


def proteins(count, classes=3, seed=0):
    """Proteins that take the classes in turn, and those classes. All share a few shapes."""
    generator, shapes = np.random.default_rng(seed), [random_chain(60, i) for i in range(5)]
    found = []
    for i in range(count):
        letters = sequence(i % classes, generator)
        backbone = Backbone(letters, shapes[generator.integers(len(shapes))].atoms)
        found.append(Protein(f"p{i}", letters, backbone=backbone))
    return found, np.array(CLASSES)[np.arange(count) % classes]


class Noise(Descriptor):
    """So many random columns that selection, shown the test labels, would seem to predict them."""

    evidence = "structure"

    def __init__(self, width=100):
        self.width = width

    @property
    def columns(self):
        return [f"noise_{i}" for i in range(self.width)]

    def _describe(self, protein):
        if protein.backbone is None:
            raise UnsuitableError("needs a structure")
        return Description(np.random.default_rng(int(protein.id[1:])).normal(size=self.width))


class Parrot(Noise):
    """Gives away the label of each protein that it was fitted on, and noise for any other."""

    supervised = True
    evidence = "sequence"

    def __init__(self, width=2):
        self.width = width

    def fit(self, X, y=None, groups=None):
        targets = y if np.ndim(y) == 2 else np.asarray(y)[:, None] == np.unique(y)
        self.known_ = {p.id: np.array(row[:2], float) for p, row in zip(X, targets, strict=True)}
        return self

    def _describe(self, protein):
        noise = np.random.default_rng(int(protein.id[1:]) + 10_000).random(2)
        return Description(self.known_.get(protein.id, noise))

    def classify(self, features):
        return (features + 1e-9) / (features + 1e-9).sum(1, keepdims=True)
