"""Moving a point: to a simpler counterexample, or towards the place where an inequality is tightest."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, fmpq, fmpq_mat

from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import NoValue
from derive.evaluate.arithmetic.values import HALF, Q0, Q1, Value, ball
from derive.evaluate.points.draws import Mood, Style
from derive.evaluate.points.point import Place, Point
from derive.evaluate.points.rng import Rng
from derive.evaluate.trials.comparison import Agreement, Trial
from derive.evaluate.trials.plans import Plan
from derive.evaluate.trials.tester import Tester

_DESCENT_STEPS = 40_000
_DESCENT_MOVES = 40
_SMALL_SIZES = ((1, 0), (1, 1), (1, 1), (2, 0), (2, 0), (1, 1), (2, 1), (2, 1), (3, 0), (2, 2), (3, 1), (4, 0))


def _complexity(value: Value) -> int:
    """The one order of "simpler"."""
    return sum(2 * (abs(x.p) + x.q - 1) + (x < 0) if type(x) is fmpq else 10**9 for x in matrices.entries(value))


def _rounded(x: Value, digits: int) -> fmpq:
    """To some significant digits; with 0 digits, to a power of ten."""
    if ball(x).contains(0):
        return Q0
    scale = fmpq(10) ** (int(float(abs(ball(x)).log_base(10).mid()) // 1) + 1 - max(digits, 1))
    return scale * (fmpq(round(float(x / scale))) if digits else 1 if x > 0 else -1)


def _simpler(value: Value) -> Iterator[Value]:
    dims = matrices.dims_of(value)
    if not dims:
        yield from (Q0, Q1, -Q1, fmpq(2), HALF)
        yield from (_rounded(value, digits) for digits in (0, 1, 2, 4))
        return
    cells = value.entries()
    if dims[0] == dims[1]:
        yield matrices.identity(dims[0])
    yield from (matrices.zeros(dims), matrices.unit(dims, 0))
    if type(value) is fmpq_mat:
        yield fmpq_mat(*dims, [x.round() for x in cells])
    yield from (fmpq_mat(*dims, [_rounded(x, digits) for x in cells]) for digits in (1, 2))
    if len(cells) <= 9:
        yield from (value - matrices.unit(dims, k) * x for k, x in enumerate(cells) if type(x) is fmpq)


def shrink(tester: Tester, plan: Plan, trial: Trial, cost: int, allowance: int) -> Trial:
    """A trial that fails in the same way, at smaller sizes and simpler values. `cost` is that of one trial."""
    steps = 3 * cost + 2000
    allowance = max(allowance, min(8 * cost, 4 * allowance))
    limit = meter.spent + allowance // 2
    for point in _small_points(plan, trial.point):
        if meter.spent + cost > limit:
            break
        with suppress(NoValue):
            if (smaller := tester.try_at(tester.settle(point, steps), steps)).result is trial.result:
                trial = smaller
                break
    limit += allowance // 2
    places = [place for place in trial.point.values if place.slot.variable not in tester.survey.dimensions]
    for place in places * 2:
        if place not in trial.point.values:
            continue
        for value in _simpler(trial.point.values[place]):
            if meter.spent + cost > limit:
                return trial
            if _complexity(value) < _complexity(trial.point.values[place]):
                with suppress(NoValue):
                    simpler = tester.try_unsettled(trial.point.with_values({place: value}), steps)
                    if simpler.result is trial.result:
                        trial = simpler
                        break
    return trial


def _small_points(plan: Plan, failing: Point) -> Iterator[Point]:
    for turn, (least, spread) in enumerate(_SMALL_SIZES if plan.survey.sizes else _SMALL_SIZES[:4]):
        yield plan.simple(100 + turn, least, spread)
    for least in (1, 2, 3, 4) if plan.survey.sizes else ():
        style = failing.style if failing.style.mood is not Mood.SIMPLE else Style(Mood.MIXED)
        yield plan.point(f"smaller {least}", style, least, turn=least)


def margin(trial: Trial, relative: bool) -> arb | None:
    """How far an inequality is from failing."""
    if not all(type(side) in (fmpq, arb) for side in (trial.left, trial.right)):
        return None
    gap = abs(ball(trial.left - trial.right))
    if not gap > 0:
        return None
    return (gap / (abs(trial.left) + abs(trial.right)) if relative else gap).mid()


def descend(tester: Tester, trials: list[Trial], relative: bool, cost: int) -> Trial | None:
    """Walk downhill from the tightest of these trials, and return a failing one if the walk finds it."""
    margins = [(gap, place) for place, trial in enumerate(trials) if (gap := margin(trial, relative)) is not None]
    if not margins:
        return None
    best, start = min(margins)
    point = trials[start].point
    places = [place for place in point.values if not place.slot.variable.domain.integer]
    rng, limit = Rng(f"{point.seed} descent {relative}"), meter.spent + _DESCENT_STEPS
    move: dict[Place, Value] = {}
    reach = HALF
    for _ in range(_DESCENT_MOVES if places else 0):
        if meter.spent + cost > limit:
            break
        move = move or _random_move(rng, point, places, reach)
        try:
            moved = point.with_values({place: point.value(place) + change for place, change in move.items()})
            trial = tester.try_unsettled(moved, 3 * cost + 2000)
        except NoValue:
            move, reach = {}, max(reach * fmpq(3, 4), fmpq(1, 512))
            continue
        if trial.result is not Agreement.AGREES:
            return trial
        gap = margin(trial, relative)
        if gap is not None and gap < best:
            best, point = gap, trial.point
            move = {place: change * fmpq(3, 2) for place, change in move.items()}
        else:
            move, reach = {}, max(reach * fmpq(7, 8), fmpq(1, 512))
    return None


def _random_move(rng: Rng, point: Point, places: list[Place], reach: fmpq) -> dict[Place, Value]:
    move = {}
    for place in places if rng.one_in(3) else [rng.pick(places)]:
        value, size = point.value(place), rng.sign() * rng.fraction(0.1, 2) * reach
        dims = matrices.dims_of(value)
        if dims:
            step = matrices.unit(dims, rng.below(dims[0] * dims[1])) * size
            move[place] = step + step.transpose() if place.slot.variable.has("symmetric") else step
        else:
            move[place] = size * (_rounded(value, 1) or Q1 if rng.one_in(2) else Q1)
    return move
