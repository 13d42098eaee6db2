"""Trying a claim at a point, with rising precision."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product

from flint import arb, fmpq

from derive import terms as t
from derive.evaluate.arithmetic.budget import Care, meter
from derive.evaluate.arithmetic.failures import Imprecise, NoValue, Rejected
from derive.evaluate.arithmetic.matrices import dims_of, entries, unit
from derive.evaluate.arithmetic.values import magnitude
from derive.evaluate.points.environment import Code, Environment
from derive.evaluate.points.point import Point
from derive.evaluate.trials.comparison import Agreement, Tie, Trial, compare, compiled_side
from derive.evaluate.trials.constraints import is_met, satisfy
from derive.evaluate.trials.survey import Survey

USUAL = (Care(224, 32), Care(1100, 48))
PERSISTENT = (*USUAL, Care(6000, 48))
DEEP = (Care(2200, 64),)
CONSTANT = (Care(320, 32), Care(1500, 100), Care(6000, 110))
_MODERATE = 100


def _centred(term: t.Term) -> t.Term:
    return t.Num(term.value) if isinstance(term, t.Rounded) else term.map(_centred)


class Tester:
    def __init__(self, claim: t.Claim) -> None:
        self.claim = claim
        self.survey = Survey(claim.relation, *claim.assumptions)
        self.ties_count = False  # set once the sides are known to differ at generic points
        self.rounded = self.survey.has(t.Rounded)

    @cached_property
    def _sides(self) -> tuple[Code, Code]:
        return compiled_side(self.claim.relation.left), compiled_side(self.claim.relation.right)

    def settle(self, point: Point, steps: int) -> Point:
        """A point like this one that meets the assumptions."""
        if not self.claim.assumptions:
            return point
        with meter.allow(steps, USUAL[0]):
            return satisfy(point, self.claim.assumptions, self.survey.sizes)

    def try_unsettled(self, point: Point, steps: int) -> Trial:
        """Try a point exactly as it is, if it happens to meet the assumptions."""
        with meter.allow(steps, USUAL[0]):
            if not all(is_met(assumption, point) for assumption in self.claim.assumptions):
                raise Rejected("an assumption fails")
        return self.try_at(point, steps, USUAL[:1])

    def try_at(self, point: Point, steps: int, ladder: Sequence[Care] = USUAL) -> Trial:
        limit = meter.spent + steps
        for care in ladder[:-1]:
            try:
                return self._once(point, limit - meter.spent, care)
            except Imprecise:
                continue
        try:
            return self._once(point, limit - meter.spent, ladder[-1])
        except Tie:
            if self.ties_count and (touch := self._touch(point, steps)):
                return touch
            raise

    def _touch(self, point: Point, steps: int) -> Trial | None:
        """Sides that agree to some 1,800 digits at a moderate point, and plainly differ right beside it, are equal."""
        if not all(abs(x) <= _MODERATE for value in point.values.values() for x in entries(value)):
            return None
        before, env, care = meter.approximations, Environment(point), PERSISTENT[-1]
        with suppress(Tie):
            return self._once(point, steps, care)
        with meter.allow(steps, care):
            left, right = (side(env) for side in self._sides)
            if not all(abs(gap) < arb(2) ** (200 - care.precision) for gap in entries(left - right)):
                return None
        reals = [place for place in point.values if not place.slot.variable.domain.integer]
        for place, sign in product(reals[:4] if meter.approximations == before else [], (1, -1)):
            nudged = point.values[place] + unit(dims_of(point.values[place]), 0) * fmpq(sign, 2**20)
            with suppress(NoValue):
                beside = self._once(self.settle(point.with_values({place: nudged}), steps), steps, USUAL[0]).point
                if all(magnitude(beside.value(other) - value) < 1e-3 for other, value in point.values.items()):
                    return Trial(Agreement.FAILS, point, left, right, USUAL[0])
        return None

    def _once(self, point: Point, steps: int, care: Care) -> Trial:
        relation, env = self.claim.relation, Environment(point)
        with meter.allow(steps, care):
            before = meter.approximations
            left, right = (side(env) for side in self._sides)
            bits = (20, 24) if meter.approximations > before else (60, 120)
            try:
                return Trial(compare(relation.op, left, right, *bits), point, left, right, care)
            except Imprecise:
                if not self.rounded:
                    raise
            # The balls overlap. That is agreement if the rounding alone makes them wide.
            for side in (relation.left, relation.right):
                value = compiled_side(_centred(side))(env)
                compare("=", value, value, *bits)
            if relation.op not in ("=", "<=", ">="):
                raise Imprecise
            return Trial(Agreement.AGREES, point, left, right, care)

    def replay(self, trial: Trial, steps: int) -> Trial:
        """The same values in a fresh point, more carefully. Only what the claim uses is drawn again."""
        point = trial.point.with_values({})
        with meter.allow(steps, USUAL[0]):
            for assumption in self.claim.assumptions:
                is_met(assumption, point)
        return self.try_at(point, steps, [Care(2 * trial.care.precision, trial.care.accuracy + 8)])
