"""Evidence where nothing was guessed: every name is declared, or there is none."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from derive.context.facts import FactSource
from derive.context.links import Link
from derive.diagnose.answers import Answer, Support
from derive.diagnose.loose_equals import looseness_of
from derive.diagnose.trials import (
    MOST_EXCUSED,
    Diagnosis,
    Result,
    Trials,
    alarm,
    answer_from,
    holds_if,
    unread_answer,
    unread_words,
)
from derive.elaborate.readings import excused
from derive.elaborate.recipes import Reading, Unread
from derive.evaluate import screen
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.errors import Reason
from derive.forms.queries import find, has
from derive.judgement import judge_claim
from derive.verdicts import ALARMS, Evidence, Verdict

# Where one of these makes a closed relation hold, it is plainly what the author meant.
_PLAINLY_MEANT = frozenset({Choice.ROUNDED, Choice.LISTS_ARE_COLUMNS, Choice.COLUMN_IS_BINOMIAL})


def is_claim(link: Link, reading: Reading) -> bool:
    """Unless it is claimed, `x = 2` or `x > 0` sets a condition, and `1 = 0` ends a proof by contradiction."""
    if link.sign == r"\propto" or reading.tentative:
        return False
    if Choice.FINITE_SUMS in reading.choices and not all(found.low for found in find(f.Integral, *link.sides())):
        return False  # the value of ∮ ds hangs on a path that it does not show
    relation = reading.claim.relation
    written = zip(link.sides(), relation.children, strict=True)
    bare = [not side.children and not has(form, f.Div, f.Add, f.Mul, f.Pow) for form, side in written]
    constraint = bool(relation.free) and not all(side.free for side in relation.children) and not link.display
    sets_value = link.opens and (constraint or (link.names_value and bare[0]))
    return link.claimed or (link.role.can_be_false and not all(bare) and not sets_value)


def judge(trials: Trials, reading: Reading, others: Iterator[Reading | Unread]) -> Diagnosis:
    link, judgement = trials.link, judge_claim(reading.claim)
    if judgement.verdict not in ALARMS:
        trials.add(reading, Result.HOLDS if judgement.holds else Result.UNDECIDED, judgement)
        return Diagnosis(answer_from(link, reading, judgement))
    trials.add(reading, Result.FAILS, judgement)
    if reading.unnamed_sizes and link.scope.sizes:
        return Diagnosis(
            Answer(Verdict.UNCHECKED, Reason.UNKNOWN_SHAPES, "an I or a 1 may have any size: give it a subscript")
        )
    rivals = [other for other in others if isinstance(other, Reading)]
    for other in chain(rivals, *(excused(link, failed) for failed in (reading, *rivals[:MOST_EXCUSED]))):
        if found := _other_reading(trials, other):
            return Diagnosis(found)
    if looseness := looseness_of(link, reading):
        return Diagnosis(Answer(Verdict.UNCHECKED, Reason.AMBIGUOUS, looseness))
    evidence = Evidence.DECLARED if reading.claim.relation.free or reading.facts else Evidence.CLOSED
    has_value = judgement.verdict is not Verdict.ILL_FORMED
    found = alarm(answer_from(link, reading, judgement), evidence, has_value)
    # Numbers too may be counted on a clock, or in thousands.
    unread = unread_words(link, reading) if evidence is Evidence.CLOSED and not link.claimed else []
    if scene := next((fact for fact in unread if fact.property.sets_scene), None):
        found = replace(found, needs=Support.NEIGHBOUR_HOLDS, instead=unread_answer(scene))
    return Diagnosis(found, reading)


def _other_reading(trials: Trials, other: Reading) -> Answer | None:
    link = trials.link
    if screen(other.claim) is False or not (judgement := judge_claim(other.claim)).holds:
        trials.add(other, Result.FAILS)
        return None
    if link.scope.admits(FactSource.USE) and other.choices <= _PLAINLY_MEANT:
        trials.add(other, Result.HOLDS)
        return answer_from(
            link, other, replace(judgement, verdict=Verdict.TESTED) if Choice.ROUNDED in other.choices else judgement
        )
    trials.add_excuse(other)
    return Answer(Verdict.UNCHECKED, Reason.AMBIGUOUS, holds_if(other.choices))
