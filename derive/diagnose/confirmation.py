"""Whether a reading that was guessed holds, and whether that confirms the relation or only excuses it."""

from __future__ import annotations

import math
from dataclasses import replace

from derive import prove
from derive.context import facts
from derive.context.facts import Bearing, FactSource, Force
from derive.context.links import Link
from derive.diagnose import near
from derive.diagnose.answers import Answer
from derive.diagnose.grounds import NEARLY_EVERYWHERE
from derive.diagnose.trials import Result, Trials, alarm, answer_from
from derive.elaborate.numbers import figure_of
from derive.elaborate.readings import EVIDENCED
from derive.elaborate.recipes import Mode, Reading, value_names
from derive.evaluate import Effort, Obstacle, Outcome, Status, screen, search
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import find, has, is_plain, variables_of
from derive.judgement import judge_claim
from derive.terms import ZERO, Call, Claim, Derivative, Integral, Limit, Relation
from derive.terms.polynomials import degree
from derive.verdicts import Evidence, Verdict

# Each of these makes many a common mistake true: with f a factor, f(x + y) = f(x) + f(y).
_CONVENIENT = frozenset({Choice.OTHER_CALLS, Choice.D_IS_A_NUMBER, Choice.RAISED_INDICES})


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
    if not judgement.holds:
        is_undefined = outcome.obstacle is Obstacle.UNDEFINED
        if not is_undefined or not trials.failed:
            trials.add(reading, Result.UNDECIDED, judgement)
        if is_undefined:
            trials.add(reading, Result.FAILS)
        return None
    if _is_convenient(trials, reading):
        trials.add(reading, Result.EXCUSES)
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
    return (
        prove.Effort.FULL
        if outcome.status is Status.HOLDS and reading.has(Integral, Limit) and not reading.has(Call)
        else prove.Effort.QUICK
    )


def _is_convenient(trials: Trials, reading: Reading) -> bool:
    """It holds, but a wrong line would hold for the same reason."""
    link = trials.link
    premise = reading.recipe.premise if reading.recipe.mode is Mode.BACKWARD else None
    if reading.excuses or reading.choices & _CONVENIENT or (premise and not premise.property.settles):
        return True
    left, right = (find(f.Symbol, side) for side in link.sides(reading.recipe.choices))
    in_laws = find(
        f.Symbol,
        *(law for fact in reading.facts if isinstance(fact.property, facts.Random) for law in fact.property.forms),
    )
    if any(name in right and (name in left or name in in_laws) for name in map(_pinned, reading.facts)):
        return True  # an example's value, in a line that is about any value
    if link.names_value and reading.lonely_names and link.sides()[0] in map(_pinned, reading.facts):
        return True  # a formula for a name that was 0 in one case, where its other names drop out
    if reading.recipe.mode is Mode.BACKWARD and (_has_rival_optimum(reading) or _curves_wrongly(reading)):
        return True
    if _loses_derivative(link, reading) or _blurs_distinction(link, reading) or _sums_what_varies(link, reading):
        return True
    if not link.role.can_be_false and sum(found.force < Force.CURRENT for found in reading.definitions) > 1:
        return True  # a new definition comes to the old one only with the values of the old one's section
    leans = any(fact.source is FactSource.TEXT for fact in reading.definitions) or reading.recipe.mode is Mode.GIVEN
    rereads = bool(reading.choices - EVIDENCED - {Choice.FINITE_SUMS, Choice.IMAGINARY})
    governed = all(
        fact.force is Force.GOVERNS for fact in reading.facts if isinstance(fact.property, facts.Equals | facts.Holds)
    )
    follows = reading.recipe.mode is Mode.FORWARD and not link.scope.has_premise(Bearing.ROW_ABOVE)
    return ((leans and not governed) or rereads or follows) and near.is_one_keystroke_away(trials, reading)


def _has_rival_optimum(reading: Reading) -> bool:
    """The slope of a cubic is also zero at its maximum, where the text may claim its minimum."""
    slope = reading.premise and reading.premise.left
    return isinstance(slope, Derivative) and 1 < degree(slope, slope.children[1].free) < math.inf


def _curves_wrongly(reading: Reading) -> bool:
    """The text seeks a maximum of what is convex, or a minimum of what is concave."""
    slope, premise = reading.premise and reading.premise.left, reading.recipe.premise
    if not isinstance(slope, Derivative) or slope.shape or not premise or premise.property.is_maximum is None:
        return False
    curvature = Derivative(slope, slope.children[1])
    wrong = Relation(">" if premise.property.is_maximum else "<", curvature, ZERO)
    return search(Claim(wrong, reading.claim.assumptions), Effort.QUICK).status is Status.HOLDS


def _loses_derivative(link: Link, reading: Reading) -> bool:
    """By an earlier line, what is differentiated lacks the variable. Then any sign or factor before it would pass."""
    if f.ZERO in link.sides() or all(fact.source is not FactSource.TEXT for fact in reading.definitions):
        return False
    derivatives = (part for part in reading.claim.relation.walk() if isinstance(part, Derivative))
    return any(value_names(part.children[0]).isdisjoint(value_names(part.children[1])) for part in derivatives)


def _blurs_distinction(link: Link, reading: Reading) -> bool:
    """Its very point is lost on our reading: d against ∂, or a limit that passes under an integral."""
    left, right = link.sides(reading.recipe.choices)
    if isinstance(left, f.Derivative) and right == replace(left, partial=not left.partial):
        return not reading.definitions
    is_moved = Choice.FINITE_SUMS in reading.choices and _limits_outside(left) != _limits_outside(right)
    return is_moved and any(has(total, f.Limit) for kind in (f.Integral, f.Sum) for total in find(kind, left, right))


def _sums_what_varies(link: Link, reading: Reading) -> bool:
    """After "each point has its own weight w", a w that one side sums and the other does not is no common factor."""
    varying = {fact.subject for fact in link.scope.of_kind(facts.Varies) if fact.force >= Force.CURRENT}
    inside = [
        {name for total in find(f.Binder, side) for name in find(f.Symbol, total.body) if name != total.variable}
        for side in (link.sides(reading.recipe.choices) if varying and not reading.definitions else ())
    ]
    return bool(inside) and any(is_plain(name) and name in varying for name in inside[0] ^ inside[1])


def _limits_outside(side: Form) -> int:
    return sum(has(limit, f.Integral, f.Sum) for limit in find(f.Limit, side))


def _pinned(fact: facts.Fact) -> Form | None:
    """The name to which a fact gives a special value."""
    match fact.property, fact.subject:
        case facts.Equals(value), _ if fact.force is Force.GOVERNS and variables_of(value):
            return None  # "for a gas with V = nRT/P"
        case facts.Equals(value, special), name if special or (figure_of(value) and fact.source is FactSource.TEXT):
            return name
        case facts.Premise() | facts.Holds(), f.Relation("=", name, value) if not variables_of(value):
            return name
    return None
