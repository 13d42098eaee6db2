"""A recurrence, applied at the indices that a relation has: `x_t = a x_{t-1}` also says `x_{t-1} = a x_{t-2}`.

An ordinary definition replaces every use at once. A recurrence must replace one member and leave the next.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context.facts import Equals, Force
from derive.context.matching import Definition, filed_under, members_in
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.notation.positions import linear, minus, plus
from derive.forms.printing import outline
from derive.forms.queries import bound_by, is_plain, operands, rewrite

_MOST_STEPS = 3  # between two members of one relation


def families_in(sides: Sequence[Form]) -> list[list[Form]]:
    """The members of each sequence, and the calls of each function, that the sides have more than one of."""
    found: dict[object, dict[Form, None]] = {}
    for part in operands(*sides):
        if isinstance(part, f.Call) or (isinstance(part, f.Symbol) and part.scripts):
            found.setdefault(filed_under(part), {})[part] = None
    return [list(members) for members in found.values() if len(members) > 1]


def unrolled(recurrence: Definition, members: Sequence[Form]) -> Iterator[Definition]:
    """Its instances that lead from some of these members to others. The text may have meant only one index."""
    assert recurrence.subject
    uses = [use for use in members if filed_under(use) == filed_under(recurrence.subject)]
    for use in uses:  # it grows as we go
        value = _value_at(recurrence, use)
        reached = members_in(value, use) if value else []
        if value and (isinstance(use, f.Call) or any(_leads(use, way, end) for way in reached for end in members)):
            if use != recurrence.subject:
                yield replace(recurrence, subject=use, property=Equals(value), force=min(recurrence.force, Force.STALE))
            uses += [way for way in reached if way not in uses and isinstance(way, f.Symbol)]


def _positions(member: Form) -> Sequence[Form | None]:
    if isinstance(member, f.Call):
        return member.arguments
    return [script.value for script in member.children if isinstance(script, f.Script)]


def _steps(start: Form, end: Form) -> int:
    """How far the one index in which they differ has moved, or 0."""
    pairs = zip(_positions(start), _positions(end), strict=False)
    moves = [linear(minus(theirs, ours)) for ours, theirs in pairs if ours and theirs and ours != theirs]
    return moves[0][f.ONE] if len(moves) == 1 and moves[0].keys() == {f.ONE} else 0


def _leads(use: Form, way: Form, end: Form) -> bool:
    return _steps(use, way) * _steps(use, end) > 0 and abs(_steps(use, end)) <= _MOST_STEPS


def _value_at(recurrence: Definition, use: Form) -> Form | None:
    assert recurrence.subject
    value, ours, theirs = recurrence.property.value, _positions(recurrence.subject), _positions(use)
    is_same = not isinstance(use, f.Call) or replace(use, arguments=tuple(filter(None, ours))) == recurrence.subject
    if len(ours) != len(theirs) or not is_same or not members_in(value, recurrence.subject):
        return None
    moved = [(own, used) for own, used in zip(ours, theirs, strict=True) if own != used]
    if not moved:
        return value
    own, used = moved[0]
    counted = {term: count for term, count in linear(own).items() if term != f.ONE} if own else {}
    index = next(iter(counted), None)
    if moved[1:] or not own or not used or not is_plain(index) or counted != {index: 1}:
        return None
    is_captured = any(set(bound_by(part)) & {index, *used.walk()} for part in value.walk())
    is_unread = any(
        isinstance(part, f.Script) and not part.value and index.name.latex in part.text for part in value.walk()
    )
    if index.name not in conventions.INDICES or is_captured or is_unread:
        return None
    return _with_index(value, index, plus(index, minus(used, own)))


def _with_index(form: Form, index: Form, position: Form) -> Form:
    def moved(part: Form) -> Form | None:
        if isinstance(part, f.Script) and part.value and index in part.value.walk():
            value = plus(rewrite(part.value, moved))
            return f.Script(outline(value).replace(" ", ""), value, part.raised)
        return position if part == index else None

    return rewrite(form, moved)
