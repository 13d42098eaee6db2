"""A function or a family whose formula is given for a part of its domain only, as in "f(x) = 2x for 0 < x < 1"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.context.clauses import phrase
from derive.context.facts import Equals, Fact, Piece
from derive.context.ranges import by_signs, known_within_words, points_of, ranges_in
from derive.context.statements import Statement
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.notation import Notation, resolve
from derive.forms.queries import all_names, is_plain, names_in

_CONDITION = re.compile(r"@\d+,? +(?:for|if|when)(?: \w+)? +(@\d+)")
_OTHERWISE = phrase(r"otherwise|elsewhere|outside")
_ZERO_OTHERWISE = re.compile(r"\b(?:zero|0|vanishes) (?:otherwise|elsewhere|outside)\b(?! (?:in|on) |.*\bperiod)")
_ZERO = phrase(r"zero|0|vanish\w*")
_CONTINUES = phrase(r"symmetric\w*|mirror\w*|periodic\w*|extend\w*|(?:is|an) (?:even|odd)")
_IS_DENSITY = re.compile(
    r"\b(?:the|a|has|with|probability|joint) (?:density(?: function)?|p\.?d\.?f\.?)"
    r"(?: of \S+)?(?: is(?: given by)?)?\W*$",
    re.IGNORECASE,
)


def with_range(fact: Fact, statement: Statement, notation: Notation) -> Fact:
    if not fact.subject or not isinstance(said := fact.property, Equals):
        return fact
    variables = _variables(fact.subject)
    if not variables or not _gives_formula(statement, statement.sides[0].texts):
        return fact
    is_function = isinstance(fact.subject, f.Call)
    piece = _by_ranges(statement, variables, notation) or _by_own_condition(statement, variables, said.value, notation)
    if not piece and is_function:
        known = known_within_words(statement, variables[0])
        piece = Piece(known or (), None, is_vague=True) if known is not None or _is_cut_off_later(statement) else None
    return replace(fact, property=replace(said, piece=piece)) if piece else fact


def is_continued(formula: Statement) -> bool:
    """Its sentence or the next gives more of the function: by another formula, or as in "and is symmetric"."""
    own, following = formula.sentence, formula.sentence.following
    near = (own, following) if following and following.section is own.section else (own,)
    others = (other for sentence in near for other in sentence.statements if other is not formula)
    has_more = any(_gives_formula(one, formula.sides[0].texts) and one.sides[-1].texts != ("0",) for one in others)
    return has_more or any(_CONTINUES.search(sentence.text) for sentence in near)


def is_whole_density(formula: Statement) -> bool:
    """Any words after its range may add to it."""
    return not is_continued(formula) and not any(map(str.isalpha, formula.sentence.text.rpartition("@")[2]))


def _variables(head: Form) -> list[f.Symbol]:
    places = points_of(head)[: len(head.outcomes) if isinstance(head, f.Call) else None]
    return list(dict.fromkeys(filter(is_plain, places))) if isinstance(head, f.Call | f.Symbol) else []


def _by_ranges(statement: Statement, variables: Sequence[f.Symbol], notation: Notation) -> Piece | None:
    """The formulas of one function in a sentence go with the ranges of its variables there, in their order."""
    sentence = statement.sentence
    formulas = [other for other in sentence.statements if _gives_formula(other, statement.sides[0].texts)]
    ranges = ranges_in(sentence, variables, notation)
    if len(formulas) == 1 and ranges[1:] and len(ranges) == len(variables):
        ranges = [tuple(test for tests in ranges for test in tests)]
    has_default = len(formulas) == len(ranges) + 1 and _OTHERWISE.search(sentence.text)
    if not ranges or not (len(formulas) == len(ranges) or has_default):
        return None
    whole, own = None, dict(zip(formulas, ranges, strict=False)).get(statement, ())
    with suppress(ReadingError):
        values = [resolve(formula.sides[-1].texts, notation).form for formula in formulas]
        values += [f.ZERO] * (not has_default and _vanishes_outside(statement))
        whole = f.Cases(tuple(map(f.Case, values, (*ranges, ())))) if values[1:] else None
    return Piece(own, whole)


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
        if tests := by_signs(condition, variables, notation):
            return Piece(tests, None)
        words = {word for side in condition.sides for word in side.texts if {*condition.signs} - {"=", r"\in"}}
        if any(one.name.latex in words for one in variables) and all_names(variables).isdisjoint(names_in(value)):
            return Piece((), None)
    return None


def _is_cut_off_later(statement: Statement) -> bool:
    """By "It is zero outside [0, 1]"."""
    sentences = filter(None, (statement.sentence, statement.sentence.following))
    return any(_OTHERWISE.search(sentence.text) and _ZERO.search(sentence.text) for sentence in sentences)


def _vanishes_outside(statement: Statement) -> bool:
    sentence = statement.sentence
    zeros = (f"@{other.number}" for other in sentence.statements if not other.signs and other.sides[0].texts == ("0",))
    text = sentence.text.replace(next(zeros, "0"), "0")
    return bool(_ZERO_OTHERWISE.search(text) or (_IS_DENSITY.search(statement.lead) and is_whole_density(statement)))
