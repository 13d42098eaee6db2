"""MAP and Bayesian estimates under conjugate priors."""

from __future__ import annotations

import copy
import math
from typing import TYPE_CHECKING

import numpy as np

from numeric import _inputs, _labels
from numeric._correlation import symmetric
from numeric._data import read
from numeric._multivariate import MultivariateNormal
from numeric._normal import Normal
from numeric._scatter import Scatter, exponent_of, merge, summarise
from numeric._types import Array, Labels, Values
from numeric._whitening import Whitener

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def posterior_of_mean(prior: Normal, x: ArrayLike, variance: float) -> Normal:
    """The law of an unknown mean, after samples x of known variance σ². Its mean is the MAP estimate.

    From the prior N(μ₀, σ₀²): 1/σₙ² = 1/σ₀² + n/σ², and μₙ = σₙ² (μ₀/σ₀² + n x̄/σ²).

    >>> posterior_of_mean(Normal(0, 1), [3, 4, 5], variance=1)
    Normal(mean=3.0, variance=0.25)
    """
    _require_normal("prior", prior)
    variance = _inputs.positive("variance", variance)
    given = read("x", x)
    if given.shape[1:] not in ((), (1,)):
        raise ValueError(f"x must have shape (n,) or (n, 1), samples of one feature, not {given.shape}")
    rows = given.as_column()
    if not rows.shape[0]:
        return prior
    sample_mean, noise = summarise(rows, diagonal=True).mean[0], variance / rows.shape[0]
    # Only ratios of at most 1 are formed, so that a very vague or very sharp prior cannot overflow.
    least = np.minimum(prior.variance, noise)
    on_prior, on_data = least / prior.variance, least / noise
    total = on_prior + on_data
    given.require_float_mean(np.min(least / total))
    return prior._with_parameters(on_prior / total * prior.mean + on_data / total * sample_mean, least / total)


def predictive(posterior: Normal, variance: float) -> Normal:
    """The law of the next sample: ∫ N(x; μ, σ²) N(μ; μₙ, σₙ²) dμ = N(x; μₙ, σₙ² + σ²).

    >>> predictive(Normal(3, 0.25), variance=1)
    Normal(mean=3.0, variance=1.25)
    """
    _require_normal("posterior", posterior)
    return posterior._with_parameters(posterior.mean, posterior.variance + _inputs.positive("variance", variance))


class NormalInverseWishart:
    """The conjugate prior of a mean and covariance together: Σ ~ InverseWishart(Ψ, ν), and μ | Σ ~ N(m, Σ/κ).

    The arguments are m, κ > 0, Ψ and ν > d - 1, in that order. Labelled features are matched by their labels.

    >>> prior = NormalInverseWishart(mean=[0, 0], strength=1, scale=np.eye(2), dof=4)
    >>> prior.update([[1, 2], [2, 4]]).mean
    array([1., 2.])
    """

    def __init__(self, mean: ArrayLike, strength: float, scale: ArrayLike, dof: float) -> None:
        centre, strength = _inputs.vector("mean", mean), _inputs.positive("strength", strength)
        d, dof = centre.shape[0], _inputs.number("dof", dof)
        if dof <= d - 1:
            raise ValueError(f"dof must be greater than d - 1 = {d - 1}, not {dof:g}")
        scale, self._labels = symmetric("scale", scale, centre)
        self._assign(centre.values, np.zeros(d), strength, scale, dof)
        centre.require_float_mean(self._modal_covariance().diagonal())

    def _assign(self, mean: Array, residual: Array, strength: float, scale: Array, dof: float) -> None:
        self._mean, self._residual, self._strength, self._scale, self._dof = mean, residual, strength, scale, dof
        self._whitener = Whitener("scale", scale)

    @property
    def labels(self) -> Labels:
        """The labels of the features, from the prior or else from the first labelled update; None if it has none."""
        return self._labels

    @property
    def mean(self) -> Array:
        """m, of shape (d,)."""
        return _inputs.read_only(self._mean)

    @property
    def strength(self) -> float:
        """κ, the number of samples that m is worth."""
        return self._strength

    @property
    def scale(self) -> Array:
        """Ψ, of shape (d, d)."""
        return _inputs.read_only(self._scale)

    @property
    def dof(self) -> float:
        """ν, the degrees of freedom."""
        return self._dof

    def update(self, X: ArrayLike) -> NormalInverseWishart:
        """The posterior after the rows of X, whose mean is x̄ and scatter S. The prior is left as it was.

        κ' = κ + n, ν' = ν + n, m' = (κm + n x̄) / κ', and Ψ' = Ψ + S + (x̄ - m)(x̄ - m)ᵀ κn / κ'.

        >>> NormalInverseWishart([0], 2, [[1]], 3).update([1, 3]).scale
        array([[7.]])
        """
        rows = _inputs.samples("X", X, len(self._mean)).ordered(self._labels)
        # This is the merge of moments, with the prior as κ samples at m.
        prior = Scatter(self._strength, self._mean, self._residual, np.zeros_like(self._scale))
        total = merge(prior, summarise(rows))
        scale = self._scale + np.ldexp(total.scaled, exponent_of(total.total_weight))
        posterior = copy.copy(self)
        posterior._assign(total.mean, total.residual, total.total_weight, scale, self._dof + rows.shape[0])
        posterior._labels = _labels.most_telling(self._labels, rows.labels())
        rows.require_float_mean(posterior._modal_covariance().diagonal())
        return posterior

    def mode(self) -> MultivariateNormal:
        """The MAP estimate, where the joint density of μ and Σ peaks: N(m, Ψ / (ν + d + 2)).

        >>> NormalInverseWishart([0], 1, [[12]], 3).mode().covariance
        array([[2.]])
        """
        return MultivariateNormal(self._mean, self._modal_covariance(), labels=self._labels)

    def predictive_logpdf(self, x: ArrayLike) -> Values:
        """The log density of the next sample, for a point (d,) or points (..., d).

        It is Student's t with ν' = ν - d + 1 degrees of freedom, centre m and shape Ψ (κ + 1) / (κ ν').

        >>> print(NormalInverseWishart([0], 1, [[0.5]], 1).predictive_logpdf([0]).round(6))  # Cauchy: -ln π
        -1.14473
        """
        d, whitener = len(self._mean), self._whitener
        points, mean = _inputs.points("x", x, d, self._labels).beside(self._mean)
        shrink = self._strength / (self._strength + 1)
        log_peak = _log_gamma_ratio((self._dof - (d - 1)) / 2, d / 2)
        log_peak += (d * math.log(shrink / math.pi) - whitener.log_determinant) / 2

        def to_log_density(distances: Array, block: Array) -> None:
            logs = np.log1p(shrink * distances)
            if np.isinf(logs).any():  # the tails are so heavy that a distance overflows long before its logarithm
                far = np.isinf(logs) & np.isfinite(block).all(axis=1)
                offsets = block[far] - mean
                size = np.abs(offsets).max(axis=1, keepdims=True)
                lengths = whitener.distances(offsets / size, np.zeros(d))
                logs[far] = np.log(shrink * lengths) + 2 * np.log(size[:, 0])
            distances[:] = log_peak - (self._dof + 1) / 2 * logs

        return whitener.distances(points, mean, to_log_density)

    def _modal_covariance(self) -> Array:
        return self._scale / (self._dof + len(self._mean) + 2)

    def __repr__(self) -> str:
        return (
            f"NormalInverseWishart(mean={self._mean!r}, strength={self._strength}, "
            f"scale={self._scale!r}, dof={self._dof})"
        )


def _require_normal(name: str, law: object) -> None:
    if not isinstance(law, Normal):
        raise ValueError(f"{name} must be a Normal, not {type(law).__name__}")


def _log_gamma_ratio(a: float, step: float) -> float:
    """ln Γ(a + step) - ln Γ(a). For large a the two nearly cancel, so Stirling's series is subtracted by terms."""
    if a < 15:
        return math.lgamma(a + step) - math.lgamma(a)
    series = sum(
        coefficient * ((a + step) ** -power - a**-power)
        for power, coefficient in ((1, 1 / 12), (3, -1 / 360), (5, 1 / 1260), (7, -1 / 1680), (9, 1 / 1188))
    )
    return (a + step - 0.5) * math.log1p(step / a) - step + step * math.log(a) + series
