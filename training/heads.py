"""Fit one head on every set of partitions that nested cross-validation needs, resumably.

The shipped head is fitted on all five partitions. Its calibration comes from the five heads that
each leave one out. To judge that whole procedure on a test partition, it is repeated on the other
four, which takes the ten heads that each leave two out.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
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
        encode = partial(encoding.encode_unlabelled, view=design.view, work=work, device=device)
        self._encoded = lru_cache(maxsize=1)(encode)

    def graph(self, partitions: tuple[int, ...]) -> bytes:
        """The head trained on `partitions`, as ONNX."""
        return to_onnx(self._head(partitions))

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

    def other_out_of_fold(
        self, partitions: tuple[int, ...], sequences: tuple[str, ...]
    ) -> NDArray[np.float16]:
        """Logits of another set, shape (partitions, sequences, classes), without each in turn."""
        return np.stack([self._other_logits(without(x, partitions), sequences) for x in partitions])

    def mean_states(self, sequences: tuple[str, ...]) -> NDArray[np.float16]:
        """Shape (sequences, width): the encoder's states, averaged over what it reads."""
        name = f"means-{encoding.fingerprint(self.design.view, sequences)}.npy"
        if not (file := self._work / name).exists():
            examples = self._encoded(sequences)
            each = examples.states.split(examples.counts.tolist())
            means = torch.stack([states.float().mean(0) for states in each])
            with encoding.replacing(file) as draft:
                np.save(draft, means.half().cpu().numpy())
        return np.load(file)

    def _other_logits(
        self, partitions: tuple[int, ...], sequences: tuple[str, ...]
    ) -> NDArray[np.float16]:
        name = f"{_name(partitions)}-for-{encoding.fingerprint(sequences)}.npy"
        if not (file := self._folder / name).exists():
            head, examples = self._head(partitions).to(self._device), self._encoded(sequences)
            rows = torch.arange(len(sequences), device=self._device)
            with encoding.replacing(file) as draft:
                np.save(draft, fitting.logits(head, examples, rows).half().cpu().numpy())
        return np.load(file)

    def _head(self, partitions: tuple[int, ...]) -> AttentionHead:
        widths = self.design.view.width, SUMMARY_WIDTH, len(CLASSES), len(SIGNALS)
        head = AttentionHead(self.design.recipe.shape, *widths)
        head.load_state_dict(load_file(self._fitted(partitions, ".safetensors")))
        return head.eval()

    @cached_property
    def _examples(self) -> encoding.Examples:
        return encoding.encode(self._dataset, self.design.view, self._work, self._device)

    def _fitted(self, partitions: tuple[int, ...], suffix: str) -> Path:
        file = self._folder / f"{_name(partitions)}{suffix}"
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


def stacked_out_of_fold(stack: Sequence[Heads], partitions: tuple[int, ...]) -> NDArray[np.float32]:
    """Shape (proteins, heads, classes): each design's `out_of_fold` logits of whole proteins."""
    return np.stack([heads.out_of_fold(partitions)[0] for heads in stack], axis=1)


def _name(partitions: tuple[int, ...]) -> str:
    return f"on-{''.join(map(str, partitions))}"
