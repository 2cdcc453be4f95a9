"""Proteins worth a look, and drawings of their backbones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from cellocate.backbone import Backbone
from cellocate.evaluation.metrics import Labels
from cellocate.evaluation.results import Evaluation, Result
from cellocate.evaluation.significance import confidence_in_truth
from cellocate.report.evaluation.drawing import GREY, label, new_axes

IN_A_ROW = 3
MAX_POINTS = 1200
MAX_PIECES = 120


@dataclass(frozen=True)
class Example:
    id: str
    remark: str
    backbone: Backbone | None


def top_scoring(evaluation: Evaluation, column: int) -> list[Example]:
    """The proteins that the model asked for scores highest for a class, rightly or not."""
    scores, examples = evaluation.asked.scores[:, column], []
    for row in np.argsort(-scores, kind="stable")[:IN_A_ROW]:
        truth = evaluation.truth[row]
        mistake = "" if truth[column] else f", but labelled {_names(evaluation, truth)}"
        examples.append(_example(evaluation, row, f"score {scores[row]:.2f}{mistake}"))
    return examples


def corrected(evaluation: Evaluation, before: Result, after: Result) -> list[list[Example]]:
    """Two rows at most of the proteins that `after` put right, by their gain in confidence."""
    truth = evaluation.truth
    old, new = (
        confidence_in_truth(r.scores, truth, evaluation.multi_label) for r in (before, after)
    )
    rows = np.flatnonzero((after.calls == truth).all(1) & (before.calls != truth).any(1))
    examples = [
        _example(
            evaluation,
            row,
            f"{_names(evaluation, truth[row])} ({old[row]:.2f} → {new[row]:.2f}), "
            f"had been called {_names(evaluation, before.calls[row])}",
        )
        for row in rows[np.argsort((old - new)[rows], kind="stable")[: 2 * IN_A_ROW]]
    ]
    return [examples[start : start + IN_A_ROW] for start in range(0, len(examples), IN_A_ROW)]


def _example(evaluation: Evaluation, row: int, remark: str) -> Example:
    backbone = evaluation.proteins[row].backbone if evaluation.proteins else None
    return Example(evaluation.ids[row], remark, backbone)


def _names(evaluation: Evaluation, calls: Labels) -> str:
    return " and ".join(compress(evaluation.classes, calls)) or "nothing"


def traces(examples: Sequence[Example]) -> Axes | None:
    """The backbones side by side, each filling its square; None if there is none to draw."""
    drawn = [_pieces(example.backbone) for example in examples]
    if not any(drawn):
        return None
    axes = new_axes(1.15 * IN_A_ROW, 1.15)
    for place, (example, pieces) in enumerate(zip(examples, drawn, strict=True)):
        axes.text(place, -0.53, label(example.id, 16), ha="center", va="top")
        if not pieces:
            axes.text(place, 0, "no structure", ha="center", va="center", c=GREY)
            continue
        # From the back to the front, each piece on a white band that hides what it passes over.
        pieces.sort(key=lambda piece: piece[:, 2].mean())
        lines = [piece[:, :2] + (place, 0) for piece in pieces]
        shades = colormaps["viridis"]([0.9 * piece[:, 3].mean() for piece in pieces])
        width = 0.9 if len(example.backbone or ()) > 400 else 1.3
        axes.add_collection(
            LineCollection(
                [part for line in lines for part in (line[1:-1], line)],
                colors=[colour for shade in shades for colour in ("white", shade)],
                linewidths=[width + 0.9, width],
                clip_on=False,
            )
        )
    axes.set(xlim=(-0.5, IN_A_ROW - 0.5), ylim=(-0.5, 0.5))
    axes.set_axis_off()
    return axes


def _pieces(backbone: Backbone | None) -> list[NDArray[np.float64]]:
    """Short runs of a smooth Cα trace, widest side on: x, y, depth, and share of the way along."""
    if backbone is None or len(backbone) < 2:
        return []
    centred = backbone.ca - backbone.ca.mean(0)
    view = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    view[:, 2] *= np.linalg.det(view)  # a reflection would draw left-handed helices
    turned = centred @ view
    turned -= (turned.max(0) + turned.min(0)) / 2
    turned *= 0.44 / max(np.abs(turned[:, :2]).max(), 1)
    points = np.column_stack([turned, np.linspace(0, 1, len(turned))])

    per_residue = min(5, MAX_POINTS / len(points))
    step = round(per_residue * len(points) / MAX_PIECES) + 3
    pieces = []
    for start, end in pairwise([0, *(np.flatnonzero(backbone.breaks) + 1), len(points)]):
        if (count := int((end - start - 1) * per_residue) + 1) > 3:
            spline = CubicSpline(np.arange(start, end), points[start:end])
            curve = spline(np.linspace(start, end - 1, count))
            # Each overlaps the next, so that no white band cuts into its neighbour.
            pieces += [curve[at : at + step + 2] for at in range(0, count - 3, step)]
    return pieces
