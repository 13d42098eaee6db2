"""Evidence that a relation means nothing: its brackets, its declarations or its shapes do not fit."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from derive.context import facts
from derive.context.facts import FactSource, Force
from derive.context.links import Link
from derive.diagnose.answers import Answer
from derive.diagnose.complaints import new_sides
from derive.diagnose.trials import Diagnosis, Result, Trials, alarm
from derive.edits import factors, scripts, tiers
from derive.edits.search import WORK_IN_DOUBT, FixSearch
from derive.elaborate.readings import read
from derive.elaborate.recipes import Mode, Recipe
from derive.elaborate.unfolding import Unfolder
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.errors import BrokenRun, Flaw, ReadingError, Reason
from derive.forms.queries import has
from derive.verdicts import Evidence, Verdict

_OTHER_LAYOUTS = [
    Recipe().choosing(choice)
    for choice in (
        Choice.LISTS_ARE_COLUMNS,
        Choice.PRIMES_TRANSPOSE,
        Choice.OTHER_CALLS,
        Choice.ROW_GRADIENTS,
        Choice.TRANSPOSED_JACOBIANS,
    )
]
_MOST_LONELY = 2
_EVIDENCE = {
    Flaw.BRACKET: Evidence.MALFORMED,
    Flaw.DANGLING_SIGN: Evidence.MALFORMED,
    Flaw.UNDECLARED: Evidence.DECLARED,
    Flaw.DECLARED_SHAPES: Evidence.SHAPES,
}


def evidence(trials: Trials) -> Diagnosis | None:
    if trials.made or not trials.unread or (error := trials.unread[0].error).flaw not in _EVIDENCE:
        return None
    link = trials.link
    if _EVIDENCE[error.flaw] is Evidence.MALFORMED:
        # A bracket may close in the next inline formula, and a last + may lead to the next display.
        harmless = (
            error.side != link.left if error.flaw is Flaw.DANGLING_SIGN else error.side == link.left and not link.opens
        )
        if harmless or (not link.display and link.scope.admits(FactSource.USE)):
            return None
    return Diagnosis(
        alarm(Answer(Verdict.UNCHECKED, str(error)), _EVIDENCE[error.flaw], has_value=False), trials.unread[0]
    )


def broken_run(trials: Trials) -> Diagnosis | None:
    """The terms around its dots follow no pattern, and one keystroke gives them one by which it holds."""
    link = trials.link
    if trials.made or not trials.unread or not isinstance(trials.unread[0].error, BrokenRun):
        return None
    if not link.display or link.sign != "=" or link.names_value:
        return None
    edits = FixSearch(link, WORK_IN_DOUBT // 2, known_false=True)
    fixes = edits.find(Recipe(), None, (tiers.DOTS, tiers.POWERS))
    found = Answer(Verdict.UNCHECKED, "a term breaks the pattern of those around the dots", fixes=fixes)
    return Diagnosis(alarm(found, Evidence.PATTERN)) if fixes else None


def misfit(trials: Trials) -> Diagnosis | None:
    """Shapes that were only inferred do not fit, and one edit makes them fit and the relation hold."""
    link = trials.link
    unread = next((found for found in trials.unread if found.error.reason is Reason.UNKNOWN_SHAPES), None)
    if not unread or not link.display or link.sign != "=" or unread.recipe.mode is not Mode.IDENTITY:
        return None
    if any(found.force < Force.CURRENT for found in unread.recipe.unfolded):
        return None
    if unread.recipe.unfolded and any(reading.definitions for reading in trials.failed):
        return None  # the shapes fit under other definitions
    if _are_far_apart(link, unread.recipe):
        return None
    # The prose may have given these letters their shapes for another purpose.
    recipe = unread.recipe if unread.error.flaw else unread.recipe.choosing(Choice.OTHER_SHAPES)
    fixes = FixSearch(link, WORK_IN_DOUBT // 2, known_false=False).find(recipe, None, tiers.SHAPES)
    found = Answer(Verdict.UNCHECKED, "the shapes do not fit", str(unread.error), fixes=fixes)
    return Diagnosis(alarm(found, Evidence.SHAPES)) if fixes else None


def _are_far_apart(link: Link, recipe: Recipe) -> bool:
    """More names stand on one side only than one edit could account for. An expectation may lose any number."""
    left, right = link.sides()
    if any(has(side, f.Expect, f.Covariance) for side in (left, right)):
        return False
    return min(found.distance for found in Unfolder(recipe.unfolded).unfoldings(left, right, count=1)) > _MOST_LONELY


def stated_misfit(trials: Trials) -> Diagnosis | None:
    """The text has given every name its shape, they do not fit, and a transpose would make them. A definition too."""
    link = trials.link
    has_shapes = any(fact.property.dims for fact in link.scope.of_kind(facts.Shaped))
    if not has_shapes or not link.display or link.sign not in ("=", ":=") or trials.first(Result.EXCUSES):
        return None
    if any(
        not fact.subject and fact.property.gap is facts.Gap.PROPERTY for fact in link.scope.of_kind(facts.Unmodelled)
    ):
        return None
    for side in new_sides(link):
        alone = replace(link, left=side.words, right=side.words, sign="=")
        error = _misreading(alone, Recipe())
        if error and error.flaw is Flaw.STATED_SHAPES and all(_misreading(alone, r) for r in _OTHER_LAYOUTS):
            edits = (
                (slip, slip.applied(side.both))
                for kind in (scripts.moved_transpose, scripts.transpose, factors.order)
                for slip in kind(side)
            )
            fits = (slip for slip, words in edits if not _misreading(replace(alone, left=words, right=words), Recipe()))
            if fixes := tuple(islice(fits, 2)):
                found = Answer(Verdict.UNCHECKED, "the shapes do not fit", str(error), fixes=fixes)
                return Diagnosis(alarm(found, Evidence.SHAPES))
    return None


def _misreading(link: Link, recipe: Recipe) -> ReadingError | None:
    try:
        read(link, recipe)
    except ReadingError as error:
        return error
    return None
