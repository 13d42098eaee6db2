"""Evidence from a step that we cannot confirm: a name that it carries along fails to cancel, until one sign is turned.

Whatever S is, `a(x + y) + S = ax - ay + T` has sides that differ by something in a and y. With the sign mended, they
differ by S - T alone, which is the fact that the step rests on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derive import terms as t
from derive.context.clauses import Cue
from derive.context.links import Link
from derive.diagnose.answers import Answer, Support
from derive.diagnose.grounds import is_sound, oddness
from derive.diagnose.rows import ALTERNATING
from derive.diagnose.trials import Diagnosis, Trials, alarm
from derive.edits import signs
from derive.edits.credibility import pointless
from derive.edits.localising import renamed
from derive.edits.search import with_slip
from derive.edits.sides import Side
from derive.edits.slips import RIGHT, Slip
from derive.elaborate.readings import variant_reader
from derive.elaborate.recipes import Mode, Reading, value_names
from derive.evaluate import screen
from derive.forms import constructs as f
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.queries import find, has, signed_terms
from derive.verdicts import Evidence, Verdict

Gap = Callable[[t.Term, t.Term], t.Term]
_MOST_EDITS = 12


def evidence(trials: Trials, otherwise: Answer) -> Diagnosis | None:
    link = trials.link
    if link.sign != "=" or not link.display or link.opens or Cue.ROUGHLY in link.cues:
        return None
    usable = [found for found in trials.failed if _is_plain(link, found)]
    for reading in sorted(usable, key=lambda found: (len(found.lonely_names), *oddness(found)))[:1]:
        for slip in _cancelling(link, reading):
            reason = "a name that is carried from the row above fails to cancel, by one sign"
            found = Answer(Verdict.UNCHECKED, reason, fixes=(slip,), needs=Support.UNVOUCHED, instead=otherwise)
            return Diagnosis(alarm(found, Evidence.PATTERN))
    return None


def _is_plain(link: Link, reading: Reading) -> bool:
    """Between bars a sign may rightly turn, and so it does in `A - 2B + C = A - C`, where B is C."""
    if reading.recipe.mode is not Mode.IDENTITY or reading.is_up_to_constant or Choice.FINITE_SUMS in reading.choices:
        return False
    left, right = link.sides(reading.recipe.choices)
    products = (term for total in find(f.Add, left) for _, term in signed_terms(total) if isinstance(term, f.Mul))
    has_cross_term = any(f.TWO in product.factors for product in products)
    may_turn = has_cross_term or has(f.Row((left, right)), f.Bars, f.Law) or not ALTERNATING.isdisjoint(link.left)
    return not may_turn and is_sound(replace(reading, tentative=False))


def _cancelling(link: Link, reading: Reading) -> Iterator[Slip]:
    left, right = reading.claim.relation.children
    side, claim_of = Side(RIGHT, (link.left, link.right), link.sign, ()), variant_reader(link, reading)
    places = {node.start for node in side.values} - side.copied  # rows rightly shift an index or a limit
    slips = [slip for slip in islice(signs.flipped(side), _MOST_EDITS) if slip.splices[0].start in places]
    gaps: list[Gap] = [t.sub] if left.shape else [t.sub, t.div]
    carried = sorted(value_names(left) & value_names(right)) if slips else []
    stuck = [name for name in carried if all(_cancels(name, gap, reading.claim) is False for gap in gaps)]
    for slip in slips if stuck else ():
        with suppress(ReadingError, t.ShapeError):
            edited = with_slip(link, slip)
            claim = claim_of(edited)
            is_same = value_names(claim.relation.right) == value_names(right)
            if is_same and pointless(edited.sides()[1]) <= pointless(link.sides()[1]):
                yield from [slip] * any(_cancels(name, gap, claim) for name in stuck for gap in gaps)


def _cancels(name: str, gap: Gap, claim: t.Claim) -> bool | None:
    between = gap(*claim.relation.children)
    return screen(t.Claim(t.Relation("=", between, renamed(between, name))))
