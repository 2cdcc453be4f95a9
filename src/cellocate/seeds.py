"""Find, among many sequences, every one that is worth aligning with a query.

`search` wants the one closest homologue; this wants them all, so its seeds are much shorter. What
pays for that is a filter on the 64 residues round each hit, which takes a few bitwise operations.
The outcome for two sequences never depends on any other.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellocate.alignment import MASKED, SCORES, Codes
from cellocate.jit import kernel
from cellocate.search import GROUPS, LETTERS

SEED = (0, 1, 3, 4)
"""The offsets whose residues must be of the same group."""
BLOCK = 250_000
"""Residues that are indexed together: few enough to stay in the processor's cache."""

_HALF = 32
_SEEDS = len(GROUPS) ** len(SEED)
_NO_GROUP = 16
_GROUP = np.full(2 * MASKED, _NO_GROUP, np.uint8)
for _number, _group in enumerate(GROUPS):
    _GROUP[[LETTERS.index(letter) for letter in _group]] = _number

Windows: TypeAlias = NDArray[np.uint64]
"""Shape (5, n). A residue is a bit of each row: four spell its group, one says it has any."""
Integers: TypeAlias = NDArray[np.int64]


class Block:
    """Indexed sequences. It never changes, so threads can share it."""

    def __init__(self, sequences: Sequence[Codes], first: int = 0) -> None:
        self.first, self.stop = first, first + len(sequences)
        self._codes = np.concatenate(sequences)
        lengths = [len(codes) for codes in sequences]
        self._starts = np.cumsum([0, *lengths])
        each_seeds, each_windows = zip(*map(_describe, sequences), strict=True)
        seeds = np.concatenate(each_seeds)
        order = np.argsort(seeds, kind="stable")
        self._offsets: Integers = np.searchsorted(seeds[order], np.arange(_SEEDS + 1))
        self._windows: Windows = np.concatenate(each_windows, axis=1).take(order, axis=1)
        self._places: Integers = np.stack(
            [np.repeat(np.arange(len(lengths)), lengths)[order], order], axis=1
        )

    def anchors(self, query: Codes, bits: float) -> Integers:
        """Shape (n, 3): each promising target's number, and a pair of positions to align from.

        The more `bits` an alignment will need, the stricter and faster the filters can be.
        """
        strictness = min(max(bits - 16, 0), 5)
        index = self._codes, self._starts, self._offsets, self._windows, self._places
        seeds, windows = _describe(query)
        best = _scan(query, seeds, windows, *index, round(12 + 2 * strictness))
        targets = np.flatnonzero(best[:, 0] >= 40 + 2 * strictness)
        best[targets, 0] = targets + self.first
        return best[targets]


def blocks(sequences: Sequence[Codes], first: int = 0) -> Iterator[Block]:
    """Index the sequences from number `first` on, a block at a time."""
    size = 0
    for stop in range(first + 1, len(sequences) + 1):
        size += len(sequences[stop - 1])
        if size >= BLOCK or stop == len(sequences):
            yield Block(sequences[first:stop], first)
            first, size = stop, 0


@kernel
def _describe(codes: Codes) -> tuple[NDArray[np.int16], Windows]:
    """The seed at each position, `_SEEDS` if there is none, and the window round it."""
    length = len(codes)
    seeds = np.full(length, _SEEDS, np.int16)
    for at in range(length - SEED[-1]):
        seed = invalid = 0
        for offset in SEED:
            group = _GROUP[codes[at + offset]]
            seed, invalid = seed * len(GROUPS) + group, invalid | group & _NO_GROUP
        seeds[at] = _SEEDS if invalid else seed
    windows = np.empty((5, length), np.uint64)
    for row in range(5):
        window = 0
        for at in range(length + _HALF):
            bit = (_GROUP[codes[at]] ^ _NO_GROUP) >> row & 1 if at < length else 0
            window = window << 1 | bit
            if at >= _HALF:
                windows[row, at - _HALF] = window
    return seeds, windows


@kernel
def _scan(
    query: Codes,
    seeds: NDArray[np.int16],
    ours: Windows,
    codes: Codes,
    starts: Integers,
    offsets: Integers,
    theirs: Windows,
    places: Integers,
    min_likeness: int,
) -> Integers:
    """For each target: the best score near a hit, and the middle of that stretch in both."""
    best = np.zeros((len(starts) - 1, 3), np.int64)
    for i in range(len(query)):
        if seeds[i] == _SEEDS:
            continue
        window = ours[0, i], ours[1, i], ours[2, i], ours[3, i], ours[4, i]
        for start in range(offsets[seeds[i]], offsets[seeds[i] + 1], 64):
            passed = 0  # a bit a hit, and no branch, so that the loop is vectorised
            for hit in range(min(64, offsets[seeds[i] + 1] - start)):
                passed |= (_likeness(window, theirs, start + hit) >= min_likeness) << hit
            while passed:
                hit = start + _count_bits(np.uint64(~passed & passed - 1))
                passed &= passed - 1
                target, shift = places[hit, 0], places[hit, 1] - i
                left = max(i - _HALF, 0, starts[target] - shift)
                right = min(i + _HALF, len(query), starts[target + 1] - shift)
                score, middle = _ungapped(query, codes, left, right, shift)
                if score > best[target, 0]:
                    best[target, 0], best[target, 1] = score, middle
                    best[target, 2] = middle + shift - starts[target]
    return best


@kernel
def _likeness(window: tuple[np.uint64, ...], others: Windows, hit: int) -> int:
    """Four times the residues that are of the same group, less the residues compared."""
    at = np.uint64(hit)  # spares the test for a negative index
    differ = window[0] ^ others[0, at] | window[1] ^ others[1, at]
    differ |= window[2] ^ others[2, at] | window[3] ^ others[3, at]
    compared = window[4] & others[4, at]
    return 4 * _count_bits(compared & ~differ) - _count_bits(compared)


@kernel
def _count_bits(bits: np.uint64) -> int:
    """The compiler knows this idiom, and makes one instruction of it."""
    u = np.uint64
    bits -= bits >> u(1) & u(0x5555555555555555)
    bits = (bits & u(0x3333333333333333)) + (bits >> u(2) & u(0x3333333333333333))
    bits = bits + (bits >> u(4)) & u(0x0F0F0F0F0F0F0F0F)
    return np.int64(bits * u(0x0101010101010101) >> u(56))  # type: ignore[return-value]


@kernel
def _ungapped(query: Codes, codes: Codes, left: int, right: int, shift: int) -> tuple[int, int]:
    """The best score of a stretch between `left` and `right` of the query, and its middle."""
    best = running = 0  # a score, then a byte for its stretch's end and one for its start
    for step in range(right - left):
        score = SCORES[query[np.uint64(left + step)], codes[np.uint64(left + step + shift)]]
        running = max(running + (score << 16), step + 1)
        best = max(best, running + (step << 8))
    return best >> 16, left + ((best >> 8 & 255) + (best & 255)) // 2
