"""Growing and walking random trees on binned columns.

A split maximises the sum over classes and sides of count² / size: Gini's criterion, which serves
multi-label rows too. Counts are 16-bit lanes of 64-bit words, so one addition counts four classes.
Indices are unsigned, since Numba tests a signed one for counting from the end.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from cellocate.descriptors.algorithms.vectors import Indices
from cellocate.jit import kernel

Words = NDArray[np.uint64]
Rows = NDArray[np.uint32]
Integers = NDArray[np.int32]
Bins = NDArray[np.uint8]

BINS = 64  # the occupied ones are the bits of a word
_LANE = 2**16 - 1  # the largest count, and so the largest bootstrap sample
_ONE = np.uint64(1)


def packed(targets: NDArray[np.bool_]) -> Words:
    """Labels as words, shape (words, rows)."""
    lanes = np.pad(targets, ((0, 0), (0, -targets.shape[1] % 4))).astype(np.uint16, order="C")
    return np.array(lanes.view(np.uint64).T, order="C")


@kernel
def grow(
    bins: Bins, labels: Words, kinds: Indices, train: Rows, test: Rows, seeds: Words
) -> tuple[Integers, Integers, Integers]:
    """A tree for each seed, on a bootstrap sample of `train`. `bins` has shape (columns, rows).

    Rows of equal labels have equal `kinds`. Returns the trees' roots; the nodes, each (column, last
    bin on the left, left child) or at a leaf (-1, 0, kind); and each tree's kinds for `test`.
    """
    nodes = np.empty((2 * len(train) * len(seeds), 3), np.int32)
    roots, answers = np.empty(len(seeds), np.int32), np.empty((len(seeds), bins.shape[1]), np.int32)
    rows, tested, columns = np.empty_like(train), test.copy(), np.empty(len(bins), np.uint32)
    pending = np.empty((len(train) + 1, 5), np.int32)  # a node, and its spans of the two lists
    tries = int(np.sqrt(len(bins)))
    weighted = np.empty((len(labels) + 1, bins.shape[1]), np.uint64)
    counts = np.zeros((len(weighted), BINS), np.uint64)
    cuts = np.empty((len(weighted) + 1, tries * BINS), np.uint64)
    gains = np.empty(tries * BINS, np.float32)
    used = 0
    for tree in range(len(seeds)):
        state, size = _bootstrap(seeds[tree], train, labels, rows, weighted)
        for column in range(len(columns)):
            columns[column] = column
        _put(pending, 0, (used, 0, size, 0, len(test)))
        roots[tree], waiting, used = used, 1, used + 1
        while waiting:
            waiting -= 1
            node, start, stop = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
            first, last = pending[waiting, 3], pending[waiting, 4]
            span, mixed, listed = (np.uint64(start), np.uint64(stop)), False, np.uint64(0)
            for i in range(*span):
                mixed |= kinds[rows[i]] != kinds[rows[start]]
            if mixed:
                state, listed = _list_cuts(state, bins, columns, rows, span, weighted, counts, cuts)
            if not listed:  # if equal rows have other labels, each gets its share of the trees
                state, drawn = _draw(state, stop - start)
                kind = kinds[rows[span[0] + drawn]]
                _put(nodes, node, (-1, 0, kind))
                for i in range(first, last):
                    answers[tree, tested[i]] = kind
                continue
            chosen, cut = _best_cut(cuts, listed, gains)
            middle = _partition(rows, start, stop, bins, chosen, cut)
            between = _partition(tested, first, last, bins, chosen, cut)
            _put(nodes, node, (chosen, cut, used))
            _put(pending, waiting, (used, np.int64(start), middle, np.int64(first), between))
            _put(pending, waiting + 1, (used + 1, middle, np.int64(stop), between, np.int64(last)))
            waiting, used = waiting + 2, used + 2
    return roots, nodes[:used], answers


@kernel
def walk(bins: Bins, roots: Integers, nodes: Integers) -> Integers:
    """Each tree's kind for each row. The nodes may come from a file: a broken path gives -1."""
    answers = np.full((len(roots), bins.shape[1]), -1, np.int32)
    rows, pending = np.empty(bins.shape[1], np.uint32), np.empty((bins.shape[1] + 1, 3), np.int32)
    for row in range(len(rows)):
        rows[row] = row
    for tree in range(len(roots)):
        _put(pending, 0, (np.int64(roots[tree]), 0, len(rows)))
        waiting = 1
        while waiting:
            waiting -= 1
            node, start, stop = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
            if not 0 <= node < len(nodes):
                continue
            column, cut, child = np.int64(nodes[node, 0]), np.int64(nodes[node, 1]), nodes[node, 2]
            if column < 0:
                for i in range(start, stop):
                    answers[tree, rows[i]] = child
            elif column < len(bins) and child > node:
                middle = _partition(rows, start, stop, bins, column, cut)
                _put(pending, waiting, (np.int64(child), np.int64(start), middle))
                waiting += middle > start
                _put(pending, waiting, (child + 1, middle, np.int64(stop)))
                waiting += stop > middle
    return answers


@kernel
def _bootstrap(
    state: np.uint64, train: Rows, labels: Words, rows: Rows, weighted: Words
) -> tuple[np.uint64, int]:
    """List the drawn `rows`. `weighted` gets how often each was drawn, then its labels as often."""
    for row in train:
        weighted[0, row] = 0
    for _ in range(min(len(train), _LANE)):
        state, drawn = _draw(state, len(train))
        weighted[0, train[drawn]] += _ONE
    size = 0
    for row in train:
        rows[size] = row
        size += weighted[0, row] > 0
        for word in range(len(labels)):
            weighted[word + 1, row] = labels[word, row] * weighted[0, row]
    return state, size


@kernel
def _list_cuts(
    state: np.uint64,
    bins: Bins,
    columns: Rows,
    rows: Rows,
    span: tuple[np.uint64, np.uint64],
    weighted: Words,
    counts: Words,
    cuts: Words,
) -> tuple[np.uint64, np.uint64]:
    """Draw columns, more than the usual number if none varies, and list their occupied bins.

    Each gets in `cuts` the sums of `weighted` up to it and, last, column × BINS + bin.
    """
    listed, named = np.uint64(0), len(weighted)
    for place in range(len(columns)):
        if listed and place * BINS >= cuts.shape[1]:
            break
        state, drawn = _draw(state, len(columns) - place)
        other = np.uint64(place) + drawn
        column = columns[other]
        columns[other], columns[place] = columns[place], column
        occupied = np.uint64(0)
        for i in range(*span):
            row = rows[i]
            at = bins[column, row]
            occupied |= _ONE << at
            counts[0, at] += weighted[0, row]
            counts[1, at] += weighted[1, row]
        remaining, end, size, left = occupied, listed, np.uint64(0), np.uint64(0)
        while remaining:
            at = trailing_zeros(remaining)  # type: ignore[call-arg]
            size, left = size + counts[0, at], left + counts[1, at]
            counts[0, at] = counts[1, at] = 0
            cuts[0, end], cuts[1, end], cuts[named, end] = size, left, column * np.uint64(BINS) + at
            remaining, end = remaining & (remaining - _ONE), end + _ONE
        for word in range(2, len(weighted)):  # past four classes
            for i in range(*span):
                counts[word, bins[column, rows[i]]] += weighted[word, rows[i]]
            left = np.uint64(0)
            for i in range(listed, end):
                at = cuts[named, i] % np.uint64(BINS)
                left += counts[word, at]
                counts[word, at], cuts[word, i] = 0, left
        if end > listed + _ONE:
            listed = end
    return state, listed


@kernel
def _best_cut(
    cuts: Words, listed: np.uint64, gains: NDArray[np.float32]
) -> tuple[np.int64, np.int64]:
    """The column and bin of the best of the listed cuts, found in vectorised loops."""
    size = cuts[0, listed - _ONE]
    for i in range(listed):
        gains[i] = 0
    for word in range(1, len(cuts) - 1):
        total = cuts[word, listed - _ONE]
        for i in range(listed):
            below, above = np.float32(np.int32(cuts[0, i])), np.float32(np.int32(size - cuts[0, i]))
            left, right = _squares(cuts[word, i]), _squares(total - cuts[word, i])
            gains[i] += (left * above + right * below) / (below * max(above, np.float32(1)))
    best = np.int64(0)  # the gain's bits, then the place: the largest is the first of the best
    for i in range(listed):
        best = max(best, (np.float32(gains[i]).view(np.int32) << 32) - np.int64(i))
    place = -best & 0xFFFFFFFF
    # Cut in the middle of the gap to the next occupied bin.
    return divmod(np.int64(cuts[-1, place] + cuts[-1, place + 1] - _ONE) // 2, BINS)


@kernel
def _squares(word: np.uint64) -> np.float32:
    low, high = np.uint32(word), np.uint32(word >> np.uint64(32))
    a, b = np.float32(np.int32(low & _LANE)), np.float32(np.int32(low >> 16))
    c, d = np.float32(np.int32(high & _LANE)), np.float32(np.int32(high >> 16))
    return a * a + b * b + c * c + d * d


@kernel
def _put(table: Integers, row: int, values: tuple[int | np.int64, ...]) -> None:
    """`table[row] = values`, which takes seconds to compile."""
    for column in range(len(values)):
        table[row, column] = values[column]


@kernel
def _draw(state: np.uint64, limit: int) -> tuple[np.uint64, np.uint64]:
    """The next state of Knuth's linear congruential generator, and a number below `limit`."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, (state >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)


@kernel
def _partition(
    rows: Rows, start: int, stop: int, bins: Bins, column: np.int64, cut: np.int64
) -> np.int64:
    """Move the rows that go left to the front, without a branch, and say where they end."""
    middle = np.uint64(start)
    for i in range(np.uint64(start), np.uint64(stop)):
        row = rows[i]
        rows[i], rows[middle] = rows[middle], row
        middle += np.uint64(bins[np.uint64(column), row] <= cut)
    return np.int64(middle)
