"""Evidence from units: a row of a chain cannot be in the unit of the others, until one of its powers is mended.

It needs no values, so it serves where a step rests on more than we know: whatever S is, `S + n(x - m)^3` does not
continue `\\sum (x_i - m)^2`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from derive.context import facts
from derive.context.clauses import Cue
from derive.context.facts import FactSource, Force, Gap
from derive.context.links import Link
from derive.diagnose.answers import Answer, Support
from derive.diagnose.trials import Diagnosis, alarm
from derive.edits import numbers, scripts
from derive.edits.credibility import pointless
from derive.edits.search import with_slip
from derive.edits.sides import Side
from derive.edits.slips import RIGHT, Slip
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.dimensions import Units, fraction
from derive.forms.errors import ReadingError
from derive.forms.queries import (
    base_and_exponent,
    differing_parts,
    end_in_one_constant,
    has,
    head_symbol,
    names_in,
    operands,
)
from derive.verdicts import Evidence, Verdict

_REASON = "a power gives this row another unit than the rest of its chain"
_LONGEST_SIDE = 200  # words


class _Repowering(NamedTuple):
    base: Form
    old: Form
    new: Form


class _Setting:
    """The rows above a row, the facts about their names, and perhaps the row below."""

    def __init__(self, above: Sequence[Form | None], below: Form | None, known: Sequence[facts.Fact] = ()) -> None:
        self.units, self.below = Units(), below
        for fact in known:
            match fact.property:
                case facts.Equals(value):
                    self.units.equate(map(self.units.measure, (fact.subject, value)))
                case facts.Holds():
                    self.units.measure(fact.subject)
                case facts.Random(law) if law and fact.subject:
                    self.units.obeys(fact.subject, law)
        self.unit = self.units.equate(map(self.units.measure, above))

    def demands_of(self, row: Form) -> int:
        """How much more the row demands of the units than its setting does."""
        units = Units(self.units)
        units.equate([self.unit, units.measure(row), units.measure(self.below)])
        return units.new_demands


def evidence(link: Link, otherwise: Answer) -> Diagnosis | None:
    is_step = link.sign == "=" and link.display and not link.stands_alone and Cue.ROUGHLY not in link.cues
    if not is_step or len(link.right) > _LONGEST_SIDE or not link.scope.admits(FactSource.USE):
        return None
    with suppress(ReadingError):
        if fixes := _fixes(link, *link.sides()):
            found = Answer(Verdict.UNCHECKED, _REASON, fixes=fixes, needs=Support.UNVOUCHED, instead=otherwise)
            return Diagnosis(alarm(found, Evidence.UNITS))
    return None


def _fixes(link: Link, left: Form, right: Form) -> tuple[Slip, ...]:
    if not has(f.Row((left, right)), f.Pow) or end_in_one_constant(left, right):
        return ()
    # The wider setting knows more, but one line of it that has set a name to 1 makes every power of that alike.
    wide, narrow = _Setting((link.head, link.before, left), link.after, link.scope.known), _Setting((left,), None)
    strained = [setting for setting in (wide, narrow) if setting.demands_of(right) == 1]
    restoring, squaring = list[Slip](), list[Slip]()
    for slip, row, change in _repowerings(link, right) if strained else ():
        if row == left or pointless(row) > pointless(right) or _may_be_meant(link, change):
            continue
        if _restores(change, link.before, left, right):
            restoring += [slip] * any(not setting.demands_of(row) for setting in strained)
        elif wide in strained and not link.opens and _is_usual_power(change, left, right):
            squaring += [slip] * (not wide.demands_of(row))
    return tuple(restoring or squaring)


def _repowerings(link: Link, right: Form) -> Iterator[tuple[Slip, Form, _Repowering]]:
    side = Side(RIGHT, (link.left, link.right), link.sign, ())
    for slip in (*scripts.exponent(side), *numbers.digit(side)):
        with suppress(ReadingError):
            row = with_slip(link, slip).sides()[1]
            if (change := _repowering(right, row)) and fraction(change.old) and fraction(change.new):
                yield slip, row, change


def _repowering(before: Form, after: Form) -> _Repowering | None:
    """None, unless one power is all that differs."""
    for parts in differing_parts(before, after):
        (base, old), (same, new) = map(base_and_exponent, parts)
        if base == same:
            return _Repowering(base, old, new)
    return None


def _restores(change: _Repowering, before: Form | None, left: Form, right: Form) -> bool:
    """The row above has that very power, and is not itself the odd one out."""
    meant, written = f.Pow(change.base, change.new), f.Pow(change.base, change.old)
    is_lost = operands(left).count(meant) > operands(right).count(meant)
    above = operands(before) if before else []
    return is_lost and (meant in above or (written not in above and change.new in (f.TWO, f.MINUS_ONE)))


def _is_usual_power(change: _Repowering, left: Form, right: Form) -> bool:
    """A square, or the inverse of a covariance. Some other power of some other factor mends many a row by chance."""
    base, old, new = change
    if new == f.MINUS_ONE:
        return isinstance(base, f.Symbol) and base.name.bare == conventions.COVARIANCE
    if old == f.ONE and all(base in _outer_factors(side) for side in (left, right)):
        return False  # it was only copied from the row above
    is_carried = names_in(base) - conventions.INDICES <= names_in(left) and not isinstance(base, f.Call)
    is_polynomial = f.Pow(base, new) in operands(right)  # as λ + λ² is
    return new == f.TWO and (old != f.ONE or (is_carried and not is_polynomial))


def _outer_factors(side: Form) -> list[Form]:
    if isinstance(side, f.Mul | f.Div | f.Neg):
        return [factor for child in side.children for factor in _outer_factors(child)]
    return [side]


def _may_be_meant(link: Link, change: _Repowering) -> bool:
    """An indicator is its own square, and so is a projection. Words that we could not model may say that it is one."""
    names, is_lowered = names_in(change.base), change.old == f.ONE
    for fact in link.scope.of_kind(facts.Unmodelled):
        subject = head_symbol(fact.subject) if fact.subject else None
        bears = subject.name in names if subject else fact.force >= Force.CURRENT
        if fact.property.gap is Gap.ALGEBRA or (bears and (is_lowered or fact.property.gap is not Gap.HYPOTHESIS)):
            return True
    laws = (fact.subject for fact in link.scope.of_kind(facts.Random) if fact.property.law)
    return is_lowered and (link.annotated or change.base in laws)
