"""Sequential minimal optimisation of a support vector machine on a precomputed kernel.

Pairs are chosen by second-order gain (Fan, Chen and Lin 2005). A row's coefficient is its α with
the sign of its class, and its residual is that sign minus its decision value without the bias.
Every kernel here has a diagonal of 1. All loops over rows are written so as to be vectorised.
"""

import numpy as np

from cellocate.descriptors.algorithms.vectors import Floats, Indices
from cellocate.jit import kernel
from cellocate.learning.classifiers.kernels import Matrix, Singles

_BARRED = np.float32(1e30)  # added to a residual, keeps a row at its bound from being chosen
_FLATTEST = np.float32(1e-7)  # the curvature between equal rows
_ZERO, _ONE = np.float32(0), np.float32(1)
_ROW_BITS = 2**15 - 1  # more than the rows of any kernel
_MOST_STEPS = 10_000_000


@kernel
def submatrix(matrix: Matrix, rows: Indices) -> Singles:
    """`matrix[np.ix_(rows, rows)]`, several times as fast."""
    part = np.empty((len(rows), len(rows)), np.float32)
    for i in range(len(rows)):
        source, target = matrix[rows[i]], part[i]
        for j in range(len(rows)):
            target[j] = source[np.uintp(rows[j])]
    return part


@kernel
def solve(gram: Matrix, weights: Floats, costs: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """The coefficients (costs, rows) and biases of a machine for each of the rising `costs`.

    A row's weight has the sign of its class and multiplies its cost; 0 leaves the row out.
    """
    count = len(weights)
    path, biases = np.zeros((len(costs), count)), np.zeros(len(costs))
    coefficients, sums = np.zeros(count), np.zeros(count)
    lower, upper = np.empty(count), np.empty(count)
    residuals = np.empty(count, np.float32)
    for step in range(len(costs)):
        # Start from the last solution, stretched to the new bounds if that is the better start.
        stretch = costs[step] / costs[max(step - 1, 0)]
        linear = square = 0.0
        for t in range(count):
            linear += abs(coefficients[t])
            square += coefficients[t] * sums[t]
        if square * (stretch + 1) > 2 * linear:
            stretch = 1.0
        for t in range(count):
            bound = weights[t] * costs[step]
            at_bound = coefficients[t] in (lower[t], upper[t]) and coefficients[t] != 0
            coefficients[t] = bound if at_bound and stretch > 1 else coefficients[t] * stretch
            lower[t], upper[t] = min(bound, 0.0), max(bound, 0.0)
            residuals[t] = np.sign(weights[t]) - sums[t] * stretch
        biases[step] = _optimize(gram, lower, upper, coefficients, residuals, tolerance)
        for t in range(count):
            path[step, t], sums[t] = coefficients[t], 0.0
        if step + 1 < len(costs):  # afresh, since stretching would multiply the rounding errors
            for t in range(count):
                if coefficients[t] != 0:
                    row, coefficient = gram[t], coefficients[t]
                    for s in range(count):
                        sums[s] += coefficient * row[s]
    return path, biases


@kernel
def _optimize(
    gram: Matrix,
    lower: Floats,
    upper: Floats,
    coefficients: Floats,
    residuals: Singles,
    tolerance: float,
) -> float:
    """Improve the coefficients and their residuals in place, and return the bias."""
    count = len(coefficients)
    cannot_rise, cannot_fall = np.empty(count, np.float32), np.empty(count, np.float32)
    for t in range(count):
        cannot_rise[t] = _BARRED * (coefficients[t] >= upper[t])
        cannot_fall[t] = _BARRED * (coefficients[t] <= lower[t])
    i = j = 0
    change = highest = lowest = _ZERO
    for _ in range(_MOST_STEPS if count else 0):
        lowest = _BARRED
        for t in range(count):
            residuals[t] -= change * (gram[i, t] - gram[j, t])
            lowest = min(lowest, residuals[t] + cannot_fall[t])
        best = np.int32(0)
        for t in range(count):
            best = max(best, _keyed(residuals[t] - cannot_rise[t] - lowest, t))
        i = int(best) & _ROW_BITS
        highest = residuals[i] - cannot_rise[i]
        if highest - lowest < tolerance:
            break
        best = np.int32(0)
        for t in range(count):
            slope = highest - residuals[t] - cannot_fall[t]
            slope = max(slope, _ZERO)
            best = max(best, _keyed(slope * slope / max(_ONE - gram[i, t], _FLATTEST), t))
        j = int(best) & _ROW_BITS

        room_i, room_j = upper[i] - coefficients[i], coefficients[j] - lower[j]
        ideal = (highest - residuals[j]) / (2 * max(_ONE - gram[i, j], _FLATTEST))
        amount = min(ideal, room_i, room_j)
        coefficients[i] = upper[i] if amount == room_i else coefficients[i] + amount
        coefficients[j] = lower[j] if amount == room_j else coefficients[j] - amount
        change = np.float32(amount)
        for t in (i, j):
            cannot_rise[t] = _BARRED * (coefficients[t] >= upper[t])
            cannot_fall[t] = _BARRED * (coefficients[t] <= lower[t])
    return _bias(residuals, cannot_rise, cannot_fall)


@kernel
def _keyed(value: np.float32, row: int) -> np.int32:
    """An integer that sorts as a positive value does, to 0.4 %, with the row in its last bits.

    A loop that keeps the largest is vectorised, which one that keeps a value and a row is not.
    """
    return np.int32(np.float32(value).view(np.int32) & ~_ROW_BITS | row)


@kernel
def _bias(residuals: Singles, cannot_rise: Singles, cannot_fall: Singles) -> float:
    """The mean residual of the rows on the margin or, with none, the middle of what is allowed."""
    total, free, highest, lowest = 0.0, 0, -_BARRED, _BARRED
    for t in range(len(residuals)):
        if not cannot_rise[t]:
            highest = max(highest, residuals[t])
        if not cannot_fall[t]:
            lowest = min(lowest, residuals[t])
        if not cannot_rise[t] and not cannot_fall[t]:
            total, free = total + residuals[t], free + 1
    if free:
        return total / free
    if highest == -_BARRED or lowest == _BARRED:  # one class, which is then the answer, or none
        return 1.0 if highest != -_BARRED else -1.0 if lowest != _BARRED else 0.0
    return float(highest + lowest) / 2
