"""t-SNE maps of descriptors, for display only."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from sklearn.manifold import TSNE

from cellocate.evaluation.metrics import Labels
from cellocate.report.evaluation.drawing import (
    COLOURS,
    GREY,
    MARKERS,
    label,
    legend_below,
    new_axes,
)

MAX_POINTS = 500
MAX_KINDS = 12


def kinds(truth: Labels, classes: Sequence[str]) -> tuple[NDArray[np.intp], list[str]]:
    """Each protein's entry in the legend, -1 for several classes or a rare one, and their names."""
    single = truth & (truth.sum(1) == 1)[:, None]
    shown = np.sort(np.argsort(-single.sum(0), kind="stable")[:MAX_KINDS])
    kind = np.where(single[:, shown].any(1), single[:, shown].argmax(1), -1)
    return kind, [classes[column] for column in shown]


def sample(kind: NDArray[np.intp]) -> NDArray[np.intp]:
    """At most MAX_POINTS rows, taken from each kind in turn so that rare ones stay in view."""
    order = np.random.default_rng(0).permutation(len(kind))
    turn = np.empty(len(kind), int)
    for which in np.unique(kind):
        members = kind[order] == which
        turn[members] = np.arange(members.sum())
    return np.sort(order[np.argsort(turn, kind="stable")[:MAX_POINTS]])


def embed(features: NDArray[np.floating[Any]]) -> NDArray[np.float64] | None:
    """Two coordinates a row, or None if there is too little to map."""
    known = np.ma.masked_invalid(np.asarray(features, float))
    scaled = ((known - known.mean(0)) / known.std(0)).filled(0)  # also masks constant columns
    if len(scaled) < 5 or not scaled.any():
        return None
    scaled = np.pad(scaled, ((0, 0), (0, 1)))  # the start from PCA needs two columns
    perplexity = min(30, (len(scaled) - 1) / 3)
    # A few hundred points settle in fewer steps, and under a coarser tree, than the defaults.
    tsne = TSNE(perplexity=perplexity, init="pca", random_state=0, max_iter=400, angle=0.8)
    return np.asarray(tsne.fit_transform(scaled), float)


def scatter(points: NDArray[np.float64], kind: NDArray[np.intp], names: Sequence[str]) -> Axes:
    axes, handles, texts = new_axes(2.6, 2.4), [], []
    for i, name in [*enumerate(names), (-1, "several, or another")]:
        if (members := kind == i).any():
            marker, size = list(MARKERS.items())[i % len(MARKERS)]
            look: dict[str, Any] = {"c": COLOURS[i % len(COLOURS)], "marker": marker, "ms": size}
            if i < 0:
                look = {"c": GREY, "marker": "X", "ms": 4, "zorder": 1}
            handles += axes.plot(*points[members].T, ls="", mew=0, alpha=0.85, **look)
            texts.append(label(name, 21))
    axes.set(xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2")
    legend_below(axes, handles, texts, gap=0.17, columns=2)
    return axes
