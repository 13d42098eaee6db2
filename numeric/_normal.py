"""The univariate normal distribution."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from numeric import _inputs, _intervals
from numeric._blocks import BLOCK, elementwise
from numeric._data import NEGLIGIBLE, Data, read
from numeric._divergence import univariate_divergence
from numeric._moments import divisor
from numeric._scatter import summarise
from numeric._types import Array, Seed, Values

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

LOG_TWO_PI = math.log(2 * math.pi)


class Normal:
    """The density N(x; μ, σ²) = exp(-(x - μ)² / 2σ²) / √(2πσ²). The spread is the variance, not σ.

    The parameters and the arguments of every method broadcast together. Where they have labels, these must agree.

    >>> Normal(0, [1, 4]).pdf(0).round(4)
    array([0.3989, 0.1995])
    """

    def __init__(self, mean: ArrayLike, variance: ArrayLike) -> None:
        centre, spread = _inputs.parameter("mean", mean), _inputs.parameter("variance", variance)
        _inputs.common_axes(centre, spread)
        self._parameters = centre, spread
        self._mean, self._variance = centre.values, spread.values
        if (self._variance <= 0).any():
            raise ValueError(f"variance must be positive, not {self._variance.min():g}")
        centre.require_float_mean(self._variance)
        self._gain = math.sqrt(0.5) / np.sqrt(self._variance)
        self._log_peak = -(LOG_TWO_PI + np.log(self._variance)) / 2

    @classmethod
    def fit(cls, x: ArrayLike, ddof: float = 0) -> Normal:
        """The maximum-likelihood law: μ = Σ xᵢ / n and σ² = Σ (xᵢ - μ)² / (n - ddof).

        >>> Normal.fit([2, 3, 7, 8])
        Normal(mean=5.0, variance=6.5)
        """
        rows = _inputs.samples("x", x, features=1)
        count = divisor("x", rows.shape[0], ddof)
        scatter = summarise(rows, diagonal=True)
        variance = scatter.per(count)[0]
        if variance <= 0:
            cause = "has too few samples" if rows.shape[0] == 1 else "is constant"
            raise ValueError(f"x {cause}: its variance is 0, and must be positive")
        rows.require_float_mean(variance)
        return cls(scatter.mean[0], variance)

    @property
    def mean(self) -> Values:
        """μ."""
        return _inputs.read_only(self._mean)[()]

    @property
    def variance(self) -> Values:
        """σ²."""
        return _inputs.read_only(self._variance)[()]

    def pdf(self, x: ArrayLike) -> Values:
        """exp(-(x - μ)² / 2σ²) / √(2πσ²).

        >>> Normal(0, 1).pdf([1, np.inf, np.nan]).round(4)
        array([0.242, 0.   ,   nan])
        """
        return elementwise(_density, *self._beside_mean(x=x), self._gain, self._log_peak)

    def logpdf(self, x: ArrayLike) -> Values:
        """-(x - μ)² / 2σ² - ½ ln(2πσ²).

        >>> print(Normal(0, 1).logpdf(100).round(4))
        -5000.9189
        """
        return elementwise(_log_density, *self._beside_mean(x=x), self._gain, self._log_peak)

    def cdf(self, x: ArrayLike) -> Values:
        """P(X ≤ x) = Φ((x - μ) / σ).

        >>> Normal(3, 4).cdf([3, 5]).round(4)
        array([0.5   , 0.8413])
        """
        return self._integrate(_intervals.cdf, x=x)

    def probability(self, a: ArrayLike, b: ArrayLike) -> Values:
        """P(a ≤ X ≤ b), the integral of the density, to full precision in the tails and over narrow intervals.

        >>> print(f"{Normal(0, 1).probability(10, 11):.6e}")
        7.619662e-24
        """
        return self._integrate(_intervals.probability, a=a, b=b)

    def log_probability(self, a: ArrayLike, b: ArrayLike) -> Values:
        """ln P(a ≤ X ≤ b), even where the probability underflows or rounds to 1.

        >>> print(Normal(0, 1).log_probability(40, 41).round(6))
        -804.608442
        """
        return self._integrate(_intervals.log_probability, a=a, b=b)

    def entropy(self) -> Values:
        """½ ln(2πeσ²), in nats.

        >>> print(Normal(0, 1).entropy().round(6))
        1.418939
        """
        return (0.5 - self._log_peak + np.zeros_like(self._mean))[()]

    def kl_divergence(self, other: Normal) -> Values:
        """KL(self ‖ other) = ½ (σ²/v + (μ - m)²/v - 1 + ln v - ln σ²) nats, for other = N(m, v).

        >>> print(Normal(3, 1).kl_divergence(Normal(0, 1)))
        4.5
        """
        if not isinstance(other, Normal):
            raise ValueError(f"other must be a Normal, not {type(other).__name__}")
        _inputs.common_axes(*self._parameters, *other._parameters)
        return univariate_divergence(self._mean - other._mean, self._variance, other._variance)[()]

    def sample(self, n: int, rng: Seed = None) -> Array:
        """n draws μ + σz with z standard normal, along a new first axis. `rng` is a NumPy Generator or a seed.

        >>> Normal(0, 1).sample(5, rng=0).shape
        (5,)
        """
        shape = (_inputs.whole_number("n", n), *np.broadcast(self._mean, self._variance).shape)
        return _inputs.generator(rng).normal(self._mean, np.sqrt(self._variance), shape)

    def __repr__(self) -> str:
        return f"Normal(mean={self.mean}, variance={self.variance})"

    def _with_parameters(self, mean: ArrayLike, variance: ArrayLike) -> Normal:
        """A law that is computed from this one, entry by entry, and so has its labels."""
        law, axes = Normal(mean, variance), _inputs.common_axes(*self._parameters)
        centre, spread = (replace(data, axes=axes[len(axes) - len(data.shape) :]) for data in law._parameters)
        law._parameters = centre, spread
        return law

    def _beside_mean(self, **given: ArrayLike) -> list[Array]:
        """The arguments and then the mean. If there are wide integers among them, all are moved to the mean 0."""
        arguments = [read(name, value) for name, value in given.items()]
        _inputs.common_axes(*arguments, *self._parameters)
        if all(data.remainder is None for data in arguments):
            return [*(data.values for data in arguments), self._mean]
        offsets = [data.less(self._mean) for data in arguments]
        if len(arguments) == 2:
            _require_same_width(arguments, offsets)
        return [*offsets, np.zeros(())]

    def _integrate(self, kernel: Callable[..., None], **limits: ArrayLike) -> Values:
        # These kernels hold a few dozen temporaries, so their blocks are smaller.
        return elementwise(kernel, *self._beside_mean(**limits), self._variance, block=BLOCK // 4)


def _require_same_width(ends: list[Data], offsets: list[Array]) -> None:
    """Over 2⁵³ from the mean, the offsets are rounded too, which a narrow interval would show."""
    a, b = ends
    with np.errstate(invalid="ignore"):
        width = b.less(a.values.astype(np.float64)) - (0 if a.remainder is None else a.remainder)
        if (np.abs(offsets[1] - offsets[0] - width) > NEGLIGIBLE * np.abs(width)).any():
            raise ValueError("a and b hold integers beyond 2**53 that are too close together for float64")


def _log_density(x: Array, mean: Array, gain: Array, log_peak: Array, out: Array) -> None:
    np.subtract(x, mean, out=out)
    out *= gain
    np.square(out, out=out)
    np.subtract(log_peak, out, out=out)


def _density(x: Array, mean: Array, gain: Array, log_peak: Array, out: Array) -> None:
    _log_density(x, mean, gain, log_peak, out)
    np.exp(out, out=out)
