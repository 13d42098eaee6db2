"""The multivariate normal distribution."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from numeric import _inputs, _labels, _selection
from numeric._correlation import symmetric
from numeric._divergence import divergence
from numeric._moments import divisor
from numeric._normal import LOG_TWO_PI, Normal
from numeric._scatter import summarise
from numeric._types import Array, Axis, Labels, Seed, Values
from numeric._whitening import Whitener

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_FLOAT64 = np.dtype(np.float64)
_ELLIPSE_POINTS = 200


class MultivariateNormal:
    """The density N(x; μ, Σ) = exp(-½ (x - μ)ᵀ Σ⁻¹ (x - μ)) / √((2π)ᵈ |Σ|).

    Methods take one point (d,) or points (..., d). A NaN point gives NaN, and an infinite one has density 0.
    If the features have labels, from a data frame, a series or `labels`, then labelled arguments are matched to them.

    >>> law = MultivariateNormal([1, 2], [[4, 2], [2, 2]])
    >>> law.pdf([[1, 2], [3, 3]]).round(4)
    array([0.0796, 0.0483])
    """

    def __init__(self, mean: ArrayLike, covariance: ArrayLike, *, labels: Axis = None) -> None:
        centre = _inputs.vector("mean", mean)
        (d,) = centre.shape
        if labels is not None:
            if isinstance(labels, str) or not hasattr(labels, "__getitem__") or len(labels) != d:
                raise ValueError(f"labels must be a sequence of {d}, one for each feature, not {labels!r}")
            names = _labels.frozen(labels)
            centre = replace(centre.ordered(names), axes=(names,))
        self._mean = centre.values
        self._covariance, self._labels = symmetric("covariance", covariance, centre)
        self._whitener = whitener = Whitener("covariance", self._covariance)
        centre.require_float_mean(self._covariance.diagonal())
        self._log_peak = -(d * LOG_TWO_PI + whitener.log_determinant) / 2
        # No step can overflow for a point within this length, so one point needs no guards.
        gain = max(1.0, d * float(np.abs(whitener.inverse).max()))
        self._safe_length = 1e150 / gain - math.hypot(*self._mean.tolist())

    @classmethod
    def fit(cls, X: ArrayLike, ddof: float = 0, epsilon: float = 0, diagonal: bool = False) -> MultivariateNormal:
        """The maximum-likelihood law of the rows of X: μ = Σ xᵢ / n and Σ = Σ (xᵢ - μ)(xᵢ - μ)ᵀ / (n - ddof) + εI.

        With `diagonal`, the features are taken as independent.

        >>> MultivariateNormal.fit([[0, 0], [2, 4]], epsilon=0.5).covariance
        array([[1.5, 2. ],
               [2. , 4.5]])
        """
        rows, epsilon = _inputs.samples("X", X), _inputs.non_negative("epsilon", epsilon)
        n, d = rows.shape
        count = divisor("X", n, ddof)
        scatter = summarise(rows, diagonal=diagonal)
        covariance = np.diag(scatter.per(count)) if diagonal else scatter.per(count)
        covariance[np.diag_indices_from(covariance)] += epsilon
        try:
            law = cls(scatter.mean, covariance, labels=rows.labels())
        except ValueError as error:
            scarce = " has too few samples" if n <= (1 if diagonal else d) else ""
            raise ValueError(f"X of shape {rows.shape}{scarce}: its {error}") from None
        rows.require_float_mean(covariance.diagonal())
        return law

    @property
    def labels(self) -> Labels:
        """The labels of the features, in the order of `mean` and of every result; None if they have none."""
        return self._labels

    @property
    def mean(self) -> Array:
        """μ, of shape (d,)."""
        return _inputs.read_only(self._mean)

    @property
    def covariance(self) -> Array:
        """Σ, of shape (d, d)."""
        return _inputs.read_only(self._covariance)

    @property
    def log_determinant(self) -> float:
        """ln |Σ|, which is finite even where the determinant would overflow."""
        return np.float64(self._whitener.log_determinant)

    def pdf(self, x: ArrayLike) -> Values:
        """N(x; μ, Σ), with the last axis of x dropped.

        >>> print(MultivariateNormal([0, 0], np.eye(2)).pdf([0, 0]).round(6))
        0.159155
        """
        return self._whitener.distances(*self._beside_mean(x), self._to_density)

    def logpdf(self, x: ArrayLike) -> Values:
        """-½ (x - μ)ᵀ Σ⁻¹ (x - μ) - ½ ln |Σ| - (d/2) ln 2π, with the last axis of x dropped.

        >>> MultivariateNormal([0, 0], np.eye(2)).logpdf([[30, 40], [np.inf, 0]]).round(3)
        array([-1251.838,      -inf])
        """
        mean = self._mean
        if type(x) is not np.ndarray or x.dtype is not _FLOAT64:
            x, mean = self._beside_mean(x)
        if x.shape == mean.shape and math.hypot(*x.tolist()) < self._safe_length:
            offset, whitener = x - mean, self._whitener
            white = offset * whitener.inverse if whitener.diagonal else offset.dot(whitener.inverse)
            return np.float64(self._log_peak - math.hypot(*white.tolist()) ** 2 / 2)
        return self._whitener.distances(self._beside_mean(x)[0], mean, self._to_log_density)

    def mahalanobis_squared(self, x: ArrayLike) -> Values:
        """(x - μ)ᵀ Σ⁻¹ (x - μ), with the last axis of x dropped. The ½ belongs to the density, not to the distance.

        >>> print(MultivariateNormal([0, 0], [[4, 0], [0, 1]]).mahalanobis_squared([6, 4]))
        25.0
        """
        return self._whitener.distances(*self._beside_mean(x))

    def whiten(self, x: ArrayLike) -> Array:
        """z = L⁻¹(x - μ), where L is the Cholesky factor of Σ. Its covariance is I, and zᵀz is the squared distance.

        >>> MultivariateNormal([0, 0], [[4, 2], [2, 2]]).whiten([6, 7])
        array([3., 4.])
        """
        return self._whitener.whiten(*self._beside_mean(x))

    def sample(self, n: int, rng: Seed = None) -> Array:
        """n draws μ + L z with z standard normal, of shape (n, d). `rng` is a NumPy Generator or a seed.

        >>> MultivariateNormal([0, 0], np.eye(2)).sample(1, rng=0).shape
        (1, 2)
        """
        shape = (_inputs.whole_number("n", n), len(self._mean))
        draws = self._whitener.colour(_inputs.generator(rng).standard_normal(shape))
        draws += self._mean
        return draws

    def project(self, R: ArrayLike) -> Normal | MultivariateNormal:
        """The law of RᵀX, which is N(Rᵀμ, RᵀΣR): a `Normal` for R of shape (d,), else R is (d, k).

        >>> MultivariateNormal([1, 2], [[4, 2], [2, 2]]).project([1, 1])
        Normal(mean=3.0, variance=10.0)
        """
        data, d = _inputs.parameter("R", R), len(self._mean)
        if len(data.shape) not in (1, 2) or data.shape[0] != d or not data.values.size:
            raise ValueError(f"R must have shape ({d},) or ({d}, k), not {data.shape}")
        directions = data.ordered(self._labels, axis=0).values
        if directions.ndim == 2:
            return self._image("R", directions.T, 0.0, data.labels(1))
        image = self._image("R", directions[None], 0.0, None)
        return Normal(image.mean[0], image.covariance[0, 0])

    def affine(self, A: ArrayLike, b: ArrayLike) -> MultivariateNormal:
        """The law of AX + b, which is N(Aμ + b, AΣAᵀ), for A of shape (k, d) and b of shape (k,) or a number.

        >>> MultivariateNormal([1, 2], np.eye(2)).affine([[2, 0], [1, 1]], [0, 10]).mean
        array([ 2., 13.])
        """
        matrix, shift, d = _inputs.parameter("A", A), _inputs.parameter("b", b), len(self._mean)
        if matrix.shape[1:] != (d,) or not matrix.values.size:
            raise ValueError(f"A must have shape (k, {d}), not {matrix.shape}")
        if shift.shape not in ((), matrix.shape[:1]):
            raise ValueError(f"b must have shape {matrix.shape[:1]} to fit A, not {shift.shape}")
        labels = matrix.labels(0)
        if shift.shape:
            if labels is None and matrix.shape[0] == d and set(shift.labels() or ()) == set(self._labels or ()):
                labels = self._labels  # a shift of the features themselves, as in affine(np.eye(d), -frame.mean())
            shift = shift.ordered(labels)
            labels = _labels.most_telling(labels, shift.labels())
        image = self._image("A", matrix.ordered(self._labels).values, shift.values, labels)
        shift.require_float_mean(image.covariance.diagonal())
        return image

    def marginal(self, features: Any) -> Normal | MultivariateNormal:
        """The law of some features alone, N(μ_a, Σ_aa): a `Normal` for one label or position, else a sequence of them.

        >>> MultivariateNormal([1, 2, 3], np.diag([4, 5, 6])).marginal([2, 0]).mean
        array([3., 1.])
        """
        kept = _selection.places(features, self._labels, len(self._mean))
        if not kept:
            raise ValueError("features must name at least one feature")
        if _selection.is_single(features, self._labels):
            return Normal(self._mean[kept[0]], self._covariance[kept[0], kept[0]])
        return MultivariateNormal(self._mean[kept], self._covariance[np.ix_(kept, kept)], labels=self._labels_at(kept))

    def condition(self, features: Any, values: ArrayLike | None = None) -> MultivariateNormal:
        """The law of the other features, given x_b: N(μ_a + Σ_ab Σ_bb⁻¹ (x_b - μ_b), Σ_aa - Σ_ab Σ_bb⁻¹ Σ_ba).

        Pass labels or positions and their values, or else one dictionary or series of values.

        >>> law = MultivariateNormal([1, 2], [[4, 2], [2, 2]]).condition([0], [5])
        >>> law.mean, law.covariance
        (array([4.]), array([[1.]]))
        """
        if values is None:
            if not isinstance(features, Mapping) and not hasattr(features, "iloc"):
                raise ValueError("values must be given, unless features is a dictionary or a series of them")
            pairs = list(features.items())
            features, values = [key for key, _ in pairs], [value for _, value in pairs]
        seen = _selection.places(features, self._labels, len(self._mean))
        observed = _inputs.parameter("values", values)
        if observed.shape != (len(seen),) and (observed.shape or len(seen) != 1):
            raise ValueError(f"values must have shape ({len(seen)},), one for each feature, not {observed.shape}")
        rest, k = sorted(set(range(len(self._mean))) - set(seen)), len(seen)
        if not rest:
            raise ValueError("features must leave at least one feature unobserved")
        if not seen:
            return self
        if observed.shape:
            observed = observed.ordered(self._labels_at(seen) or tuple(seen))
        # With the observed features first, the Cholesky factor holds the slopes, and a root of the Schur complement.
        joint = Whitener("covariance", self._covariance[np.ix_(seen + rest, seen + rest)])
        factor, offsets = joint.upper_factor(), np.append(observed.less(self._mean[seen]), np.zeros(len(rest)))
        with np.errstate(all="ignore"):
            mean = self._mean[rest] + joint.apply(offsets[None])[0, :k] @ factor[:k, k:]
        if not np.isfinite(mean).all():
            raise ValueError("values are too far from the mean: the conditional mean overflows")
        return MultivariateNormal(mean, factor[k:, k:].T @ factor[k:, k:], labels=self._labels_at(rest))

    def entropy(self) -> float:
        """-E[ln N(X; μ, Σ)] = ½ ln |2πe Σ|, in nats.

        >>> print(MultivariateNormal([0, 0], np.eye(2)).entropy().round(6))
        2.837877
        """
        return np.float64(len(self._mean) / 2 - self._log_peak)

    def kl_divergence(self, other: MultivariateNormal) -> float:
        """KL(self ‖ other) = ½ (tr(S⁻¹Σ) + (μ - m)ᵀ S⁻¹ (μ - m) - d + ln |S| - ln |Σ|) nats, for other = N(m, S).

        >>> print(MultivariateNormal([3, 4], np.eye(2)).kl_divergence(MultivariateNormal([0, 0], np.eye(2))))
        12.5
        """
        if not isinstance(other, MultivariateNormal):
            raise ValueError(f"other must be a MultivariateNormal, not {type(other).__name__}")
        if other._mean.shape != self._mean.shape:
            raise ValueError(f"other must have {len(self._mean)} features, not {len(other._mean)}")
        if order := _labels.matching_order("other", other._labels, self._labels):
            other = MultivariateNormal(other._mean[order], other._covariance[np.ix_(order, order)])
        with np.errstate(over="ignore"):
            gap, change = self._mean - other._mean, self._covariance - other._covariance
        return divergence(gap, change, self._whitener, other._whitener)

    def ellipse(self, mass: float) -> Array:
        """A closed curve, (200, 2), round that share of the mass: μ + r L (cos t, sin t), r = mass_radius(mass, 2).

        >>> law = MultivariateNormal([0, 0], [[4, 2], [2, 2]])
        >>> (law.mahalanobis_squared(law.ellipse(0.95)[:3]) ** 0.5).round(3)
        array([2.448, 2.448, 2.448])
        """
        if len(self._mean) != 2:
            raise ValueError(f"an ellipse needs d = 2 dimensions, not {len(self._mean)}: project the law first")
        mass = _inputs.number("mass", mass)
        if not 0 <= mass < 1:
            raise ValueError(f"mass must be a share between 0 and 1, and below 1, not {mass:g}")
        angles = np.linspace(0, 2 * np.pi, _ELLIPSE_POINTS) % (2 * np.pi)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        return self._mean + self._whitener.colour(mass_radius(mass, 2) * circle)

    def __repr__(self) -> str:
        labels = "" if self._labels is None else f", labels={self._labels!r}"
        return f"MultivariateNormal(mean={self._mean!r}, covariance={self._covariance!r}{labels})"

    def _beside_mean(self, x: ArrayLike) -> tuple[Array, Array]:
        return _inputs.points("x", x, len(self._mean), self._labels).beside(self._mean)

    def _labels_at(self, places: list[int]) -> Labels:
        return None if self._labels is None else tuple(self._labels[place] for place in places)

    def _to_log_density(self, distances: Array, _: Array) -> None:
        distances *= -0.5
        distances += self._log_peak

    def _to_density(self, distances: Array, block: Array) -> None:
        self._to_log_density(distances, block)
        np.exp(distances, out=distances)

    def _image(self, name: str, A: Array, b: Array | float, labels: Labels) -> MultivariateNormal:
        factor = self._whitener.factor
        try:
            with np.errstate(all="ignore"):
                covariance = A @ self._covariance @ A.T
                image = MultivariateNormal(A @ self._mean + b, covariance / 2 + covariance.T / 2, labels=labels)
                # Cancellation in AΣAᵀ can hide dependent rows of A; in (AL)(AL)ᵀ it cannot.
                root = A * factor if self._whitener.diagonal else A @ factor.T
                Whitener("covariance", root @ root.T)
        except ValueError as error:
            raise ValueError(f"{name} must map onto independent, non-zero directions: the new {error}") from None
        return image


def mass_radius(mass: ArrayLike, d: int) -> Values:
    """The Mahalanobis radius r that holds that share of the mass in d dimensions: P(χ²_d ≤ r²) = mass.

    >>> mass_radius([0.5, 0.95, 0.99], 2).round(3)
    array([1.177, 2.448, 3.035])
    """
    mass, d = _inputs.parameter("mass", mass).values, _inputs.whole_number("d", d, least=1)
    outside = (mass < 0) | (mass > 1)
    if outside.any():
        raise ValueError(f"mass must be a share between 0 and 1, not {mass[outside][0]:g}")
    if d == 2:
        with np.errstate(divide="ignore"):
            return np.sqrt(-2 * np.log1p(-mass))
    from scipy import special

    if d == 1:  # r² can underflow where r does not
        return math.sqrt(2) * special.erfinv(mass)
    return np.sqrt(2 * special.gammaincinv(d / 2, mass))
