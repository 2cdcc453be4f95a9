"""Growing random trees on binned columns.

A split maximises the sum over classes and sides of count² / size: Gini's criterion, which serves
multi-label rows too. Counts are 16-bit lanes of 64-bit words, so one addition counts four classes.
Indices are unsigned, since Numba tests a signed one for counting from the end.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from cellocate.descriptors.algorithms.kernel import Indices, kernel

Words = NDArray[np.uint64]
Rows = NDArray[np.uint32]
Bins = NDArray[np.uint8]

BINS = 64  # the occupied ones are the bits of a word
_LANE = np.uint64(2**16 - 1)
_ONE = np.uint64(1)


def packed(targets: NDArray[np.bool_]) -> Words:
    """Labels as words, shape (words, rows)."""
    lanes = np.pad(targets, ((0, 0), (0, -targets.shape[1] % 4))).astype(np.uint16, order="C")
    return np.array(lanes.view(np.uint64).T, order="C")


@kernel
def grow(
    bins: Bins, labels: Words, kinds: Indices, train: Rows, test: Rows, seeds: Words
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """A tree for each seed, on a bootstrap sample of `train`. `bins` has shape (columns, rows).

    Rows of equal labels have equal `kinds`. Returns the trees' roots; the nodes, each (column, last
    bin on the left, left child) or at a leaf (-1, 0, kind); and each tree's kinds for `test`.
    """
    nodes = np.empty((2 * len(train) * len(seeds), 3), np.int32)
    roots, answers = np.empty(len(seeds), np.int32), np.empty((len(seeds), bins.shape[1]), np.int32)
    weights, weighted = np.empty(bins.shape[1], np.uint64), np.empty_like(labels)
    rows, tested, columns = np.empty_like(train), test.copy(), np.empty(len(bins), np.uint32)
    pending = np.empty((len(train) + 1, 5), np.int64)
    counts, totals = np.zeros((len(labels) + 1, BINS), np.uint64), np.empty(len(labels), np.uint64)
    squares = np.zeros((2, BINS), np.uint64)
    tries, used = max(int(np.sqrt(len(bins))), 1), 0
    for tree in range(len(seeds)):
        state = seeds[tree]
        for row in range(len(weights)):
            weights[row] = 0
        for _ in range(min(len(train), np.int64(_LANE))):
            state, drawn = _draw(state, len(train))
            weights[train[drawn]] += _ONE
        size = 0
        for row in train:
            rows[size] = row
            size += weights[row] > 0
            for word in range(len(labels)):
                weighted[word, row] = labels[word, row] * weights[row]
        for column in range(len(columns)):
            columns[column] = column
        roots[tree], pending[0], waiting, used = used, (used, 0, size, 0, len(test)), 1, used + 1
        while waiting:
            waiting -= 1
            node, start, stop = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
            first, last = pending[waiting, 3], pending[waiting, 4]
            span = range(np.uint64(start), np.uint64(stop))
            kind, mixed, size = kinds[rows[start]], False, np.uint64(0)
            for i in span:
                mixed |= kinds[rows[i]] != kind
                size += weights[rows[i]]
            best, column, cut = -1.0, -1, 0
            for word in range(len(labels) if mixed else 0):
                total = np.uint64(0)
                for i in span:
                    total += weighted[word, rows[i]]
                totals[word] = total
            for place in range(len(columns) if mixed else 0):
                state, drawn = _draw(state, len(columns) - place)
                other = np.uint64(place) + drawn
                candidate = columns[other]
                columns[other], columns[place] = columns[place], candidate
                occupied = np.uint64(0)
                for i in span:
                    row = rows[i]
                    at = bins[candidate, row]
                    occupied |= _ONE << at
                    counts[0, at] += weights[row]
                    counts[1, at] += weighted[0, row]
                for word in range(1, len(labels)):
                    for i in span:
                        counts[word + 1, bins[candidate, rows[i]]] += weighted[word, rows[i]]
                    remaining, left = occupied, np.uint64(0)
                    while remaining:
                        at = trailing_zeros(remaining)
                        remaining &= remaining - _ONE
                        left += counts[word + 1, at]
                        counts[word + 1, at] = 0
                        squares[0, at] += _squares(left)
                        squares[1, at] += _squares(totals[word] - left)
                remaining, left, below, total = occupied, np.uint64(0), np.uint64(0), totals[0]
                top, where = -1.0, np.uint64(0)
                while True:
                    at = trailing_zeros(remaining)
                    remaining &= remaining - _ONE
                    below += counts[0, at]
                    left += counts[1, at]
                    on_left, on_right = squares[0, at], squares[1, at]
                    counts[0, at] = counts[1, at] = squares[0, at] = squares[1, at] = 0
                    if not remaining:
                        break
                    above = size - below
                    on_left += _squares(left)
                    on_right += _squares(total - left)
                    gain = np.int64(on_left * above + on_right * below) / np.int64(below * above)
                    where = at if gain > top else where
                    top = max(top, gain)
                if top > best:
                    gap = trailing_zeros(occupied >> where >> _ONE)
                    best, column, cut = top, np.int64(candidate), np.int64(where + (gap >> _ONE))
                if place + 1 >= tries and column >= 0:
                    break
            if column < 0:
                if mixed:  # equal rows with other labels: over many trees, each gets its share
                    state, drawn = _draw(state, stop - start)
                    kind = kinds[rows[np.uint64(start) + drawn]]
                nodes[node] = -1, 0, kind
                for i in range(first, last):
                    answers[tree, tested[i]] = kind
                continue
            middle = _partition(rows, start, stop, bins, column, cut)
            between = _partition(tested, first, last, bins, column, cut)
            nodes[node] = column, cut, used
            pending[waiting] = used, start, middle, first, between
            pending[waiting + 1] = used + 1, middle, stop, between, last
            waiting, used = waiting + 2, used + 2
    return roots, nodes[:used], answers


@kernel
def _draw(state: np.uint64, limit: int) -> tuple[np.uint64, np.uint64]:
    """The next state of Knuth's linear congruential generator, and a number below `limit`."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, (state >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)


@kernel
def _squares(word: np.uint64) -> np.uint64:
    a, b = word & _LANE, word >> np.uint64(16) & _LANE
    c, d = word >> np.uint64(32) & _LANE, word >> np.uint64(48)
    return a * a + b * b + c * c + d * d


@kernel
def _partition(rows: Rows, start: int, stop: int, bins: Bins, column: int, cut: int) -> int:
    """Move the rows that go left to the front, without a branch, and say where they end."""
    middle = np.uint64(start)
    for i in range(np.uint64(start), np.uint64(stop)):
        row = rows[i]
        rows[i], rows[middle] = rows[middle], row
        middle += np.uint64(bins[np.uint64(column), row] <= cut)
    return np.int64(middle)
