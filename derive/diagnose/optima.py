"""A relation such as `\arg\\min_w … = answer`. Neither judge knows an optimiser, so it is worked out first."""

from __future__ import annotations

from dataclasses import replace

from derive import terms as t
from derive.context.links import Link
from derive.diagnose.answers import Answer
from derive.diagnose.trials import Result, Trials, alarm, answer_from
from derive.elaborate.readings import read, readings
from derive.elaborate.recipes import Reading
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.queries import find, has
from derive.judgement import judge_claim
from derive.verdicts import Evidence, Verdict


def answer(trials: Trials) -> Answer | None:
    """Only where nothing was guessed can it be wrong: notes often leave a constraint to the words around it."""
    link = trials.link
    if not (reading := _reading(link)):
        return None
    from derive.derivation.closed_forms import derived_value  # it loads the rules and NumPy, which few links need
    from derive.derivation.ranges import with_ranges

    relation, assumptions = with_ranges(reading.claim.relation, reading.claim.assumptions)
    optimum, stated = sorted(relation.children, key=lambda side: not isinstance(side, t.Optimum))
    try:
        value, proviso = derived_value(optimum, assumptions)
        claim = t.Claim(
            t.Relation("=", *((value, stated) if optimum is relation.children[0] else (stated, value))), assumptions
        )
    except (ValueError, t.ShapeError):
        return None
    if proviso and any(found.within not in (None, f.Interval()) for found in find(f.Optimum, *link.sides())):
        return None  # the author has set bounds, and the optimum may lie on one
    judgement = judge_claim(claim)
    conditions = (*judgement.conditions, *filter(None, [proviso.replace("$", "").removeprefix("This is ").rstrip(".")]))
    choices = reading.choices - {Choice.OPTIMA} if reading.firm else reading.choices
    found = answer_from(link, replace(reading, claim=claim, choices=choices), replace(judgement, conditions=conditions))
    if judgement.holds:
        trials.add(reading, Result.HOLDS, judgement)
        return found
    if judgement.verdict is Verdict.REFUTED and reading.firm and not proviso:
        trials.add(reading, Result.FAILS, judgement)
        return alarm(found, Evidence.DECLARED)
    return None


def _reading(link: Link) -> Reading | None:
    """If one side is an optimiser, and the other a formula that is said to be its value."""
    try:
        optimum, stated = sorted(link.sides(), key=lambda side: not isinstance(side, f.Optimum))
        if link.sign != "=" or not isinstance(optimum, f.Optimum) or has(stated, f.Optimum):
            return None
        if not (link.role.can_be_false or link.claimed) or (link.names_value and not link.claimed):
            return None
        first = next(readings(link), None)
        reading = first and read(link, first.recipe.choosing(Choice.OPTIMA))
    except ReadingError:
        return None
    return reading if reading and reading.has(t.Optimum) and not reading.has(t.Call) else None
