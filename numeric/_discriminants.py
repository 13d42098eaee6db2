"""The scores of Gaussian classes, a block of points at a time, as arrays of shape (classes, points)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from numeric._blocks import BLOCK, buffer, repeated, row_blocks
from numeric._inputs import Array
from numeric._scatter import Scatter
from numeric._whitening import Whitener


class QuadraticScores:
    """y_c itself. Each class subtracts its own mean first: expanding the square would cancel digits."""

    def __init__(self, scatters: list[Scatter], whiteners: list[Whitener], log_priors: Array) -> None:
        self._means = [scatter.mean for scatter in scatters]
        self._whiteners = whiteners
        self._constants = (log_priors - [whitener.log_determinant / 2 for whitener in whiteners])[:, None]
        # Far from the origin, the rounding of a mean is worth a second subtraction.
        self._residuals = [
            scatter.residual if np.abs(_whitened(scatter.residual, whitener)).max() > 1e-14 else None
            for scatter, whitener in zip(scatters, whiteners, strict=True)
        ]

    def blocks(self, X: Array) -> Iterator[tuple[slice, Array]]:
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
                    if residual is not None:
                        offsets[:size] -= residual
                    whitener.squared_lengths(block, offsets[:size], scratch[:size], out[part])
            scores *= -0.5
            scores += self._constants
            yield place, scores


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

    def blocks(self, X: Array) -> Iterator[tuple[slice, Array]]:
        rows = max(1, min(len(X), self._rows))
        batch = rows * max(1, 2 * BLOCK // (rows * len(self.slopes)))
        centres, offsets = repeated(self._centre, rows), buffer(rows, X.shape[1])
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
    return whitener.apply(offset[None], np.empty((1, len(offset))))[0]
