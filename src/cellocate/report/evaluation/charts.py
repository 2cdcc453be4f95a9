"""Bars, heat maps and curves, each the width of a journal's column or of a phone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve

from cellocate.descriptors.sequence.pseaac import position_weights
from cellocate.evaluation.metrics import Labels
from cellocate.evaluation.significance import Estimate
from cellocate.report.evaluation.drawing import (
    COLOURS,
    GREY,
    INK,
    MARKERS,
    MEASURES,
    label,
    legend_below,
    new_axes,
)

MAX_NUMBERED_CELLS = 12  # along a side
MAX_CURVE_POINTS = 1000
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))


def bars(rows: Sequence[tuple[str, Mapping[str, Estimate]]], measures: Sequence[str]) -> Axes:
    """Under each row's title, which may have several lines, a bar for each measure."""
    line, thickness = 0.135, 0.115  # in inches, as is the y axis
    titles = [(title.count("\n") + 1) * line + 0.09 for title, _ in rows]
    tops = np.cumsum(titles) + np.arange(len(rows)) * len(measures) * thickness
    height = tops[-1] + len(measures) * thickness + 0.08
    axes = new_axes(3.3, height)
    for top, (title, _) in zip(tops, rows, strict=True):
        axes.text(0.008, top - 0.02, title, va="bottom", transform=axes.get_yaxis_transform())
    handles, lowest = [], 0.0
    for i, measure in enumerate(measures):
        value, low, high = np.array([estimates[measure] for _, estimates in rows]).T
        y = tops + (i + 0.5) * thickness
        handles.append(axes.barh(y, value, thickness * 0.88, color=("#56b4e9", "#e69f00")[i])[0])
        reach = [value - low, high - value]
        axes.errorbar(value, y, xerr=reach, fmt="none", c=INK, lw=0.7, capsize=1.5, capthick=0.7)
        for x, at, number in zip(high, y, value, strict=True):
            axes.text(max(x, 0) + 0.015, at, f"{number:.3f}", va="center_baseline", size=7)
        lowest = min(lowest, low.min())
    axes.set(xlim=(lowest, 1), ylim=(height, 0), yticks=[])
    legend_below(axes, handles, [MEASURES[name] for name in measures], gap=0.17, columns=2)
    return axes


def confusion(counts: NDArray[np.int64], sizes: NDArray[np.int64], classes: Sequence[str]) -> Axes:
    """Counts, shaded by their share of the true class."""
    shares = counts / np.maximum(sizes, 1)[:, None]
    roomy = len(classes) <= 6
    cells = [
        [f"{n:,}\n{share:.0%}" if roomy else str(n) for n, share in zip(*row, strict=True)]
        for row in zip(counts, shares, strict=True)
    ]
    axes, _ = _heat_map(shares, cells, classes, (0, 1))
    axes.set(xlabel="Called", ylabel="True class")
    return axes


def pairs(scores: NDArray[np.float64], names: Sequence[str], limits: tuple[float, float]) -> Axes:
    """Macro F1 of each pair of descriptors, NaN where there is none."""
    cells = [[f"{x:.2f}".removeprefix("0") for x in row] for row in scores]
    axes, mesh = _heat_map(scores, cells, names, limits)
    scale = axes.figure.colorbar(mesh, cax=axes.inset_axes((0.84, 0.58, 0.04, 0.42)))
    scale.ax.set_title("Macro F1", size=8, pad=5)
    scale.ax.spines[:].set_visible(False)
    scale.ax.tick_params(labelsize=7)
    return axes


def _heat_map(
    values: NDArray[np.float64],
    cells: Sequence[Sequence[str]],
    names: Sequence[str],
    limits: tuple[float, float],
) -> tuple[Axes, QuadMesh]:
    count, numbered = len(names), len(names) <= MAX_NUMBERED_CELLS
    side = float(np.clip(0.3 * count, 2.2, 3.4))
    axes, edges = new_axes(side, side), np.arange(count + 1) - 0.5
    mesh = axes.pcolormesh(edges, edges, values, cmap="Blues", rasterized=not numbered)
    mesh.set_clim(*limits)
    if numbered:
        mesh.set(edgecolor="white", linewidth=0.8)
        for row, column in np.argwhere(np.isfinite(values)):
            colour = "white" if np.interp(values[row, column], limits, (0, 1)) > 0.6 else INK
            size = 8 if count <= 6 else 7
            axes.text(
                column, row, cells[row][column], ha="center", va="center", c=colour, size=size
            )
    ticks, texts = range(count), [label(name, 21) for name in names]
    font = min(8, 60 * side / count)
    axes.set_xticks(ticks, texts, size=font, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(ticks, texts, size=font)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return axes, mesh


def precision_recall(
    models: Sequence[tuple[str, NDArray[np.floating[Any]], Mapping[str, Estimate]]], truth: Labels
) -> Axes:
    """For each model's name, scores and measures: its curve, and a mark where its calls lie."""
    axes, handles = new_axes(2.9, 2.3), []
    for (_, scores, found), colour, dashes in zip(models, COLOURS, _DASHES, strict=False):
        precision, recall, _ = precision_recall_curve(truth, scores, drop_intermediate=True)
        kept = np.unique(np.linspace(0, len(recall) - 1, MAX_CURVE_POINTS).astype(int))
        handles += axes.step(recall[kept], precision[kept], where="post", c=colour, ls=dashes)
        point = found["sensitivity"].value, found["precision"].value
        axes.plot(*point, "o", c=colour, mec="white", ms=6, zorder=3, clip_on=False)
    handles.append(axes.axhline(truth.mean(), c=GREY, lw=0.7))
    axes.set(xlabel="Recall (sensitivity)", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.02))
    legend_below(axes, handles, [*(name for name, *_ in models), "Chance"], gap=0.36)
    return axes


def weights(ks: Sequence[float], length: int = 100) -> Axes:
    """pseaac's weight of each position."""
    axes, handles = new_axes(2.9, 2.3), []
    for i, k in enumerate(ks):
        look = {"c": COLOURS[i % len(COLOURS)], "ls": _DASHES[i % len(_DASHES)]}
        handles += axes.plot(np.arange(1, length + 1), position_weights(length, k), **look)  # type: ignore[arg-type]
    axes.set(xlabel=f"Position in a sequence of {length}", ylabel="Weight ε", xlim=(1, length))
    legend_below(axes, handles, [f"k = {k:g}" for k in ks], gap=0.36, columns=3)
    return axes


def against_k(by_k: Mapping[float, Mapping[str, float]]) -> Axes:
    axes, handles, ks = new_axes(2.9, 2.3), [], sorted(by_k)
    measures = ("sensitivity", "specificity", "accuracy", "mcc")
    for measure, colour, marker in zip(measures, COLOURS, MARKERS, strict=False):
        handles += axes.plot([by_k[k][measure] for k in ks], c=colour, marker=marker)
    axes.set_xticks(range(len(ks)), [f"{k:g}" for k in ks])
    axes.set(xlabel="k", ylabel="Inner cross-validation")
    axes.grid(axis="y")
    legend_below(axes, handles, [MEASURES[name] for name in measures], gap=0.36, columns=2)
    return axes
