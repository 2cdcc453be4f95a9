"""Extend a match between two sequences into a gapped local alignment, as BLAST does.

A cell packs its score and its counts into one integer, so the counts need no traceback.
"""

from __future__ import annotations

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellocate.jit import kernel
from cellocate.search import LAMBDA, LETTERS, MATRIX, STANDARD, chance_score, mask_low_complexity

Codes: TypeAlias = NDArray[np.uint8]
"""Rows of BLOSUM62, plus MASKED in a low-complexity stretch."""

MASKED = 32
DROPS = (35, 130)
"""An extension ends this far below its best score: in a first try, and if that shows promise.
The second allows for gaps of over 100 residues."""
PROMISING_BITS = 7.0

_ROWS = np.full(256, LETTERS.index("X"), np.uint8)
_ROWS[list(LETTERS.encode())] = np.arange(len(LETTERS))
_PLAIN = np.pad(MATRIX, (0, MASKED - len(MATRIX))).astype(np.int64)
_DULL = np.minimum(_PLAIN, 1)  # low complexity can bridge a match, but hardly make one
SCORES = np.block([[_PLAIN, _DULL], [_DULL, _DULL]])

# From the highest bits down: the score, identical pairs, and all pairs.
_BITS = 20
_POINT, _IDENTICAL, _DEAD = 1 << 2 * _BITS, 1 << _BITS, -(1 << 62)
_OPEN, _EXTEND = 12 * _POINT, _POINT
_SAME = np.tile(np.diag(np.arange(MASKED) < 20), (2, 2))
_STEPS = SCORES * _POINT + _SAME * _IDENTICAL + 1
_UNGAPPED_LAMBDA = 0.3176  # of BLOSUM62, for the usual composition


class Alignment(NamedTuple):
    bits: float
    """Minus log2 of the E-value of this pair of sequences alone."""
    identity: float
    """Identical residues over the aligned pairs."""
    span: int
    """The query's residues from its first pair to its last."""


def encode(sequence: str) -> Codes:
    """Any character that is no amino acid counts as X."""
    letters = sequence.encode("ascii", "replace").decode().upper().translate(STANDARD)
    masked = np.frombuffer(mask_low_complexity(letters).encode(), np.uint8) == ord("X")
    codes: Codes = _ROWS[np.frombuffer(letters.encode(), np.uint8)]
    codes[masked] += MASKED
    return codes


def align(query: Codes, target: Codes, i: int, j: int) -> Alignment:
    """The best local alignment that pairs query[i] with target[j], or passes just before them."""
    chance = chance_score(len(query), len(target), 1)
    for drop in DROPS:
        score, identical, pairs, span = _align(query, target, i, j, drop)
        if (bits := (score - chance) * LAMBDA / math.log(2)) < PROMISING_BITS:
            break
    return Alignment(bits, identical / max(pairs, 1), span)


@kernel
def _align(query: Codes, target: Codes, i: int, j: int, drop: int) -> tuple[float, int, int, int]:
    ahead, down, across = _extend(query[i:], target[j:], drop)
    behind, up, back = _extend(query[:i][::-1].copy(), target[:j][::-1].copy(), drop)
    cell = ahead + behind
    pairs = cell & (_IDENTICAL - 1)
    scale = _composition_scale(query[i - up : i + down], target[j - back : j + across])
    return (cell >> 2 * _BITS) * scale, (cell >> _BITS) & (_IDENTICAL - 1), pairs, up + down


@kernel
def _extend(query: Codes, target: Codes, drop: int) -> tuple[int, int, int]:
    """The best cell of the alignments that start at both beginnings, and the residues it takes."""
    above = np.full(len(target) + 2, _DEAD)
    gapped = np.full(len(target) + 2, _DEAD)
    first, last = 0, min(len(target), drop)
    above[0] = best = best_i = best_j = 0
    for j in range(1, last + 1):
        above[j] = -_OPEN - (j - 1) * _EXTEND
    for i in range(len(query)):
        steps, floor = _STEPS[query[i]], best - drop * _POINT
        diagonal = sideways = _DEAD
        top, last = _DEAD, min(last + 1, len(target))
        for column in range(first, last + 1):
            at = np.uint64(column)  # spares the test for a negative index
            gapped[at] = downwards = max(gapped[at] - _EXTEND, above[at] - _OPEN)
            cell = max(diagonal, downwards)
            if column < len(target):
                diagonal = above[at] + steps[target[at]]
            above[at] = max(cell, sideways)
            sideways = max(sideways - _EXTEND, cell - _OPEN)
            top = max(top, cell)
        if top < floor:
            break
        if top > best:
            best, best_i, best_j = top, i + 1, first + int(np.argmax(above[first : last + 1]))
        while sideways >= floor and last < len(target):
            last += 1
            above[last], sideways = sideways, sideways - _EXTEND
        while above[first] < floor:
            first += 1
        while above[last] < floor:
            above[last] = gapped[last] = _DEAD
            last -= 1
    return best, best_i, best_j


@kernel
def _composition_scale(query: Codes, target: Codes) -> float:
    """What a score is worth between these compositions, at most 1 (Schäffer et al. 2001)."""
    counts = np.zeros((2, 2 * MASKED))
    for code in query:
        counts[0, code] += 1
    for code in target:
        counts[1, code] += 1
    chances = np.zeros(16)  # of each score from -4 to 11
    for a in range(2 * MASKED):
        if counts[0, a]:
            for b in range(2 * MASKED):
                chances[SCORES[a, b] + 4] += counts[0, a] * counts[1, b]
    low, high = 0.7, 1.0  # any lower, and cysteines would undo the homology of zinc fingers
    for _ in range(6):
        middle = (low + high) / 2
        base, total = np.exp(middle * _UNGAPPED_LAMBDA), 0.0
        for chance in chances[::-1]:
            total = total * base + chance
        if total > base**4 * len(query) * len(target):
            high = middle
        else:
            low = middle
    return high
