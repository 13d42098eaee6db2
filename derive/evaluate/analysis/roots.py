"""Zeros of a function of one real variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise

from flint import arb, fmpq, fmpq_poly

from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Imprecise, Rejected, Undefined
from derive.evaluate.arithmetic.values import Q0, Value, ball, is_zero, rational_near

Function = Callable[[Value], Value]


def polynomial_roots(polynomial: fmpq_poly) -> list[tuple[Value, fmpq]]:
    """Each root's real part, exact if it is rational, and its distance from the real line."""
    if polynomial.degree() < 1:
        return []
    if polynomial.degree() == 1:
        return [(-polynomial[0] / polynomial[1], Q0)]
    meter.spend(40 * polynomial.degree() ** 2)
    rational = [root for root, _ in polynomial.roots()]
    others = [root for root, _ in polynomial.complex_roots() if not any(root.contains(arb(r)) for r in rational)]
    return [(root, Q0) for root in rational] + [
        (root.real, rational_near(root.imag, 4)) for root in others if not root.imag < 0
    ]


def grid(low: fmpq | None, high: fmpq | None, count: int) -> list[fmpq]:
    """About `count` points on each unbounded side, or twice that between two bounds."""
    edge = fmpq(1, 10**9)
    if low is not None and high is not None:
        shares = [edge, *(fmpq(2 * k + 1, 4 * count + 2) for k in range(2 * count + 1)), 1 - edge]
        return [low + (high - low) * share for share in shares]
    ratio = 1 + fmpq(11, count + 1)
    steps = [edge, fmpq(1, 997), *(ratio**k for k in range(-count // 4, 2 * count // 3)), fmpq(10**4), 1 / edge]
    origin = low if low is not None else high if high is not None else Q0
    below = [origin - step for step in reversed(steps)] if low is None else []
    return below + ([origin + step for step in steps] if high is None else [])


def _signed(function: Function, x: Value) -> arb | None:
    """The value, if its sign is certain."""
    try:
        value = ball(function(x))
    except (Undefined, Imprecise, Rejected):
        return None
    return value if value > 0 or value < 0 else None


def brackets(function: Function, points: list[fmpq]) -> Iterator[tuple[fmpq, fmpq]]:
    """Neighbours between which the sign changes."""
    signed = [(x, value > 0) for x in points if (value := _signed(function, arb(x))) is not None]
    return ((left, right) for (left, before), (right, after) in pairwise(signed) if before != after)


def enclose(function: Function, left: fmpq, right: fmpq, bits: int) -> Value:
    """Where the sign changes: a simple rational, or a ball. By false position in the Illinois form, with bisection."""
    ends: list[list[Value]] = [[x, _signed(function, arb(x))] for x in (left, right)]
    width, last = (abs(left) + abs(right)) / fmpq(2) ** bits, None
    for step in range(2 * bits):
        (a, at_a), (b, at_b) = ends
        if b - a <= width:
            break
        share = rational_near((at_a / (at_a - at_b)).mid(), bits + 8) if step > 3 and step % 4 else fmpq(1, 2)
        x = min(max(rational_near(arb(a + (b - a) * share), bits + 16), a + width / 4), b - width / 4)
        value = _signed(function, arb(x))
        if value is None:
            ends = [[x - width / 2, None], [x + width / 2, None]]
            break
        side = int((value > 0) != (at_a > 0))
        if side == last:
            ends[1 - side][1] /= 2
        ends[side], last = [x, value], side
    (a, _), (b, _) = ends
    guess = Fraction(int(a.p), int(a.q)).limit_denominator(2 ** (bits // 3))
    simple = fmpq(guess.numerator, guess.denominator)
    return simple if a <= simple <= b and _vanishes(function, simple) else arb((a + b) / 2, (b - a) / 2)


def _vanishes(function: Function, x: fmpq) -> bool:
    try:
        return is_zero(function(x))
    except (Undefined, Imprecise, Rejected):
        return False
