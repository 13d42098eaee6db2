"""Evidence from the other links of its chain that a failing link was meant as an identity."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from derive import terms as t
from derive.context.clauses import Cue
from derive.context.facts import Gap
from derive.context.links import Link
from derive.diagnose import unchecked
from derive.diagnose.answers import Support
from derive.diagnose.grounds import failure, may_alarm, self_contained_failures, with_positive_names
from derive.diagnose.trials import Diagnosis, Result, Trials, unread_words
from derive.elaborate.readings import read
from derive.elaborate.recipes import Mode, Reading
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.queries import end_in_one_constant, find, free_names, has, variables_of
from derive.judgement import seems_to_hold
from derive.verdicts import Evidence

_MANY_NAMES, _MOST_NAMES = 3, 7
_MOST_BYPASSED = 3  # readings
_LONG_ROW = 20  # words, in a row that may have gained or lost a name by its slip


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    if link.sign != "=" or trials.first(Result.SELDOM_FAILS):
        return None
    for reading in [found for found in trials.failed if may_alarm(link, found)][:_MOST_BYPASSED]:
        if _is_bypassed(link, reading) and (found := failure(link, reading, Evidence.CHAIN)):
            return Diagnosis(found, with_positive_names(link, reading))
    for reading in self_contained_failures(trials):
        is_plain = _is_plain_step(link, reading) and not _holds_by_a_total(reading)
        if is_plain and (found := failure(link, reading, Evidence.CHAIN)):
            # One unknown may be solved for, but nobody solves for three in the middle of a chain.
            # Nor for two, where the chain works out a name by its definitions.
            is_worked_out = isinstance(link.head, f.Call | f.Symbol) and bool(reading.definitions)
            if link.opens or len(reading.claim.variables) < _MANY_NAMES - is_worked_out:
                found = replace(found, needs=Support.NEIGHBOUR_HOLDS, instead=unchecked.answer(trials))
            return Diagnosis(found, with_positive_names(link, reading))
    return None


def _is_bypassed(link: Link, reading: Reading) -> bool:
    """The side after its right side equals its left, so the one between is wrong, unless it only names their value."""
    left, right = link.sides()
    if link.after is None or link.after == left or reading.recipe.mode is not Mode.IDENTITY or link.annotated:
        return False
    if len(reading.lonely_names) > (len(link.right) >= _LONG_ROW) or not variables_of(right):
        return False
    if any(fact.subject and fact.property.gap is Gap.PROPERTY for fact in unread_words(link, reading)):
        return False  # "for odd n", the side between may equal them too
    with suppress(ReadingError):
        return seems_to_hold(read(link, reading.recipe, reading, link.after).claim)
    return False


def _is_plain_step(link: Link, reading: Reading) -> bool:
    """A link of a chain between the same numbers, of which the text has said nothing that it could lean on."""
    if link.stands_alone or not link.display or reading.lonely_names or reading.recipe.mode is not Mode.IDENTITY:
        return False
    left, right = link.sides()
    if end_in_one_constant(left, right):
        return False
    if len({conventions.IMAGINARY_UNITS.isdisjoint(free_names(side)) for side in (left, right)}) > 1:
        return False  # the real part may go without saying
    if any(isinstance(total.body, f.Symbol) for total in find(f.Sum, left)) and not has(right, f.Sum):
        return False  # weights may add up to 1
    names = reading.claim.variables
    if any(name.over for name in names) and len({total.low for total in find(f.Sum, left, right)}) > 1:
        return False  # a first member is split off, and may be known to be 0 or 1
    if reading.has(t.Call, t.Expect, t.Covariance) or reading.choices - {Choice.IMAGINARY}:
        return False
    if any(name.dims or (name.over and Cue.WORKING not in link.cues) for name in names):
        return False  # of vectors and of data, much is said in words
    return all(side.free for side in reading.claim.relation.children)


def _holds_by_a_total(reading: Reading) -> bool:
    """It holds if one name is the sum of two others, or if two add up to 1. Words say such things: "the total mass".

    Not if that sum is written, as in `x (a + b) = x`: then a factor was lost.
    """
    relation = reading.claim.relation
    names = [name for name in reading.claim.variables if not name.over]
    written = [part.free for part in relation.walk() if _is_sum_of_names(part)]
    for one, other in combinations(names, 2) if len(names) <= _MOST_NAMES else ():
        totals = [{whole: t.add(one, other)} for whole in names if whole not in (one, other)]
        for values in (*totals, {one: t.sub(t.ONE, other)}) if {one, other} not in written else ():
            sides = (t.substitute(side, values) for side in relation.children)
            if seems_to_hold(t.Claim(t.Relation("=", *sides))):
                return True
    return False


def _is_sum_of_names(term: t.Term) -> bool:
    return isinstance(term, t.Add) and all(isinstance(part, t.Var) for part in term.children)
