"""A function whose formula is given for a part of the line only, as in "f(x) = 2x for 0 < x < 1"."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from derive.context.clauses import Mood, phrase
from derive.context.facts import Bounded, Equals, Fact, Piece
from derive.context.inline import facts_in_formula
from derive.context.statements import Statement
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.dimensions import fraction
from derive.forms.errors import ReadingError
from derive.forms.notation import Notation, resolve
from derive.forms.queries import find, is_plain, names_in

_CONDITION = re.compile(r"@\d+,? +(?:for|if|when)(?: \w+)? +(@\d+)")
_OTHERWISE = phrase(r"otherwise|elsewhere|outside")
_VANISHES = phrase(r"(?:zero|0|vanishes) (?:otherwise|elsewhere|outside)|density|p\.?d\.?f")


def with_range(fact: Fact, statement: Statement, notation: Notation) -> Fact:
    """The formulas of one function in a sentence go with the ranges of its variable there, in their order."""
    head, said, sentence = fact.subject, fact.property, statement.sentence
    if not isinstance(head, f.Call) or not isinstance(said, Equals) or len(sentence.statements) == 1:
        return fact
    if len(head.arguments) != 1 or not is_plain(variable := head.arguments[0]):
        return fact
    formulas = [other for other in sentence.statements if _gives_formula(other, statement.sides[0].texts)]
    ranges = [found for other in sentence.statements for found in _ranges(other, variable, notation)]
    has_default = len(formulas) == len(ranges) + 1 and _OTHERWISE.search(sentence.text)
    if not ranges or statement not in formulas or not (len(formulas) == len(ranges) or has_default):
        is_confined = variable.name not in names_in(said.value) and _has_condition(statement, variable)
        return replace(fact, property=replace(said, piece=Piece(None, None))) if is_confined else fact
    whole = None
    with suppress(ReadingError):
        values = [resolve(formula.sides[-1].texts, notation).form for formula in formulas]
        values += [f.ZERO] * (not has_default and _vanishes_outside(statement))
        tests = [*(_tests(bounds, variable) for bounds in ranges), ()]
        whole = f.Cases(tuple(map(f.Case, values, tests))) if values[1:] else None
    own = dict(zip(formulas, ranges, strict=False)).get(statement)
    return replace(fact, property=replace(said, piece=Piece(own, whole)))


def _gives_formula(statement: Statement, head: tuple[str, ...]) -> bool:
    return "=" in statement.signs and statement.sides[0].texts == head and head[0] not in statement.sides[-1].texts


def _has_condition(statement: Statement, variable: f.Symbol) -> bool:
    """As in "x[k] = 0 for k < M"."""
    found = _CONDITION.match(statement.sentence.text, statement.place)
    following = statement.sentence.mentioned(found[1]) if found else []
    return any(
        variable.name.latex in side.texts for one in following if {*one.signs} - {"=", r"\in"} for side in one.sides
    )


def _ranges(statement: Statement, variable: f.Symbol, notation: Notation) -> Iterator[Bounded]:
    for fact in facts_in_formula(statement, Mood.CASE, notation) if "=" not in statement.signs else ():
        if fact.subject == variable and isinstance(fact.property, Bounded) and fact.property.forms:
            yield fact.property


def _vanishes_outside(statement: Statement) -> bool:
    """Words after its range may add to a density: "for x > 0, and is symmetric"."""
    sentence = statement.sentence
    zeros = (f"@{other.number}" for other in sentence.statements if not other.signs and other.sides[0].texts == ("0",))
    text = sentence.text.replace(next(zeros, "0"), "0")
    said = [found[0] for found in _VANISHES.finditer(text)]
    ends_with_range = not any(map(str.isalpha, text.rpartition("@")[2]))
    return bool(said) and (ends_with_range or bool(_OTHERWISE.search(said[-1])))


def _tests(bounds: Bounded, variable: Form) -> tuple[Form, ...]:
    ends = ((bounds.low, variable, bounds.low_open), (variable, bounds.high, bounds.high_open))
    return tuple(f.Relation("<" if is_open else r"\le", low, high) for low, high, is_open in ends if low and high)


def strays_from(piece: Piece, use: Form, argument: Form, around: Sequence[Form]) -> bool:
    """Whether the function is surely used beyond the piece: at a number, or between the limits of a sum or integral."""
    totals = (total for total in find(f.Binder, *around) if total.variable == argument and use in total.body.walk())
    ends = [_number(end) for total in totals for end in (total.low, total.high)]
    point, bounds = _number(argument), piece.within
    places = [place for place in (point, *ends) if place is not None]
    if not places or not bounds:
        return bool(places) or not (bounds or piece.whole)
    low, high = _number(bounds.low), _number(bounds.high)
    if point is not None and ((point == low and bounds.low_open) or (point == high and bounds.high_open)):
        return True
    return any((low is not None and place < low) or (high is not None and place > high) for place in places)


def _number(form: Form | None) -> Fraction | float | None:
    if form in (f.INFINITY, f.Neg(f.INFINITY)):
        return math.inf if form == f.INFINITY else -math.inf
    return fraction(form) if form else None
