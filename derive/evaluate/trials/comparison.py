"""Comparing the two sides of a relation at one point."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from flint import arb, fmpq

from derive import terms as t
from derive.evaluate.arithmetic.budget import Care, meter
from derive.evaluate.arithmetic.failures import Diverges, Imprecise, Inconclusive
from derive.evaluate.arithmetic.functions import SIGNS
from derive.evaluate.arithmetic.matrices import dims_of, entries
from derive.evaluate.arithmetic.values import Value, ball
from derive.evaluate.points.environment import Code, Environment, compiled, infinite_sign, weight
from derive.evaluate.points.point import Point


class Agreement(Enum):
    AGREES = auto()
    FAILS = auto()
    DIVERGES = auto()


class Tie(Imprecise):
    """The sides of a strict relation can't be told apart."""


@dataclass(frozen=True)
class Infinity:
    """A side that is written as infinite."""

    sign: int


@dataclass(frozen=True)
class Trial:
    result: Agreement
    point: Point
    left: Value
    right: Value
    care: Care


@lru_cache(maxsize=1 << 8)
def compiled_side(side: t.Term) -> Code:
    """Code that gives the side's value, an `Infinity`, or the `Diverges` that it raised."""
    if sign := infinite_sign(side):
        return lambda _: Infinity(sign)
    code, cost = compiled(side), weight(side) + 10
    while isinstance(side, t.Named):
        side = side.value

    def run(env: Environment) -> Value:
        meter.spend(cost)
        try:
            return code(env)
        except Diverges as error:
            if error.term not in (None, side) or not isinstance(side, t.Binder | t.Expect):
                error.sign = 0
            return error
        except ValueError as error:
            if not _has_ragged_family(side):
                raise
            raise Inconclusive("the sizes don't fit") from error

    return run


def _has_ragged_family(term: t.Term) -> bool:
    """Members whose sizes depend on their indices pass the check of shapes, and FLINT is the first to object."""
    return any(axis.index in size.free for family in term.free for axis in family.over for size in family.dims)


def compare(op: str, left: Value, right: Value, close_bits: int, zero_bits: int) -> Agreement:
    """Sides that overlap count as equal if they agree to `close_bits` bits, or are both 0 to `zero_bits`."""
    if isinstance(left, Infinity | Diverges) or isinstance(right, Infinity | Diverges):
        return _compare_infinite(op, left, right)
    if dims_of(left) != dims_of(right):
        raise Inconclusive("the sides have different sizes")
    gap = left - right
    if type(gap) is fmpq:
        return Agreement.AGREES if (gap > 0) - (gap < 0) in SIGNS[op] else Agreement.FAILS
    gaps = entries(gap)
    for difference in gaps:
        if difference > 0 or difference < 0:
            return Agreement.AGREES if (1 if difference > 0 else -1) in SIGNS[op] else Agreement.FAILS
    if all(difference == 0 for difference in gaps):
        return Agreement.AGREES if 0 in SIGNS[op] else Agreement.FAILS
    if op in ("<=", ">=") and (gap <= 0 if op == "<=" else gap >= 0):
        return Agreement.AGREES
    scale = max(ball(value).abs_lower() for value in entries(left) + entries(right))
    tolerance = scale * arb(2) ** -close_bits if scale > 0 else arb(2) ** -zero_bits
    if not all(abs(difference) <= tolerance for difference in gaps):
        raise Imprecise
    if 0 not in SIGNS[op]:
        raise Tie
    return Agreement.AGREES


def _compare_infinite(op: str, left: Value, right: Value) -> Agreement:
    sides = (left, right)
    signs = [side.sign if isinstance(side, Infinity | Diverges) else 0 for side in sides]
    divergent = [side for side in sides if isinstance(side, Diverges)]
    written = any(isinstance(side, Infinity) for side in sides)
    holds = max(-1, min(1, signs[0] - signs[1])) in SIGNS[op]
    if len(divergent) == 2:
        raise Inconclusive("both sides diverge")
    numbers = [value for side in sides if not isinstance(side, Infinity | Diverges) for value in entries(side)]
    if not all(ball(value).is_finite() for value in numbers):
        raise Imprecise
    if not written and op == "=":
        return Agreement.DIVERGES
    if divergent and (not divergent[0].sign or (holds and not written)):
        raise Inconclusive(str(divergent[0]))
    return Agreement.AGREES if holds else Agreement.DIVERGES if divergent else Agreement.FAILS
