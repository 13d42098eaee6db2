"""Which formula a function or a family has where it is used, if the text gave it piece by piece."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from derive.context.matching import Definition
from derive.context.ranges import points_of
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find, is_plain, rewrite, variables_of

_Total = f.Binder | f.Limit | f.Evaluated
_SLACK = 1e-9
_SIZES, _MOST_NAMES = (1e-3, 0.5, 2.5, 1e3), 3
_CONSTANTS: dict[Form, float] = {f.Symbol(conventions.PI): math.pi, f.INFINITY: math.inf}


class _Place(NamedTuple):
    """The argument of a use, or an end between which it runs."""

    form: Form | None
    total: _Total | None = None


def formula_at(definition: Definition, use: Form, around: Sequence[Form], written: Mapping[Form, Form]) -> Form:
    """A free name as its argument is taken to lie in the piece.

    `around` are the forms in which it is used, and `written` gives the values of the names that are being replaced.
    """
    head, said = definition.subject, definition.property
    if not head or not said.piece:
        return said.value
    tests, whole, is_vague = said.piece
    pairs = zip(points_of(head), points_of(use), strict=False)
    places = {name: _places(value, use, around, written) for name, value in pairs if name and value}
    is_free = all(is_plain(place.form) and not place.total for found in places.values() for place in found)
    # A slope at the end of a range is one-sided, unless another piece lies beyond it.
    is_closed = not whole and any(rewrite(use, written.get) == slope.call for slope in find(f.Slope, *around))
    verdicts = [found for test in tests for found in _verdicts(test, places, is_closed)]
    is_inside = is_free or bool(tests and all(verdicts))
    if whole:
        has_limit = any(isinstance(place.total, f.Limit) for found in places.values() for place in found)
        return said.value if is_inside and not has_limit else whole
    if not (is_inside if is_vague else tests and False not in verdicts):
        raise ReadingError("a formula is used beyond its range", Reason.NEEDS_CONTEXT)
    return said.value


def _places(argument: Form, use: Form, around: Sequence[Form], written: Mapping[Form, Form]) -> list[_Place]:
    uses, variable = {use, rewrite(use, written.get)}, written.get(argument, argument)
    totals: list[_Total] = [*find(f.Binder, *around), *find(f.Limit, *around), *find(f.Evaluated, *around)]
    ends = [
        _Place(end and written.get(end, end), total)
        for total in totals
        if total.variable in (argument, variable) and not uses.isdisjoint(total.body.walk())
        for end in ((total.point,) if isinstance(total, f.Limit) else (total.low, total.high))
    ]
    return ends or [_Place(variable)]


def _verdicts(test: f.Relation, places: Mapping[Form, list[_Place]], is_closed: bool) -> Iterator[bool | None]:
    """Whether it holds at each place, or None where that hangs on a name."""
    names = [name for name in places if name in test.walk()]
    ends = [place for name in names for place in places[name] if place.total]
    if len(names) > 1 and ends and all(end.form and not variables_of(end.form) for end in ends):
        yield False  # constant limits do not keep to y < x
    is_closed |= any(isinstance(end.total, f.Integral | f.Limit) for end in ends)
    points = product(*(places[name] for name in names))
    gaps = [_gaps(test, {name: place.form for name, place in zip(names, point, strict=True)}) for point in points]
    if test.sign == r"\ne":  # a sum must stay on one side of the point, and an integral does not feel it
        known = [found[0] for found in gaps if len(found) == 1 and not math.isnan(found[0])]
        yield is_closed or all(gap > _SLACK for gap in known) or all(gap < -_SLACK for gap in known)
        return
    least = _SLACK if test.sign == "<" and not is_closed else -_SLACK
    for found in gaps:
        yield False if all(gap < least for gap in found) else (len(found) == 1 and found[0] >= least) or None


def _gaps(test: f.Relation, point: Mapping[Form, Form | None]) -> list[float]:
    """By how much it holds, for several sizes of each other name. As lengths and counts, those are positive."""
    symbols = {*find(f.Symbol, test)} - {*point} | {*find(f.Symbol, *filter(None, point.values()))}
    others, found = list(symbols - _CONSTANTS.keys()), []
    for sizes in product(_SIZES, repeat=len(others)) if len(others) <= _MOST_NAMES else ():
        values = _CONSTANTS | dict(zip(others, sizes, strict=True))
        values |= {name: _number(place, values) for name, place in point.items()}
        low, high = (_number(side, values) for side in test.children)
        found.append(0.0 if low == high else high - low)
    return found or [math.nan]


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
