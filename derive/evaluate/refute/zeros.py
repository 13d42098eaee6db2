"""Points at which a base, a denominator or the argument of a root is zero. Identities that are nearly true fail there.

A zero base matters most where its exponent is 0 too, so each is also tried with its exponent at 0 and at 1.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from math import inf

from flint import fmpq

from derive import terms as t
from derive.evaluate.analysis.landmarks import find_landmarks
from derive.evaluate.analysis.laws import Lebesgue
from derive.evaluate.arithmetic.budget import Care, meter
from derive.evaluate.arithmetic.failures import NoValue
from derive.evaluate.arithmetic.functions import absolute
from derive.evaluate.arithmetic.polynomials import Variate
from derive.evaluate.arithmetic.values import Q0, Value, as_integer, new_tag
from derive.evaluate.compiler.derivatives import with_member
from derive.evaluate.points.environment import Environment, compiled, infinite_sign
from derive.evaluate.points.point import Place, Point

_STEPS = 4000
_ROUGH, _FINE = Care(224, 32), Care(13_000, 32)  # only a very fine root shows that a strict inequality touches
_MOST_SCALARS, _MOST_OPERANDS, _MOST_PLACES, _MOST_ROOTS = 6, 12, 2, 3


def zero_points(relation: t.Relation, point: Point) -> Iterator[Point]:
    """The point, with one value moved to 0, to an end of its domain, or to where an operand is zero."""
    yield from _at_ends(point)
    strict = relation.op in ("<", ">", "!=")
    found = [(operand, exponent) for operand, exponent in _operands(relation) if operand.free]
    found.sort(key=lambda pair: not pair[1].free)
    for operand, exponent in found[:_MOST_OPERANDS]:
        starts = [start for level in (t.ZERO, t.ONE) for start in _where_zero(t.sub(exponent, level), point, False)]
        for start in [*starts, point]:
            yield from _where_zero(operand, start, strict)


def _at_ends(point: Point) -> Iterator[Point]:
    scalars = [place for place, value in point.values.items() if type(value) is fmpq and not place.indices]
    for place in [place for place in scalars if place.outcome is None][:_MOST_SCALARS]:
        ends: list[Value] = []
        with suppress(NoValue), meter.allow(_STEPS, _ROUGH):
            bounds = point.bounds(place)
            ends = [end for end in (Q0, bounds.low, bounds.high) if type(end) is fmpq and bounds.admits(end)]
        yield from (point.with_values({place: end}) for end in dict.fromkeys(ends))


@lru_cache(maxsize=512)
def _operands(term: t.Term) -> tuple[tuple[t.Term, t.Term], ...]:
    """Each with its exponent. Under a binder, they are taken at the ends of its range."""
    return tuple(dict.fromkeys(_each_operand(term)))


def _each_operand(term: t.Term) -> Iterator[tuple[t.Term, t.Term]]:
    match term:
        case t.Pow(base, t.Num(value)) if value > 0 and value.denominator == 1 and isinstance(base, t.Var):
            pass  # `_at_ends` tries a plain 0
        case t.Pow(base, exponent) if not base.shape:
            yield base, exponent if exponent.free else t.ONE
        case t.Div(_, operand) | t.Apply("sqrt" | "log" | "abs" | "sign", (operand,)):
            yield operand, t.ONE
        case t.Sum() | t.Product() | t.Integral():
            variable, ends = term.variable, [end for end in (term.low, term.high) if not infinite_sign(end)]
            for pair in _operands(term.body):
                for end in ends if any(variable in part.free for part in pair) else [variable]:
                    yield t.substitute(pair[0], {variable: end}), t.substitute(pair[1], {variable: end})
            return
    for child in term.children:
        yield from _operands(child)


def _where_zero(operand: t.Term, point: Point, precisely: bool) -> Iterator[Point]:
    values = {**point.pinned, **point.values}
    places = [p for p, value in values.items() if p.slot.variable in operand.free and type(value) is fmpq]
    places.sort(key=lambda place: place.slot.variable.domain.integer)
    for place in islice((place for place in places if place.outcome is None), _MOST_PLACES):
        roots = _roots(operand, point, place, _ROUGH)
        if place.slot.variable.domain.integer:
            roots = [root for root in roots if as_integer(root) is not None]
        elif not all(type(root) is fmpq for root in roots):
            roots = _roots(operand, point, place, _FINE) if precisely else [r for r in roots if type(r) is fmpq]
        family = [other for other in values if other.slot == place.slot and other.outcome is None]
        for root in roots[:_MOST_ROOTS]:
            yield point.with_values({place: root})
            if len(family) > 1:
                yield point.with_values(dict.fromkeys(family, root))


def _roots(operand: t.Term, point: Point, place: Place, care: Care) -> list[Value]:
    variate, env = Variate(new_tag(), Lebesgue()), Environment(point.with_values({}))
    with suppress(NoValue), meter.allow(_STEPS, care):
        env[place.slot] = with_member(env[place.slot], place.indices, variate.poly) if place.indices else variate.poly
        form = absolute(compiled(operand)(env))
        return find_landmarks([form], variate, -inf, inf, whole=True).breaks
    return []
