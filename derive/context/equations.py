"""The facts that a chain of equalities leaves behind for what follows it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence

from derive.context import facts
from derive.context.clauses import Mood, reach_of
from derive.context.facts import Fact, Force, Reach
from derive.context.inline import about
from derive.context.matching import defining, scaled
from derive.context.recurrences import at_plain_index, is_confined, is_indexed, is_recurrence
from derive.context.statements import Passage, Sentence, Statement
from derive.documents import Genre, Part
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import has, is_plain, operands, variables_of

EQUALS = ("=", ":=", "=:", r"\equiv")
_SUPPOSED = (Mood.GIVEN, Mood.CASE, Mood.REASON)
_POSING = {Genre.EXERCISE, Genre.SOLUTION}  # their items are separate questions, or answers
_NAMES_A_PLACE = re.compile(r"\b(?:around|near|at) (?:the|its|their) \w+ $")  # "around the level m = c / (1 - a)"
# These stand for the other side wherever in a chain they occur.
_QUANTITIES = (f.Expect, f.Covariance, f.Derivative, f.Binder, f.Opaque, f.Optimum, f.Trace, f.Bars, f.Limit)


def facts_in_chain(
    statement: Statement, mood: Mood, forms: Sequence[Form | None], signs: Sequence[str]
) -> Iterator[Fact]:
    first, value = forms[0], forms[-1]
    is_index = is_plain(first) and first.name in conventions.SURE_INDICES and not statement.is_displayed
    is_formula = value and variables_of(value) and {",", r"\dots"}.isdisjoint(statement.sides[-1].texts)
    gives_range = is_index and not is_formula
    if gives_range or mood is Mood.DENIED or r"\dots" in statement.sides[-1].texts[-3:-1] and is_plain(first):
        return
    if first and is_index and is_plain(value) and value.name in conventions.INDICES:  # "if i = j"
        if mood is Mood.CASE and signs == ["="]:
            yield _equation(statement, mood, f.Relation("=", first, value))
        return
    match first, value:
        case f.Symbol() as function, f.Mul((again, f.Symbol() as variable)) if again == function and signs == ["="]:
            if "(" in statement.sides[-1].texts:  # y = y(x)
                yield about(function, facts.DependsOn((variable,)), statement)
                return
    start = 0
    for end in range(len(forms)):
        if end == len(signs) or signs[end] not in EQUALS:
            yield from _facts_in_run(statement, mood, forms[start : end + 1])
            start = end + 1
    if isinstance(first, f.Call) and r"\propto" in signs and set(signs) <= {*EQUALS, r"\propto"}:
        for value in filter(None, dict.fromkeys((forms[signs.index(r"\propto") + 1], forms[-1]))):
            if first not in operands(value):
                yield _equality(statement, mood, first, scaled(first, value), backwards=False)


def _facts_in_run(statement: Statement, mood: Mood, equal: Sequence[Form | None]) -> Iterator[Fact]:
    """Each name in a run of equalities stands for the side next to it and for the last; a later name for the first."""
    for place, head in enumerate(equal):
        later = equal[place + 1 :]
        is_variance = isinstance(head, f.Pow) and not conventions.SCALES.isdisjoint(variables_of(head))
        # `a = σ(z)` does not define σ.
        is_name = isinstance(head, f.Symbol) or (isinstance(head, f.Call) and not (place == 1 and is_plain(equal[0])))
        backwards = equal[:1] if place and (is_variance or is_name) else []
        for value in filter(None, dict.fromkeys((*backwards, *later[:1], *later[-1:]))) if head else ():
            assert head
            stated = isinstance(head, _QUANTITIES) or (place == 0 and variables_of(head))
            found = defining(head, value) or ((head, value) if stated else None)
            if found and found[0] not in set(operands(value)) and not tells_of_constant(*found):
                yield (fact := _equality(statement, mood, *found, backwards=value in backwards))
                yield from at_plain_index(fact)
    first, last = equal[0], equal[-1]
    if first and last and mood is Mood.GIVEN and _defines_operation(statement, first, last):
        lasting = Reach(statement.number, statement.sentence.section.last, statement.sentence.section.last)
        yield Fact(None, facts.Unmodelled(facts.Gap.ALGEBRA, "define"), reach=lasting)
    named = defining(first, last) if first and last else None
    if first and last and first is not last and (not named or named[0] in operands(last)) and variables_of(first):
        yield _equation(statement, mood, f.Relation("=", first, last))


def _equation(statement: Statement, mood: Mood, relation: f.Relation) -> Fact:
    reach = reach_of(statement.sentence, statement.place, mood, statement.sentence.section)
    reach = reach if mood in _SUPPOSED else reach._replace(first=statement.number)
    force = Force.GOVERNS if mood in _SUPPOSED else Force.CURRENT
    return Fact(relation, facts.Holds(), force=force, reach=reach, origin=statement.number)


def _defines_operation(statement: Statement, head: Form, value: Form) -> bool:
    match head:
        case f.Mul((f.Symbol(a), f.Times(), f.Symbol(b))) | f.Add((f.Symbol(a), f.Symbol(b))):
            return {a, b} <= variables_of(value) and "defin" in statement.lead.lower()
    return False


def tells_of_constant(head: Form, value: Form) -> bool:
    """`π = 3.14` and `e = lim ...` tell of the constant, while `π = 0.25` and `e = y - ŷ` take its letter."""
    if not is_plain(head) or head.name not in conventions.EULER | {conventions.PI, conventions.INFINITY}:
        return False
    if isinstance(value, f.Number):
        return value.digits.startswith(("3.1", "2.7"))
    is_arithmetic = not has(value, f.Div, f.Binder, f.Limit, f.Apply, f.Log, f.Dots)
    return not is_arithmetic and not variables_of(value) - conventions.INDICES


def stipulation(statement: Statement, name: Form, value: Form) -> Fact:
    return _equality(statement, Mood.GIVEN, name, value, backwards=False)


def _list_of_data(sentence: Sentence) -> Passage | None:
    """An item that does no more than give a value gives it to the rest of its list."""
    item = sentence.block
    is_item = item.opening is not None and item.opening.kind is Part.ITEM and not item.genres & _POSING
    is_all = sentence.first == item.first and sentence.last == item.last
    return item.outer if is_item and is_all and sum(bool(one.signs) for one in sentence.statements) == 1 else None


def _equality(statement: Statement, mood: Mood, head: Form, value: Form, backwards: bool) -> Fact:
    sentence = statement.sentence
    in_passing = not statement.is_displayed and not variables_of(value) and not isinstance(value, f.Table)
    is_named = _NAMES_A_PLACE.search(statement.lead) and variables_of(head).isdisjoint(conventions.VARIABLES)
    is_case = mood is Mood.CASE and not isinstance(value, f.Table) and not is_named
    is_value_in_case = not isinstance(head, f.Call) and is_case and in_passing  # "if E[X] = 0", "when a + b = 1"
    special = (isinstance(head, f.Symbol) and (in_passing or is_case)) or is_value_in_case
    if special:
        lasting = sentence.block if mood is Mood.GIVEN else _list_of_data(sentence) or sentence.paragraph
        reach = reach_of(sentence, statement.place, mood, lasting)
    else:
        reach = Reach(reach_of(sentence, statement.place, Mood.GIVEN).first, sys.maxsize, sys.maxsize)
    if mood not in _SUPPOSED:  # an aside explains its own formula, and no earlier one
        beside = (other.number for other in sentence.statements if other.formula is statement.formula)
        reach = reach._replace(first=max(reach.first, next(beside)) if statement.chain.aside else statement.number)
    force = Force.GOVERNS if mood in _SUPPOSED else Force.STALE if in_passing else Force.CURRENT
    force = Force.STALE if backwards or mood is Mood.POSED else force
    stipulated = isinstance(head, f.Symbol | f.Call) and (mood is Mood.GIVEN or statement.signs[:1] == [":="])
    said = facts.Equals(value, special, stipulated)
    if is_indexed(head):
        confined = is_confined(statement)
        recurs = not confined and is_recurrence(head, value)
        said = facts.Equals(value, special, stipulated, recurs=recurs, confined=confined)
    return Fact(head, said, force=force, reach=reach, origin=statement.number)
