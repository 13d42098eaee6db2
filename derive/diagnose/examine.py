"""One link to its answer: try its readings in turn, and raise an alarm only on evidence."""

from __future__ import annotations

from dataclasses import replace

from derive.context.links import Link, Role
from derive.diagnose import (
    cancelling,
    chain,
    confirmation,
    copying,
    declared,
    derived,
    excuses,
    factor,
    homogeneity,
    keying,
    malformed,
    modelled,
    near,
    optima,
    proofreading,
    standard,
    substitutions,
    unchecked,
)
from derive.diagnose.answers import Answer, Support
from derive.diagnose.trials import Diagnosis, Result, Trials, is_doubted
from derive.edits.cost import work_of
from derive.edits.slips import LEFT
from derive.elaborate.readings import readings
from derive.elaborate.recipes import Reading, Unread
from derive.evaluate import screen
from derive.forms.errors import Reason
from derive.terms import Claim
from derive.verdicts import ALARMS, CONFIRMED, Verdict

_WORK_ON_CLAIM, _WORK_ON_NAME = 16_000, 10_000


def examine(trials: Trials) -> Diagnosis:
    """`trials` starts empty, and is left with all that was tried."""
    link = trials.link
    if link.role is Role.QUOTATION:
        return Diagnosis(Answer(Verdict.UNCHECKED, Reason.QUOTED))
    if link.sign == r"\leftarrow":
        return standard.compared(trials, Diagnosis(Answer(Verdict.UNCHECKED, Reason.NOT_EXACT, "it is an update")))
    found = Diagnosis(Answer(Verdict.DEFINITION)) if link.sign in (":=", "=:") else _by_readings(link, trials)
    found = _with_doubt(link, standard.compared(trials, found))
    if found.answer.verdict in (Verdict.UNCHECKED, Verdict.DEFINITION, Verdict.SUSPECT):
        return _with_doubt(link, proofreading.evidence(link, found.answer) or found)
    return found


def _with_doubt(link: Link, found: Diagnosis) -> Diagnosis:
    is_alarm = found.answer.verdict in ALARMS
    return found._replace(answer=replace(found.answer, doubted=is_doubted(link))) if is_alarm else found


def _by_readings(link: Link, trials: Trials) -> Diagnosis:
    found = _settled(link, trials) or malformed.evidence(trials) or keying.typed_sign(trials)
    return found or _unexcused(trials) or malformed.stated_misfit(trials) or Diagnosis(unchecked.answer(trials))


def _settled(link: Link, trials: Trials) -> Diagnosis | None:
    """By the first reading that needs no further evidence."""
    if optimal := optima.answer(trials):
        return Diagnosis(optimal)
    spent, remaining = 0, (found for found in readings(link) if not _is_vacuous(found))
    for reading in remaining:
        spent += work_of(link, reading)
        is_first = not trials.made and not trials.unread
        if (
            not is_first
            and not _is_first_complete(trials, reading)
            and spent > (_WORK_ON_NAME if link.names_value else _WORK_ON_CLAIM)
        ):
            break
        if isinstance(reading, Unread):
            trials.unread.append(reading)
        elif is_first and reading.firm and declared.is_claim(link, reading):
            return declared.judge(trials, reading, remaining)
        elif settled := confirmation.attempt(trials, reading):
            wrong_step = settled.verdict in CONFIRMED and near.false_step(trials, reading, remaining)
            return wrong_step or Diagnosis(settled)
    return None


def _is_first_complete(trials: Trials, reading: Reading | Unread) -> bool:
    """The first reading under which both sides have the same names is worth trying, whatever it costs."""
    is_complete = isinstance(reading, Reading) and bool(reading.definitions) and not reading.lonely_names
    return is_complete and len(trials.made) == 1 and bool(trials.made[0].reading.lonely_names)


def _unexcused(trials: Trials) -> Diagnosis | None:
    """Excuses are many, so all but the likeliest are sought only once there is something to excuse."""
    if trials.link.role.can_be_false:
        excuses.seek_likeliest(trials)
    found = _evidence(trials)
    return _evidence(trials) if found and excuses.seek_any(trials) else found


def _evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    if substitutions.only_substitutes(link):
        return _flaw_of_form(trials)
    found = near.evidence(trials)
    if found and link.before and not found.answer.needs and all(fix.side == LEFT for fix in found.answer.fixes):
        # Such a fix is an accident if the link above vouches for that side.
        other = _without_fix(trials) or Diagnosis(unchecked.answer(trials))
        return Diagnosis(replace(found.answer, needs=Support.UNVOUCHED, instead=other.answer))
    return found or _without_fix(trials)


def _is_unexcused_claim(trials: Trials) -> bool:
    return trials.link.role.can_be_false and not trials.first(Result.EXCUSES)


def _flaw_of_form(trials: Trials) -> Diagnosis | None:
    return (malformed.misfit(trials) or malformed.broken_run(trials)) if _is_unexcused_claim(trials) else None


def _without_fix(trials: Trials) -> Diagnosis | None:
    link = trials.link
    if not _is_unexcused_claim(trials):
        return None
    found = _flaw_of_form(trials) or modelled.evidence(trials) or derived.evidence(trials)
    found = found or chain.evidence(trials) or factor.evidence(trials)
    if found or link.names_value:
        return found
    otherwise = unchecked.answer(trials)
    found = copying.evidence(link, otherwise) or homogeneity.evidence(link, otherwise)
    return found or cancelling.evidence(trials, otherwise)


def _is_vacuous(reading: Reading | Unread) -> bool:
    """An identity is no condition: anything solves it."""
    return isinstance(reading, Reading) and reading.premise is not None and screen(Claim(reading.premise)) is not False
