"""Counts, means and covariances that merge."""

from __future__ import annotations

import operator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from numeric import _chunks, _inputs, _labels
from numeric._blocks import BLOCK
from numeric._data import Data, read
from numeric._scatter import Scatter, merge, summarise
from numeric._types import Array, Axis, Labels

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_SUM_TOLERANCE = 1e-6  # of a sum of weights, which may have been normalised in float32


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
    _labels: Labels = None
    _counts_samples: bool = True  # false if some batch had probabilities for weights

    @classmethod
    def of(cls, X: ArrayLike, weights: ArrayLike | None = None) -> Moments:
        """The moments of the rows of X. A weight is a frequency: n = Σ wᵢ, and 2 counts a row twice.

        A Dask array or data frame is reduced a chunk at a time, however it is chunked.

        >>> Moments.of([[0, 1], [4, 5]], weights=[3, 1]).mean
        array([1., 2.])
        """
        chunks = _chunks.row_chunks(X, weights)
        total = cls._of_batch(X, weights) if chunks is None else _chunks.reduced(chunks, cls._of_batch, operator.add)
        # One row of weight 1 is a sample. Different rows that share that weight are a distribution.
        if weights is not None and abs(total.count - 1) <= _SUM_TOLERANCE and total._scatter.scaled.any():
            return replace(total, _counts_samples=False)
        return total

    @classmethod
    def _of_batch(cls, X: ArrayLike, weights: ArrayLike | None) -> Moments:
        rows = _inputs.samples("X", X)
        if weights is not None:
            weights = _inputs.weights("weights", weights, rows.shape[0], rows.axes[0])
        return cls(summarise(rows, weights), rows.labels())

    @classmethod
    def of_histogram(cls, counts: ArrayLike, *axes: ArrayLike) -> Moments:
        """The moments of a table h, given the cells' values along each axis: μ = Σ h(x) x / Σ h(x).

        >>> Moments.of_histogram([[1, 0], [1, 2]], [0, 4], [10, 20]).mean
        array([ 3., 15.])
        """
        table, values = _inputs.frequencies("counts", counts), [read("axes", axis) for axis in axes]
        shapes = [axis.shape for axis in values]
        if not values or shapes != [(length,) for length in table.shape]:
            raise ValueError(
                f"axes must be one array of cell values (centres, not edges) for each axis of counts: "
                f"counts has shape {table.shape}, and the axes have shapes {shapes}"
            )
        for labels, axis in zip(table.axes, values, strict=True):
            _require_same_cells(labels, axis)
        total = summarise(Data("axes", np.empty((0, len(values))), (None, None)))
        size, step = table.values.size, 4 * BLOCK // max(len(values), 2)
        for start in range(0, size, step):
            cells = np.unravel_index(np.arange(start, min(start + step, size)), table.shape)
            X = _side_by_side([axis.take(index, 0) for axis, index in zip(values, cells, strict=True)])
            total = merge(total, summarise(X, table.values[cells]))
        return cls(total, _counts_samples=_is_whole(table.values))

    @property
    def labels(self) -> Labels:
        """The columns of the data frame, in the order of the results; None if the data had no labels."""
        return self._labels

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
        """Σ wᵢ (xᵢ - μ)(xᵢ - μ)ᵀ / (n - ddof), of shape (d, d). A ddof needs counts for weights, not probabilities.

        >>> Moments.of([[0, 0], [2, 4]]).covariance()
        array([[1., 2.],
               [2., 4.]])
        """
        return self._scatter.per(divisor("X", self.count, ddof, self._counts_samples))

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
        order = _labels.matching_order("moments that are merged", other._labels, self._labels)
        total = merge(self._scatter, other._scatter.reordered(order) if order else other._scatter)
        labels = self._labels if order else _labels.most_telling(self._labels, other._labels)
        return Moments(total, labels, self._counts_samples and other._counts_samples)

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


def divisor(name: str, count: float, ddof: float, counts_samples: bool = True) -> float:
    """n - ddof, which must be positive. A ddof corrects a number of samples, which probabilities do not tell."""
    ddof = _inputs.non_negative("ddof", ddof)
    result = count - ddof
    # Probabilities that were rounded, or split between batches, sum to about 1; whole counts never lie between 1 and 2.
    if ddof and (not counts_samples or (0 < count < 2 - _SUM_TOLERANCE and count != 1)):
        raise ValueError(
            f"too few samples in {name}, or no count of them: dividing by n - {ddof:g} needs weights that are counts, "
            f"and these are probabilities or densities, with the sum {count:g}. Scale them to the number of samples"
        )
    if result <= (0 if float(count).is_integer() else _SUM_TOLERANCE * count):
        raise ValueError(f"too few samples in {name}: their count (or sum of weights) is {count:g}, with ddof={ddof:g}")
    return result


def _is_whole(counts: Array) -> bool:
    """Whether counts are whole numbers, as far as probabilities times a number of samples can be."""
    pieces = np.nditer(counts, ["external_loop", "buffered", "zerosize_ok"], op_dtypes=float, buffersize=BLOCK)
    return all(np.allclose(np.rint(piece), piece, rtol=_SUM_TOLERANCE, atol=0) for piece in pieces)


def _require_same_cells(labels: Axis, axis: Data) -> None:
    """Refuse counts whose labels contradict the cells' values, as those of `value_counts` do, commonest first."""
    if axis.axes[0] is not None:
        _labels.require_paired("counts", labels, "axes", axis.axes[0])
        if labels is not None and list(labels) == list(axis.axes[0]):  # two columns of one table
            return
    if labels is None or _labels.is_numbering(labels):
        return
    cells = axis.values.tolist()
    permuted = set(labels) == set(cells) and list(labels) != cells
    if permuted or (_labels.is_unsorted(labels) and (axis.values[:-1] < axis.values[1:]).all()):
        raise ValueError(
            f"counts has its labels in another order than axes: {_labels.shown(labels)} and {_labels.shown(cells)}. "
            "Sort it with sort_index, or pair them by position with to_numpy"
        )


def _side_by_side(columns: list[Data]) -> Data:
    values, remainder = np.column_stack([column.values for column in columns]), None
    if any(column.remainder is not None for column in columns):
        remainder = np.column_stack([np.zeros(len(values)) if c.remainder is None else c.remainder for c in columns])
    return Data("axes", values, (None, None), remainder)
