"""Find a protein's closest homologue among many sequences, in a few milliseconds.

Each stage passes fewer targets to a dearer one: spaced seeds in a reduced alphabet, ungapped
scores around the seeds, then Smith-Waterman. Composition must not pass for homology, so
low-complexity stretches are masked and a score is discounted by that of the reversed target.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyopal
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

GROUPS = ("LVIM", "C", "A", "G", "ST", "P", "FYW", "EDNQ", "KR", "H")
"""Residues that match in a seed."""
SEED = (0, 1, 3, 5, 8, 9)
"""The offsets that must match."""
BAND = 16
"""Hits on diagonals this close support each other, which allows for short gaps."""
FLANK = 32
"""Residues scored without gaps on either side of a hit."""
EXTENDED, ALIGNED = 4000, 16
"""How many hits are scored without gaps, and how many targets are then aligned."""
MARGIN = 200
"""Residues of a target that are aligned beyond the query's ends."""
PIECE = 2048
"""Longer queries are searched in pieces, which bounds an alignment's time and memory."""
MAX_E_VALUE = 1e-3
WINDOW, MIN_ENTROPY = 12, 2.2
"""A window with fewer bits than this is low-complexity, as in the first pass of SEG."""

# BLOSUM62 with gaps costing 11 + 1 a residue, and its Karlin-Altschul parameters.
_ALIGNER = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)
LAMBDA, K = 0.267, 0.041
LETTERS = str(_ALIGNER.alphabet)
MATRIX = np.array(_ALIGNER.scoring_matrix, np.int16)
STANDARD = str.maketrans("UOJ", "CKX")
_PADDING = "X" * FLANK
_NO_SEED = len(GROUPS) ** len(SEED)
# For each offset in the seed, what each letter adds to the seed's number.
_DIGITS = np.full((len(SEED), len(LETTERS)), _NO_SEED, np.int32)
for _digit, _group in enumerate(GROUPS):
    for _letter in _group:
        _DIGITS[:, LETTERS.index(_letter)] = _digit * len(GROUPS) ** np.arange(len(SEED))

Codes = NDArray[np.uint8]


class Match(NamedTuple):
    target: int
    """Its position among the indexed sequences."""
    identity: float
    """Identical residues over the query's length."""


class _Pair(NamedTuple):
    score: int
    piece: str
    region: str


class Index:
    """Upper-case sequences and their seeds. It never changes, so threads can share it."""

    def __init__(self, sequences: Sequence[str]) -> None:
        self._exact = {sequence: i for i, sequence in reversed(list(enumerate(sequences)))}
        self._starts = np.cumsum([FLANK, *(len(sequence) + 1 for sequence in sequences)])
        self._codes = _encode("X".join(sequences).translate(STANDARD))
        # Sorting seed and position as one number is many times faster than an argsort.
        keys = _seeds(self._codes).astype(np.int64)
        keys <<= 32
        keys |= np.arange(len(keys), dtype=np.int32)
        keys.sort()
        self._offsets = np.searchsorted(keys, np.arange(_NO_SEED + 1, dtype=np.int64) << 32)
        self._positions = keys[: self._offsets[-1]].astype(np.int32)
        # A seed that is far more common than the average says little and costs much.
        self._max_hits = max(500, 32 * len(self._positions) // _NO_SEED)

    def best(self, sequence: str) -> Match | None:
        """The significant match with the highest score; of equals, the first."""
        if sequence in self._exact:
            return Match(self._exact[sequence], 1.0)
        if not sequence:
            return None
        query = sequence.translate(STANDARD)
        needed = chance_score(len(query), len(self._codes), MAX_E_VALUE)
        size = math.ceil(len(query) / math.ceil(len(query) / PIECE))
        found: defaultdict[int, list[_Pair]] = defaultdict(list)
        for start in range(0, len(query), size):
            for target, pair in self._search(query[start : start + size], needed).items():
                found[target].append(pair)
        if not found:
            return None
        target = min(found, key=lambda t: (-sum(pair.score for pair in found[t]), t))
        return Match(target, sum(map(_count_identical, found[target])) / len(query))

    def _search(self, piece: str, needed: float) -> dict[int, _Pair]:
        """The targets whose score, less what composition explains, is at least `needed`."""
        masked = mask_low_complexity(piece)
        regions = self._candidates(_encode(masked))
        if not regions:
            return {}
        both_ways = pyopal.Database(
            r for region in regions.values() for r in (region, region[::-1])
        )
        scores = [result.score for result in _ALIGNER.align(masked, both_ways)]
        return {
            target: _Pair(forward, piece, region)
            for (target, region), forward, backward in zip(
                regions.items(), scores[::2], scores[1::2], strict=True
            )
            if forward - max(backward - chance_score(len(piece), len(region), 1), 0) >= needed
        }

    def _candidates(self, query: Codes) -> dict[int, str]:
        """The most promising targets, each cut to the region that the query lies against."""
        at, positions = self._hits(query)
        diagonals = positions - at
        # How many hits lie in the band that starts at each one.
        support = np.searchsorted(diagonals, diagonals + BAND) - np.arange(len(diagonals))
        chosen = np.argsort(-support, kind="stable")[:EXTENDED]
        at, positions = at[chosen], positions[chosen]
        promise = _ungapped(query, at, self._codes, positions) + support[chosen]
        ranked = np.argsort(-promise, kind="stable")
        targets = np.searchsorted(self._starts, positions, "right") - 1
        first_of_each = np.sort(np.unique(targets[ranked], return_index=True)[1])
        regions = {}
        for hit in ranked[first_of_each[:ALIGNED]]:
            target, diagonal = int(targets[hit]), positions[hit] - (at[hit] - FLANK)
            start = max(self._starts[target], diagonal - MARGIN)
            end = min(self._starts[target + 1] - 1, diagonal + len(query) + MARGIN)
            regions[target] = _ALIGNER.alphabet.decode(self._codes[start:end].data)
        return regions

    def _hits(self, query: Codes) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where seeds match, in the query and in the targets, sorted by diagonal."""
        seeds = _seeds(query)
        at = np.flatnonzero(seeds < _NO_SEED)
        first = self._offsets[seeds[at]]
        counts = self._offsets[seeds[at] + 1] - first
        counts[counts > self._max_hits] = 0
        entries = np.repeat(first + counts - np.cumsum(counts), counts) + np.arange(counts.sum())
        at = np.repeat(at, counts)
        keys = np.sort((self._positions[entries] - at) << 16 | at)
        if len(keys) > EXTENDED:  # lone hits would not be chosen
            keys = keys[:-1][np.diff(keys) < BAND << 16]
        at = keys & 0xFFFF
        return at, (keys >> 16) + at


def mask_low_complexity(sequence: str) -> str:
    """Replace by X each window that has few different residues.

    >>> mask_low_complexity("MKTAYIAKWRCD" + "Q" * 14)
    'MKTAYIAXXXXXXXXXXXXXXXXXXX'
    """
    if len(sequence) < WINDOW:
        return sequence
    letters = np.frombuffer(sequence.encode(), np.uint8).copy()
    windows = sliding_window_view(letters, WINDOW).T
    shares = (windows[:, None] == windows).mean(axis=0)
    low = -np.log2(shares).mean(axis=0) < MIN_ENTROPY
    letters[np.convolve(low, np.ones(WINDOW)) > 0] = ord("X")
    return letters.tobytes().decode()


def _encode(text: str) -> Codes:
    """Rows of the scoring matrix, padded so that every hit has whole flanks."""
    return np.frombuffer(_ALIGNER.alphabet.encode((_PADDING + text + _PADDING).encode()), np.uint8)


def _seeds(codes: Codes) -> NDArray[np.int32]:
    """The seed at each position, as a number; `_NO_SEED` or more if a letter is in no group."""
    seeds = np.zeros(len(codes) - SEED[-1], np.int32)
    for offset, digits in zip(SEED, _DIGITS, strict=True):
        seeds += digits[codes[offset : offset + len(seeds)]]
    return seeds


def _ungapped(
    query: Codes, at: NDArray[np.int64], targets: Codes, positions: NDArray[np.int64]
) -> NDArray[np.int16]:
    """The best score of a stretch near each hit."""
    ours = sliding_window_view(query, 2 * FLANK)[at - FLANK].T
    theirs = sliding_window_view(targets, 2 * FLANK)[positions - FLANK].T
    running, best = np.zeros((2, len(at)), np.int16)
    for scores in MATRIX.take(ours.astype(np.int16) * len(MATRIX) + theirs):
        running = np.maximum(running + scores, 0)
        best = np.maximum(best, running)
    return best


def chance_score(query_length: int, target_length: int, e_value: float) -> float:
    """The score that unrelated sequences reach `e_value` times by chance."""
    return math.log(K * query_length * target_length / e_value) / LAMBDA


def _count_identical(pair: _Pair) -> int:
    (result,) = _ALIGNER.align(pair.piece, pyopal.Database([pair.region]), mode="full")
    return result.alignment.count("M")
