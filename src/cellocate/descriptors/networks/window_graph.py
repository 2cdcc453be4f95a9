"""A chain as a graph, whose nodes are windows: pairs of fragments that lie close together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellocate.backbone import Backbone
from cellocate.descriptors.algorithms.vectors import TIE, Indices
from cellocate.descriptors.networks.records import recall_arrays
from cellocate.descriptors.structure.surface import ORDER, PROPERTIES, chemistry
from cellocate.descriptors.structure.windows import FRAGMENT, find_windows, fragment_starts
from cellocate.errors import UnsuitableError
from cellocate.scans import UNKNOWN, residue_codes

WIDTH = len(ORDER) + len(PROPERTIES)
CUTOFF = 10.0  # Å: of a window's mean distance, and between the centres of linked windows

# Several times what the longest chain needs. Only atoms that overlap reach them.
MAX_NODES = 30_000
MAX_LINKS = 1_000_000


class WindowGraph(NamedTuple):
    nodes: NDArray[np.float32]
    """Shape (n, 42): composition and properties, each scaled to 0–1 across the nodes."""
    degrees: NDArray[np.int32]
    """Shape (n,): how many neighbours each node has, counting itself."""
    neighbours: NDArray[np.int32]
    """Shape (degrees.sum(),): the first node's neighbours, then the second's, and so on."""


def window_graph(backbone: Backbone) -> WindowGraph:
    """The graph, computed once a chain."""
    return WindowGraph(*recall_arrays(("window graph", backbone), lambda: _build(backbone)))


def _build(backbone: Backbone) -> WindowGraph:
    from scipy.spatial import KDTree

    windows = find_windows(backbone.ca, fragment_starts(backbone), CUTOFF)
    windows = windows[windows[:, 0] <= windows[:, 1]]
    if not len(windows):
        raise UnsuitableError(f"needs {FRAGMENT} consecutive residues in a compact stretch")
    too_dense = UnsuitableError("its atoms lie closer together than a protein's can")
    if len(windows) > MAX_NODES:
        raise too_dense
    slots = (windows[..., None] + np.arange(FRAGMENT)).reshape(len(windows), -1)
    centres = KDTree(backbone.ca[slots].mean(axis=1))
    if centres.count_neighbors(centres, CUTOFF) > MAX_LINKS:
        raise too_dense
    links = centres.sparse_distance_matrix(centres, CUTOFF, output_type="ndarray")
    neighbours = links["j"][np.lexsort((links["j"], links["i"]))]
    return WindowGraph(
        _nodes(residue_codes(backbone.residues)[slots]),
        np.bincount(links["i"]).astype(np.int32),
        neighbours.astype(np.int32),
    )


def _nodes(types: Indices) -> NDArray[np.float32]:
    if (types == UNKNOWN).all():
        raise UnsuitableError("needs a residue of known type in a compact stretch")
    counts = np.zeros((len(types), UNKNOWN + 1), np.intp)
    np.add.at(counts, (np.arange(len(types))[:, None], types), 1)
    values = chemistry(counts)
    spread = np.ptp(values, axis=0)
    scaled = (values - values.min(axis=0)) / np.where(spread > TIE, spread, np.inf)
    return np.asarray(scaled, np.float32)
