"""Turn a trained attention head into an ONNX graph that scores one protein. Needs PyTorch."""

from __future__ import annotations

import copy
import logging
import warnings

import torch
from torch import Tensor, nn

from cellocate.learning.attention import AttentionHead


class _OneProtein(nn.Module):
    def __init__(self, head: AttentionHead) -> None:
        super().__init__()
        self.head = head

    def forward(self, states: Tensor, distances: Tensor, summary: Tensor) -> tuple[Tensor, ...]:
        read = torch.ones_like(distances[None, :, 0], dtype=torch.bool)
        scores = self.head(states[None], distances[None], summary[None], read)
        logits, attention, residue_logits = (each.mean(0)[0] for each in scores)
        return logits, attention.mean(0), residue_logits


def to_onnx(head: AttentionHead) -> bytes:
    """The members' mean: `logits` (classes,), `attention` (n,), `residue_logits` (n, classes)."""
    from onnx_ir.passes.common import ClearMetadataAndDocStringPass

    head = copy.deepcopy(head).cpu()
    for parameter in head.parameters():
        parameter.data = parameter.data.half().float()  # halves the compressed file
    widths = head.project.in_features, head.summarize.weight.shape[1]
    example = torch.zeros(20, widths[0]), torch.zeros(20, 2), torch.zeros(widths[1])
    residues = {0: torch.export.Dim.DYNAMIC}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it misses torchvision aloud
    with warnings.catch_warnings(action="ignore"):  # about PyTorch's own internals
        program = torch.onnx.export(
            _OneProtein(head).eval(),
            example,
            input_names=["states", "distances", "summary"],
            output_names=["logits", "attention", "residue_logits"],
            dynamic_shapes=(residues, residues, None),
            opset_version=20,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # stack traces, with this machine's paths
    return bytes(program.model_proto.SerializeToString())
