"""Fit one head on every set of partitions that nested cross-validation needs, resumably.

The shipped head is fitted on all five partitions. Its calibration comes from the five heads that
each leave one out. To judge that whole procedure on a test partition, it is repeated on the other
four, which takes the ten heads that each leave two out.
"""

from __future__ import annotations

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file

from cellocate.compartments import CLASSES, SIGNALS
from cellocate.encoder.summary import SUMMARY_WIDTH
from cellocate.encoder.view import View
from cellocate.learning import fitting
from cellocate.learning.attention import AttentionHead
from cellocate.learning.export import to_onnx
from training import encoding
from training.data import Dataset, without


@dataclass(frozen=True)
class Design:
    """What a head reads and how it is trained."""

    view: View
    recipe: fitting.Recipe


class Heads:
    """The heads of one design, kept as files under `work` and fitted when first asked for."""

    def __init__(self, design: Design, dataset: Dataset, work: Path, device: str) -> None:
        self.design = design
        self._dataset, self._work, self._device = dataset, work, device
        self._folder = work / f"heads-{encoding.fingerprint(design, dataset.digest)}"

    def graph(self, partitions: tuple[int, ...]) -> bytes:
        """The head trained on `partitions`, as ONNX."""
        widths = self.design.view.width, SUMMARY_WIDTH, len(CLASSES), len(SIGNALS)
        head = AttentionHead(self.design.recipe.shape, *widths)
        head.load_state_dict(load_file(self._fitted(partitions, ".safetensors")))
        return to_onnx(head)

    def logits(self, partitions: tuple[int, ...]) -> NDArray[np.float16]:
        """That head's logits, shape (2, proteins, classes), for whole proteins and their pieces.

        They are NaN for the proteins it was trained on.
        """
        return np.load(self._fitted(partitions, ".npz"))["logits"]

    def out_of_fold(self, partitions: tuple[int, ...]) -> NDArray[np.float32]:
        """Logits of each of `partitions` from the head trained on the rest of them; else NaN."""
        logits = np.full((2, len(self._dataset.table), len(CLASSES)), np.nan, dtype=np.float32)
        for partition in partitions:
            rows = self._dataset.rows((partition,))
            logits[:, rows] = self.logits(without(partition, partitions))[:, rows]
        return logits

    @cached_property
    def _examples(self) -> encoding.Examples:
        return encoding.encode(self._dataset, self.design.view, self._work, self._device)

    def _fitted(self, partitions: tuple[int, ...], suffix: str) -> Path:
        file = self._folder / f"on-{''.join(map(str, partitions))}{suffix}"
        if file.exists():
            return file
        examples, size = self._examples, len(self._dataset.table)
        print(f"{self.design.view.checkpoint.name}: fitting on {partitions}", file=sys.stderr)
        rows = self._dataset.rows(partitions)
        seen = torch.from_numpy(rows).to(self._device)
        head = fitting.fit(examples, seen, seen + size, len(SIGNALS), self.design.recipe)
        logits = np.full((2 * size, len(CLASSES)), np.nan, dtype=np.float16)
        unseen = np.delete(np.arange(2 * size), [*rows, *rows + size])
        if len(unseen):
            on_device = torch.from_numpy(unseen).to(self._device)
            logits[unseen] = fitting.logits(head, examples, on_device).cpu().numpy()
        with encoding.replacing(file.with_suffix(".safetensors")) as draft:
            save_file(head.state_dict(), draft)
        with encoding.replacing(file.with_suffix(".npz")) as draft:
            np.savez_compressed(draft, logits=logits.reshape(2, size, -1))
        return file
