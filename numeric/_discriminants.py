"""The scores of Gaussian classes, a block of points at a time, as arrays of shape (classes, points)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from numeric._blocks import BLOCK, buffer, repeated, row_blocks
from numeric._data import Data
from numeric._scatter import Scatter
from numeric._types import Array
from numeric._whitening import Whitener

_FAR = 1e5  # a score this far below 0 has a rounding error of 1e-11, and so have the odds


class QuadraticScores:
    """y_c itself. Each class subtracts its own mean first: expanding the square would cancel digits."""

    def __init__(self, scatters: list[Scatter], whiteners: list[Whitener], log_priors: Array) -> None:
        self._scatters, self._means = scatters, [scatter.mean for scatter in scatters]
        self._whiteners = whiteners
        self._constants = (log_priors - [whitener.log_determinant / 2 for whitener in whiteners])[:, None]
        # Far from the origin, the rounding of a mean is worth a second subtraction.
        self._residuals = [
            scatter.residual if np.abs(_whitened(scatter.residual, whitener)).max() > 1e-14 else None
            for scatter, whitener in zip(scatters, whiteners, strict=True)
        ]

    def blocks(self, data: Data) -> Iterator[tuple[slice, Array]]:
        """y_c less a term common to all classes, so that their differences are right however far the point."""
        for place, scores in self.discriminants(data):
            best = scores.max(axis=0)
            if len(far := np.flatnonzero((best < -_FAR) & (best > -np.inf))):
                points = data.take(place.start + far, axis=0)
                # Rounding may have chosen the first leader. The second is near enough to the winner.
                scores[:, far] = self._leads(points, self._leads(points, scores[:, far]))
            yield place, scores

    def discriminants(self, data: Data) -> Iterator[tuple[slice, Array]]:
        X = data.values
        rows = max(1, min(len(X), self._whiteners[0].rows))
        batch = rows * max(1, 2 * BLOCK // (rows * max(X.shape[1], len(self._means))))
        offsets, scratch = buffer(rows, X.shape[1]), buffer(rows, X.shape[1])
        # Repeating the means pays only while all of them stay in cache.
        spread = repeated if len(self._means) <= 8 else lambda mean, rows: mean[None]
        classes = list(zip([spread(mean, rows) for mean in self._means], self._residuals, self._whiteners, strict=True))
        for place, points in row_blocks(X, batch):
            scores = np.empty((len(classes), len(points)))
            for (means, residual, whitener), out in zip(classes, scores, strict=True):
                for part, block in row_blocks(points, rows):
                    size = len(block)
                    np.subtract(block, means[:size], out=offsets[:size])
                    if data.remainder is not None:
                        offsets[:size] += data.remainder[place][part]
                    if residual is not None:
                        offsets[:size] -= residual
                    whitener.squared_lengths(block, offsets[:size], scratch[:size], out[part])
            scores *= -0.5
            scores += self._constants
            yield place, scores

    def _leads(self, points: Data, scores: Array) -> Array:
        """y_c - y_k for each point's leading class k, from |z_c|² - |z_k|² = (z_c - z_k)·(z_c + z_k).

        At x = 1e20, x - μ_c and x - μ_k are one float. So z_c - z_k is taken from the gaps between the two classes'
        means and factors, wherever the point is farther from class c than class k is.
        """
        leads, leaders = np.empty_like(scores), scores.argmax(axis=0)
        for k in np.unique(leaders):
            led = np.flatnonzero(leaders == k)
            rows, leader, inverse = points.take(led, axis=0), self._scatters[k], self._whiteners[k].inverse
            offsets = rows.less(leader.mean) - leader.residual
            z_k = _times(offsets, inverse)
            for c, (scatter, whitener) in enumerate(zip(self._scatters, self._whiteners, strict=True)):
                z_c = _times(rows.less(scatter.mean) - scatter.residual, whitener.inverse)
                gap = _whitened((scatter.mean - leader.mean) + (scatter.residual - leader.residual), whitener)
                change = _times(offsets, _difference(whitener.inverse, inverse)) - gap
                change = np.where(np.abs(z_c) > np.abs(gap), change, z_c - z_k)
                leads[c, led] = (self._constants[c] - self._constants[k]) - np.vecdot(change, z_c + z_k) / 2
        return np.where(np.isneginf(scores), scores, leads)


class ExpandedScores:
    """y_c for a shared or diagonal covariance, less a term common to all classes, as a polynomial in v = x - centre.

    It is curvatures_c · v² + slopes_c · v + intercepts_c, so one matrix product scores every class.
    """

    def __init__(self, scatters: list[Scatter], whiteners: list[Whitener], log_priors: Array, centre: Array) -> None:
        self._centre, self._rows = centre, whiteners[0].rows
        slopes, distances = [], []
        with np.errstate(all="ignore"):
            for scatter, whitener in zip(scatters, whiteners, strict=True):
                white = _whitened((scatter.mean - centre) + scatter.residual, whitener)
                slopes.append(white * whitener.inverse if whitener.diagonal else whitener.inverse @ white)
                distances.append(white @ white)
            self.slopes = np.array(slopes)
            self.intercepts = log_priors - np.array(distances) / 2
            # The terms near a class are as large as its squared distance from the centre, and cancel that many digits.
            self.is_accurate = np.max(distances) < 1e4
            self._curvatures = None
            if whiteners[0] is not whiteners[-1]:
                precisions = np.array([whitener.inverse for whitener in whiteners]) ** 2
                self._curvatures = (precisions.min(axis=0) - precisions) / 2
                self.intercepts -= [whitener.log_determinant / 2 for whitener in whiteners]
                self.is_accurate &= precisions.min() > 1e-100 and precisions.max() < 1e100  # v² must not overflow

    def blocks(self, data: Data) -> Iterator[tuple[slice, Array]]:
        X, centre = data.beside(self._centre)
        rows = max(1, min(len(X), self._rows))
        batch = rows * max(1, 2 * BLOCK // (rows * len(self.slopes)))
        centres, offsets = repeated(centre, rows), buffer(rows, X.shape[1])
        slopes = self.slopes.T.copy()
        curvatures = None if self._curvatures is None else self._curvatures.T.copy()
        for place, points in row_blocks(X, batch):
            products = np.empty((len(points), len(self.slopes)))
            for part, block in row_blocks(points, rows):
                v = np.subtract(block, centres[: len(block)], out=offsets[: len(block)])
                np.matmul(v, slopes, out=products[part])
                if curvatures is not None:
                    products[part] += np.square(v, out=v) @ curvatures
            yield place, np.add(products.T, self.intercepts[:, None], order="C")


def _whitened(offset: Array, whitener: Whitener) -> Array:
    return whitener.apply(offset[None])[0]


def _times(rows: Array, factor: Array) -> Array:
    """A diagonal factor is kept as a vector."""
    return rows * factor if factor.ndim == 1 else rows @ factor


def _difference(a: Array, b: Array) -> Array:
    if a.ndim != b.ndim:
        a, b = (np.diag(factor) if factor.ndim == 1 else factor for factor in (a, b))
    return a - b
