"""Evidence that a constant factor is wrong: the two sides keep one ratio, whatever their names are.

No hypothesis that we missed can explain that, for it could only make both sides zero.
"""

from __future__ import annotations

from functools import reduce

from derive import terms as t
from derive.context.clauses import Cue
from derive.context.links import Link
from derive.diagnose.grounds import failure, self_contained_failures, with_positive_names
from derive.diagnose.trials import Diagnosis, Trials
from derive.edits.localising import renamed
from derive.elaborate.recipes import Mode, Reading, value_names
from derive.evaluate import screen
from derive.forms import constructs as f
from derive.judgement import seems_to_hold
from derive.verdicts import Evidence

_LEAST_TERMS = 9  # `2x = 3x` is an equation to solve


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    is_worked = not link.opens or not {Cue.CONCLUDING, Cue.WORKING}.isdisjoint(link.cues)
    if link.sign != "=" or not link.display or not is_worked or link.has_unit or f.ZERO in (link.head, link.after):
        return None
    for reading in [found for found in self_contained_failures(trials) if _is_comparable(link, found)][:2]:
        if _keeps_ratio(reading.claim) and (found := failure(link, reading, Evidence.DERIVED)):
            return Diagnosis(found, with_positive_names(link, reading))
    return None


def _is_comparable(link: Link, reading: Reading) -> bool:
    """A name may be defined again with another scale, and a size that nobody named may be the factor."""
    relation = reading.claim.relation
    if reading.recipe.mode is not Mode.IDENTITY or reading.lonely_names or reading.unnamed_sizes or relation.left.shape:
        return False
    is_redefined = any(found.subject == link.sides()[0] for found in reading.definitions)
    is_long = sum(1 for _ in relation.walk()) >= _LEAST_TERMS
    return is_long and not is_redefined and set(t.variables(relation.left)) == set(t.variables(relation.right))


def _keeps_ratio(claim: t.Claim) -> bool:
    left, right = claim.relation.children
    other_left, other_right = (reduce(renamed, sorted(value_names(side)), side) for side in (left, right))
    varies = screen(t.Claim(t.Relation("=", left, other_left))) is False
    crossed = t.Claim(t.Relation("=", t.mul(left, other_right), t.mul(other_left, right)))
    return varies and not claim.assumptions and seems_to_hold(crossed)
