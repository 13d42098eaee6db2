"""Which formula a function has where it is used, if the text gave it piece by piece."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product

from derive.context.matching import Definition
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find, is_plain, variables_of

_SLACK = 1e-9
_CONSTANTS: dict[Form, float] = {f.Symbol(conventions.PI): math.pi, f.INFINITY: math.inf}


def formula_at(definition: Definition, use: Form, around: Sequence[Form], written: Mapping[Form, Form]) -> Form:
    """A free name as its argument is taken to lie in the piece.

    `around` are the forms in which it is used, and `written` gives the arguments of the functions that those define.
    """
    head, said = definition.subject, definition.property
    if not said.piece or not isinstance(head, f.Call) or not isinstance(use, f.Call):
        return said.value
    tests, whole = said.piece
    arguments = {name: written.get(value, value) for name, value in zip(head.outcomes, use.outcomes, strict=False)}
    totals = {name: list(_totals_over(value, use, around)) for name, value in arguments.items()}
    places = {name: _places(value, totals[name], written) for name, value in arguments.items()}
    verdicts = [found for test in tests for found in _verdicts(test, places, totals)]
    if whole:
        is_free = all(is_plain(value) and not totals[name] for name, value in arguments.items())
        return said.value if is_free or (tests and all(verdicts)) else whole
    if not tests or False in verdicts:
        raise ReadingError("a function is used beyond the range of its formula", Reason.NEEDS_CONTEXT)
    return said.value


def _totals_over(variable: Form, use: Form, around: Sequence[Form]) -> Iterator[f.Binder | f.Limit]:
    candidates: list[f.Binder | f.Limit] = [*find(f.Binder, *around), *find(f.Limit, *around)]
    return (total for total in candidates if total.variable == variable and use in total.body.walk())


def _places(argument: Form, totals: Sequence[f.Binder | f.Limit], written: Mapping[Form, Form]) -> list[Form | None]:
    """The argument itself, or the ends between which it runs."""
    ends = [end for total in totals if isinstance(total, f.Binder) for end in (total.low, total.high)]
    return [end and written.get(end, end) for end in ends] or [argument]


def _verdicts(
    test: f.Relation, places: Mapping[Form, list[Form | None]], totals: Mapping[Form, list[f.Binder | f.Limit]]
) -> Iterator[bool | None]:
    """Whether it holds at each place, or None where that is no number."""
    names = [name for name in places if name in test.walk()]
    ends = [end for name in names if totals[name] for end in places[name]]
    if len(names) > 1 and ends and all(end and not variables_of(end) for end in ends):
        yield False  # constant limits do not keep to y < x
    for point in product(*(places[name] for name in names)):
        values = {name: _number(place, _CONSTANTS) for name, place in zip(names, point, strict=True)}
        low, high = (_number(side, _CONSTANTS | values) for side in test.children)
        is_strict = test.sign == "<" and not ends
        is_known = not (math.isnan(low) or math.isnan(high))
        yield (low < high - _SLACK if is_strict else low <= high + _SLACK) if is_known else None


def _number(form: Form | None, values: Mapping[Form, float]) -> float:
    """NaN, if it is no plain arithmetic on those values."""
    parts = [_number(part, values) for part in form.children if not isinstance(part, f.Times)] if form else []
    with suppress(ArithmeticError, ValueError):
        match form:
            case f.Symbol():
                return values.get(form, math.nan)
            case f.Number(digits):
                return float(digits)
            case f.Neg():
                return -parts[0]
            case f.Add():
                return sum(parts)
            case f.Mul():
                return math.prod(parts)
            case f.Div():
                return parts[0] / parts[1]
            case f.Pow():
                return math.pow(*parts)
            case f.Bars():
                return abs(parts[0])
            case f.Apply("sqrt"):
                return math.sqrt(parts[0])
    return math.nan
