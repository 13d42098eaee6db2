"""The work that a worker does on one link."""

from __future__ import annotations

from derive.context.links import Link
from derive.diagnose.answers import Answer
from derive.diagnose.examine import examine
from derive.diagnose.trials import Trials
from derive.repair.mending import with_fixes


def answer(link: Link) -> Answer:
    return with_fixes(link, examine(Trials(link)))
