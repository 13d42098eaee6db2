"""Points that chance would never hit: where a case switches, or where the sides of an inequality meet."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from flint import fmpq

from derive import terms as t
from derive.evaluate.budget import meter
from derive.evaluate.failures import NoValue
from derive.evaluate.functions import absolute
from derive.evaluate.landmarks import find_landmarks
from derive.evaluate.laws import Lebesgue
from derive.evaluate.points import Place, Point
from derive.evaluate.polynomials import Variate
from derive.evaluate.scope import Scope, compiled
from derive.evaluate.trials import USUAL
from derive.evaluate.values import Value, new_tag, rational_near

_STEPS = 8000
_MOST_PLACES, _MOST_VALUES = 3, 16
_INFINITY = float("inf")


def critical_points(relation: t.Relation, point: Point) -> Iterator[Point]:
    """The point with one scalar moved to, beside or between the landmarks of the relation."""
    scalars = [place for place, value in point.values.items() if type(value) is fmpq and not place.indices]
    for place in [place for place in scalars if place.outcome is None][:_MOST_PLACES]:
        values: list[fmpq] = []
        with suppress(NoValue), meter.allow(_STEPS, USUAL[0]):
            values = _critical_values(relation, point, place)
        for value in values[:_MOST_VALUES]:
            yield point.with_values({place: value})


def _critical_values(relation: t.Relation, point: Point, place: Place) -> list[fmpq]:
    variate, scope = Variate(new_tag(), Lebesgue()), Scope(point)
    scope[place.slot] = variate.poly
    forms: list[Value] = [compiled(side)(scope) for side in (relation.left, relation.right)]
    if relation.op != "=" and not relation.left.shape:
        forms = [absolute(forms[0] - forms[1])]
    whole = place.slot.variable.domain.integer
    marks = find_landmarks(forms, variate, -_INFINITY, _INFINITY, whole)
    breaks = sorted({rational_near(x, 24) for x in marks.breaks})
    between = [(a + b) / 2 for a, b in pairwise(breaks)]
    beyond = [end + side * (1 + abs(end)) / 8 for end, side in zip(breaks[:1] + breaks[-1:], (-1, 1), strict=False)]
    values = breaks + between + beyond + [centre for centre, _ in marks.bumps]
    return list(dict.fromkeys([fmpq(x.round()) for x in values] if whole else values))
