"""The relations that a link may state: under each reading of its notation, and with its names written out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from derive.context.facts import Force
from derive.context.links import Link
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import name
from derive.forms.notation import Notation, resolve
from derive.forms.notation.resolver import Words
from derive.forms.queries import find, has, is_whole, operands
from derive.matching.heads import head_of
from derive.matching.kinship import are_in_order
from derive.matching.writings import substituted, tidied
from derive.syntax import ParseError, parse

_NOTATION = (
    *(Choice.OTHER_CALLS, Choice.RAISED_INDICES, Choice.PRIMES_TRANSPOSE, Choice.LONG_DENOMINATOR),
    *(Choice.WIDE_FUNCTIONS, Choice.NARROW_FUNCTIONS, Choice.POWER_INSIDE, Choice.SMALL_T, Choice.PRIMED_BRACKETS),
)
_FOR_THE_UNREAD = (Choice.OTHER_CALLS, Choice.RAISED_INDICES, Choice.PRIMES_TRANSPOSE, Choice.PRIMED_BRACKETS)
_PLAIN_SIGNS = {":=": "=", r"\equiv": "=", r"\leftarrow": "=", "<": r"\le", ">": r"\ge"}
_REVERSED = {r"\le": r"\ge", r"\ge": r"\le", "=:": "="}
_UPPER_SIGNS = {r"\pm": "+", r"\mp": "-"}
LABEL = f.symbol(r"\operatorname{quantity}")  # for words that stand where a name would
_OBJECTIVE = f.symbol("L")
_MOST_UNFOLDED = 3


class Relation(NamedTuple):
    left: Form
    sign: str
    right: Form


class Sides(NamedTuple):
    left: Form
    right: Form
    open_choices: frozenset[Choice]  # those that could change them


def plain_sign(sign: str) -> str:
    return _PLAIN_SIGNS.get(sign, sign)


def sides_of(link: Link, choices: frozenset[Choice] = frozenset()) -> Sides | None:
    return _sides(link.left, link.right, link.notation(choices))


@lru_cache(maxsize=64)
def _sides(left_words: Words, right_words: Words, notation: Notation) -> Sides | None:
    try:
        right = resolve(_with_indices(tuple(_UPPER_SIGNS.get(word, word) for word in right_words)), notation)
        if len(left_words) == 1 and left_words[0].startswith(r"\text"):
            return Sides(LABEL, tidied(right.form), right.open_choices)
        left = resolve(left_words, notation)
    except (ReadingError, RecursionError):
        return None
    return Sides(tidied(left.form), tidied(right.form), left.open_choices | right.open_choices)


def _with_indices(words: Words) -> Words:
    """A sum sign that shows no index runs over the one that the formula has. Its range is no part of its value."""
    indices = {word for before, word in pairwise(words) if before in "_(" and name(word) in conventions.SURE_INDICES}
    if r"\sum" not in words or len(indices) > 1 or (not indices and {"x", "y", "X", "Y"} & set(words)):
        return words
    found: list[str] = []
    for word, following in pairwise((*words, "")):
        found += (word, "_", *(indices or "i")) if word == r"\sum" and following not in ("_", "^") else (word,)
    return tuple(found)


def relations_of(link: Link, choices: frozenset[Choice] = frozenset()) -> Iterator[Relation]:
    """As it is written, and from right to left unless that would put a name last."""
    if sides := sides_of(link, choices):
        left, sign, right = sides.left, plain_sign(link.sign), sides.right
        yield Relation(left, sign, right)
        if link.sign not in (":=", r"\leftarrow") and (head_of(right) or (link.opens and not head_of(left))):
            yield reversed_relation(Relation(left, sign, right))


def reversed_relation(relation: Relation) -> Relation:
    return Relation(relation.right, _REVERSED.get(relation.sign, relation.sign), relation.left)


def core_of(relation: Relation) -> Relation | None:
    """The part that may be a result: a density on its support, an objective, an expansion without its remainder."""
    match relation.right:
        case f.Cases(cases) if len(values := [case.value for case in cases if not is_whole(case.value)]) == 1:
            return relation._replace(right=values[0]) if values[0].children else None
        case f.Optimum(operator, _, body) if "min" in operator and not has(body, f.Optimum) and "arg" in operator:
            return Relation(_OBJECTIVE, "=", body)
        case f.Add((*terms, f.Remainder())) if relation.sign == "=":
            return Relation(relation.left, r"\approx", f.added(terms))
        case f.Add((*terms, f.Symbol(last))) if last in conventions.ARBITRARY_CONSTANTS:
            return relation._replace(right=f.added(terms))
    return None


def at_rest(relation: Relation) -> Iterator[Relation]:
    """An iteration such as V_{k+1}(s) = … V_k(s') may be that of an equation for V."""
    if isinstance(left := relation.left, f.Call):
        functions = {call.function for call in find(f.Call, relation.right) if call.function.name == left.function.name}
        if len(functions) == 1 and are_in_order(earlier := functions.pop(), left.function):
            yield relation._replace(left=replace(left, function=earlier))


def choices_of(link: Link) -> list[frozenset[Choice]]:
    """The usual reading, and each other choice of notation that could change it. Nothing, if no choice can help."""
    if sides := sides_of(link):
        return [frozenset(), *(frozenset({choice}) for choice in _NOTATION if choice in sides.open_choices)]
    try:
        parse(link.left), parse(link.right)
    except (ParseError, RecursionError):
        return []
    return [frozenset({choice}) for choice in _FOR_THE_UNREAD]


def unfolded(link: Link, relation: Relation) -> Iterator[Relation]:
    """With the values that the document has given its names."""
    left, _, right = relation
    values: dict[Form, Form] = {}
    for fact in link.scope.definitions:
        if fact.subject == left:
            if isinstance(fact.property.value, f.Expect | f.Covariance | f.Optimum):
                yield relation._replace(left=fact.property.value)
        elif fact.subject and fact.force >= Force.CURRENT and not fact.property.special:
            values.setdefault(fact.subject, fact.property.value)
    used = {part: values[part] for part in operands(right) if part in values}
    used = dict(list(used.items())[:_MOST_UNFOLDED])
    for chosen in (*({part: value} for part, value in used.items()), *[used] * (len(used) > 1)):
        yield relation._replace(right=substituted(right, chosen))
    if isinstance(left, f.Expect | f.Covariance) and values:
        yield relation._replace(left=substituted(left, values))
