"""The mean and the scatter matrix of a batch, in one pass through memory.

Sums are taken about a guess at the mean, and corrected afterwards. The correction cancels digits if the guess was
several standard deviations off; that shows in the sums, and the pass is then repeated from the better guess.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from numeric._blocks import BLOCK, buffer, repeated
from numeric._data import Data
from numeric._exact import two_sum
from numeric._inputs import require_finite
from numeric._types import Array

_GUESS_ROWS = 64
_MAX_PASSES = 5
_BLOCKS_PER_SUBTOTAL = 32  # rounding errors grow with the length of a running sum, so none is allowed to be long


class Scatter(NamedTuple):
    """The summary of a batch."""

    total_weight: float
    mean: Array
    residual: Array  # what rounding took from the mean: 1e-7 at an offset of 1e9, which a merge would square in
    scaled: Array  # Σ w (x - mean)(x - mean)ᵀ or its diagonal, over 2 ** exponent_of(total_weight)

    def per(self, divisor: float) -> Array:
        """The scatter divided by a count."""
        return self.scaled / math.ldexp(divisor, -exponent_of(self.total_weight))

    def reordered(self, order: list[int]) -> Scatter:
        """The summary of the features in another order."""
        scaled = self.scaled[np.ix_(*[order] * self.scaled.ndim)]
        return Scatter(self.total_weight, self.mean[order], self.residual[order], scaled)


def exponent_of(total_weight: float) -> int:
    """Scaling by this power of two is exact, and lets weights be of any magnitude."""
    return math.frexp(total_weight)[1]


def summarise(X: Data, weights: Array | None = None, diagonal: bool = False) -> Scatter:
    """Summarise the rows of X, and refuse NaN and infinity in them."""
    if X.remainder is None or (weights is not None and not weights.any()):
        return _summarise_floats(X.name, X.values, weights, diagonal)
    origin = _guess(X.values, weights)  # about a typical row, wide integers are small enough for float64
    about = _summarise_floats(X.name, X.less(origin), weights, diagonal)
    mean, lost = two_sum(origin, about.mean)
    return Scatter(about.total_weight, *two_sum(mean, lost + about.residual), about.scaled)


def _summarise_floats(name: str, X: Array, weights: Array | None, diagonal: bool) -> Scatter:
    d = X.shape[1]
    with np.errstate(all="ignore"):
        count = float(len(X) if weights is None else weights.sum(dtype=np.float64))
        if not math.isfinite(count):
            raise ValueError("weights are too large: their sum is not finite")
        if not count:
            require_finite(name, X)
            return Scatter(0.0, np.zeros(d), np.zeros(d), np.zeros(d if diagonal else (d, d)))
        share, exponent = math.frexp(count)
        origin = _guess(X, weights)
        for _ in range(_MAX_PASSES):
            sums, products = _sums_about(origin, X, weights, exponent, diagonal)
            offset = sums / share
            mean, residual = two_sum(origin, offset)
            squares = products if diagonal else products.diagonal()
            if not np.isfinite(squares).all():
                require_finite(name, X)
                raise ValueError(f"{name} is spread too widely: its sum of squares overflows, so rescale it")
            if (sums * offset <= 0.8 * squares).all():
                break
            origin = mean
        if diagonal:
            return Scatter(count, mean, residual, products - sums * offset)
        products -= np.outer(sums, offset)
        return Scatter(count, mean, residual, (products + products.T) / 2)


def merge(a: Scatter, b: Scatter) -> Scatter:
    """The summary of two batches together, by the update of Chan, Golub and LeVeque."""
    if a.total_weight < b.total_weight:
        a, b = b, a
    if not b.total_weight:
        return a
    count = a.total_weight + b.total_weight
    exponent = exponent_of(count)
    with np.errstate(all="ignore"):
        gap = (b.mean - a.mean) + (b.residual - a.residual)
        moved, lost = two_sum(a.mean, gap * (b.total_weight / count))
        scaled = np.outer(gap, gap)
        scaled *= math.ldexp(a.total_weight, -exponent) * (b.total_weight / count)
        for part in (b, a):
            scaled += np.ldexp(part.scaled, exponent_of(part.total_weight) - exponent)
    if not (math.isfinite(count) and np.isfinite(scaled.diagonal()).all()):
        raise ValueError("the merged moments are too large: they overflow, so rescale the data")
    return Scatter(count, *two_sum(moved, lost + a.residual), scaled)


def _guess(X: Array, weights: Array | None) -> Array:
    """A typical value of each feature. It is one of the data, so that a constant feature cancels exactly."""
    rows = np.arange(0, len(X), len(X) // _GUESS_ROWS | 1)
    if weights is not None:
        rows = rows[weights[rows] > 0]
        if not len(rows):
            start = next(start for start in range(0, len(X), BLOCK) if weights[start : start + BLOCK].any())
            rows = start + weights[start : start + BLOCK].argmax(axis=0, keepdims=True)
    ranked = np.sort(X[rows].astype(np.float64, copy=False), axis=0)
    quarter = len(rows) // 4
    around_zero = (ranked[quarter] < 0) & (ranked[-1 - quarter] > 0)  # a shift would only blur a mean near zero
    return np.where(around_zero, 0.0, ranked[len(rows) // 2])


def _sums_about(origin: Array, X: Array, weights: Array | None, exponent: int, diagonal: bool) -> tuple[Array, Array]:
    """Σ w v and Σ w v vᵀ (or its diagonal) for v = x - origin, both over 2 ** exponent.

    A block is viewed as (layers, depth, fold * d). BLAS is slow on few columns, so `fold` samples lie side by side,
    and only the diagonal blocks of the product are kept. Layers keep each of BLAS's running sums short.
    """
    n, d = X.shape
    narrow = d <= 16
    fold = max(1, 8 // d)
    width = fold * d
    deepest = 256 if narrow or diagonal else 2048 if d >= 256 and weights is None else 1024
    depth = min(deepest, -(-n // fold))
    layers = max(1, min(BLOCK // (depth * width), -(-n // (depth * fold))))
    rows = layers * depth * fold

    origins, ones = repeated(origin, rows), np.ones(depth)
    offsets = buffer(rows, d)
    # Given one buffer twice, NumPy picks the symmetric product: half the work, but slower for narrow data.
    weighted = buffer(rows, d) if weights is not None or (narrow and not diagonal) else offsets
    left, right = weighted.reshape(layers, depth, width), offsets.reshape(layers, depth, width)
    shape = (layers, width) if diagonal else (layers, width, width)
    sums, products = np.zeros((2, layers, width)), np.zeros((2, *shape))  # the subtotal and the total

    for index, start in enumerate(range(0, n, rows), 1):
        size = min(rows, n - start)
        np.subtract(X[start : start + size], origins[:size], out=offsets[:size])
        if size < rows:
            offsets[size:] = weighted[size:] = 0
        if weights is not None:
            shares = np.ldexp(weights[start : start + size, None].astype(np.float64), -exponent)
            np.multiply(offsets[:size], shares, out=weighted[:size])
        elif weighted is not offsets:
            np.copyto(weighted, offsets)
        sums[0] += ones @ left
        products[0] += np.einsum("lij,lij->lj", left, right) if diagonal else left.transpose(0, 2, 1) @ right
        if index % _BLOCKS_PER_SUBTOTAL == 0:
            for running in (sums, products):
                running[1] += running[0]
                running[0] = 0

    first = sums.reshape(-1, d).sum(axis=0)
    if diagonal:
        second = products.reshape(-1, d).sum(axis=0)
    else:
        second = np.einsum("lfifj->ij", products.reshape(-1, fold, d, fold, d))
    unit = 1.0 if weights is not None else math.ldexp(1, -exponent)
    return first * unit, second * unit
