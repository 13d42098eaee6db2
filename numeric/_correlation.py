"""Judge a covariance by its correlation matrix, so that the units of the features never matter."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from numeric import _inputs
from numeric._inputs import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_SYMMETRY_TOLERANCE = 1e-8


def rounding_level(d: int) -> float:
    """The largest eigenvalue that rounding can leave in a singular d by d correlation matrix."""
    return (128 + 8 * d) * 2.0**-52


def spreads(variances: Array) -> Array:
    """Standard deviations to divide by: a feature without variance keeps its units."""
    return np.sqrt(np.where(variances == 0, 1.0, np.abs(variances)))


def symmetric(name: str, value: ArrayLike, d: int | None = None) -> Array:
    """A finite, exactly symmetric copy of a matrix that is symmetric to within the tolerance."""
    matrix = _inputs.parameter(name, value)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise ValueError(f"{name} must be a square matrix, not of shape {matrix.shape}")
    if d is not None and len(matrix) != d:
        raise ValueError(f"{name} must have shape ({d}, {d}) to fit the mean, not {matrix.shape}")
    spread = np.sqrt(np.abs(matrix.diagonal()))
    with np.errstate(over="ignore", under="ignore"):
        lopsided = np.abs(matrix - matrix.T) > np.outer(_SYMMETRY_TOLERANCE * spread, spread)
        if lopsided.any():
            i, j = np.argwhere(lopsided)[0]
            raise ValueError(f"{name} is not symmetric: [{i}, {j}] is {matrix[i, j]}, but [{j}, {i}] is {matrix[j, i]}")
        return np.where(matrix == matrix.T, matrix, matrix / 2 + matrix.T / 2)
