"""Eigenvalues and eigenvectors of a covariance, with the small ones right even when the features' units differ.

The usual solvers are accurate relative to the largest eigenvalue only. So the rank is decided on the correlations,
and a factor with widely different scales is pivoted before its SVD, which keeps each singular value's own digits.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from numeric._correlation import rounding_level, spreads, symmetric
from numeric._types import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_FLOAT32_ROUNDING = 2.0**-23  # a singular matrix that was once stored in float32 is slightly indefinite


def principal_axes(covariance: ArrayLike) -> tuple[Array, Array]:
    """(λ, V) with Σ = V diag(λ) Vᵀ. The eigenvalues descend, and are 0 where the matrix is singular within rounding.

    The eigenvectors are the columns of V, each with its largest entry positive.

    >>> values, vectors = principal_axes([[9, 12], [12, 16]])
    >>> values.round(12), vectors[:, 0]
    (array([25.,  0.]), array([0.6, 0.8]))
    """
    matrix, _ = symmetric("covariance", covariance)
    d, spread = len(matrix), spreads(matrix.diagonal())
    if axes := plain_axes(matrix, d):
        return axes
    with np.errstate(over="ignore"):
        values, vectors = np.linalg.eigh(np.clip(matrix / spread / spread[:, None], -2, 2))
    constant = matrix.diagonal() == 0
    if values[0] < -_FLOAT32_ROUNDING * d or matrix[constant].any():
        raise ValueError(
            "covariance is not positive definite or semidefinite: it has a negative eigenvalue. "
            "Add epsilon to its diagonal, use a diagonal covariance, or run PCA on the data"
        )
    kept = values > rounding_level(d)
    return _axes_of_root(vectors[:, kept] * np.sqrt(values[kept]), np.where(constant, 0, spread), d)


def plain_axes(covariance: Array, count: int) -> tuple[Array, Array] | None:
    """The leading axes by the usual solver, or None if the last of them is too small for it to be trusted."""
    values, vectors = np.linalg.eigh(covariance)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    if values[-1] <= 1e-3 * values[0] or covariance.diagonal().min() <= 0:
        return None
    return values.copy(), _with_fixed_signs(vectors)


def axes_of_rows(centred: Array, floor: float, count: int) -> tuple[Array, Array]:
    """The leading axes of ``centred.T @ centred``, without forming it, which would square its condition number.

    Directions in which the correlation matrix has an eigenvalue below `floor` get the eigenvalue 0.
    """
    n, d = centred.shape
    root = np.linalg.qr(centred, mode="r") if n > d else centred
    squares = np.einsum("ij,ij->j", root, root)
    _, singular, directions = np.linalg.svd(root / spreads(squares), full_matrices=False)
    kept = singular**2 > floor
    values, vectors = _axes_of_root(directions[kept].T * singular[kept], np.sqrt(squares), max(count, kept.sum()))
    return values[:count], vectors[:, :count]


def _axes_of_root(root: Array, spread: Array, count: int) -> tuple[Array, Array]:
    """`count` axes of G Gᵀ, where G = diag(spread) root has independent columns."""
    d, rank = root.shape
    values, vectors = np.zeros(count), np.eye(d, count)
    if rank:
        left, singular = _left_singular(root * spread[:, None], graded=spread.max() > 100 * spread[spread > 0].min())
        values[:rank], vectors[:, :rank] = singular**2, left
        if rank < count:  # Householder's Q is orthonormal, whatever stands in the remaining columns
            vectors[:, rank:] = np.linalg.qr(vectors)[0][:, rank:]
    return values, _with_fixed_signs(vectors)


def _left_singular(matrix: Array, graded: bool) -> tuple[Array, Array]:
    if not graded:
        return np.linalg.svd(matrix, full_matrices=False)[:2]
    from scipy import linalg

    # Pivoting sorts the scales along the diagonal. QR iteration respects that order; divide and conquer does not.
    triangle, order = linalg.qr(matrix.T, mode="r", pivoting=True)
    left, singular, _ = linalg.svd(triangle.T, full_matrices=False, lapack_driver="gesvd")
    return left[np.argsort(order)], singular


def _with_fixed_signs(vectors: Array) -> Array:
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return vectors * np.sign(largest) + 0.0  # adding 0 turns -0 into 0
