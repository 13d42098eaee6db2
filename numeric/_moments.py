"""Counts, means and covariances that merge."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from numeric import _inputs
from numeric._blocks import BLOCK
from numeric._inputs import Array
from numeric._scatter import Scatter, merge, summarise

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False, repr=False)
class Moments:
    """The count, mean and covariance of some samples. Make one with `of` or `of_histogram`.

    ``a + b`` gives the moments of both batches together, so data of any size can be reduced in any order.
    With scatter S = n Σ and δ = μ_b - μ_a, the merge is S = S_a + S_b + δ δᵀ n_a n_b / (n_a + n_b).

    >>> total = Moments.of([1, 2]) + Moments.of([3, 6])
    >>> total.count, total.mean, total.variance()
    (4.0, array([3.]), array([3.5]))
    """

    _scatter: Scatter

    @classmethod
    def of(cls, X: ArrayLike, weights: ArrayLike | None = None) -> Moments:
        """The moments of the rows of X. A weight is a frequency: n = Σ wᵢ, and 2 counts a row twice.

        >>> Moments.of([[0, 1], [4, 5]], weights=[3, 1]).mean
        array([1., 2.])
        """
        X = _inputs.samples("X", X)
        if weights is not None:
            weights = _inputs.frequencies("weights", weights)
            if weights.shape != (len(X),):
                raise ValueError(f"weights must have shape ({len(X)},), one for each row of X, not {weights.shape}")
        return cls(summarise("X", X, weights))

    @classmethod
    def of_histogram(cls, counts: ArrayLike, *axes: ArrayLike) -> Moments:
        """The moments of a table h, given the cells' values along each axis: μ = Σ h(x) x / Σ h(x).

        >>> Moments.of_histogram([[1, 0], [1, 2]], [0, 4], [10, 20]).mean
        array([ 3., 15.])
        """
        counts = _inputs.frequencies("counts", counts)
        values = [_inputs.real("axes", axis) for axis in axes]
        shapes = [axis.shape for axis in values]
        if not values or shapes != [(length,) for length in counts.shape]:
            raise ValueError(
                f"axes must be one array of cell values (centres, not edges) for each axis of counts: "
                f"counts has shape {counts.shape}, and the axes have shapes {shapes}"
            )
        total = summarise("axes", np.empty((0, len(values))))
        step = 4 * BLOCK // max(len(values), 2)
        for start in range(0, counts.size, step):
            cells = np.unravel_index(np.arange(start, min(start + step, counts.size)), counts.shape)
            X = np.column_stack([axis[index] for axis, index in zip(values, cells, strict=True)])
            total = merge(total, summarise("axes", X, counts[cells]))
        return cls(total)

    @property
    def count(self) -> float:
        """The number of samples, or the sum of their weights."""
        return self._scatter.total_weight

    @property
    def mean(self) -> Array:
        """μ = Σ wᵢ xᵢ / n, of shape (d,)."""
        if not self.count:
            raise ValueError("too few samples for a mean: X is empty, or its weights are all zero")
        return self._scatter.mean.copy()

    def covariance(self, ddof: float = 0) -> Array:
        """Σ wᵢ (xᵢ - μ)(xᵢ - μ)ᵀ / (n - ddof), of shape (d, d).

        >>> Moments.of([[0, 0], [2, 4]]).covariance()
        array([[1., 2.],
               [2., 4.]])
        """
        return self._scatter.per(divisor("X", self.count, ddof))

    def variance(self, ddof: float = 0) -> Array:
        """Σ wᵢ (xᵢ - μ)² / (n - ddof) for each feature, of shape (d,).

        >>> Moments.of([1, 2, 3]).variance(ddof=1)
        array([1.])
        """
        return self.covariance(ddof).diagonal().copy()

    def __add__(self, other: Moments) -> Moments:
        if not isinstance(other, Moments):
            return NotImplemented
        ours, theirs = self._scatter.mean.shape, other._scatter.mean.shape
        if ours != theirs:
            raise ValueError(f"cannot merge moments with different numbers of features: shapes {ours} and {theirs}")
        return Moments(merge(self._scatter, other._scatter))

    def __radd__(self, other: int) -> Moments:
        """Let the built-in `sum` start from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        return f"<Moments of {self.count:g} samples, {len(self._scatter.mean)} features>"


def covariance(X: ArrayLike, ddof: float = 0, weights: ArrayLike | None = None) -> Array:
    """The covariance of the rows of X: Σ wᵢ (xᵢ - μ)(xᵢ - μ)ᵀ / (n - ddof), of shape (d, d).

    >>> covariance([2, 3, 7, 8])
    array([[6.5]])
    """
    return Moments.of(X, weights).covariance(ddof)


def divisor(name: str, count: float, ddof: float) -> float:
    """n - ddof, which must be positive."""
    result = count - _inputs.non_negative("ddof", ddof)
    if result <= 0:
        raise ValueError(f"too few samples in {name}: their count (or sum of weights) is {count:g}, with ddof={ddof}")
    return result
