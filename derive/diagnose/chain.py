"""Evidence from the other links of its chain that a failing link was meant as an identity."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from derive.context.links import Link
from derive.diagnose import unchecked
from derive.diagnose.answers import Support
from derive.diagnose.grounds import failure, self_contained_failures, with_positive_names
from derive.diagnose.trials import Diagnosis, Trials
from derive.elaborate.readings import read
from derive.elaborate.recipes import Mode, Reading
from derive.forms.errors import ReadingError
from derive.judgement import seems_to_hold
from derive.terms import Call, Covariance, Expect
from derive.verdicts import Evidence

_MANY_NAMES = 3


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    for reading in self_contained_failures(trials) if link.sign == "=" else ():
        if reading.recipe.mode is not Mode.IDENTITY:
            continue
        is_bypassed = _is_bypassed(link, reading)
        if (is_bypassed or _is_plain_step(link, reading)) and (found := failure(link, reading, Evidence.CHAIN)):
            # One unknown may be solved for, but nobody solves for three in the middle of a chain.
            if not is_bypassed and (link.opens or len(reading.claim.variables) < _MANY_NAMES):
                found = replace(found, needs=Support.NEIGHBOUR_HOLDS, instead=unchecked.answer(trials))
            return Diagnosis(found, with_positive_names(link, reading))
    return None


def _is_bypassed(link: Link, reading: Reading) -> bool:
    """The side after its right side equals its left, so the one between is wrong, if it has no names of its own."""
    if link.after is None or reading.lonely_names or link.after == link.sides()[0]:
        return False
    with suppress(ReadingError):
        return seems_to_hold(read(link, reading.recipe, reading, link.after).claim)
    return False


def _is_plain_step(link: Link, reading: Reading) -> bool:
    """A link of a chain between the same numbers, of which the text has said nothing that it could lean on."""
    if link.stands_alone or not link.display or reading.lonely_names:
        return False
    names = reading.claim.variables
    if reading.has(Call, Expect, Covariance) or reading.choices or any(name.dims or name.over for name in names):
        return False
    return all(side.free for side in reading.claim.relation.children)
