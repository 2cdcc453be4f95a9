"""Run ONNX graphs on the CPU."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from cellocate.encoder import esm
from cellocate.encoder.weights import prepared_graph
from cellocate.errors import WeightsError


def open_session(graph: Path | bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    """A session that computes in the calling thread, so that many threads can share its weights.

    Any further `threads` are helpers that the callers share, and that sleep when there is no work.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # it would keep a plan for every length of protein
    options.log_severity_level = 4  # failures are raised; they need not be printed too
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Encoder:
    """ESM-2 in int8, up to the last of `layers`. Safe to call from several threads."""

    def __init__(
        self,
        checkpoint: esm.Checkpoint,
        layers: Sequence[int],
        weights: Path | None = None,
        threads: int = 1,
    ) -> None:
        graph = prepared_graph(checkpoint, layers, weights)
        try:
            self._session = open_session(graph, threads)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise WeightsError(
                f"the prepared encoder does not load ({error}). "
                f"Delete {graph.parent} and it will be made again."
            ) from error

    def embed(self, sequence: str) -> NDArray[np.float32]:
        """Shape (len(sequence), len(layers) * width).

        One protein a call: activations share a rounding scale, so in a batch proteins would
        change each other's states.
        """
        (states,) = self._session.run(None, {"tokens": esm.tokenize(sequence)[None]})
        return np.asarray(states[0, 1:-1])

    def embed_many(self, sequences: Sequence[str]) -> list[NDArray[np.float32]]:
        return [self.embed(sequence) for sequence in sequences]
