"""Evidence that a relation means nothing: its brackets, its declarations or its shapes do not fit."""

from __future__ import annotations

from derive.context.facts import FactSource, Force
from derive.diagnose.answers import Answer
from derive.diagnose.near import WORK_IN_DOUBT
from derive.diagnose.trials import Diagnosis, Trials, alarm
from derive.edits import tiers
from derive.edits.search import FixSearch
from derive.elaborate.recipes import Mode
from derive.forms.choices import Choice
from derive.forms.errors import Flaw, Reason
from derive.verdicts import Evidence, Verdict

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


def misfit(trials: Trials) -> Diagnosis | None:
    """Shapes that were only inferred do not fit, and one edit makes them fit and the relation hold."""
    link = trials.link
    unread = next((found for found in trials.unread if found.error.reason is Reason.UNKNOWN_SHAPES), None)
    if not unread or not link.display or link.sign != "=" or unread.recipe.mode is not Mode.IDENTITY:
        return None
    if any(found.force < Force.CURRENT for found in unread.recipe.unfolded):
        return None
    # The prose may have given these letters their shapes for another purpose.
    recipe = unread.recipe if unread.error.flaw else unread.recipe.choosing(Choice.OTHER_SHAPES)
    fixes = FixSearch(link, WORK_IN_DOUBT // 2, known_false=False).find(recipe, None, tiers.SHAPES)
    found = Answer(Verdict.UNCHECKED, "the shapes do not fit", str(unread.error), fixes=fixes)
    return Diagnosis(alarm(found, Evidence.SHAPES)) if fixes else None
