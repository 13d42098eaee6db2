"""The range that a sentence gives to the variables of a formula, by signs or in words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from derive.context.facts import Bounded
from derive.context.sets import listed, membership
from derive.context.statements import Sentence, Statement
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.notation import Notation, resolve
from derive.forms.notation.conditions import ascending
from derive.forms.notation.resolver import Words
from derive.forms.queries import all_names, names_in, positions_of, variables_of
from derive.syntax import ParseError
from derive.syntax.vocabulary import ORDERS, RELATIONS

Tests = tuple[f.Relation, ...]
_ON = re.compile(r"\b(?:on|over)(?: the interval)? $")
_SIGNS = {
    "positive": Bounded(low=f.ZERO, low_open=True),
    "nonnegative": Bounded(low=f.ZERO),
    "negative": Bounded(high=f.ZERO, high_open=True),
}
_SIGN = r"(?:strictly )?(?P<sign>positive|(?:non-?)?negative)"
_SIGNED = (
    re.compile(rf"\b[Ff]or (?:\w+ )?{_SIGN}(?: \w+)?(?: of)? (?P<name>@\d+)"),
    re.compile(rf"\b(?:[Ff]or|[Ii]f|[Ww]hen(?:ever)?) (?P<name>@\d+) (?:is )?{_SIGN}\b(?! (?:semi|def))"),
)
_END = r"(@\d+|-?\d+(?:\.\d+)?)"
_BETWEEN = re.compile(rf"\b(?:between|from) {_END} (?:and|to) {_END}|\b(?:on|in|over) the unit interval")
_ABOVE, _BELOW = r"(?:greater|larger|more) than|above", r"(?:less|smaller) than|below"
_COMPARED = re.compile(rf"\b(?:[Ff]or|[Ii]f|[Ww]hen) (@\d+) (?:is )?(?:({_ABOVE})|{_BELOW}) {_END}")
_IS_OBJECT = re.compile(r"\b(?:of|under) $")  # "a root of f(x) = …, between 1 and 2"
_CONDITION = re.compile(
    r",? +(?:only |valid )?(?:for|if|when\w*|provided|as long as|near|inside|within|on|until|up to)\b[^,;:.]*"
)
_NEAR_ZERO = re.compile(r"\b(?:small|(?:near|close to|around) (?:zero|0|the origin))\b")
_NARROWS = re.compile(
    rf"\b(?:{_ABOVE}|{_BELOW}|large|near|close|beyond|first|until|up to|inside|outside|within"
    r"|interval|range|region|domain|support|triangle|dis[ck])\b"
)


def points_of(head: Form) -> list[Form | None]:
    """Where a function or a family is taken. That of `P(X = k)` is k."""
    return [place.right if isinstance(place, f.Relation) else place for place in positions_of(head)]


def ranges_in(sentence: Sentence, variables: Sequence[f.Symbol], notation: Notation) -> list[Tests]:
    """In the order in which they are said."""
    found = [(statement.place, by_signs(statement, variables, notation)) for statement in sentence.statements]
    with suppress(ReadingError):
        found += _in_words(sentence, variables, notation)
    return [tests for _, tests in sorted(found, key=lambda entry: entry[0]) if tests]


def by_signs(statement: Statement, variables: Sequence[f.Symbol], notation: Notation) -> Tests:
    """What `0 < y < x`, `x ≠ 0`, `x ∈ [0, 1]` or "on [0, 1]" says of the variables."""
    signs, sides = _unbracketed(statement)
    with suppress(ParseError, ReadingError):
        if signs and {*signs} <= {*ORDERS}:
            forms = [resolve(side, notation).form for side in sides]
            tests = map(ascending, map(f.Relation, signs, forms, forms[1:]))
            return tuple(test for test in tests if not names_in(test).isdisjoint(all_names(variables)))
        is_about_it = sides[0] == (variables[0].name.latex,)
        if is_about_it and signs == [r"\ne"] and not variables_of(point := resolve(sides[1], notation).form):
            return (f.Relation(r"\ne", variables[0], point),)
        is_listed = is_about_it and signs == ["="] and r"\dots" in sides[1]
        if is_listed and f.DOTS in (members := listed(sides[1], notation))[1:]:
            first, *_, last = members
            return _tests(Bounded(low=first, high=None if last == f.DOTS else last), variables[0])
        is_member = is_about_it and signs == [r"\in"]
        if len(variables) == 1 and (is_member or (not signs and _ON.search(statement.lead))):
            intervals = (said for said in membership(sides[-1], notation) or () if isinstance(said, Bounded))
            return tuple(test for bounds in intervals for test in _tests(bounds, variables[0]))
    return ()


def known_within_words(formula: Statement, variable: f.Symbol) -> Tests | None:
    """What surely lies in a range without limits, such as "for small x" or "on the triangle". None if it has none."""
    found = _CONDITION.match(formula.sentence.text, formula.place + len(f"@{formula.number}"))
    if found and _NEAR_ZERO.search(found[0]):
        return _tests(Bounded(low=f.ZERO, high=f.ZERO), variable)
    return () if found and _NARROWS.search(found[0]) else None


def _unbracketed(statement: Statement) -> tuple[list[str], list[Words]]:
    """Its signs and sides. Beside a formula, `(0 < x < 1)` has them within its brackets."""
    words = statement.sides[0].texts
    if statement.signs or words[:1] + words[-1:] != ("(", ")"):
        return statement.signs, [side.texts for side in statement.sides]
    cuts = [place for place, word in enumerate(words) if word in RELATIONS]
    sides = [words[start + 1 : end] for start, end in pairwise((0, *cuts, len(words) - 1))]
    return [words[place] for place in cuts], sides if cuts else [words]


def _in_words(sentence: Sentence, variables: Sequence[f.Symbol], notation: Notation) -> Iterator[tuple[int, Tests]]:
    def value(text: str) -> Form:
        if text.startswith("@"):
            return resolve(sentence.mentioned(text)[0].sides[0].texts, notation).form
        return f.Neg(f.Number(text[1:])) if text.startswith("-") else f.Number(text)

    for found in (found for pattern in _SIGNED for found in pattern.finditer(sentence.text)):
        for variable in _named(sentence, found["name"], variables):
            yield found.start(), _tests(_SIGNS[found["sign"].replace("-", "")], variable)
    for found in _COMPARED.finditer(sentence.text):
        for variable in _named(sentence, found[1], variables):
            ends = (value(found[3]), variable)
            yield found.start(), (f.Relation("<", *(ends if found[2] else ends[::-1])),)
    for found in _BETWEEN.finditer(sentence.text) if len(variables) == 1 else ():
        before = re.search(r"(@\d+) (?:is |lies )?$", sentence.text[: found.start()])
        formulas = (one for one in sentence.mentioned(before[1] if before else "") if one.signs == ["="])
        follows_formula = any(not _IS_OBJECT.search(formula.lead) for formula in formulas)
        if before and (follows_formula or _named(sentence, before[1], variables)):
            low, high = map(value, (found[1] or "0", found[2] or "1"))
            yield found.start(), _tests(Bounded(low=low, high=high), variables[0])


def _named(sentence: Sentence, text: str, variables: Sequence[f.Symbol]) -> list[f.Symbol]:
    alone = {statement.sides[0].texts for statement in sentence.mentioned(text) if not statement.signs}
    return [variable for variable in variables if (variable.name.latex,) in alone]


def _tests(bounds: Bounded, variable: Form) -> Tests:
    ends = ((bounds.low, variable, bounds.low_open), (variable, bounds.high, bounds.high_open))
    return tuple(f.Relation("<" if is_open else r"\le", low, high) for low, high, is_open in ends if low and high)
