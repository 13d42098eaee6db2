"""The search for a counterexample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from derive import terms as t
from derive.evaluate.arithmetic.budget import Care, meter
from derive.evaluate.arithmetic.failures import (
    Diverges,
    Exhausted,
    Imprecise,
    Inconclusive,
    NoValue,
    OutOfRange,
    Rejected,
    Undefined,
    Vanishing,
)
from derive.evaluate.outcomes import Effort, Obstacle, Outcome, Status
from derive.evaluate.points.draws import Mood, Style
from derive.evaluate.points.point import Point
from derive.evaluate.refute.critical import critical_points
from derive.evaluate.refute.display import show_point, show_sides
from derive.evaluate.refute.minimise import deepest_failure
from derive.evaluate.refute.shrinking import descend, shrink
from derive.evaluate.refute.zeros import zero_points
from derive.evaluate.trials.comparison import Agreement, Tie, Trial
from derive.evaluate.trials.constraints import Unsolved
from derive.evaluate.trials.plans import Plan
from derive.evaluate.trials.tester import CONSTANT, DEEP, PERSISTENT, USUAL, Tester

_LEAST_POINTS, _MOST_ATTEMPTS = 3, 40
_CHEAP = 600  # steps of a trial
_COSTLY = 70_000
_LARGEST_TRUSTED_SCALE = 4


class Allowance(NamedTuple):
    generic_points: int
    special_points: int  # three times as many for an inequality, or a relation with cases
    point_steps: int  # the most for one point
    phase_steps: int  # after which a phase that has its evidence ends
    shrinking_steps: int
    thorough: bool = False


_ALLOWANCES = {
    Effort.FULL: Allowance(8, 23, 1_500_000, 90_000, 40_000, thorough=True),
    Effort.LIGHT: Allowance(5, 7, 200_000, 3000, 2500),
    Effort.QUICK: Allowance(4, 0, 200_000, 3000, 0),
}


# Of the errors that kept points from counting, the first kind in this list explains an undecided search.
_TELLING_ERRORS = (Inconclusive, Diverges, OutOfRange, Unsolved, Undefined, Rejected)


def search(claim: t.Claim, effort: Effort | str = Effort.FULL) -> Outcome:
    """Look for a counterexample."""
    allowance = _ALLOWANCES[Effort(effort)]
    try:
        with meter.lock:
            return _Search(claim, allowance).outcome()
    except RecursionError:
        return Outcome(Status.UNDECIDED, detail="it is nested too deeply to evaluate", obstacle=Obstacle.TOO_COSTLY)


def _obstacle_of(error: NoValue) -> Obstacle:
    match error:
        case Rejected() | OutOfRange():
            return Obstacle.NO_POINTS
        case Imprecise():
            return Obstacle.TOO_CLOSE
        case Exhausted():
            return Obstacle.TOO_COSTLY
    return Obstacle.NO_METHOD


class _Search:
    def __init__(self, claim: t.Claim, allowance: Allowance) -> None:
        self.tester, self.allowance = Tester(claim), allowance
        self.survey, self.op = self.tester.survey, claim.relation.op
        self.plan = Plan(self.survey, claim.digest)
        self.start, self.approximations = meter.spent, meter.approximations
        self.generic: list[Trial] = []
        self.moderate: list[Trial] = []
        self.failure: Trial | None = None
        self.stray: tuple[OutOfRange, Point] | None = None
        self.unexplained: tuple[OutOfRange, Point] | None = None  # a slip only if no point is in range
        self.tied = False
        self.blind_spots = 0  # generic points that could not be judged
        self.errors: list[NoValue] = []
        self.conditions: dict[str, None] = {}
        self.cost = 0  # of a typical trial

    @property
    def spent(self) -> int:
        return meter.spent - self.start

    @property
    def approximate(self) -> bool:
        return meter.approximations > self.approximations

    @property
    def needed(self) -> int:
        """The generic points that must agree."""
        return _LEAST_POINTS if self.cost < self.allowance.phase_steps else 2

    def outcome(self) -> Outcome:
        constant = not self.survey.variables and not self.survey.has(t.Call)
        if constant:
            self._try_constant()
        else:
            self._try_generic()
            self.tester.ties_count = not self.tied and not self.tester.rounded
            if self.allowance.special_points and not self.failure and not self.stray and self._is_evaluable():
                self._try_special()
        if self.stray is None and not self.moderate and not self.failure:
            self.stray = self.unexplained
        if self.stray:
            error, point = self.stray
            sizes = {p.name: str(v) for p, v in point.values.items() if p.slot.variable in self.survey.sizes}
            return Outcome(Status.OUT_OF_RANGE, sizes, failed_share=1.0, detail=str(error))
        if self.failure:
            return self._refutation(self.failure)
        if doubt := self._doubt(1 if constant else self.needed):
            conditions = self._usual_conditions() if doubt[0] is Obstacle.UNDEFINED else tuple(self.conditions)
            return Outcome(Status.UNDECIDED, conditions=conditions, obstacle=doubt[0], detail=doubt[1])
        return Outcome(Status.HOLDS, conditions=tuple(self.conditions))

    def _usual_conditions(self) -> tuple[str, ...]:
        """Those that often failed. That σ = 0 at one point is not why E[log X] has no value."""
        counts = Counter(error.condition for error in self.errors if isinstance(error, Undefined))
        return tuple(need for need, count in counts.most_common() if need and 4 * count >= counts.total())

    def _attempt(self, point: Point, steps: int, ladder: Sequence[Care] = USUAL) -> Trial | None:
        approximations = meter.approximations
        try:
            point = self.tester.settle(point, min(steps, 3 * self.allowance.phase_steps))
            trial = self.tester.try_at(point, steps, ladder)
        except NoValue as error:
            self._note(error, point)
            return None
        if meter.approximations > approximations and abs(point.style.scale) > _LARGEST_TRUSTED_SCALE:
            self.errors.append(Inconclusive("quadrature is no ground for a verdict at such extreme values"))
            return None
        if trial.result is not Agreement.AGREES and not self.failure:
            self.failure = trial
        if point.style.mood.generic or point.style.mood is Mood.SIMPLE:
            self.moderate.append(trial)
        return trial

    def _note(self, error: NoValue, point: Point) -> None:
        self.errors.append(error.with_traceback(None))  # whose frames would hold this search, in a cycle
        if isinstance(error, Undefined) and error.condition:
            self.conditions[error.condition] = None
        elif isinstance(error, Tie):
            self.tied |= point.style.mood.generic or point.style.mood is Mood.SIMPLE
        elif isinstance(error, OutOfRange) and self._is_slip(error, point):
            self.stray = self.stray or (error, point)
        elif isinstance(error, OutOfRange) and all(isinstance(e, OutOfRange | Rejected) for e in self.errors):
            self.unexplained = self.unexplained or (error, point)
        elif not isinstance(error, OutOfRange | Rejected):
            self.unexplained = None

    def _is_slip(self, error: OutOfRange, point: Point) -> bool:
        """x_2 presumes that there are two, and a loose x_i that i is in range: neither is a mistake."""
        used = frozenset().union(*[index.free for index in error.indices])
        sizes = [value for place, value in point.values.items() if place.slot.variable in self.survey.sizes]
        roomy = all(size > max(self.survey.offset, 1) for size in sizes)
        return bool(used) and used.isdisjoint(self.survey.indices) and roomy and not self.survey.has_loose_limit

    def _try_constant(self) -> None:
        point = Point("", Style(Mood.MIXED))
        trial = self._attempt(point, self.allowance.point_steps, CONSTANT)
        self.cost = self.spent
        if trial:
            self.generic.append(trial)
            if trial.result is Agreement.AGREES and self.cost < self.allowance.phase_steps:
                self._attempt(point, 4 * self.allowance.phase_steps, CONSTANT[1:2])

    def _try_generic(self) -> None:
        allowance = self.allowance
        for turn in range(_MOST_ATTEMPTS):
            count, before = len(self.generic), meter.spent
            enough = count >= self.needed or (self.failure and turn > 1)
            if count >= allowance.generic_points or self.stray or (enough and self.spent > allowance.phase_steps):
                break
            if self.spent > (2 * allowance.point_steps if count else allowance.point_steps) or not self._is_evaluable():
                break
            steps = (
                min(allowance.point_steps, max(2 * allowance.phase_steps, 8 * self.cost))
                if count
                else allowance.point_steps
            )
            if trial := self._attempt(self.plan.generic(turn), steps, PERSISTENT):
                self.generic.append(trial)
                self.cost = self.cost or meter.spent - before
            elif isinstance(error := self.errors[-1], Inconclusive) and not isinstance(error, Exhausted | Vanishing):
                self.blind_spots += 1

    def _is_evaluable(self) -> bool:
        """False once it is plain that more points won't help."""
        if self.generic:
            return True
        kinds = Counter(map(type, self.errors))
        patience = self.allowance.generic_points
        hopeless = max(2 * kinds[Exhausted], 2 * self.blind_spots, kinds[Unsolved]) >= patience
        tired = len(self.errors) >= 4 and self.spent > 3 * self.allowance.phase_steps
        return not hopeless and not tired

    def _try_special(self) -> None:
        allowance, gentle, delicate = self.allowance, self.approximate, self.op != "=" or self.survey.rough
        if self.cost > 5 * allowance.phase_steps:
            return
        limit, steps = self.spent + allowance.phase_steps, max(allowance.phase_steps // 2, 2 * self.cost)
        starts = [trial.point for trial in self.generic[: 1 + allowance.thorough]] if delicate and not gentle else []
        critical = (point for start in starts for point in critical_points(self.tester, start))
        zeros = (point for trial in self.generic[:1] for point in zero_points(self.tester.claim.relation, trial.point))
        special = islice(
            self.plan.special(gentle, allowance.thorough), allowance.special_points * (3 if delicate else 1)
        )
        for point in chain(islice(special, 7), zeros, critical, special):
            self._attempt(point, steps)
            if self.failure or self.stray:
                return
            if self.spent > limit:
                break
        if allowance.thorough:
            self._try_harder(steps)

    def _try_harder(self, steps: int) -> None:
        if self.generic and self.cost < _COSTLY // 4:
            self._attempt(self.generic[0].point, steps, DEEP)
        cheap, tied = self.op != "=" and self.cost < _CHEAP, self.tied
        for point in self.plan.outsize() if self.op != "=" and self.cost < 8 * _CHEAP else ():
            if not self.failure:
                self._attempt(point, _COSTLY, USUAL[:1])
        self.tied = tied  # a partial sum is bound to come close to its limit
        for relative in (True, False) if self.op not in ("=", "!=") and self.cost < _COSTLY else ():
            self.failure = self.failure or descend(self.tester, self.moderate, relative, self.cost)
        if cheap and not self.failure:
            self.failure = deepest_failure(self.tester, self.moderate)

    def _refutation(self, trial: Trial) -> Outcome:
        failed = sum(other.result is not Agreement.AGREES for other in self.generic)
        candidates = [trial]
        if self.allowance.shrinking_steps and trial.point.values:
            candidates.insert(0, shrink(self.tester, self.plan, trial, self.cost, self.allowance.shrinking_steps))
        for candidate in candidates:
            with suppress(NoValue):
                cheap = self.cost < 2 * self.allowance.phase_steps
                final = self.tester.replay(candidate, self.allowance.point_steps) if cheap else candidate
                if final.result is trial.result:
                    divergences = [str(side) for side in (final.left, final.right) if isinstance(side, Diverges)]
                    return Outcome(
                        Status.DIVERGES if final.result is Agreement.DIVERGES else Status.FAILS,
                        show_point(final, self.survey),
                        *show_sides(final, self.tester.claim.is_complex),
                        tuple(self.conditions),
                        failed / max(len(self.generic), 1),
                        divergences[0] if divergences else "",
                    )
        detail = "a counterexample did not stand up to more precision"
        return Outcome(Status.UNDECIDED, detail=detail, obstacle=Obstacle.TOO_CLOSE)

    def _doubt(self, needed: int) -> tuple[Obstacle, str] | None:
        """Why the trials that agreed are not enough; nothing, if they are."""
        if self.tied:
            return Obstacle.TOO_CLOSE, "the sides are too close to tell apart"
        if self.op == "=" and self.approximate and self.survey.has_long_sum:
            return Obstacle.TOO_COSTLY, "a sum has too many terms to check its last digits"
        if len(self.generic) >= max(needed, 3 * self.blind_spots + 1):
            return None
        error = next((e for kind in _TELLING_ERRORS for e in self.errors if isinstance(e, kind)), Exhausted())
        undefined = sum(isinstance(other, Undefined) for other in self.errors)
        if isinstance(error, Undefined) or undefined > 3 * (len(self.errors) - undefined + len(self.generic)):
            return Obstacle.UNDEFINED, "a side is undefined at almost every point tried"
        return _obstacle_of(error), str(error)
