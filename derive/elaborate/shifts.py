"""Series and integrals that differ by a shift of their variable.

Finite sums stand in for them, so each is shifted until it takes its unknown sequence or function at the same places.
"""

from __future__ import annotations

from derive.elaborate.domains import whole_number
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import names
from derive.forms.notation.positions import linear, minus, plus
from derive.forms.queries import find, is_whole, rewrite, spell
from derive.terms import INTEGERS, Num, Term, add, number

WHOLE_LINE = (f.Neg(f.INFINITY), f.INFINITY)
_STEPS = conventions.INDICES - names("t c") | names(r"N M L K \kappa \mu \nu")
_ROOM = 4  # terms that may be split off at the start of a series


def _places(form: f.Binder) -> list[tuple[str, Form]]:
    """Where the body takes each unknown function or sequence, in the order of their names."""
    calls = [(spell(call.function), call.arguments[0]) for call in find(f.Call, form.body) if not call.arguments[1:]]
    members = [(s.name.latex, s.scripts[0].value) for s in find(f.Symbol, form.body) if len(s.scripts) == 1]
    moving = ((name, place) for name, place in (*calls, *members) if place and form.variable in place.walk())
    return sorted(moving, key=lambda found: found[0])


def offset(form: f.Binder) -> tuple[int, Form] | None:
    """s and c, where the first of those places is s t + c for s = ±1."""
    for _, place in _places(form)[:1]:
        sign = linear(place).get(form.variable, 0)
        rest = minus(place, form.variable) if sign > 0 else plus(place, form.variable)
        return (sign, rest) if abs(sign) == 1 and form.variable not in rest.walk() else None
    return None


def centred(elaborate: Elaborator, form: f.Binder) -> Form:
    """The integrand, with that place for its variable."""
    if elaborate.choices.isdisjoint((Choice.SHIFTED, Choice.SIGNALS)) or not (found := offset(form)):
        return form.body
    sign, rest = found
    is_bound_again = any(inner.variable == form.variable for inner in find(f.Binder, form.body))
    if is_bound_again or (isinstance(form, f.Sum) and not is_whole_shift(rest)):
        return form.body
    for symbol in find(f.Symbol, rest) if isinstance(form, f.Sum) else ():
        whole_number(elaborate, symbol, INTEGERS)
    value = f.less(form.variable, rest) if sign > 0 else f.less(rest, form.variable)
    return rewrite(form.body, {form.variable: value}.get)


def is_whole_shift(steps: Form) -> bool:
    """It has only whole numbers, and letters that usually stand for those."""
    return all(is_whole(term) or (isinstance(term, f.Symbol) and term.name in _STEPS) for term in linear(steps))


def aligned(form: f.Binder, low: Term, high: Term) -> tuple[Term, Term]:
    """The limits with which a series ends at the same member as the others do."""
    sign, rest = offset(form) or (1, f.ZERO)
    steps = _ROOM - linear(rest).get(f.ONE, 0)
    if sign < 0 or not isinstance(low, Num) or steps + 1 < low.value:
        raise ReadingError("a series is shifted in a way that derive does not know")
    return low, add(high, number(steps))
