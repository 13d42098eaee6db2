"""Why a relation is neither confirmed nor an alarm, and the directive that would settle it."""

from __future__ import annotations

from collections import Counter

from derive.context.clauses import Cue
from derive.context.facts import Bounded
from derive.context.links import Link, Role
from derive.diagnose.answers import Answer
from derive.diagnose.trials import Convenience, Result, Trial, Trials, holds_if
from derive.elaborate.recipes import Mode, Reading, value_names
from derive.forms.choices import Choice
from derive.forms.errors import Reason
from derive.terms import POSITIVE
from derive.verdicts import Verdict

_CONDITIONS = {Choice.POSITIVE, Choice.SYMMETRIC, Choice.UNSTATED_INDEPENDENCE, Choice.LAPSED}
_MOST_NAMED = 6
_RESULTS = frozenset({Cue.CONCLUDING, Cue.SOLUTION})


def answer(trials: Trials) -> Answer:
    link = trials.link
    error = trials.unread[0].error if trials.unread and not trials.made else None
    is_label = link.names_value and not link.closes and not (trials.made or error) and _RESULTS.isdisjoint(link.cues)
    if (is_label or not _is_claimed(link)) and not (error and error.reason is Reason.UNREADABLE):
        return Answer(Verdict.DEFINITION)
    if link.sign == r"\approx":
        return Answer(Verdict.UNCHECKED, Reason.NOT_EXACT, "it is an approximation")
    if error:
        return Answer(Verdict.UNCHECKED, error.reason, str(error))
    if excuse := trials.first(Result.EXCUSES):
        return _excused(excuse, trials.failed)
    if trials.first(Result.SELDOM_FAILS):
        return Answer(Verdict.UNCHECKED, Reason.NEEDS_CONDITION, "it fails only at some points")
    # That no point was found for some earlier equations says nothing of a relation that has values by itself.
    undecided = (trial for trial in trials.made if trial.reading.recipe.mode is Mode.IDENTITY or not trials.failed)
    if judgement := next(filter(None, (trial.judgement for trial in undecided)), None):
        return Answer(Verdict.UNCHECKED, judgement.reason, judgement.detail, cut_short=judgement.cut_short)
    if link.names_value and not trials.failed:
        return Answer(Verdict.UNCHECKED, Reason.NEEDS_CONTEXT, "nothing else gives its left side a value")
    nearest = min(trials.failed, key=lambda reading: len(reading.lonely_names), default=None)
    names = ", ".join(_written_on_one_side(nearest)[:_MOST_NAMED]) if nearest else ""
    return Answer(
        Verdict.UNCHECKED,
        Reason.NEEDS_CONTEXT,
        f"only one side has {names}" if names else "it is not an identity by itself",
    )


def _written_on_one_side(reading: Reading) -> list[str]:
    """Not the points of a stand-in sum, which are ours, nor a name that the other side has under another measure."""
    spellings, lonely = reading.spellings, reading.lonely_names
    ours = {variable.name for variable in reading.claim.variables} - spellings.keys() - reading.guessed
    written = Counter(spellings.get(name, name) for name in lonely - ours)
    shared = {spellings.get(name) for name in value_names(reading.claim.relation) - lonely}
    return sorted(name.replace("#", "·") for name, count in written.items() if count == 1 and name not in shared)


def _is_claimed(link: Link) -> bool:
    """A result that the text concludes, or states anew, is no definition, though it raises no alarm by failing."""
    is_concluded = link.role is Role.DEFINITION and Cue.CONCLUDING in link.cues and link.opens
    return link.role.can_be_false or link.redefines or is_concluded


def _excused(excuse: Trial, failed: list[Reading]) -> Answer:
    reading, convenience = excuse.reading, excuse.convenience
    needed = reading.excuses or reading.choices
    if not needed or convenience not in (Convenience.CHOICE, Convenience.EARLIER_LINES):
        detail = Convenience.EARLIER_LINES if convenience is Convenience.CHOICE else convenience
        return Answer(Verdict.UNCHECKED, Reason.NEEDS_CONDITION, str(detail))
    reason = Reason.NEEDS_CONDITION if needed <= _CONDITIONS else Reason.AMBIGUOUS
    is_unstated = not any(isinstance(fact.property, Bounded) and not fact.property.forms for fact in reading.facts)
    hint = _positive_names(reading, failed) if needed == {Choice.POSITIVE} and is_unstated else None
    return Answer(Verdict.UNCHECKED, reason, holds_if(needed), hint)


def _positive_names(reading: Reading, failed: list[Reading]) -> str | None:
    """No hint declares a matrix symmetric: that would also pass a lost transpose."""
    wide = {variable.name for other in failed for variable in other.claim.variables if variable.domain != POSITIVE}
    narrowed = [found for found in reading.claim.variables if found.domain == POSITIVE and found.name in wide]
    if not narrowed or any(found.over for found in narrowed):
        return None
    return rf"let {', '.join(found.name for found in narrowed)} \in \mathbb{{R}}_{{>0}}"
