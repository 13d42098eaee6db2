"""A function whose formula is given for a part of its domain only, as in "f(x) = 2x for 0 < x < 1"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.context.clauses import phrase
from derive.context.facts import Bounded, Equals, Fact, Piece
from derive.context.sets import listed, membership
from derive.context.statements import Statement
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.notation import Notation, resolve
from derive.forms.queries import all_names, is_plain, names_in
from derive.syntax import ParseError
from derive.syntax.vocabulary import GREATER, LESS, ORDERS

Tests = tuple[f.Relation, ...]
_CONDITION = re.compile(r"@\d+,? +(?:for|if|when)(?: \w+)? +(@\d+)")
_ON = re.compile(r"\b(?:on|over)(?: the interval)? $")
_OTHERWISE = phrase(r"otherwise|elsewhere|outside")
_ZERO_OTHERWISE = re.compile(r"\b(?:zero|0|vanishes) (?:otherwise|elsewhere|outside)\b(?! (?:in|on) |.*\bperiod)")
_IS_DENSITY = re.compile(
    r"\b(?:the|a|has|with|probability|joint) (?:density(?: function)?|p\.?d\.?f\.?)"
    r"(?: of \S+)?(?: is(?: given by)?)?\W*$",
    re.IGNORECASE,
)


def with_range(fact: Fact, statement: Statement, notation: Notation) -> Fact:
    """The formulas of one function in a sentence go with the ranges of its variables there, in their order."""
    head, said, sentence = fact.subject, fact.property, statement.sentence
    if not isinstance(head, f.Call) or not isinstance(said, Equals) or len(sentence.statements) == 1:
        return fact
    variables = list(filter(is_plain, head.outcomes))
    formulas = [other for other in sentence.statements if _gives_formula(other, statement.sides[0].texts)]
    if not variables or statement not in formulas:
        return fact
    ranges = list(filter(None, (_range(other, variables, notation) for other in sentence.statements)))
    if len(formulas) == 1 and len(ranges) == len(variables):
        ranges = [tuple(test for tests in ranges for test in tests)]
    has_default = len(formulas) == len(ranges) + 1 and _OTHERWISE.search(sentence.text)
    if not ranges or not (len(formulas) == len(ranges) or has_default):
        piece = _by_own_condition(statement, variables, said.value, notation)
        return replace(fact, property=replace(said, piece=piece)) if piece else fact
    whole, own = None, dict(zip(formulas, ranges, strict=False)).get(statement, ())
    with suppress(ReadingError):
        values = [resolve(formula.sides[-1].texts, notation).form for formula in formulas]
        values += [f.ZERO] * (not has_default and _vanishes_outside(statement))
        whole = f.Cases(tuple(map(f.Case, values, (*ranges, ())))) if values[1:] else None
    return replace(fact, property=replace(said, piece=Piece(own, whole)))


def _gives_formula(statement: Statement, head: tuple[str, ...]) -> bool:
    """A row that continues a chain has no head, and gives none."""
    is_about_it = bool(head) and "=" in statement.signs and statement.sides[0].texts == head
    return is_about_it and head[0] not in statement.sides[-1].texts


def _by_own_condition(
    statement: Statement, variables: Sequence[f.Symbol], value: Form, notation: Notation
) -> Piece | None:
    """A constant under a condition that is no range, as in "x[k] = 0 for k ≠ M", is of no use anywhere."""
    found = _CONDITION.match(statement.sentence.text, statement.place)
    for condition in statement.sentence.mentioned(found[1]) if found else ():
        if tests := _range(condition, variables, notation):
            return Piece(tests, None)
        words = {word for side in condition.sides for word in side.texts if {*condition.signs} - {"=", r"\in"}}
        if any(one.name.latex in words for one in variables) and all_names(variables).isdisjoint(names_in(value)):
            return Piece((), None)
    return None


def _range(statement: Statement, variables: Sequence[f.Symbol], notation: Notation) -> Tests:
    """What `0 < y < x`, `x ∈ [0, 1]` or "on [0, 1]" says of the variables."""
    signs, sides = statement.signs, [side.texts for side in statement.sides]
    with suppress(ParseError, ReadingError):
        if signs and {*signs} <= {*ORDERS}:
            forms = [resolve(side, notation).form for side in sides]
            tests = map(_ascending, signs, forms, forms[1:])
            return tuple(test for test in tests if not names_in(test).isdisjoint(all_names(variables)))
        if signs == ["="] and sides[0] == (variables[0].name.latex,) and sides[1][-3:-1] == (r"\dots", ","):
            first, *_, last = listed(sides[1], notation)
            return _tests(Bounded(low=first, high=last), variables[0])
        is_member = signs == [r"\in"] and sides[0] == (variables[0].name.latex,)
        if len(variables) == 1 and (is_member or (not signs and _ON.search(statement.lead))):
            intervals = (said for said in membership(sides[-1], notation) or () if isinstance(said, Bounded))
            return tuple(test for bounds in intervals for test in _tests(bounds, variables[0]))
    return ()


def _ascending(sign: str, left: Form, right: Form) -> f.Relation:
    return f.Relation(LESS[GREATER.index(sign)], right, left) if sign in GREATER else f.Relation(sign, left, right)


def _tests(bounds: Bounded, variable: Form) -> Tests:
    ends = ((bounds.low, variable, bounds.low_open), (variable, bounds.high, bounds.high_open))
    return tuple(f.Relation("<" if is_open else r"\le", low, high) for low, high, is_open in ends if low and high)


def _vanishes_outside(statement: Statement) -> bool:
    """Words after its range may add to a density: "for x > 0, and is symmetric"."""
    sentence = statement.sentence
    zeros = (f"@{other.number}" for other in sentence.statements if not other.signs and other.sides[0].texts == ("0",))
    text = sentence.text.replace(next(zeros, "0"), "0")
    ends_with_range = not any(map(str.isalpha, text.rpartition("@")[2]))
    return bool(_ZERO_OTHERWISE.search(text) or (ends_with_range and _IS_DENSITY.search(statement.lead)))
