"""Let `cnn` or `graph` classify by its own last layer."""

import numpy as np

from cellocate.learning.classifiers.base import Blocks, Classifier, Floats, Split, Targets


class OwnNetwork(Classifier):
    """Passes on the probabilities that a `Localizer` takes from a network's head.

    It learns only the thresholds of a multi-label task, from the networks of the inner folds.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def _fit(self, blocks: Blocks, targets: Targets, splits: list[Split]) -> Floats:
        scores = np.zeros(targets.shape)
        for split in splits:
            scores[split.test] = self._score(split.features)[split.test]
        return scores

    def _score(self, blocks: Blocks) -> Floats:
        return blocks[0]
