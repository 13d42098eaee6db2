"""The first complaint about a link that no reading has settled, as an alarm."""

from __future__ import annotations

from derive.context.facts import FactSource
from derive.context.links import Link
from derive.diagnose import arguments, indices, keying, siblings
from derive.diagnose.answers import Answer, Support
from derive.diagnose.complaints import new_sides
from derive.diagnose.trials import Diagnosis, alarm
from derive.verdicts import Evidence, Verdict

_PROOFREADERS = (
    (indices.complaints, Evidence.INDICES),
    (arguments.complaints, Evidence.INDICES),
    (keying.complaints, Evidence.MALFORMED),
    (siblings.complaints, Evidence.PATTERN),
)


def evidence(link: Link, otherwise: Answer) -> Diagnosis | None:
    sides = list(new_sides(link)) if link.scope.admits(FactSource.USE) else []
    for complaints, kind in _PROOFREADERS:
        for message, slip in (complaint for side in sides for complaint in complaints(side)):
            fixes = (slip,) if slip else ()
            found = Answer(Verdict.UNCHECKED, message, fixes=fixes, needs=Support.UNVOUCHED, instead=otherwise)
            return Diagnosis(alarm(found, kind))
    return None
