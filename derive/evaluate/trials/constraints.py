"""Moving a point until it meets the assumptions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from flint import arb, ctx, fmpq, fmpq_mat

from derive import terms as t
from derive.evaluate.analysis.roots import brackets, enclose, grid
from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Diverges, Imprecise, OutOfRange, Rejected, Undefined
from derive.evaluate.arithmetic.functions import SIGNS, divide, sqrt
from derive.evaluate.arithmetic.values import Q0, Q1, Value, ball, is_zero, rational_near, sign_of, times
from derive.evaluate.points.draws import Bounds, Mood, Style, draw_scalar, structured_matrices
from derive.evaluate.points.environment import Code, Environment, infinite_sign
from derive.evaluate.points.point import Place, Point
from derive.evaluate.points.rng import Rng
from derive.evaluate.trials.comparison import compiled_side

Direction = dict[Place, Value]
_DEAD_ENDS = (Rejected, Undefined, Imprecise, OutOfRange, Diverges)
_SOLVING_PRECISION = 600
_MOST_CANDIDATES, _LARGEST_GROUP = 10, 64
_REDRAWS = (None, None, Style(Mood.FRACTIONS), Style(Mood.MIXED), Style(Mood.SCALED, -2), Style(Mood.SCALED, 1))


class Unsolved(Rejected):
    def __init__(self, assumption: t.Relation) -> None:
        super().__init__(f"no values were found with {t.to_latex(assumption)}")


@lru_cache(maxsize=256)
def _compiled_gap(assumption: t.Relation) -> Code:
    return compiled_side(t.sub(assumption.left, assumption.right))


def _gaps(assumption: t.Relation, point: Point) -> list[Value]:
    meter.spend(30)
    gap = _compiled_gap(assumption)(Environment(point))
    if isinstance(gap, Diverges):
        raise gap
    return matrices.entries(gap)


def is_met(assumption: t.Relation, point: Point, solved: bool = False) -> bool:
    """An equation that we `solved` may hold only to the precision of its solution."""
    ends = infinite_sign(assumption.left), infinite_sign(assumption.right)
    if any(ends):
        return max(-1, min(1, ends[0] - ends[1])) in SIGNS[assumption.op]
    gaps = _gaps(assumption, point)
    if assumption.op == "=":
        return all(is_zero(gap) or (solved and ball(gap).contains(0) and abs(gap) < 2.0**-60) for gap in gaps)
    return any(sign_of(gap) in SIGNS[assumption.op] for gap in gaps)


def satisfy(point: Point, assumptions: Sequence[t.Relation], sizes: Sequence[t.Var]) -> Point:
    """A point like this one that meets the assumptions. Those on integers come first, since shapes follow them."""
    if not assumptions:
        return point
    ordered = sorted(assumptions, key=lambda a: (not all(v.domain.integer for v in a.free), a.op != "="))
    repair = _Repair(point, sizes)
    for count, assumption in enumerate(ordered, 1):
        try:
            met = is_met(assumption, repair.point, solved=point.style.mood.generic)
        except Undefined:
            met = False
        if not met:
            repair.mend(ordered[:count])
    return repair.point


class _Repair:
    def __init__(self, point: Point, sizes: Sequence[t.Var]) -> None:
        self.point, self.sizes = point, sizes
        self.rng = Rng(f"{point.seed} repair")
        self.used: list[Direction] = []

    def mend(self, assumptions: list[t.Relation]) -> None:
        """Meet the last assumption, and keep the others."""
        last = assumptions[-1]
        probe = self.point.with_values({})
        with suppress(Undefined):
            _gaps(last, probe)
        integers_only = all(variable.domain.integer for variable in last.free)
        movable = [place for place in probe.values if integers_only or place.slot.variable not in self.sizes]
        self.point = self.point.with_values(probe.values)
        zero = None
        for values, directions in self._proposals(assumptions, movable):
            with suppress(*_DEAD_ENDS):
                candidate = self.point.with_values(values)
                for place in values:
                    candidate.value(place)
                if all(is_met(assumption, candidate, solved=True) for assumption in assumptions):
                    if self.point.style.mood.generic and all(map(is_zero, values.values())):
                        # A v = c v is solved by v = 0, where every claim about v is empty.
                        alone = len({place.slot for place in movable}) == 1 and len(directions) > 1
                        scalar = not any(map(matrices.dims_of, values.values()))
                        zero = zero or (candidate if alone or scalar else None)
                        continue
                    self.point, self.used = candidate, self.used + directions
                    return
        if zero is None:
            raise Unsolved(last)
        self.point = zero

    def _proposals(
        self, assumptions: list[t.Relation], places: list[Place]
    ) -> Iterator[tuple[Direction, list[Direction]]]:
        last = assumptions[-1]
        equations = [assumption for assumption in assumptions[:-1] if assumption.op == "="] + [last]
        if last.op != "=" and places:
            for turn, style in enumerate(_REDRAWS):
                chosen = places if turn % 2 == 0 else [self.rng.pick(places)]
                sibling = replace(self.point, seed=f"{self.point.seed} {turn}", style=style or self.point.style)
                sibling.pinned = {place: value for place, value in sibling.pinned.items() if place not in chosen}
                with suppress(*_DEAD_ENDS):
                    yield {place: sibling.value(place) for place in chosen}, []
        if last.op == "!=":
            return
        candidates = self.rng.shuffled(list(self._candidates(places)))[:_MOST_CANDIDATES]
        for directions in candidates + [self.used + directions for directions in candidates if self.used]:
            try:
                with ctx.workprec(_SOLVING_PRECISION):
                    values = self._solve(equations, directions, self._slack(last, directions))
            except _DEAD_ENDS:
                continue
            yield values, directions
        kinds = set(map(type, last.walk()))
        if last.op == "=" and (t.Call not in kinds or t.Derivative in kinds):  # f(x) = x^2 is not about one lucky x
            for place in self.rng.shuffled(places)[:3]:
                dims = matrices.dims_of(self.point.value(place))
                for value in structured_matrices(self.rng, *dims) if dims else self._zeros(last, place):
                    yield {place: value}, []

    def _zeros(self, equation: t.Relation, place: Place) -> Iterator[Value]:
        """The values of one scalar at which an equation of any form changes sign."""

        def gap(x: Value) -> Value:
            return _gaps(equation, self.point.with_values({place: x}, checked=False))[-1]

        if not place.slot.variable.domain.integer:
            bounds = self.point.bounds(place)
            low, high = (None if end is None else rational_near(end) for end in (bounds.low, bounds.high))
            for left, right in self.rng.shuffled(list(brackets(gap, grid(low, high, 8))))[:3]:
                with ctx.workprec(_SOLVING_PRECISION):
                    root = enclose(gap, left, right, 200)
                yield root

    def _slack(self, assumption: t.Relation, directions: list[Direction]) -> Value:
        """By how much an inequality is to hold."""
        if assumption.op == "=":
            return Q0
        whole = any(place.slot.variable.domain.integer for direction in directions for place in direction)
        strict = assumption.op in ("<", ">")
        if whole:
            slack = fmpq(strict + self.rng.below(3))
        else:
            slack = draw_scalar(self.rng, self.point.style, Bounds(low=Q0, low_open=strict)) / self.rng.pick((1, 8))
        return slack if ">" in assumption.op else -slack

    def _candidates(self, places: list[Place]) -> Iterator[list[Direction]]:
        """Ways to move: one place, all the members of a family, or the scale of a whole variable."""
        groups: dict[int, list[Place]] = {}
        for place in places:
            groups.setdefault(place.slot, []).append(place)
        for group in groups.values():
            yield self._axes(self.rng.pick(group))
            if 1 < len(group) <= _LARGEST_GROUP:
                yield [axis for place in group for axis in self._axes(place)]
            if len(group) > 1 or group[0].slot.variable.dims:
                yield [{place: self.point.value(place) for place in group}]

    def _axes(self, place: Place) -> list[Direction]:
        variable, dims = place.slot.variable, matrices.dims_of(self.point.value(place))
        if not dims:
            return [{place: Q1}]
        cells = [(i, j) for i in range(dims[0]) for j in range(dims[1]) if i == j or not variable.has("diagonal")]
        if variable.has("symmetric"):
            units = [matrices.unit(dims, i * dims[1] + j) for i, j in cells if i <= j]
            return [{place: unit + unit.transpose()} for unit in units]
        return [{place: matrices.unit(dims, i * dims[1] + j)} for i, j in cells]

    def _moved(self, directions: list[Direction], steps: list[Value]) -> Direction:
        values: Direction = {}
        for direction, step in zip(directions, steps, strict=True):
            for place, change in direction.items():
                values[place] = values.get(place, self.point.value(place)) + times(step, change)
        return values

    def _solve(self, equations: list[t.Relation], directions: list[Direction], slack: Value) -> Direction:
        """The nearest solution, supposing that the equations are affine in the steps, or quadratic in a single one."""

        def residual(direction: Direction, step: int) -> list[Value]:
            point = self.point.with_values(self._moved([direction], [fmpq(step)]), checked=False)
            gaps = [gap for equation in equations for gap in _gaps(equation, point)]
            return [*gaps[:-1], gaps[-1] - slack]

        here = residual({}, 0)
        columns = [residual(direction, 1) for direction in directions]
        if any(len(column) != len(here) for column in columns):
            raise Rejected("a size changed")
        if len(directions) == 1:
            a, b, c = here[-1], columns[0][-1], residual(directions[0], 2)[-1]
            if not ball(curvature := (a + c) / 2 - b).contains(0):
                slope = b - a - curvature
                root = self.rng.sign() * sqrt(slope * slope - 4 * curvature * a)
                return self._moved(directions, [divide(root - slope, 2 * curvature)])
        rows = [[column[k] - here[k] for column in columns] for k in range(len(here))]
        kept = _independent(rows)
        if not kept:
            raise Rejected("the equation does not depend on it")
        slopes = matrices.from_rows([rows[k] for k in kept])
        targets = matrices.assemble(len(kept), 1, [-here[k] for k in kept])
        steps = slopes.transpose() * (matrices.inverse(slopes * slopes.transpose()) * targets)
        return self._moved(directions, steps.entries())


def _independent(rows: list[list[Value]]) -> list[int]:
    """The places of rows that span all of them."""
    meter.spend(len(rows) * len(rows[0]))
    if any(type(value) is arb for row in rows for value in row):
        return [k for k, row in enumerate(rows) if not all(ball(value).contains(0) for value in row)][-len(rows[0]) :]
    reduced, rank = fmpq_mat(rows).transpose().rref()
    return [next(k for k, value in enumerate(row) if value) for row in reduced.tolist()[:rank]]
