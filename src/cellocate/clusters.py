"""Group homologous sequences, so that no family straddles two folds.

Two sequences are linked by a significant alignment of enough identity that covers half of the
shorter one. Overlapping fragments of one protein need not reach that coverage.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from cellocate.alignment import MASKED, align, encode
from cellocate.errors import InputError
from cellocate.parallel import batched, map_ordered
from cellocate.seeds import Block, blocks

MAX_E_VALUE = 0.01
"""For one sequence against the whole set, which counts as at least MIN_SET sequences."""
MIN_SET = 500
MIN_COVERAGE = 0.5
FRAGMENT_IDENTITY = 0.95
MIN_INFORMATIVE = 40
"""With fewer residues outside low complexity, even a perfect match may not be significant."""


def cluster(
    sequences: Sequence[str], identity: float = 0.3, *, cpus: int | None = None
) -> NDArray[np.intp]:
    """Each sequence's cluster by single linkage, numbered from 0 whatever the input's order.

    >>> cluster(["MKTAYIAKQRQISFVKSHFSRQ", "MDEWLLGHPNNC", "AYIAKQRQISF"]).tolist()
    [0, 1, 0]
    """
    distinct = _longest_first(sequences)
    sets = DisjointSet(range(len(distinct)))
    for shorter, longer in _links(distinct, identity, sets.connected, cpus):
        sets.merge(shorter, longer)
    numbers: dict[int, int] = {}
    found = {text: numbers.setdefault(sets[i], len(numbers)) for i, text in enumerate(distinct)}
    return np.array([found[sequence] for sequence in sequences], np.intp)


def cull(
    sequences: Sequence[str], identity: float = 0.25, *, cpus: int | None = None
) -> NDArray[np.intp]:
    """The sorted indices of sequences of which no two are linked.

    From the longest down, a sequence is kept unless it is linked to one that was kept.
    """
    distinct = _longest_first(sequences)
    dropped: set[int] = set()
    for shorter, _ in _links(distinct, identity, lambda a, b: a in dropped or b in dropped, cpus):
        dropped.add(shorter)
    first = {sequence: i for i, sequence in reversed(list(enumerate(sequences)))}
    return np.array(sorted(first[s] for i, s in enumerate(distinct) if i not in dropped), np.intp)


def _longest_first(sequences: Sequence[str]) -> list[str]:
    return sorted(set(sequences), key=lambda sequence: (-len(sequence), sequence))


def _links(
    sequences: list[str], identity: float, settled: Callable[[int, int], bool], cpus: int | None
) -> Iterator[tuple[int, int]]:
    """Linked pairs (later, earlier), sparing those that are `settled` when their turn comes.

    All of a sequence's links to earlier ones come before any link to it from a later one.
    """
    if not 0 < identity <= 1:
        raise InputError(f"the identity must be above 0 and at most 1, not {identity}")
    needed = math.log2(max(len(sequences), MIN_SET) / MAX_E_VALUE)
    codes = [encode(sequence) for sequence in sequences]
    vague = [np.count_nonzero(own < MASKED) < MIN_INFORMATIVE for own in codes]

    def candidates(block: Block) -> Iterator[tuple[int, list[list[int]]]]:
        def search(queries: list[int]) -> list[tuple[int, list[list[int]]]]:
            return [(query, block.anchors(codes[query], needed).tolist()) for query in queries]

        for found in map_ordered(search, batched(range(block.first, len(codes)), 64), cpus=cpus):
            yield from found

    for block in blocks(codes):
        members = sequences[block.first : block.stop]
        text, ends = " ".join(members), np.cumsum([len(member) + 1 for member in members])
        for query, anchors in candidates(block):
            for target, i, j in anchors:
                if target < query and not settled(query, target):
                    bits, share, span = align(codes[query], codes[target], i, j)
                    covers = span >= MIN_COVERAGE * len(codes[query]) or share >= FRAGMENT_IDENTITY
                    if bits >= needed and share >= identity and covers:
                        yield query, target
            if vague[query] and sequences[query]:
                for holder in _holders(sequences[query], text, ends):
                    if (target := block.first + holder) < query and not settled(query, target):
                        yield query, target


def _holders(piece: str, text: str, ends: NDArray[np.int64]) -> Iterator[int]:
    """Which of the sequences joined in `text` hold the piece."""
    start = 0
    while (at := text.find(piece, start)) >= 0:
        yield (holder := int(np.searchsorted(ends, at, "right")))
        start = ends[holder]
