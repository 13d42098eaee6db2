"""A relation beside the results of the library that its text calls up: it states one, or is one slip from it."""

from __future__ import annotations

from dataclasses import replace

from derive.context import facts
from derive.diagnose.answers import Answer
from derive.diagnose.trials import Diagnosis, Result, Trials, alarm
from derive.edits.search import with_slip
from derive.forms.queries import spelled
from derive.matching.candidates import Fit
from derive.matching.search import Search
from derive.matching.slips import near_miss
from derive.matching.vouching import may_vouch
from derive.verdicts import ALARMS, CONFIRMED, Evidence, Verdict

_REASON = "it is one slip from a standard result"


def compared(trials: Trials, found: Diagnosis) -> Diagnosis:
    mentions = trials.link.scope.of_kind(facts.Mentions)
    return found._replace(answer=_compared(trials, mentions[0].property, found.answer)) if mentions else found


def _compared(trials: Trials, mentions: facts.Mentions, answer: Answer) -> Answer:
    if answer.verdict in ALARMS:
        return replace(answer, instead=answer.instead and _compared(trials, mentions, answer.instead))
    if answer.verdict in CONFIRMED and not trials.link.opens:  # a step of the author's own working
        return answer
    search = Search(trials.link, mentions, answer.verdict in CONFIRMED)
    match = search.best(Fit.AGREES)
    if match:
        is_sure = answer.verdict in CONFIRMED or may_vouch(search, match.candidate)
        return replace(answer, matches=match.candidate.recalled.name) if is_sure else answer
    if answer.verdict in CONFIRMED or trials.first(Result.EXCUSES) or not (miss := near_miss(search)):
        return answer
    mended, title = with_slip(trials.link, miss.slip), miss.candidate.pattern.result.title
    detail = f"{title[0].lower()}{title[1:]}: {spelled(mended.left)} {mended.sign} {spelled(mended.right)}"
    return alarm(Answer(Verdict.SUSPECT, _REASON, detail, fixes=(miss.slip,)), Evidence.STANDARD)
