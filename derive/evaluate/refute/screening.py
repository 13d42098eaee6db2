"""A first look at one generic point, cheap enough for hundreds of variants of a relation.

The points depend on names and not on the claim, so the variants share them, and with them all that is memoised.
"""

from __future__ import annotations

from functools import lru_cache

from derive import terms as t
from derive.evaluate.arithmetic.budget import Care, meter
from derive.evaluate.arithmetic.failures import Imprecise, Inconclusive, NoValue, OutOfRange, Rejected, Undefined
from derive.evaluate.arithmetic.values import Value
from derive.evaluate.points.draws import Mood, Style
from derive.evaluate.points.environment import Environment
from derive.evaluate.points.point import Point
from derive.evaluate.trials.comparison import Agreement, compare, compiled_side
from derive.evaluate.trials.constraints import satisfy
from derive.evaluate.trials.plans import staircase
from derive.evaluate.trials.survey import Survey

_CARE = Care(128, 20)
_STEPS = 40_000
_LARGEST_MEMO = 2000
_MOODS = (Mood.MIXED, Mood.POSITIVE, Mood.FRACTIONS, Mood.ABOVE_ONE, Mood.NEGATIVE)
Wishes = tuple[tuple[t.Var, tuple[int, int]], ...]


def screen(claim: t.Claim) -> bool | None:
    """True if the claim looks to hold, False if it fails, and None if a glance can't tell."""
    try:
        with meter.lock:
            return _screen(claim)
    except RecursionError:  # the term is nested too deeply
        return None


def _screen(claim: t.Claim) -> bool | None:
    relation, survey = claim.relation, Survey(claim.relation, *claim.assumptions)
    # An inequality, or a relation with cases or indices, holds at one point by mere chance too often.
    needed, agreed, strays = 1 if relation.op == "=" and not _is_chancy(survey) else 3, 0, 0
    for turn in range(len(_MOODS)):
        env = _environment(turn, _wishes(survey, turn), claim.assumptions)
        if env is None:
            if turn >= 2:
                break
            continue
        sides = [_side(side, _Shared(env)) for side in (relation.left, relation.right)]
        strays += any(isinstance(side, OutOfRange) for side in sides)
        if any(isinstance(side, Undefined | Rejected | OutOfRange | Imprecise) for side in sides):
            continue
        if any(isinstance(side, Inconclusive) for side in sides):
            break
        try:
            with meter.allow(_STEPS, _CARE):
                result = compare(relation.op, sides[0], sides[1], 10, 12)
        except Imprecise:
            return True if survey.has(t.Rounded) else None
        except Inconclusive:
            break
        if result is not Agreement.AGREES:
            return False
        agreed += 1
        if agreed == needed or not survey.variables:
            return True
    return True if agreed else False if strays == len(_MOODS) else None


def _is_chancy(survey: Survey) -> bool:
    return any(variable.domain.integer and variable not in survey.sizes for variable in survey.variables)


def _wishes(survey: Survey, turn: int) -> Wishes:
    least = 2 + min(max(survey.offset - 1, 0), 6)
    order = survey.tall_order[:: -1 if turn == 2 else 1]
    steps = staircase(order, least + (len(order) == 1))  # at 2, both N - 1 and N / 2 are 1
    sizes = [(size, (low, high + 2 * bool(size.over))) for size, (low, high) in steps.items()]
    return (*sizes, *[(index, (1 + (rank + turn + 1) % 2,) * 2) for rank, index in enumerate(survey.indices)])


@lru_cache(maxsize=64)
def _environment(turn: int, wishes: Wishes, assumptions: tuple[t.Relation, ...]) -> Environment | None:
    try:
        with meter.allow(_STEPS // 5, _CARE):
            point = Point(f"screen {turn}", Style(_MOODS[turn]), dict(wishes))
            return Environment(satisfy(point, assumptions, [variable for variable, _ in wishes]))
    except NoValue:
        return None


class _Shared:
    """A env as a key, by its identity."""

    def __init__(self, env: Environment) -> None:
        self.env = env

    def __hash__(self) -> int:
        return id(self.env)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Shared) and other.env is self.env


@lru_cache(maxsize=128)
def _side(side: t.Term, shared: _Shared) -> Value:
    """Its value, or what kept it from having one."""
    if len(shared.env.memo) > _LARGEST_MEMO:
        shared.env.memo.clear()
    try:
        with meter.allow(_STEPS, _CARE):
            return compiled_side(side)(shared.env)
    except NoValue as error:
        return error.with_traceback(None)
