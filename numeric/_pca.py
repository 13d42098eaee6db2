"""Principal component analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from numeric import _inputs
from numeric._axes import axes_of_rows, plain_axes
from numeric._blocks import BLOCK, row_blocks
from numeric._correlation import rounding_level
from numeric._estimator import Estimator
from numeric._scatter import summarise
from numeric._types import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_LEAST_VARIANCE = 1e-305  # below this, squares have lost digits to underflow


class PCA(Estimator):
    """Project onto the leading eigenvectors of the covariance: yᵢ = vᵢᵀ(x - μ), divided by √λᵢ with `whiten`.

    `n_components` defaults to min(n, d). After `fit`, `components_` holds the vᵢ as rows, `explained_variance_` the λᵢ
    and `mean_` the μ.

    >>> PCA(1).fit([[0, 0], [3, 4], [6, 8]]).components_
    array([[0.6, 0.8]])
    """

    _parameters = ("n_components", "whiten")

    def __init__(self, n_components: int | None = None, whiten: bool = False) -> None:
        self.n_components = n_components
        self.whiten = whiten

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the axes of Σ (xᵢ - μ)(xᵢ - μ)ᵀ / (n - 1). `y` is ignored.

        >>> PCA().fit([[0, 0], [3, 4], [6, 8]]).explained_variance_.round(12)
        array([25.,  0.])
        """
        rows = _inputs.samples("X", X)
        n, d = rows.shape
        if n < 2:
            raise ValueError(f"too few samples: PCA needs at least 2, and X has {n}")
        count = min(n, d) if self.n_components is None else _inputs.whole_number("n_components", self.n_components, 1)
        if count > min(n, d):
            raise ValueError(f"n_components is {count}, but X has only {n} samples and {d} features")

        scatter = summarise(rows, diagonal=n <= d)  # wide data never form their d by d covariance
        if scatter.scaled.max() < _LEAST_VARIANCE and (rows.values != rows.values[0]).any():
            raise ValueError("X is spread too narrowly: its sum of squares underflows, so rescale it")
        axes = plain_axes(scatter.per(n - 1), count) if n > d else None
        if axes is None:
            centred = rows.less(scatter.mean)
            centred -= scatter.residual
            # Whitening would magnify whatever is singular within rounding. Otherwise only the SVD's own noise goes.
            squares, vectors = axes_of_rows(centred, rounding_level(d) ** (1 if self.whiten else 2))
            axes = squares[:count] / (n - 1), vectors[:, :count]
        variances, vectors = axes
        if self.whiten and not variances.all():
            rank = np.count_nonzero(variances)
            raise ValueError(
                f"cannot whiten a component without variance: X has rank {rank} within rounding, "
                f"so n_components must be at most {rank}, not {count}"
            )

        self._start_fitted_state(rows)
        self.mean_, self._residual = scatter.mean, scatter.residual
        self.components_ = np.ascontiguousarray(vectors.T)
        self.explained_variance_ = variances
        self._units = np.sqrt(variances) if self.whiten else np.ones(count)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """y = Vᵀ(x - μ), or diag(λ)^(-½) Vᵀ(x - μ) with `whiten`, of shape (n, components).

        >>> PCA(1, whiten=True).fit([[0, 0], [3, 4], [6, 8]]).transform([[9, 12]])
        array([[2.]])
        """
        rows, mean = self._new_samples(X).beside(self.mean_)
        projection = self.components_.T / self._units
        result = np.empty((len(rows), len(self._units)))
        with np.errstate(all="ignore"):
            for place, block in row_blocks(rows, max(256, BLOCK // rows.shape[1])):
                np.matmul(block - mean - self._residual, projection, out=result[place])
        return result

    def fit_transform(self, X: ArrayLike, y: object = None) -> Array:
        """``fit(X).transform(X)``: y = Vᵀ(x - μ) for the fitted rows.

        >>> PCA(1).fit_transform([[0, 0], [6, 8]]).ravel()
        array([-5.,  5.])
        """
        return self.fit(X).transform(X)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """x = μ + V y, with any whitening undone first, of shape (n, d).

        >>> PCA(1).fit([[0, 0], [6, 8]]).inverse_transform([[10]])
        array([[ 9., 12.]])
        """
        self._require_fitted()
        scores = _inputs.samples("X", X, len(self._units))
        if set(scores.labels() or ()) == set(range(len(self._units))):
            scores = scores.ordered(tuple(range(len(self._units))))
        with np.errstate(all="ignore"):
            return (scores.values * self._units) @ self.components_ + self._residual + self.mean_

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), transformer_tags=TransformerTags())
