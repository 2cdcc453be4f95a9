"""What every figure shares: its look, safe labels, and SVG that can stand inside a page."""

from __future__ import annotations

import io
import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

import matplotlib.style
from markupsafe import Markup
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cellocate.io.cells import printable

INK, GREY = "#1c2530", "#8d97a1"
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
"""Okabe and Ito's, without the yellow that white paper swallows."""
MARKERS = {"o": 3.8, "^": 4.4, "s": 3.3, "D": 3.1, "v": 4.4, "P": 4.4}
"""With sizes that look equal. One fewer than the colours, so that no pair repeats soon."""
MEASURES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "micro_f1": "Micro F1",
    "jaccard": "Jaccard index",
    "hamming_loss": "Hamming loss",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "mcc": "MCC",
}

_STYLE = {
    "text.parse_math": False,  # names are users' text, in which $ is a dollar
    "svg.fonttype": "none",  # text stays text: it can be edited, and the browser has every script
    "svg.hashsalt": "cellocate",  # the same figure gives the same bytes
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e8ec",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.markerscale": 1.25,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    **{f"{axis}tick.major.{key}": x for axis in "xy" for key, x in (("width", 0.6), ("size", 2.5))},
    **dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), INK),
}


@contextmanager
def style() -> Iterator[None]:
    """Draw and save figures inside this, which also sets aside the user's matplotlibrc."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # Matplotlib's fonts only measure the text.
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing|Matplotlib currently does not")
        yield


def new_axes(width: float, height: float) -> Axes:
    """Axes of this size in inches. The figure grows around their labels, however long."""
    return Figure((width, height)).add_axes((0, 0, 1, 1))


def label(text: str, width: int = 24) -> str:
    """A user's text, printable and cut in the middle to about `width` letters.

    >>> label("endoplasmic_reticulum", 11), label("細胞質と核の両方", 11)
    ('endop…culum', '細胞…両方')
    """
    text = printable(text)
    widths = [2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text]
    if sum(widths) <= width:
        return text
    head, tail = (sum(x <= (width - 1) // 2 for x in accumulate(w)) for w in (widths, widths[::-1]))
    return f"{text[:head]}…{text[-tail:]}"


def legend_below(
    axes: Axes, handles: Sequence[Artist], names: Sequence[str], *, gap: float, columns: int = 1
) -> None:
    """A legend `gap` inches under the axes."""
    anchor = (0.5, -gap * axes.figure.dpi / axes.bbox.height)
    # Named afterwards, because Matplotlib drops an entry whose name starts with "_".
    legend = axes.legend(
        handles, ["-"] * len(names), loc="upper center", bbox_to_anchor=anchor, ncols=columns
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def svg(axes: Axes) -> Markup:
    """The figure as an element. Matplotlib has escaped its text."""
    figure, stream = axes.figure.figure, io.StringIO()
    nothing = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(stream, format="svg", bbox_inches="tight", pad_inches=0.05, metadata=nothing)
    text = "<svg" + stream.getvalue().partition("<svg")[2]
    # Every figure would repeat these ids. No user's text holds a bare "<", so none can match.
    text = re.sub(r'<g id="[^"]*"', "<g", text)
    text = re.sub(r"<(?:path|use) [^>]*>", lambda tag: _shorten(tag[0]), text)
    return Markup(text)


def _shorten(tag: str) -> str:
    return re.sub(r"(\.\d\d)\d+", r"\1", tag).replace(" \n", " ")
