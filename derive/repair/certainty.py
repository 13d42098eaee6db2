"""Which fix `--fix` may write unasked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.diagnose.answers import Answer
from derive.diagnose.blame import shared_fixes
from derive.edits.slips import RIGHT
from derive.verdicts import ALARMS


def with_certainty(chain: Sequence[Answer], claimed: bool) -> list[Answer]:
    """A fix is certain if it alone mends both links of a middle side, or the last side of what its author claims."""
    answers = list(chain)
    for place, found in enumerate(chain):
        if place + 1 < len(chain):
            candidates = shared_fixes(found, chain[place + 1])
        else:
            above_holds = place == 0 or chain[place - 1].verdict not in ALARMS
            candidates = [fix for fix in found.fixes if fix.side == RIGHT and claimed and above_holds]
        if len(candidates) == 1 and candidates[0].proved and not any(each.doubted for each in chain[place : place + 2]):
            answers[place] = replace(found, fixes=(replace(candidates[0], certain=True),))
    return answers
