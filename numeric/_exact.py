"""Sums and products together with their rounding errors (Knuth's and Dekker's error-free transformations)."""

from __future__ import annotations

from numeric._types import Array


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def two_product(a: Array, b: Array) -> tuple[Array, Array]:
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _halves(a: Array) -> tuple[Array, Array]:
    stretched = a * (2.0**27 + 1)
    high = stretched - (stretched - a)
    return high, a - high
