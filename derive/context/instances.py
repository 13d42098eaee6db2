"""What a definition says of a use that is not spelled as its head is: of x after `x(t) = …`, of p_1 after `p_k = …`.

The text may have meant the letter otherwise, so these can confirm a relation, and raise no alarm.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.context.facts import Equals, Fact, FactSource, Force, Piece
from derive.context.matching import Definition, members_in
from derive.context.recurrences import shifted, with_index
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import find, has, head_symbol, is_plain, is_whole, names_in, operands, positions_of, rewrite

_MOST_TERMS = 8
_ANY_INDEX = f.symbol("i")


def without_arguments(function: Definition, sides: Sequence[Form]) -> Definition | None:
    """The bare name of a function stands for its value at its own parameters."""
    head = function.subject
    if not isinstance(head, f.Call) or not all(isinstance(one, f.Symbol) for one in head.arguments):
        return None
    if head.function in operands(head, function.property.value) or function.force < Force.CURRENT:
        return None
    if f.Pow(head.function, f.MINUS_ONE) in find(f.Pow, *sides):
        return None  # the inverse function
    rates = (rate for rate in find(f.Derivative, *sides) if head.function in operands(rate.body))
    if not all(set(rate.by) <= set(head.arguments) for rate in rates):
        return None  # under d/dt, each of its parameters may move
    return replace(function, subject=head.function, property=Equals(head, implied=True), force=Force.STALE)


def family_of(use: Form) -> Form | None:
    """p_i for p_1 or p_n. The member 0 is so often an exception, as among Fourier coefficients, that it has none."""
    symbol = head_symbol(use) if isinstance(use, f.Symbol | f.Call) else None
    if not symbol or len(symbol.scripts) != 1 or not (index := symbol.scripts[0].value) or index == f.ZERO:
        return None
    if not is_whole(index) and names_in(index).isdisjoint(conventions.INDICES):
        return None
    general = replace(symbol, scripts=(f.Script("i", _ANY_INDEX, symbol.scripts[0].raised),))
    return replace(use, function=general) if isinstance(use, f.Call) else general


def member_of(family: Definition, use: Form) -> Definition | None:
    head = family.subject
    own, used = head and head_symbol(head), head_symbol(use)
    if (
        not own
        or not used
        or len(used.scripts) != 1
        or family.force < Force.CURRENT
        or family.property.special
        or family.property.confined
    ):
        return None
    if members_in(family.property.value, own) and not is_whole(used.scripts[0].value):
        return None  # a recurrence would lead on without end: see `recurrences.unrolled`
    instance = shifted(own, family.property.value, used)
    if not instance or instance.value == family.property.value:  # the k of E_k = mv²/2 is a label
        return None
    subject = replace(head, function=used) if isinstance(head, f.Call) else used
    piece = family.property.piece and _at_member(family.property.piece, own, used)
    return replace(family, subject=subject, property=replace(instance, implied=True, piece=piece), force=Force.STALE)


def _at_member(piece: Piece, family: Form, member: Form) -> Piece:
    """The tests on the index, with the member's number for it."""
    index = dict(zip(positions_of(family), positions_of(member), strict=True))
    tests = (
        f.Relation(test.sign, rewrite(test.left, index.get), rewrite(test.right, index.get)) for test in piece.tests
    )
    return Piece(tuple(tests), None)


def written_out(total: f.Sum) -> Definition | None:
    """A short sum term by term, in which each member can be given its own value."""
    low, high = total.low, total.high
    if not (is_whole(low) and is_whole(high) and is_plain(total.variable)):
        return None
    places = range(int(low.digits), int(high.digits) + 1)
    if not 0 < len(places) <= _MOST_TERMS or has(total.body, f.Binder):
        return None
    terms = [with_index(total.body, total.variable, f.number(place)) for place in places]
    return Fact(total, Equals(f.added(terms), in_words="its sum is written out"), FactSource.CONVENTION)
