"""Whether a reading that was guessed holds, and whether that confirms the relation or only excuses it."""

from __future__ import annotations

from derive import prove
from derive.context.facts import Bearing, Force
from derive.context.links import Link
from derive.diagnose.answers import Answer
from derive.diagnose.convenience import convenience_of
from derive.diagnose.grounds import NEARLY_EVERYWHERE
from derive.diagnose.trials import Result, Trials, alarm, answer_from
from derive.elaborate.recipes import Mode, Reading
from derive.evaluate import Effort, Obstacle, Outcome, Status, screen, search
from derive.forms.choices import Choice
from derive.judgement import judge_claim
from derive.terms import Call, Cases, Integral, Limit
from derive.verdicts import Evidence, Verdict


def attempt(trials: Trials, reading: Reading) -> Answer | None:
    """The link's answer, if this reading settles it."""
    link = trials.link
    if _is_other_problem(link, reading):
        return None
    plainest = not trials.made and not reading.recipe.choices and _has_closed_integral(reading)
    look = screen(reading.claim)
    if look is False and not plainest:
        trials.add(reading, Result.FAILS)
        return None
    outcome = search(reading.claim, Effort.LIGHT if look else Effort.QUICK)
    if outcome.status is Status.HOLDS and not look:
        outcome = search(reading.claim, Effort.LIGHT)
    if outcome.status is Status.DIVERGES and plainest and link.role.can_be_false:
        trials.add(reading, Result.FAILS)
        return alarm(
            answer_from(link, reading, judge_claim(reading.claim, None, outcome)), Evidence.CLOSED, has_value=False
        )
    if outcome.status not in (Status.HOLDS, Status.UNDECIDED):
        seldom = outcome.status is Status.FAILS and outcome.failed_share < NEARLY_EVERYWHERE
        trials.add(reading, Result.SELDOM_FAILS if seldom else Result.FAILS)
        return None
    judgement = judge_claim(reading.claim, _effort(reading, outcome), outcome)
    if judgement.verdict is Verdict.TESTED and _fails_in_a_corner(reading):
        trials.add(reading, Result.SELDOM_FAILS)
        return None
    if not judgement.holds:
        is_undefined = outcome.obstacle is Obstacle.UNDEFINED
        if not is_undefined or not trials.failed:
            trials.add(reading, Result.UNDECIDED, judgement)
        if is_undefined:
            trials.add(reading, Result.FAILS)
        return None
    if convenience := convenience_of(trials, reading, judgement.verdict is Verdict.PROVED):
        trials.add_excuse(reading, convenience)
        return None
    trials.add(reading, Result.HOLDS)
    found = answer_from(link, reading, judgement)
    # A definition that is recalled rightly holds. A claim that is made twice may be false twice.
    recalls = link.role.can_be_false or not link.stands_alone
    claims = (
        fact for fact in reading.facts if not (recalls and fact in reading.definitions and fact.property.stipulated)
    )
    if link.repeats(claims, reading.recipe.choices):
        return Answer(Verdict.DEFINITION, "it repeats an earlier statement", uses=found.uses)
    return found


def _fails_in_a_corner(reading: Reading) -> bool:
    """A false equation fails almost anywhere, unless it has cases. E[X] E[X³] ≥ 0 also passes a light search."""
    has_corners = reading.claim.relation.op != "=" or reading.has(Cases)
    return has_corners and search(reading.claim, Effort.FULL).status is Status.FAILS


def _is_other_problem(link: Link, reading: Reading) -> bool:
    """It solves a problem of its own, so the answer that its name had in another section says nothing of it."""
    old = (found.subject for found in reading.definitions if found.force < Force.CURRENT)
    return link.scope.has_premise(Bearing.TO_SOLVE) and link.sides()[0] in old


def _has_closed_integral(reading: Reading) -> bool:
    """Whether such an integral converges does not hang on any guess."""
    integrals = [part for part in reading.claim.relation.walk() if isinstance(part, Integral)]
    return bool(integrals) and not any(part.free or any(isinstance(p, Call) for p in part.walk()) for part in integrals)


def _effort(reading: Reading, outcome: Outcome) -> prove.Effort | None:
    if reading.excuses or reading.choices & {Choice.FINITE_SUMS, Choice.ROUNDED}:
        return None  # a proof for finite sums is not yet one for the integrals, nor is agreement in a few digits
    if reading.recipe.mode is Mode.GIVEN and outcome.status is not Status.HOLDS and reading.claim.assumptions[1:]:
        return None  # no point has met all the statements that we gathered, and anything follows from a contradiction
    return (
        prove.Effort.FULL
        if outcome.status is Status.HOLDS and reading.has(Integral, Limit) and not reading.has(Call)
        else prove.Effort.QUICK
    )
