"""Run the training proteins through an encoder, once."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.lib.format import open_memmap

from cellocate.encoder import weights
from cellocate.encoder.gpu import TorchEncoder
from cellocate.encoder.runtime import Encoder
from cellocate.encoder.summary import summarize
from cellocate.encoder.view import View, terminal_distances
from cellocate.learning.examples import Examples
from cellocate.parallel import available_cpus, map_ordered
from training.data import Dataset

_PROTEINS_PER_CHECKPOINT = 256

_summarize = cache(summarize)


def encode(dataset: Dataset, view: View, work: Path, device: str) -> Examples:
    """The p whole proteins, then their truncated copies as examples p to 2p - 1."""
    pieces = dataset.truncated()
    sequences = dataset.sequences + pieces.sequences
    labels = dataset.residue_labels + pieces.residue_labels
    targets = np.concatenate((dataset.targets, pieces.targets))
    excerpts, positions = zip(*map(view.excerpt, sequences), strict=True)
    starts = np.cumsum([0, *map(len, excerpts)])
    if device == "cpu":
        states = _states_on_disk(excerpts, starts, view, work)
    else:
        states = _states_on_gpu(excerpts, starts, view, device)
    arrays = (
        np.concatenate(list(map(terminal_distances, positions, map(len, sequences)))),
        np.concatenate(list(map(np.take, labels, positions))),
        np.diff(starts),
        np.stack(list(map(_summarize, sequences))),
        targets,
    )
    return Examples(states, *(torch.from_numpy(array).to(device) for array in arrays))


def fingerprint(*things: object) -> str:
    """A file name that changes with its ingredients, so that stale work is never reused."""
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's name only when it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_stem(f"{path.stem}-draft")
    yield draft
    draft.replace(path)


def _states_on_disk(
    excerpts: tuple[str, ...], starts: np.ndarray, view: View, work: Path
) -> torch.Tensor:
    file = work / f"states-{fingerprint(view, excerpts)}.npy"
    progress = file.with_suffix(".done")
    done = int(progress.read_text()) if progress.exists() and file.exists() else 0
    work.mkdir(parents=True, exist_ok=True)
    states = open_memmap(file, "r+" if done else "w+", np.float16, (int(starts[-1]), view.width))
    if done < len(excerpts):
        encoder = Encoder(view.checkpoint, view.layers)
        for embedded in map_ordered(encoder.embed, excerpts[done:], cpus=available_cpus()):
            states[starts[done] : starts[done + 1]] = embedded
            done += 1
            if done % _PROTEINS_PER_CHECKPOINT == 0 or done == len(excerpts):
                states.flush()
                with replacing(progress) as draft:
                    draft.write_text(str(done))
                print(f"{view.checkpoint.name}: {done} of {len(excerpts)}", file=sys.stderr)
    return torch.from_numpy(states)


def _states_on_gpu(
    excerpts: tuple[str, ...], starts: np.ndarray, view: View, device: str
) -> torch.Tensor:
    """A GPU makes the states faster than a disk could keep them, so they are not cached."""
    encoder = TorchEncoder(weights.locate(view.checkpoint), view.checkpoint, view.layers, device)
    states = torch.empty((starts[-1], view.width), dtype=torch.float16, device=device)
    for index, embedded in encoder.states(excerpts):
        states[starts[index] : starts[index + 1]] = embedded
    return states
