"""The answers of a whole chain. A wrong row spoils the link above it and the link below, and is blamed once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.diagnose.answers import Answer, Support
from derive.edits.slips import LEFT, RIGHT, Slip
from derive.forms.errors import Reason
from derive.verdicts import ALARMS, CONFIRMED, Evidence, Verdict

_BESIDE_MISTAKE = Answer(Verdict.UNCHECKED, Reason.FOLLOWS_MISTAKE)


def shared_fixes(above: Answer, below: Answer) -> list[Slip]:
    """The edits of the side between two links that mend both."""
    theirs = {(fix.applied_to_itself, fix.message): fix for fix in below.fixes if fix.side == LEFT}
    pairs = ((fix, theirs.get((fix.applied_to_itself, fix.message))) for fix in above.fixes if fix.side == RIGHT)
    return [replace(fix, proved=fix.proved and other.proved) for fix, other in pairs if other]


def conclude(chain: Sequence[Answer]) -> list[Answer]:
    answers = [_supported(chain, place) for place in range(len(chain))]
    for place in range(len(answers) - 1):
        answers[place : place + 2] = _blamed(*answers[place : place + 2])
    for place, found in enumerate(answers):
        # The first side is the question, and a side that its other link confirms is vouched for.
        is_kept = answers[place - 1].verdict in CONFIRMED if place else found.verdict is not Verdict.ILL_FORMED
        if is_kept and ((later := tuple(fix for fix in found.fixes if fix.side != LEFT)) or not place):
            answers[place] = replace(found, fixes=later)
    return answers


def _supported(chain: Sequence[Answer], place: int) -> Answer:
    found = chain[place]
    above, below = chain[max(place - 1, 0) : place], chain[place + 1 : place + 2]
    match found.needs:
        case Support.UNVOUCHED:
            beside = above if found.fixes and found.fixes[0].side == LEFT else below
            stands = all(other.verdict not in CONFIRMED for other in beside)
        case Support.NEIGHBOUR_HOLDS:
            stands = any(other.verdict in CONFIRMED for other in (*above, *below))
        case Support.SAME_EDIT:
            stands = any(shared_fixes(found, other) for other in below) or any(
                shared_fixes(other, found) for other in above
            )
        case None:
            return found
    assert found.instead
    return found if stands else _supported([*chain[:place], found.instead, *chain[place + 1 :]], place)


def _blamed(above: Answer, below: Answer) -> tuple[Answer, Answer]:
    if above.verdict not in ALARMS or below.verdict not in ALARMS:
        return above, below
    ours = [fix for fix in above.fixes if fix.side == RIGHT]
    theirs = [fix for fix in below.fixes if fix.side == LEFT]
    shared = shared_fixes(above, below)
    same_flaw = above.verdict is Verdict.ILL_FORMED and (above.evidence, above.reason) == (below.evidence, below.reason)
    if (
        shared
        or (ours and (theirs or not below.fixes))
        or same_flaw
        or (above.evidence in (Evidence.CHAIN, Evidence.DERIVED) and not theirs)
    ):
        return replace(above, fixes=tuple(shared[:1] or ours)), _BESIDE_MISTAKE
    return (_BESIDE_MISTAKE, replace(below, fixes=tuple(theirs))) if theirs and not above.fixes else (above, below)
