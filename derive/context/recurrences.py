"""A recurrence, applied at the indices that a relation has: `x_t = a x_{t-1}` also says `x_{t-1} = a x_{t-2}`.

An ordinary definition replaces every use at once. A recurrence must replace one member and leave the next.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive.context.clauses import phrase
from derive.context.facts import Equals, Fact, Force
from derive.context.matching import Definition, filed_under, members_in
from derive.context.statements import Statement
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.notation.positions import linear, minus, plus
from derive.forms.printing import outline
from derive.forms.queries import bound_by, find, is_plain, names_in, operands, positions_of, rewrite

_MOST_STEPS = 3  # between two members of one relation
_CONFINES = phrase(r"if|when\w*|unless|otherwise|only|even|odd|boundary|first(?![- ]order)|last|final|initial|terminal")


def is_indexed(head: Form) -> bool:
    return isinstance(head, f.Symbol | f.Call) and bool(positions_of(head))


def is_recurrence(head: Form, value: Form) -> bool:
    """One that may be moved to another index. A bare ∇L or f' in it is taken at a point that moves too."""
    if not is_indexed(head) or not members_in(value, head):
        return False
    bare = [symbol for symbol in find(f.Symbol, value) if not symbol.scripts]
    hides_point = any(symbol.name.order or symbol.name.bare in conventions.SLOPES for symbol in bare)
    hides_point |= any(isinstance(rate.body, f.Symbol) for rate in find(f.Derivative, value))
    return not hides_point


def is_confined(statement: Statement) -> bool:
    later = (other for other in statement.sentence.statements if other.place > statement.place and other.is_displayed)
    end = next((other.place for other in later if not statement.formula.display), None)
    return bool(_CONFINES.search(statement.sentence.text[:end]))


def at_plain_index(definition: Definition) -> Iterator[Definition]:
    """`e_{k+1} = x_{k+1} - r` also says what e_k is, if each of its names with k moves along."""
    head, value = definition.subject, definition.property.value
    if not isinstance(head, f.Symbol) or len(head.scripts) != 1 or not isinstance(head.scripts[0].value, f.Add):
        return
    own = head.scripts[0]
    index = next((part for part in find(f.Symbol, *own.children) if part.name in conventions.INDICES), None)
    positions = {position for part in find(f.Symbol, value) for position in positions_of(part)}
    if index and positions == {own.value} and not members_in(value, head):
        plain = f.Symbol(head.name, (f.Script(index.name.latex, index, own.raised),))
        if instance := shifted(head, value, plain):
            yield replace(definition, subject=plain, property=instance, force=min(definition.force, Force.STALE))


def families_in(sides: Sequence[Form]) -> list[list[Form]]:
    """The members of each sequence, and the calls of each function, that the sides have more than one of."""
    found: dict[object, dict[Form, None]] = {}
    for part in operands(*sides):
        if isinstance(part, f.Symbol | f.Call) and positions_of(part):
            found.setdefault(filed_under(part), {})[part] = None
    return [list(members) for members in found.values() if len(members) > 1]


def unrolled(recurrence: Definition, members: Sequence[Form]) -> Iterator[Definition]:
    """Its instances that lead from some of these members to others. The text may have meant only one index."""
    head = recurrence.subject
    assert head
    uses = [use for use in members if filed_under(use) == filed_under(head)]
    for use in uses:  # it grows as we go
        if not (instance := recurrence.property if use == head else shifted(head, recurrence.property.value, use)):
            continue
        reached = members_in(instance.value, use)
        if isinstance(use, f.Call) or any(_leads(use, way, end) for way in reached for end in members):
            if use != head:
                yield replace(recurrence, subject=use, property=instance, force=min(recurrence.force, Force.STALE))
            uses += [way for way in reached if way not in uses and isinstance(way, f.Symbol)]


def freezes_name(fact: Fact, known: Iterable[Fact]) -> bool:
    """It is an instance with a name that hides the index, as η does after `η = 1/t`."""
    if not isinstance(fact.property, Equals) or not (index := fact.property.shifted):
        return False
    bare = {symbol for symbol in find(f.Symbol, fact.property.value) if not symbol.scripts}
    formulas = (other.property for other in known if other.subject in bare)
    return any(isinstance(found, Equals) and index in names_in(found.value) for found in formulas)


def _differences(one: Form, other: Form) -> list[tuple[Form, Form]]:
    pairs = zip(positions_of(one), positions_of(other), strict=False)
    return [(ours, theirs) for ours, theirs in pairs if ours and theirs and ours != theirs]


def _steps(start: Form, end: Form) -> int:
    """How far the one index in which they differ has moved, or 0."""
    moves = [linear(minus(theirs, ours)) for ours, theirs in _differences(start, end)]
    return moves[0][f.ONE] if len(moves) == 1 and moves[0].keys() == {f.ONE} else 0


def _leads(use: Form, way: Form, end: Form) -> bool:
    return _steps(use, way) * _steps(use, end) > 0 and abs(_steps(use, end)) <= _MOST_STEPS


def shifted(head: Form, value: Form, use: Form) -> Equals | None:
    """What `head = value` says of a use that differs from the head in one index, and in nothing else."""
    match head, use:
        case f.Call(function, _, marks), f.Call(other, _, others) if (function, marks) != (other, others):
            return None
    if len(moved := _differences(head, use)) != 1:
        return None
    own, used = moved[0]
    counted = [(term, count) for term, count in linear(own).items() if term != f.ONE]
    index = counted[0][0] if counted else None
    if not is_plain(index) or counted != [(index, 1)] or index.name not in conventions.INDICES:
        return None
    is_captured = any(set(bound_by(part)) & {index, *used.walk()} for part in value.walk())
    marks_only = (part.text for part in value.walk() if isinstance(part, f.Script) and not part.value)
    if is_captured or any(index.name.latex in text for text in marks_only):
        return None
    return Equals(with_index(value, index, plus(index, minus(used, own))), shifted=index.name)


def with_index(form: Form, index: Form, position: Form) -> Form:
    def moved(part: Form) -> Form | None:
        if isinstance(part, f.Script) and part.value and index in part.value.walk():
            value = plus(rewrite(part.value, moved))
            return f.Script(outline(value).replace(" ", ""), value, part.raised)
        return position if part == index else None

    return rewrite(form, moved)
