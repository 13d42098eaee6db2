"""A random smooth function, to stand for one that the author leaves unknown."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from operator import mul

from flint import fmpq

from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.functions import reciprocal
from derive.evaluate.arithmetic.values import Q1, Value, bounded
from derive.evaluate.points.rng import Rng


@lru_cache(maxsize=4096)
def unknown_function(label: str, inputs: int, positive: bool) -> Callable[[list[Value]], Value]:
    """A rational function with no real pole: a cubic with a Hessian of full rank, plus a bump.

    The bump keeps every derivative from vanishing. A positive one takes values on both sides of 1.
    """
    rng = Rng(label)

    def coefficients(count: int) -> list[fmpq]:
        return [fmpq(rng.sign() * rng.between(5, 40), 31) for _ in range(count)]

    forms = [(coefficients(1)[0], coefficients(inputs)) for _ in range(3)]
    curvatures, (cubic, bump) = coefficients(inputs), coefficients(2)
    least, damping = fmpq(rng.between(2, 12), 37), fmpq(1, rng.pick((3, 11, 47)))
    cubic, curvatures = cubic / 8, [c / 2 for c in curvatures]

    def function(xs: list[Value]) -> Value:
        meter.spend(20 + 8 * inputs)
        u, v, w = [sum(map(mul, slopes, xs), offset) for offset, slopes in forms]
        value = sum(map(mul, map(mul, curvatures, xs), xs), u + cubic * u * v * w) + bump * reciprocal(Q1 + w * w)
        return bounded(least + damping * value * value if positive else value)  # nested calls cube the digits

    return function
