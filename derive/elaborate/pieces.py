"""Which formula a function or a family has where it is used, if the text gave it piece by piece."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import product

from derive.context.matching import Definition
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find, is_plain, positions_of, rewrite, variables_of

_Total = f.Binder | f.Limit | f.Evaluated
_SLACK = 1e-9
_CONSTANTS: dict[Form, float] = {f.Symbol(conventions.PI): math.pi, f.INFINITY: math.inf}


def formula_at(definition: Definition, use: Form, around: Sequence[Form], written: Mapping[Form, Form]) -> Form:
    """A free name as its argument is taken to lie in the piece.

    `around` are the forms in which it is used, and `written` gives the arguments of the functions that those define.
    """
    head, said = definition.subject, definition.property
    if not head or not said.piece:
        return said.value
    tests, whole, is_vague = said.piece
    pairs = zip(positions_of(head), positions_of(use), strict=False)
    arguments = {name: written.get(value, value) for name, value in pairs if name and value}
    uses = {use, rewrite(use, written.get)}  # the slope f'(x) is made from f at a name of our own
    totals = {name: list(_totals_over(value, uses, around)) for name, value in arguments.items()}
    places = {name: _places(value, totals[name], written) for name, value in arguments.items()}
    verdicts = [found for test in tests for found in _verdicts(test, places, totals)]
    is_free = all(is_plain(value) and not totals[name] for name, value in arguments.items())
    if whole:
        return said.value if is_free or (tests and all(verdicts)) else whole
    if not (is_free if is_vague else tests and False not in verdicts):
        raise ReadingError("a formula is used beyond its range", Reason.NEEDS_CONTEXT)
    return said.value


def _totals_over(variable: Form, uses: Set[Form], around: Sequence[Form]) -> Iterator[_Total]:
    candidates: list[_Total] = [*find(f.Binder, *around), *find(f.Limit, *around), *find(f.Evaluated, *around)]
    return (total for total in candidates if total.variable == variable and not uses.isdisjoint(total.body.walk()))


def _places(argument: Form, totals: Sequence[_Total], written: Mapping[Form, Form]) -> list[Form | None]:
    """The argument itself, or the ends between which it runs."""
    ends = [end for total in totals if not isinstance(total, f.Limit) for end in (total.low, total.high)]
    return [end and written.get(end, end) for end in ends] or [argument]


def _verdicts(
    test: f.Relation, places: Mapping[Form, list[Form | None]], totals: Mapping[Form, list[_Total]]
) -> Iterator[bool | None]:
    """Whether it holds at each place, or None where that is no number."""
    names = [name for name in places if name in test.walk()]
    ends = [end for name in names if totals[name] for end in places[name]]
    is_integrated = any(isinstance(total, f.Integral) for name in names for total in totals[name])
    if len(names) > 1 and ends and all(end and not variables_of(end) for end in ends):
        yield False  # constant limits do not keep to y < x
    gaps = []
    for point in product(*(places[name] for name in names)):
        values = {name: _number(place, _CONSTANTS) for name, place in zip(names, point, strict=True)}
        low, high = (_number(side, _CONSTANTS | values) for side in test.children)
        gaps.append(0.0 if low == high else high - low)
    if test.sign == r"\ne":  # a sum must stay on one side of the point, and an integral does not feel it
        is_one_sided = not any(gap > _SLACK for gap in gaps) or not any(gap < -_SLACK for gap in gaps)
        yield is_integrated or (is_one_sided and not any(abs(gap) <= _SLACK for gap in gaps))
        return
    least = _SLACK if test.sign == "<" and not is_integrated else -_SLACK
    yield from (None if math.isnan(gap) else gap >= least for gap in gaps)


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
