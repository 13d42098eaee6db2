"""A random smooth function, to stand for one that the author leaves unknown."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from flint import fmpq

from derive.evaluate.budget import meter
from derive.evaluate.dice import Dice
from derive.evaluate.functions import reciprocal
from derive.evaluate.values import Q0, Value


@lru_cache(maxsize=4096)
def unknown_function(label: str, inputs: int, positive: bool) -> Callable[[list[Value]], Value]:
    """A rational function with no real pole: a cubic with a Hessian of full rank, plus a bump.

    The bump keeps every derivative from vanishing. A positive one takes values on both sides of 1.
    """
    dice = Dice(label)

    def coefficients(count: int) -> list[fmpq]:
        return [fmpq(dice.sign() * dice.between(5, 40), 31) for _ in range(count)]

    forms = [(coefficients(1)[0], coefficients(inputs)) for _ in range(3)]
    curvatures, (cubic, bump) = coefficients(inputs), coefficients(2)
    least, damping = fmpq(dice.between(2, 12), 37), fmpq(1, dice.pick((3, 11, 47)))

    def function(xs: list[Value]) -> Value:
        meter.spend(20 + 8 * inputs)
        u, v, w = (sum([a * x for a, x in zip(slopes, xs, strict=True)], offset) for offset, slopes in forms)
        value = u + bump * reciprocal(1 + w * w) + cubic * u * v * w * fmpq(1, 8)
        value = value + sum([c * x * x for c, x in zip(curvatures, xs, strict=True)], Q0) * fmpq(1, 2)
        return least + damping * value * value if positive else value

    return function
