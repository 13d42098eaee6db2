"""The bottom of an inequality's margin, for a claim that is cheap and has few variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import inf

from flint import arb, ctx, fmpq

from derive.evaluate.analysis.roots import grid
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import NoValue
from derive.evaluate.arithmetic.values import Value, rational_near
from derive.evaluate.compiler.algebra import exact
from derive.evaluate.points.point import Place, Point
from derive.evaluate.refute.shrinking import margin
from derive.evaluate.trials.comparison import Agreement, Trial
from derive.evaluate.trials.tester import Tester

Spot = list[float]
_MOST_SCALARS = 4
_MOVES_A_SCALAR = 45
_STEPS, _TRIAL_STEPS = 120_000, 4000
_FARTHEST = 1e30
_LARGER_INTEGER = fmpq(100)
_INTEGER_REACH = {1: 400, 2: 14, 3: 6}  # by the number of integers


class _Found(Exception):
    def __init__(self, trial: Trial) -> None:
        self.trial = trial


def deepest_failure(tester: Tester, trials: list[Trial]) -> Trial | None:
    """Go through the small integers, and slide the real scalars to where the margin is least."""
    try:
        if trials:
            first = _Valley(tester, trials[0].point, relative=False)
            first.count_up()
            if first.integers and first.reals and not tester.survey.sizes:
                larger = first.point.with_values(dict.fromkeys(first.integers, _LARGER_INTEGER))
                _Valley(tester, larger, relative=True).slide()
        for relative in (True, False):
            margins = [(gap, k) for k, trial in enumerate(trials) if (gap := margin(trial, relative)) is not None]
            for _, start in dict.fromkeys([min(margins), margins[0]] if margins else []):
                _Valley(tester, trials[start].point, relative).slide()
    except _Found as found:
        return found.trial
    return None


class _Valley:
    def __init__(self, tester: Tester, point: Point, relative: bool) -> None:
        self.tester, self.point, self.relative = tester, point, relative
        self.limit = meter.spent + _STEPS // 4
        self.values = {**point.pinned, **point.values}
        scalars = [place for place, value in self.values.items() if type(value) is fmpq]
        self.reals = [place for place in scalars if not place.slot.variable.domain.integer]
        self.integers = [place for place in scalars if place not in self.reals]

    def _margin(self, values: dict[Place, Value]) -> float:
        if meter.spent > self.limit:
            return inf
        try:
            trial = self.tester.try_unsettled(self.point.with_values(values), _TRIAL_STEPS)
        except NoValue:
            return inf
        if trial.result is not Agreement.AGREES:
            raise _Found(trial)
        gap = margin(trial, self.relative)
        return inf if gap is None else float(gap)

    def _height(self, spot: Spot) -> float:
        if max(map(abs, spot)) > _FARTHEST:
            return inf
        return self._margin({place: exact(Fraction(x)) for place, x in zip(self.reals, spot, strict=True)})

    def count_up(self) -> None:
        if not self.tester.survey.dimensions and (reach := _INTEGER_REACH.get(len(self.integers))):
            for values in product(map(fmpq, range(reach)), repeat=len(self.integers)):
                self._margin(dict(zip(self.integers, values, strict=True)))

    def slide(self) -> None:
        if not 0 < len(self.reals) <= _MOST_SCALARS:
            return
        spot = [float(self.values[place]) for place in self.reals]
        if len(spot) == 1:
            with suppress(NoValue):
                bounds = self.point.bounds(self.reals[0])
                low, high = (None if end is None else rational_near(end) for end in (bounds.low, bounds.high))
                # Far out the margin often falls for ever, which says nothing of a dip nearby.
                heights = [(self._height([float(x)]), float(x)) for x in grid(low, high, 12)]
                dips = [b for a, b, c in zip(heights, heights[1:], heights[2:], strict=False) if a[0] > b[0] < c[0]]
                spot = [min(dips)[1]] if dips else spot
        bottom = _simplex_search(self._height, spot)
        self.limit = meter.spent + _STEPS // 10
        for values in _neat_values(bottom):
            self._margin(dict(zip(self.reals, values, strict=True)))


def _simplex_search(height: Callable[[Spot], float], start: Spot) -> Spot:
    """The method of Nelder and Mead. It only compares heights, so it copes with the edges of a domain."""
    corners = [start] + [[x * 1.125 or 0.125 if j == k else x for j, x in enumerate(start)] for k in range(len(start))]
    simplex = [(height(corner), corner) for corner in corners]

    def between(first: Spot, second: Spot, share: float) -> tuple[float, Spot]:
        spot = [a + share * (b - a) for a, b in zip(first, second, strict=True)]
        return height(spot), spot

    for _ in range(_MOVES_A_SCALAR * len(start) - 20):
        *kept, worst = sorted(simplex)
        centre = [sum(column) / len(kept) for column in zip(*[spot for _, spot in kept], strict=True)]
        new = between(centre, worst[1], -1)
        if new[0] < kept[0][0]:
            new = min(new, between(centre, worst[1], -2))
        elif new[0] >= kept[-1][0]:
            new = between(centre, worst[1], -0.5 if new[0] < worst[0] else 0.5)
        if new[0] < worst[0]:
            simplex = [*kept, new]
        else:
            simplex = [kept[0]] + [between(kept[0][1], spot, 0.5) for _, spot in (*kept[1:], worst)]
    return min(simplex)[1]


def _neat_values(spot: Spot) -> Iterator[list[Value]]:
    """The sides of a strict inequality may only touch, at a simple fraction or a well-known constant."""
    for denominator in (1, 12, 1000):
        yield [exact(Fraction(x).limit_denominator(denominator)) for x in spot]
    if len(spot) == 1:
        with ctx.workprec(13_000):
            constants = [arb.const_e(), 1 / arb.const_e(), arb.pi(), arb.pi() / 2, arb.pi() / 4, arb.const_log2()]
            constants += [arb(2).sqrt(), arb(3).sqrt(), arb(0.5).sqrt()]
        yield from ([constant] for constant in constants if abs(constant - spot[0]) < 1e-3)
