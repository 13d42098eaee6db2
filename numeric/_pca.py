"""Principal component analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from numeric import _inputs, _labels, _sklearn
from numeric._axes import axes_of_rows, plain_axes
from numeric._blocks import BLOCK, row_blocks
from numeric._correlation import rounding_level
from numeric._data import Data
from numeric._estimator import Estimator, sample_weights
from numeric._moments import divisor
from numeric._scatter import Scatter, summarise
from numeric._types import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_LEAST_VARIANCE = 1e-305  # below this, squares have lost digits to underflow


class PCA(Estimator):
    """Project onto the leading eigenvectors of the covariance: yᵢ = vᵢᵀ(x - μ), divided by √λᵢ with `whiten`.

    `n_components` defaults to min(n, d). After `fit`, `components_` holds the vᵢ as rows, `explained_variance_` the λᵢ,
    `explained_variance_ratio_` their shares of the total variance, and `mean_` the μ.

    >>> PCA(1).fit([[0, 0], [3, 4], [6, 8]]).components_
    array([[0.6, 0.8]])
    """

    _parameters = ("n_components", "whiten")

    def __init__(self, n_components: int | None = None, whiten: bool = False) -> None:
        self.n_components = n_components
        self.whiten = whiten

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the axes of Σ wᵢ (xᵢ - μ)(xᵢ - μ)ᵀ / (n - 1), where n = Σ wᵢ: a weight is a frequency. `y` is ignored.

        >>> PCA().fit([[0, 0], [3, 4], [6, 8]]).explained_variance_.round(12)
        array([25.,  0.])
        """
        if isinstance(self.whiten, str):  # "False" would be true
            raise ValueError(f"whiten must be True or False, not {self.whiten!r}")
        rows = _inputs.samples("X", X)
        (n, d), weights = rows.shape, sample_weights(sample_weight, rows)
        if n < 2 and weights is None:
            raise ValueError(f"too few samples: PCA needs at least 2, and X has {n} sample(s)")
        scatter = summarise(rows, weights, diagonal=n <= d)  # wide data never form their d by d covariance
        dof = divisor("X", scatter.total_weight, 1)
        if weights is not None:
            if not weights.all():  # a row without weight is no row, however far away
                rows, weights = rows.take(np.flatnonzero(weights), axis=0), weights[weights > 0]
            n = max(len(weights), int(scatter.total_weight))
        count = min(n, d) if self.n_components is None else _inputs.whole_number("n_components", self.n_components, 1)
        if count > min(n, d):
            raise ValueError(f"n_components is {count}, but X has only {n} samples and {d} features")
        if scatter.scaled.max() < _LEAST_VARIANCE and (rows.values != rows.values[0]).any():
            raise ValueError("X is spread too narrowly: its sum of squares underflows, so rescale it")

        covariance = scatter.per(dof)
        axes = plain_axes(covariance, count) if covariance.ndim == 2 else None
        variances, vectors = axes or self._axes_of_rows(rows, weights, scatter, count)
        if self.whiten and not variances.all():
            rank = np.count_nonzero(variances)
            raise ValueError(
                f"cannot whiten a component without variance: X has rank {rank} within rounding, "
                f"so n_components must be at most {rank}, not {count}"
            )

        self._start_fitted_state(rows)
        self.mean_, self._residual = scatter.mean, scatter.residual
        self.components_ = np.ascontiguousarray(vectors.T)
        total = covariance.trace() if covariance.ndim == 2 else covariance.sum()
        self.n_components_, self.explained_variance_ = count, variances
        self.explained_variance_ratio_ = variances / (total or 1)  # constant data have nothing to explain
        self._units = np.sqrt(variances) if self.whiten else np.ones(count)
        return self

    def transform(self, X: ArrayLike) -> Any:
        """y = Vᵀ(x - μ), or diag(λ)^(-½) Vᵀ(x - μ) with `whiten`, of shape (n, components).

        >>> PCA(1, whiten=True).fit([[0, 0], [3, 4], [6, 8]]).transform([[9, 12]])
        array([[2.]])
        """
        data = self._new_samples(X)
        rows, mean = data.beside(self.mean_)
        projection = self.components_.T / self._units
        result = np.empty((len(rows), len(self._units)))
        with np.errstate(all="ignore"):
            for place, block in row_blocks(rows, max(256, BLOCK // rows.shape[1])):
                _inputs.require_finite("X", block)
                np.matmul(block - mean - self._residual, projection, out=result[place])
        output = getattr(self, "_sklearn_output_config", {}).get("transform") or _sklearn.global_output()
        if output == "default":
            return result
        return _sklearn.table(output, result, self.get_feature_names_out(), data.axes[0])

    def fit_transform(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Any:
        """``fit(X).transform(X)``: y = Vᵀ(x - μ) for the fitted rows.

        >>> PCA(1).fit_transform([[0, 0], [6, 8]]).ravel()
        array([-5.,  5.])
        """
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """x = μ + V y, with any whitening undone first, of shape (n, d).

        >>> PCA(1).fit([[0, 0], [6, 8]]).inverse_transform([[10]])
        array([[ 9., 12.]])
        """
        self._require_fitted()
        scores = _inputs.samples("X", X, self.n_components_, "inverse_transform")
        for labels in (tuple(self.get_feature_names_out()), tuple(range(self.n_components_))):
            if set(scores.labels() or ()) == set(labels):  # any other names are the caller's own, and go by position
                scores = scores.ordered(labels)
        with np.errstate(all="ignore"):
            return (scores.values * self._units) @ self.components_ + self._residual + self.mean_

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """The names of the components. `input_features`, if given, must be the features that were fitted.

        >>> PCA(2).fit([[0, 0], [3, 4], [6, 9]]).get_feature_names_out()
        array(['pca0', 'pca1'], dtype=object)
        """
        self._require_fitted()
        if input_features is not None:
            names, d = np.asarray(input_features, dtype=object), self.n_features_in_
            if not np.array_equal(names, getattr(self, "feature_names_in_", names)):
                raise ValueError(f"input_features is not equal to feature_names_in_, {_labels.shown(self._labels)}")
            if names.shape != (d,):
                raise ValueError(f"input_features should have length equal to the number of features, {d}")
        return np.array([f"pca{place}" for place in range(self.n_components_)], dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose what `transform` returns: "default" (an array), "pandas" or "polars". None changes nothing.

        >>> PCA(1).set_output(transform="pandas").fit_transform([[0, 0], [6, 8]]).columns.tolist()
        ['pca0']
        """
        if transform is not None:
            if transform not in _sklearn.OUTPUTS:
                raise ValueError(f"transform must be one of {_sklearn.OUTPUTS}, not {transform!r}")
            self._sklearn_output_config = {"transform": transform}  # the name under which `clone` copies it
        return self

    def _axes_of_rows(self, rows: Data, weights: Array | None, scatter: Scatter, count: int) -> tuple[Array, Array]:
        centred, dof = rows.less(scatter.mean), scatter.total_weight - 1
        centred -= scatter.residual
        if weights is not None:
            centred *= np.sqrt(weights / dof)[:, None]
        # Whitening would magnify whatever is singular within rounding. Otherwise only the SVD's own noise goes.
        squares, vectors = axes_of_rows(centred, rounding_level(rows.shape[1]) ** (1 if self.whiten else 2), count)
        return squares / dof if weights is None else squares, vectors

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), transformer_tags=TransformerTags())
