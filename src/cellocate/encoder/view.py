"""What a head sees of a protein: which encoder, which of its layers, which residues."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cellocate.encoder.esm import Checkpoint
from cellocate.encoder.windows import Windows

POOLS = {"mean": slice(None), "start": slice(30), "end": slice(-6, None)}


@dataclass(frozen=True)
class View:
    checkpoint: Checkpoint
    layers: tuple[int, ...]
    """The layers whose outputs are joined, counted from 1. Later layers are never run."""
    windows: Windows

    @property
    def width(self) -> int:
        """How many numbers describe a residue."""
        return self.checkpoint.width * len(self.layers)

    def excerpt(self, sequence: str) -> tuple[str, NDArray[np.intp]]:
        """The residues to read, joined into one sequence, and their indices in the protein."""
        positions = self.windows.positions(sequence)
        letters = np.frombuffer(sequence.encode("ascii"), dtype=np.uint8)
        return letters[positions].tobytes().decode(), positions


def pool(states: NDArray[np.float32]) -> NDArray[np.float32]:
    """Shape (len(POOLS), width): the states, averaged over each."""
    return np.stack([states[part].mean(0) for part in POOLS.values()])


def terminal_distances(positions: NDArray[np.intp], length: int) -> NDArray[np.float32]:
    """Shape (n, 2): how many residues lie before and after each position."""
    return np.stack((positions, length - 1 - positions), axis=1).astype(np.float32)
