"""The mass of a normal density over an interval, without cancellation. All arguments are 1-D, of one length.

Φ(b) - Φ(a) loses every digit in a tail or over a narrow interval. So with z the standard score of the end nearer the
mean, the mass is written exp(-z²/2) · rest. The exponent is taken in twice the working precision, since exp magnifies
its rounding error by z²; the rest is of moderate size.
"""

from __future__ import annotations

import math
from functools import cache

import numpy as np

from numeric._exact import two_product, two_sum
from numeric._types import Array

_ROOT_HALF = math.sqrt(0.5)
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


def cdf(x: Array, mean: Array, variance: Array, out: Array) -> None:
    from scipy.special import ndtr

    z = (x - mean) / np.sqrt(variance)
    ndtr(z, out=out)
    far = z < -3
    if far.any():
        out[far] = _tail(x[far], mean[far], variance[far])


def probability(a: Array, b: Array, mean: Array, variance: Array, out: Array) -> None:
    out[:] = _mass(a, b, mean, variance, log=False)


def log_probability(a: Array, b: Array, mean: Array, variance: Array, out: Array) -> None:
    out[:] = _mass(a, b, mean, variance, log=True)


def _mass(a: Array, b: Array, mean: Array, variance: Array, log: bool) -> Array:
    from scipy.special import erfcx

    if (a > b).any():
        first = (a > b).argmax()
        raise ValueError(f"a must not be greater than b, but a is {a[first]} and b is {b[first]}")
    sigma = np.sqrt(variance)
    # Reflect, so that the interval runs from `near` up to `far`, and |near| ≤ far.
    flipped = mean - a > b - mean
    near = np.where(flipped, mean - b, a - mean) / sigma
    width = (b - a) / sigma
    fall = width * (np.abs(near) + width / 2)  # bounds the change of the log density over the interval
    narrow = fall <= 1

    rest = (erfcx(near * _ROOT_HALF) - np.exp(-fall) * erfcx((near + width) * _ROOT_HALF)) / 2
    if narrow.any():
        nodes, weights = _quadrature()
        steps = width[narrow, None] * nodes
        rest[narrow] = np.exp(-steps * (near[narrow, None] + steps / 2)) @ weights / _ROOT_TWO_PI
    exponent, correction = _half_square(np.where(flipped, b, a), mean, variance)
    if log:
        log_width = np.where(width > 1e-300, np.log(width), np.log(b - a) - np.log(sigma))
        result = (np.log(rest) + np.where(narrow, log_width, 0) - correction) - exponent
    else:
        result = rest * np.where(narrow, width, 1) * (1 - correction) * np.exp(-exponent)

    central = (near < 0) & ~narrow  # a wide interval round the mean holds over a quarter of the mass
    if central.any():
        outside = sum(_tail(end[central], mean[central], variance[central]) for end in (a, b))
        result[central] = np.log1p(-outside) + 0.0 if log else 1 - outside
    result[(a == b) | (np.isposinf(near) & (a < b))] = -np.inf if log else 0
    result[np.isnan(a) | np.isnan(b)] = np.nan
    return result


def _tail(x: Array, mean: Array, variance: Array) -> Array:
    """The mass beyond x, on the side away from the mean."""
    from scipy.special import erfcx

    exponent, correction = _half_square(x, mean, variance)
    return erfcx(np.sqrt(exponent)) / 2 * (1 - correction) * np.exp(-exponent)


def _half_square(x: Array, mean: Array, variance: Array) -> tuple[Array, Array]:
    """(x - mean)² / (2 variance), and its rounding error wherever exp(-that) does not underflow."""
    shift = np.frexp(variance)[1] // 2
    twice_variance = np.ldexp(variance, 1 - 2 * shift)
    offset, offset_error = (np.ldexp(part, -shift) for part in two_sum(x, -mean))
    square, square_error = two_product(offset, offset)
    quotient = square / twice_variance
    product, product_error = two_product(quotient, twice_variance)
    remainder = (square - product) - product_error + square_error + 2 * offset * offset_error
    return quotient, np.where(quotient < 1e4, remainder / twice_variance, 0)


@cache
def _quadrature() -> tuple[Array, Array]:
    """The Gauss-Legendre rule on [0, 1]: exact to rounding where the log density changes by 1 or less."""
    nodes, weights = np.polynomial.legendre.leggauss(12)
    return (nodes + 1) / 2, weights / 2
