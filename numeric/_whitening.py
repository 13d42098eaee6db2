"""A covariance factored once, and the Mahalanobis distances that every density and classifier takes from it."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from numeric._blocks import BLOCK, aligned, buffer, repeated, row_blocks
from numeric._correlation import rounding_level
from numeric._types import Array, Values

_REMEDIES = "Add epsilon to its diagonal, use a diagonal covariance, or reduce the features with PCA"
_TRIANGULAR_ROWS = 512  # a block for BLAS's triangular product, which packs the whole factor at each call
_FEW_ROWS = 128  # below this it gains nothing, and SciPy is not worth loading


class Whitener:
    """The map x -> L⁻¹(x - μ), where Σ = L Lᵀ. Σ is a symmetric matrix, or a vector for a diagonal one."""

    def __init__(self, name: str, covariance: Array, remedies: str = _REMEDIES) -> None:
        variances = covariance if covariance.ndim == 1 else covariance.diagonal()
        self.d = d = len(variances)
        if variances.min() <= 0:
            feature = variances.argmin()
            raise ValueError(
                f"{name} is singular or not positive definite: "
                f"the variance of feature {feature} is {variances[feature]:g}. {remedies}"
            )
        # Powers of two bring each variance near 1 without any rounding.
        exponents = np.frexp(variances)[1] // 2
        units = np.ldexp(1.0, exponents)
        self.diagonal = np.count_nonzero(covariance) == d
        if self.diagonal:
            self.factor = np.sqrt(variances)
            self.inverse = 1 / self.factor
            pivots = self.factor / units
        else:
            with np.errstate(all="ignore"):
                factors = _factor_and_inverse(covariance / units / units[:, None])
            if factors is None:
                raise ValueError(f"{name} is not positive definite, or is singular within rounding. {remedies}")
            pivots = factors[0].diagonal()
            self.factor = factors[0] * units  # Lᵀ, as samples are rows
            self.inverse = factors[1] / units[:, None]
        self.log_determinant = 2 * (math.fsum(np.log(pivots)) + int(exponents.sum()) * math.log(2))
        self._prepare_for_speed(variances)

    def _prepare_for_speed(self, variances: Array) -> None:
        d = self.d
        self._triangular = not self.diagonal and d >= 48 and (d >= 192 or not _has_avx512())
        self.rows, width = _TRIANGULAR_ROWS if self._triangular else max(64, BLOCK // d), 32 if d <= 512 else 128
        # Half of the inverse is zeros, which panels skip.
        starts = range(0, d, width) if d >= 64 and not self.diagonal else ()
        self._panels = [(start, aligned(self.inverse[: start + width, start : start + width])) for start in starts]
        # BLAS is slow on two columns, so four points share a row.
        self._side_by_side = np.kron(np.eye(4), self.inverse) if d == 2 and not self.diagonal else None
        self._precisions = 1 / variances if self.diagonal and variances.min() > 1e-200 else None
        self._ones = np.ones(d)

    def apply(self, offsets: Array, out: Array | None = None) -> Array:
        """Whiten rows from which the mean is already taken."""
        out = np.empty(offsets.shape) if out is None else out
        if self.diagonal:
            return np.multiply(offsets, self.inverse, out=out)
        if self._is_for_blas(offsets) and out.flags.c_contiguous:
            np.copyto(out, offsets)
            return self._apply_in_place(out)
        if not self._panels:
            return np.matmul(offsets, self.inverse, out=out)
        for start, panel in self._panels:
            np.matmul(offsets[:, : len(panel)], panel, out=out[:, start : len(panel)])
        return out

    def _is_for_blas(self, offsets: Array) -> bool:
        return self._triangular and len(offsets) >= _FEW_ROWS

    def _apply_in_place(self, offsets: Array) -> Array:
        from scipy.linalg.blas import dtrmm

        # To Fortran, row-major rows are columns, and the upper L⁻ᵀ is the lower L⁻¹.
        return dtrmm(1.0, self.inverse.T, offsets.T, lower=True, overwrite_b=True).T

    def colour(self, white: Array) -> Array:
        """The inverse of `apply`."""
        return white * self.factor if self.diagonal else white @ self.factor

    def upper_factor(self) -> Array:
        """Lᵀ as a matrix, even where it is diagonal."""
        return np.diag(self.factor) if self.diagonal else self.factor

    def squared_lengths(self, points: Array, offsets: Array, scratch: Array, out: Array) -> None:
        """Write the squared Mahalanobis length of each row of `offsets`, which is `points` less the mean.

        Both `offsets` and `scratch` may be overwritten.
        """
        if self._is_for_blas(offsets):
            self._sum_squares(self._apply_in_place(offsets), out)
        elif self._precisions is not None:
            np.dot(np.square(offsets, out=scratch), self._precisions, out=out)
        elif self._side_by_side is not None and len(offsets) % 4 == 0:
            np.matmul(offsets.reshape(-1, 8), self._side_by_side, out=scratch.reshape(-1, 8))
            self._sum_squares(scratch, out)
        else:
            self._sum_squares(self.apply(offsets, scratch), out)
        if not math.isfinite(np.maximum.reduce(out)):
            if self._precisions is not None or self._side_by_side is not None:
                # These two shortcuts can overflow early or spread a NaN to the next point, so take the plain way.
                self._sum_squares(self.apply(offsets, scratch), out)
            # An infinite or huge point meets ∞ - ∞ or 0 · ∞, but is infinitely far. Only NaN points keep NaN.
            out[np.isnan(out) & ~np.isnan(points).any(axis=1)] = np.inf

    def _sum_squares(self, white: Array, out: Array) -> None:
        if self.d >= 48:
            np.vecdot(white, white, out=out)
            return
        np.square(white, out=white)
        if self.d == 2:
            np.add(white[:, 0], white[:, 1], out=out)
        else:
            np.dot(white, self._ones, out=out)

    def whiten(self, points: Array, mean: Array) -> Array:
        result = np.empty(points.shape)
        table = result.reshape(-1, self.d)
        with np.errstate(all="ignore"):
            for place, block in row_blocks(points, self.rows):
                self.apply(block - mean, table[place])
        return result

    def distances(self, points: Array, mean: Array, finish: Callable[[Array, Array], None] | None = None) -> Values:
        """Squared distances from the mean. ``finish(distances, block)`` may rewrite a block's while it is in cache."""
        result = np.empty(points.size // self.d)
        rows = max(1, min(self.rows, len(result)))
        means, offsets, scratch = repeated(mean, rows), buffer(rows, self.d), buffer(rows, self.d)
        with np.errstate(all="ignore"):
            for place, block in row_blocks(points, rows):
                size, out = len(block), result[place]
                np.subtract(block, means[:size], out=offsets[:size])
                self.squared_lengths(block, offsets[:size], scratch[:size], out)
                if finish:
                    finish(out, block)
        return result.reshape(points.shape[:-1])[()]


@cache
def _has_avx512() -> bool:
    """With it, BLAS's kernels for small matrices make the panels faster than its triangular product up to d = 192."""
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {})
    names = [*extensions.get("baseline", ()), *extensions.get("found", ())]
    return any(name.startswith(("AVX512", "X86_V4")) for name in names)


def _factor_and_inverse(matrix: Array) -> tuple[Array, Array] | None:
    """The upper Cholesky factor and its inverse, or None if the matrix is not safely positive definite."""
    try:
        upper = np.linalg.cholesky(matrix).T
        inverse = np.linalg.inv(upper)
    except np.linalg.LinAlgError:
        return None
    variances, level = matrix.diagonal(), rounding_level(len(matrix))
    # The correlation's least eigenvalue is between 1/t and d/t, t being the trace of its inverse.
    trace = variances @ np.vecdot(inverse, inverse)
    if not trace * level < len(matrix):
        return None
    spread = np.sqrt(variances)
    if trace * level > 1 and np.linalg.eigvalsh(matrix / spread / spread[:, None])[0] <= level:
        return None
    return upper, inverse
