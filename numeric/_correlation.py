"""Judge a covariance by its correlation matrix, so that the units of the features never matter."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from numeric import _inputs, _labels
from numeric._data import Data
from numeric._types import Array, Labels

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_SYMMETRY_TOLERANCE = 1e-8


def rounding_level(d: int) -> float:
    """The largest eigenvalue that rounding can leave in a singular d by d correlation matrix."""
    return (128 + 8 * d) * 2.0**-52


def spreads(variances: Array) -> Array:
    """Standard deviations to divide by: a feature without variance keeps its units."""
    return np.sqrt(np.where(variances == 0, 1.0, np.abs(variances)))


def symmetric(name: str, value: ArrayLike, mean: Data | None = None) -> tuple[Array, Labels]:
    """A finite, exactly symmetric copy of a matrix that is symmetric to within the tolerance, and its features' labels.

    Labelled rows follow the columns, and both follow the mean.
    """
    data = _inputs.parameter(name, value)
    if len(data.shape) != 2 or data.shape[0] != data.shape[1] or not data.values.size:
        raise ValueError(f"{name} must be a square matrix, not of shape {data.shape}")
    rows, columns = data.labels(0), data.labels(1)
    if set(rows or ()) == set(columns or ()):  # the rows of a grouped or rolling covariance have other labels
        data = data.ordered(columns, axis=0)
    matrix, labels = data.values, _labels.most_telling(columns, rows)
    if mean is not None:
        if data.shape != 2 * mean.shape:
            raise ValueError(f"{name} must have shape {2 * mean.shape} to fit the mean, not {data.shape}")
        if order := _labels.matching_order(name, labels, mean.labels()):
            matrix, labels = matrix[np.ix_(order, order)], None
        labels = _labels.most_telling(mean.labels(), labels)
    spread = np.sqrt(np.abs(matrix.diagonal()))
    with np.errstate(over="ignore", under="ignore"):
        lopsided = np.abs(matrix - matrix.T) > np.outer(_SYMMETRY_TOLERANCE * spread, spread)
        if lopsided.any():
            i, j = np.argwhere(lopsided)[0]
            raise ValueError(f"{name} is not symmetric: [{i}, {j}] is {matrix[i, j]}, but [{j}, {i}] is {matrix[j, i]}")
        return np.where(matrix == matrix.T, matrix, matrix / 2 + matrix.T / 2), labels
