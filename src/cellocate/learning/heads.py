"""Run an attention head on one sequence. Needs no PyTorch."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellocate.encoder.runtime import open_session
from cellocate.encoder.summary import summarize
from cellocate.encoder.view import View, terminal_distances
from cellocate.errors import ModelError


class Reading(NamedTuple):
    """What a head makes of the n residues that it reads of a protein."""

    logits: NDArray[np.float32]
    """Shape (classes,)."""
    attention: NDArray[np.float32]
    """Shape (n,); it sums to 1."""
    residue_logits: NDArray[np.float32]
    """Shape (n, residue classes)."""
    positions: NDArray[np.intp]
    """Shape (n,): the residues' indices in the protein, ascending."""
    states: NDArray[np.float32]
    """Shape (n, view.width): what the encoder gave the head."""


class RunnableHead:
    """A head's ONNX graph. Safe to call from several threads."""

    def __init__(self, view: View, graph: bytes) -> None:
        self.view = view
        try:
            self._session = open_session(graph)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"the model's network does not load ({error})") from error

    def read(
        self, sequence: str, positions: NDArray[np.intp], states: NDArray[np.float32]
    ) -> Reading:
        """`positions` and `states` are those of `view.excerpt(sequence)`."""
        inputs = {
            "states": states,
            "distances": terminal_distances(positions, len(sequence)),
            "summary": summarize(sequence),
        }
        try:
            logits, attention, residue_logits = self._session.run(None, inputs)
        except Exception as error:
            raise ModelError(f"the model's network does not fit its encoder ({error})") from error
        return Reading(logits, attention, residue_logits, positions, states)
