"""One mistake, one alarm: a wrong row spoils the link above it and the link below, and is blamed once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.judge.answers import LEFT, RIGHT, Answer
from derive.judge.findings import ALARMS, CONFIRMED
from derive.meaning.errors import FOLLOWS_MISTAKE

_BESIDE_MISTAKE = Answer("unchecked", FOLLOWS_MISTAKE)


def assign_blame(chains: Sequence[int], claimed: Sequence[bool], answers: Sequence[Answer]) -> list[Answer]:
    """`chains` says which chain each link belongs to, and `claimed` whether the author made it a claim."""
    blamed = list(answers)
    links: dict[int, list[int]] = {}
    for place, chain in enumerate(chains):
        links.setdefault(chain, []).append(place)
    for places in links.values():
        own = _with_certainty([answers[place] for place in places], claimed[places[-1]])
        for place, found in zip(places, _in_chain(own), strict=True):
            blamed[place] = found
    return blamed


def _with_certainty(answers: list[Answer], claimed: bool) -> list[Answer]:
    """A fix is certain if it alone mends both links of a middle side, or the last side of a claim."""
    answers[0] = replace(
        answers[0],
        fixes=tuple(fix for fix in answers[0].fixes if fix.side != LEFT or answers[0].verdict == "ill-formed"),
    )
    for place, found in enumerate(answers):
        if place + 1 < len(answers):
            below = {fix.applied_to_itself for fix in answers[place + 1].fixes if fix.side == LEFT and fix.proved}
            both = [fix for fix in found.fixes if fix.side == RIGHT and fix.applied_to_itself in below]
        else:
            above_holds = place == 0 or answers[place - 1].verdict not in ALARMS
            both = [fix for fix in found.fixes if fix.side == RIGHT and claimed and above_holds]
        if len(both) == 1 and both[0].proved:
            answers[place] = replace(found, fixes=(replace(both[0], certain=True),))
    return answers


def _in_chain(answers: list[Answer]) -> list[Answer]:
    def holds(place: int) -> bool:
        return 0 <= place < len(answers) and answers[place].verdict in CONFIRMED

    for place, found in enumerate(answers):
        if found.instead:  # an index only seems lost if the side that has it is right as written
            beside = place + 1 if not found.fixes or found.fixes[0].side == RIGHT else place - 1
            answers[place] = found.instead if holds(beside) else found
    for place, (above, below) in enumerate(zip(list(answers), answers[1:], strict=False)):
        above = answers[place]
        if above.verdict not in ALARMS or below.verdict not in ALARMS:
            continue
        ours = [fix for fix in above.fixes if fix.side == RIGHT]
        theirs = [fix for fix in below.fixes if fix.side == LEFT]
        shared = [fix for fix in ours if any(fix.message == other.message for other in theirs)]
        if (
            shared
            or (ours and (theirs or not below.fixes))
            or above.reason == below.reason
            and above.verdict == "ill-formed"
        ):
            answers[place], answers[place + 1] = replace(above, fixes=tuple(shared[:1] or ours)), _BESIDE_MISTAKE
        elif theirs and not above.fixes:
            answers[place], answers[place + 1] = _BESIDE_MISTAKE, replace(below, fixes=tuple(theirs))
    for place, found in enumerate(answers):
        if holds(place - 1) and (later := tuple(fix for fix in found.fixes if fix.side != LEFT)):
            answers[place] = replace(found, fixes=later)  # the row above is vouched for
    return answers
