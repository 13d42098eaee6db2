"""The univariate normal distribution."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from numeric import _inputs, _intervals
from numeric._blocks import BLOCK, elementwise
from numeric._inputs import Array, Seed, Values
from numeric._moments import divisor
from numeric._scatter import summarise

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

LOG_TWO_PI = math.log(2 * math.pi)


class Normal:
    """The density N(x; μ, σ²) = exp(-(x - μ)² / 2σ²) / √(2πσ²). The spread is the variance, not σ.

    The parameters and the arguments of every method broadcast together.

    >>> Normal(0, [1, 4]).pdf(0).round(4)
    array([0.3989, 0.1995])
    """

    def __init__(self, mean: ArrayLike, variance: ArrayLike) -> None:
        self._mean, self._variance = _inputs.parameter("mean", mean), _inputs.parameter("variance", variance)
        self._shape = _inputs.common_shape(mean=self._mean, variance=self._variance)
        if (self._variance <= 0).any():
            raise ValueError(f"variance must be positive, not {self._variance.min():g}")
        self._gain = math.sqrt(0.5) / np.sqrt(self._variance)
        self._log_peak = -(LOG_TWO_PI + np.log(self._variance)) / 2

    @classmethod
    def fit(cls, x: ArrayLike, ddof: float = 0) -> Normal:
        """The maximum-likelihood law: μ = Σ xᵢ / n and σ² = Σ (xᵢ - μ)² / (n - ddof).

        >>> Normal.fit([2, 3, 7, 8])
        Normal(mean=5.0, variance=6.5)
        """
        x = _inputs.samples("x", x, features=1)
        count = divisor("x", len(x), ddof)
        scatter = summarise("x", x, diagonal=True)
        variance = scatter.per(count)[0]
        if variance <= 0:
            cause = "has too few samples" if len(x) == 1 else "is constant"
            raise ValueError(f"x {cause}: its variance is 0, and must be positive")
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
        return elementwise(_density, *self._arguments(x=x), self._mean, self._gain, self._log_peak)

    def logpdf(self, x: ArrayLike) -> Values:
        """-(x - μ)² / 2σ² - ½ ln(2πσ²).

        >>> print(Normal(0, 1).logpdf(100).round(4))
        -5000.9189
        """
        return elementwise(_log_density, *self._arguments(x=x), self._mean, self._gain, self._log_peak)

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

    def sample(self, n: int, rng: Seed = None) -> Array:
        """n draws μ + σz with z standard normal, along a new first axis. `rng` is a NumPy Generator or a seed.

        >>> Normal(0, 1).sample(5, rng=0).shape
        (5,)
        """
        shape = (_inputs.whole_number("n", n), *self._shape)
        return _inputs.generator(rng).normal(self._mean, np.sqrt(self._variance), shape)

    def __repr__(self) -> str:
        return f"Normal(mean={self.mean}, variance={self.variance})"

    def _arguments(self, **given: ArrayLike) -> list[Array]:
        arrays = {name: _inputs.real(name, value) for name, value in given.items()}
        _inputs.common_shape(**arrays, mean=self._mean, variance=self._variance)
        return list(arrays.values())

    def _integrate(self, kernel: Callable[..., None], **limits: ArrayLike) -> Values:
        # These kernels hold a few dozen temporaries, so their blocks are smaller.
        return elementwise(kernel, *self._arguments(**limits), self._mean, self._variance, block=BLOCK // 4)


def _log_density(x: Array, mean: Array, gain: Array, log_peak: Array, out: Array) -> None:
    np.subtract(x, mean, out=out)
    out *= gain
    np.square(out, out=out)
    np.subtract(log_peak, out, out=out)


def _density(x: Array, mean: Array, gain: Array, log_peak: Array, out: Array) -> None:
    _log_density(x, mean, gain, log_peak, out)
    np.exp(out, out=out)
