"""The scores of Gaussian classes, a block of points at a time, as arrays of shape (classes, points)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from numeric._blocks import BLOCK, repeated, row_blocks
from numeric._inputs import Array
from numeric._scatter import Scatter
from numeric._whitening import Whitener, mend_overflow


class QuadraticScores:
    """y_c itself. Each class subtracts its own mean first: expanding the square would cancel digits."""

    def __init__(self, scatters: list[Scatter], whiteners: list[Whitener], log_priors: Array) -> None:
        self._means = [scatter.mean for scatter in scatters]
        self._whiteners = whiteners
        self._constants = (log_priors - [whitener.log_determinant / 2 for whitener in whiteners])[:, None]
        # Far from the origin, the rounding of a mean is worth a second subtraction.
        self._residuals = [
            scatter.residual if np.abs(_whitened(scatter.residual[None], whitener)).max() > 1e-14 else None
            for scatter, whitener in zip(scatters, whiteners, strict=True)
        ]

    def blocks(self, X: Array) -> Iterator[tuple[slice, Array]]:
        rows = max(1, min(len(X), self._whiteners[0].rows))
        batch = rows * max(1, 4 * BLOCK // (rows * max(X.shape[1], len(self._means))))
        offsets, scratch, means = (np.empty((rows, X.shape[1])) for _ in range(3))
        for place, points in row_blocks(X, batch):
            scores = np.empty((len(self._means), len(points)))
            for mean, residual, whitener, out in zip(
                self._means, self._residuals, self._whiteners, scores, strict=True
            ):
                means[:] = mean
                for part, block in row_blocks(points, rows):
                    size = len(block)
                    np.subtract(block, means[:size], out=offsets[:size])
                    if residual is not None:
                        offsets[:size] -= residual
                    whitener.squared_lengths(offsets[:size], scratch[:size], out[part])
                mend_overflow(out, points)
            scores *= -0.5
            scores += self._constants
            yield place, scores


class LinearScores:
    """y_c under a shared covariance, less the term common to all classes: slopes_c · (x - centre) + intercepts_c."""

    def __init__(self, scatters: list[Scatter], whitener: Whitener, log_priors: Array, centre: Array) -> None:
        self._centre, self._rows = centre, whitener.rows
        with np.errstate(all="ignore"):
            white = _whitened(np.array([(scatter.mean - centre) + scatter.residual for scatter in scatters]), whitener)
            distances = np.vecdot(white, white)
            self.slopes = white * whitener.inverse if whitener.diagonal else white @ whitener.inverse.T
            self.intercepts = log_priors - distances / 2
        # The scores near a class are as large as its squared distance, and their differences lose that many digits.
        self.is_accurate = distances.max() < 1e4

    def blocks(self, X: Array) -> Iterator[tuple[slice, Array]]:
        rows = max(1, min(len(X), self._rows))
        batch = rows * max(1, 2 * BLOCK // (rows * len(self.slopes)))
        centres, offsets = repeated(self._centre, rows), np.empty((rows, X.shape[1]))
        slopes = np.ascontiguousarray(self.slopes.T)
        for place, points in row_blocks(X, batch):
            products = np.empty((len(points), len(self.slopes)))
            for part, block in row_blocks(points, rows):
                size = len(block)
                np.matmul(np.subtract(block, centres[:size], out=offsets[:size]), slopes, out=products[part])
            yield place, np.add(products.T, self.intercepts[:, None], order="C")


def _whitened(offsets: Array, whitener: Whitener) -> Array:
    return whitener.apply(offsets, np.empty(offsets.shape))
