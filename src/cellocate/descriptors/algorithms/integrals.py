"""The 29 generalised Gauss integrals of a curve (Røgen and Fain 2003, PNAS 100:119).

A pattern such as 13,24 sums w(i1, i3) w(i2, i4) over all segments i1 < i2 < i3 < i4, where w is
the signed crossing of two segments; bars mean |w|. Done naively, the third order costs n⁶. Here
every pattern is a sum over pairs a < t of these tables, in which all inequalities are strict:

    U = Σ w(x, t), x < a        H = Σ w(x, t), a < x < t      pairs that end at t
    G = Σ w(a, y), a < y < t    V = Σ w(a, y), t < y          pairs that start at a
    L, R    pairs that cross (a, t) from the left, from the right
    N, O    pairs nested in (a, t), pairs around it
    B, A    pairs before a, pairs after t
    P = Σ w(a, b) V(t, b), t < b      a pair from a that crosses a pair from t
    S = Σ w(a, b) G(t, b), t < b      a pair from a around a pair from t

P and S are triangular matrix products, n³/3 multiplications together, and the rest is O(n²).
The tables are made one column t at a time, so only w is ever held whole.
"""

# ruff: noqa: E741, N806 (the tables keep their one-letter names)

import numpy as np

from cellocate.descriptors.algorithms.crossings import crossings
from cellocate.descriptors.algorithms.vectors import Floats
from cellocate.jit import kernel

PATTERNS = (
    *("12", "|12|"),
    *("12,34", "|12|,34", "12,|34|", "|12|,|34|"),
    *("13,24", "|13|,24", "13,|24|", "|13|,|24|"),
    *("14,23", "|14|,23", "14,|23|", "|14|,|23|"),
    *("12,34,56", "12,35,46", "12,36,45", "13,24,56", "13,25,46"),
    *("13,26,45", "14,23,56", "14,25,36", "14,26,35", "15,23,46"),
    *("15,24,36", "15,26,34", "16,23,45", "16,24,35", "16,25,34"),
)

_BLOCK = 48  # columns of P and S in one product: more would waste work below the diagonal


def gauss_integrals(curve: Floats) -> Floats:
    """Shape (29,), in the order of `PATTERNS`, for the polygon through points of shape (n, 3)."""
    pairs = crossings(curve)
    n = len(pairs)
    starting = pairs.sum(axis=0)
    after = starting.sum() - starting.cumsum()
    tables = np.zeros((10, n + 1))
    total = np.zeros(len(PATTERNS))
    for first in range(0, n, _BLOCK):
        stop = min(first + _BLOCK, n)
        factors = np.empty((n - first, 2 * (stop - first)))
        _factors(pairs, starting, first, factors)
        products = factors.T @ pairs[first:, :stop]
        _add_columns(pairs, starting, after, first, products, tables, total)
    return total


@kernel
def _factors(pairs: Floats, starting: Floats, first: int, out: Floats) -> None:
    """V(t, b) beside G(t, b), for a block of t and every b from `first` on."""
    width = out.shape[1] // 2
    G, whole = np.zeros(width), starting[first:]
    for b in range(len(out)):
        w, row = pairs[first + b, first:], out[b]
        for t in range(width):
            row[t] = whole[t] - G[t] - w[t] if t < b else 0.0
        for t in range(width):
            row[width + t] = G[t]
            G[t] += w[t]


@kernel
def _add_columns(
    pairs: Floats,
    starting: Floats,
    after: Floats,
    first: int,
    products: Floats,
    tables: Floats,
    total: Floats,
) -> None:
    """Add a block of columns to `total`. `tables` carries the running sums to the next block."""
    # A name ends in _ where its table is made of |w|; plurals are indexed by a.
    Us, Us_, Os, Gs, Ls, Ls_ = tables[0], tables[1], tables[2], tables[3], tables[4], tables[5]
    Ns, Ns_, Bs, Bs_ = tables[6], tables[7], tables[8], tables[9]
    width = len(products) // 2
    i1 = i2 = i3 = i4 = i5 = i6 = i7 = i8 = i9 = i10 = i11 = i12 = i13 = i14 = i15 = 0.0
    i16 = i17 = i18 = i19 = i20 = i21 = i22 = i23 = i24 = i25 = i26 = i27 = i28 = i29 = 0.0
    for t in range(first, first + width):
        ws, Ps, Ss = pairs[t], products[t - first], products[t - first + width]

        # The sums along a are serial; kept apart, they let the other loops be vectorised.
        ending = ending_ = passing = 0.0
        for a in range(t):
            Us[a], Us_[a], Os[a] = ending, ending_, passing
            ending += ws[a]
            ending_ += abs(ws[a])
            passing += starting[a] - Gs[a] - ws[a]

        for a in range(t):
            w, w_, P, S, A = ws[a], abs(ws[a]), Ps[a], Ss[a], after[t]
            U, O, G, L, N, B = Us[a], Os[a], Gs[a], Ls[a], Ns[a], Bs[a]
            H, V = ending - U - w, starting[a] - G - w
            R = passing - O - V
            i1 += w
            i2 += w_
            i3 += w * B  # 12,34
            i4 += w * Bs_[a]
            i5 += w_ * B
            i6 += w_ * Bs_[a]
            i7 += w * L  # 13,24
            i8 += w * Ls_[a]
            i9 += w_ * L
            i10 += w_ * Ls_[a]
            i11 += w * N  # 14,23
            i12 += w_ * N
            i13 += w * Ns_[a]
            i14 += w_ * Ns_[a]
            i15 += w * B * A  # 12,34,56
            i16 += w * B * R  # 12,35,46
            i17 += w * B * N  # 12,36,45
            i18 += w * L * A  # 13,24,56
            i19 += L * P  # 13,25,46
            i20 += L * S  # 13,26,45
            i21 += w * N * A  # 14,23,56
            i24 += N * P  # 15,23,46
            i26 += U * V * N  # 15,26,34
            i27 += N * S  # 16,23,45
            i29 += w * O * N  # 16,25,34
            # The last four take two pairs in any order, less the orders that are not wanted.
            i22 += w * L * R - (L + U) * P  # 14,25,36
            i23 += w * L * N - (L + U) * S - U * V * (N + H)  # 14,26,35
            i25 += w * R * N - (N + H) * P - U * V * (N + G)  # 15,24,36
            i28 += (w * N * N - U * G * G) / 2 - (N + H) * (S + w * O)  # 16,24,35

        for a in range(t):
            Gs[a] += ws[a]
            Ls[a] += Us[a]
            Ns[a] += ending - Us[a] - ws[a]
        for a in range(t):
            Ls_[a] += Us_[a]
            Ns_[a] += ending_ - Us_[a] - abs(ws[a])
        Bs[t + 1], Bs_[t + 1] = Bs[t] + ending, Bs_[t] + ending_

    lower = (i1, i2, i3, i4, i5, i6, i7, i8, i9, i10, i11, i12, i13, i14)
    third = (i15, i16, i17, i18, i19, i20, i21, i22, i23, i24, i25, i26, i27, i28, i29)
    for index, value in enumerate(lower + third):
        total[index] += value
