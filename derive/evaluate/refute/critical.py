"""Points that chance would never hit: where a case switches, or where the sides of an inequality meet."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, pairwise
from math import inf

from flint import fmpq

from derive import terms as t
from derive.evaluate.analysis.landmarks import find_landmarks
from derive.evaluate.analysis.laws import Lebesgue
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import NoValue
from derive.evaluate.arithmetic.functions import absolute
from derive.evaluate.arithmetic.matrices import dims_of, identity, unit, zeros
from derive.evaluate.arithmetic.polynomials import Variate
from derive.evaluate.arithmetic.values import Q0, Q1, Value, new_tag, rational_near
from derive.evaluate.points.environment import Environment, compiled
from derive.evaluate.points.point import Place, Point
from derive.evaluate.trials.tester import USUAL, Tester

_STEPS = 8000
_MOST_PLACES, _MOST_TIES, _MOST_VALUES = 3, 5, 16


def critical_points(tester: Tester, point: Point) -> Iterator[Point]:
    """The point with a value made zero or equal to another, or moved to, beside or between the landmarks."""
    places = [place for place in point.values if not place.slot.variable.domain.integer][:_MOST_VALUES]
    nothing = {place: zeros(dims_of(point.values[place])) for place in places}
    for place in places[:_MOST_TIES]:
        yield point.with_values({place: nothing[place]})
    yield point.with_values(nothing)
    for place in places[:_MOST_PLACES]:
        yield from (point.with_values({place: matrix}) for matrix in _plain_matrices(dims_of(point.values[place])))
    members = [place for place in point.values if place.indices and not dims_of(point.values[place])]
    for level in (Q0, Q1) if members else ():
        yield point.with_values(dict.fromkeys(members, level))
    alike = [(a, b) for a, b in combinations(places, 2) if dims_of(point.values[a]) == dims_of(point.values[b])]
    for first, second in alike[:_MOST_TIES]:
        yield point.with_values({second: point.values[first]})
    yield point.with_values({second: point.values[first] for first, second in reversed(alike)})
    scalars = [place for place, value in point.values.items() if type(value) is fmpq and not place.indices]
    for place in [p for p in scalars if p.outcome is None and p.slot.variable not in tester.survey.sizes][
        :_MOST_PLACES
    ]:
        values: list[fmpq] = []
        with suppress(NoValue), meter.allow(_STEPS, USUAL[0]):
            values = _critical_values(tester.claim.relation, point, place)
        for value in values[:_MOST_VALUES]:
            yield point.with_values({place: value})


def _plain_matrices(dims: tuple[int, ...]) -> list[Value]:
    """The identity and its negative, a nilpotent matrix, and a quarter turn."""
    if not dims or dims[0] != dims[1] or dims[0] < 2:
        return []
    return [identity(dims[0]), -identity(dims[0]), unit(dims, 1), unit(dims, 1) - unit(dims, dims[0])]


def _critical_values(relation: t.Relation, point: Point, place: Place) -> list[fmpq]:
    variate, env = Variate(new_tag(), Lebesgue()), Environment(point)
    env[place.slot] = variate.poly
    forms: list[Value] = [compiled(side)(env) for side in (relation.left, relation.right)]
    if relation.op != "=" and not relation.left.shape:
        forms = [absolute(forms[0] - forms[1])]
    whole = place.slot.variable.domain.integer
    marks = find_landmarks(forms, variate, -inf, inf, whole)
    breaks = sorted({rational_near(x, 24) for x in marks.breaks})
    between = [(a + b) / 2 for a, b in pairwise(breaks)]
    beyond = [end + side * (1 + abs(end)) / 8 for end, side in zip(breaks[:1] + breaks[-1:], (-1, 1), strict=False)]
    values = breaks + between + beyond + [centre for centre, _ in marks.bumps]
    return list(dict.fromkeys([fmpq(x.round()) for x in values] if whole else values))
