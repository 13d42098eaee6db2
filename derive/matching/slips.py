"""The search for one slip between a relation and a result that the text names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from derive.context.facts import Departure
from derive.context.links import Link
from derive.edits import factors, names, numbers, scripts, signs, terms
from derive.edits.credibility import pointless
from derive.edits.search import with_slip
from derive.edits.sides import Side
from derive.edits.slips import LEFT, RIGHT, Slip
from derive.edits.tiers import Kind
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import name
from derive.forms.queries import find
from derive.matching import clues, edits
from derive.matching.candidates import Candidate, Fit
from derive.matching.intentions import brings_a_stranger, is_by_chance, may_be_meant
from derive.matching.letters import base_of
from derive.matching.nearness import Change, changes_between
from derive.matching.patterns import Pattern
from derive.matching.prospects import Prospect
from derive.matching.quantities import Likeness, is_rule, likeness_beside, may_be_alike
from derive.matching.relations import Relation, at_rest, core_of, relations_of, reversed_relation
from derive.matching.search import Search
from derive.matching.sketches import Glance, glance_at
from derive.matching.weights import (
    FAR_MORE,
    FOR_KEYSTROKES,
    FOR_OTHERS,
    SEVERAL,
    size_of,
    weight_for_alarm,
    weight_of,
    weight_of_size,
)
from derive.matching.writings import expressions_of
from derive.syntax.vocabulary import ORDERS

_MOST_TRIED = 160  # edits of one relation
_LOST_PARTS = 2  # that one edit may bring in
_LONG_VALUE = 5  # parts: enough to know a rule by its right side alone
_READINGS = frozenset({Choice.RAISED_INDICES, Choice.PRIMES_TRANSPOSE, Choice.OTHER_CALLS, Choice.PRIMED_BRACKETS})
_ANNOUNCED = {
    Departure.SIGN: {Change.SIGN},
    Departure.SCALE: {Change.NUMBER, Change.LETTER, Change.ARRANGEMENT},
    Departure.ANY: set(Change),
}
Edit = tuple[Kind, tuple[Change, ...], int]
_EDITS: tuple[Edit, ...] = (
    (signs.wrong_way, (Change.NOTHING,), FOR_KEYSTROKES),
    (signs.flipped, (Change.SIGN,), FOR_KEYSTROKES),
    (edits.reversed_difference, (Change.NOTHING, Change.ARRANGEMENT), FOR_KEYSTROKES),
    (signs.lost_minus, (Change.SIGN,), FOR_KEYSTROKES),
    (edits.lost_division, (Change.POWER,), FOR_KEYSTROKES),
    (scripts.exponent, (Change.POWER, Change.NUMBER), FOR_KEYSTROKES),
    (numbers.digit, (Change.NUMBER,), FOR_KEYSTROKES),
    (scripts.transpose, (Change.NOTHING,), FOR_KEYSTROKES),
    (factors.inverted, (Change.POWER,), FOR_KEYSTROKES),
    (edits.moved_exponent, (Change.POWER,), FOR_KEYSTROKES),
    (edits.halved_exponent, (Change.NUMBER,), FOR_KEYSTROKES),
    (edits.negated_exponent, (Change.SIGN,), FOR_KEYSTROKES),
    (edits.other_mean, (Change.NOTHING,), FOR_KEYSTROKES),
    (edits.lost_brackets, (Change.ARRANGEMENT,), FOR_OTHERS),
    (edits.moved_bracket, (Change.ARRANGEMENT,), FOR_OTHERS),
    (edits.lost_logarithm, (Change.LOGARITHM,), FOR_OTHERS),
    (names.swapped, (Change.NOTHING,), FOR_OTHERS),
    (edits.swapped_parts, (Change.NOTHING,), FOR_OTHERS),
    (names.other_index, (Change.NOTHING, Change.ARRANGEMENT), FOR_OTHERS),
    (edits.lost_prime, (Change.NOTHING, Change.ARRANGEMENT), FOR_OTHERS),
    (edits.other_repeated_name, (Change.NOTHING,), FOR_OTHERS),
    (edits.similar_name, (Change.NOTHING,), FOR_OTHERS),
    (edits.other_name, (Change.NOTHING,), FOR_OTHERS + 1),
    (scripts.prime, (Change.NOTHING,), FOR_OTHERS),
    (factors.order, (Change.NOTHING,), FOR_OTHERS),
    (edits.off_by_one, (Change.NUMBER,), FOR_OTHERS),
    (edits.lost_one, (Change.NUMBER,), FOR_OTHERS),
    (edits.stray_number, (Change.NUMBER,), FOR_OTHERS),
    (factors.missing, (Change.NUMBER, Change.LETTER), FOR_OTHERS),
    (edits.root, (Change.POWER,), FOR_OTHERS),
    (terms.big_operator, (Change.OPERATION,), FOR_KEYSTROKES),
    (edits.other_function, (Change.OPERATION,), FOR_OTHERS),
)


class NearMiss(NamedTuple):
    slip: Slip
    candidate: Candidate  # the mended relation
    may_be_meant: bool


class Suspicion(NamedTuple):
    """That a side is one of these changes from a result."""

    side: int
    prospect: Prospect
    changes: set[Change]
    weight: int  # at most


def near_miss(search: Search) -> NearMiss | None:
    """A formula that may be some result as it stands is no alarm, unless far less speaks for that."""
    announced = {change for departure in search.mentions.departures for change in _ANNOUNCED[departure]}
    for choices, suspicions in _suspected(search, search.prospects, set(Change) - announced):
        doubtful = search.best(Fit.DOUBTFUL)
        if doubtful and doubtful.fit is Fit.AGREES:
            return None
        least = weight_of(doubtful.candidate) + FAR_MORE if doubtful else 0
        if found := _near_miss(search, choices, suspicions, least):
            return (
                None
                if found.may_be_meant or (doubtful and _is_as_likely(doubtful.candidate, found.candidate))
                else found
            )
    return None


def _is_as_likely(written: Candidate, mended: Candidate) -> bool:
    """It may be another result in other letters, as Adam's first moment is if it is called v."""
    is_other = written.pattern.result is not mended.pattern.result
    return is_other and weight_of(written) >= max(FOR_KEYSTROKES, weight_of(mended) - FAR_MORE)


def is_near_named(search: Search, named: Sequence[Prospect]) -> bool:
    """It is one slip from one of these, whatever else it may be."""
    misses = (_near_miss(search, *suspected, least=0) for suspected in _suspected(search, named, set(Change)))
    return any(found and not found.may_be_meant for found in misses)


def _suspected(
    search: Search, among: Sequence[Prospect], changes: set[Change]
) -> Iterator[tuple[frozenset[Choice], list[Suspicion]]]:
    """The readings of the notation under which one of these changes may lead to a result."""
    link = search.link
    readings = [choices for choices in search.choices if choices <= _READINGS] if changes else []
    for choices in readings[: None if link.display else 1]:
        if relation := _suspect(link, choices):
            every = (
                found._replace(side=LEFT + RIGHT - found.side) if own.right != relation.right else found
                for own in _orientations(link, relation)
                for found in _suspicions(own, among, not link.opens)
            )
            if suspicions := [own._replace(changes=own.changes & changes) for own in every if own.changes & changes]:
                yield choices, suspicions


def _suspect(link: Link, choices: frozenset[Choice]) -> Relation | None:
    """What a slip is sought in."""
    relation = next(relations_of(link, choices), None)
    return relation and (core_of(relation) or relation)


def _orientations(link: Link, relation: Relation) -> list[Relation]:
    """In a = b = c, the result may be a = c. And a ≥ b may be the result b ≤ a."""
    if relation.sign in ORDERS:
        return [relation, reversed_relation(relation)]
    by_head = [relation._replace(left=link.head)] if link.head and link.sign == "=" else []
    return [relation, *by_head, *at_rest(relation)]


def _near_miss(search: Search, choices: frozenset[Choice], suspicions: list[Suspicion], least: int) -> NearMiss | None:
    link, suspicions = search.link, [found for found in suspicions if found.weight >= least]
    relation = _suspect(link, choices)
    assert relation
    is_step = not link.opens  # its chain may have gone on to something else
    seen = {(link.left, link.sign, link.right)}
    for slip, prospects, needed in islice(_slips(search, suspicions), _MOST_TRIED):
        edited = with_slip(link, slip)
        if (key := (edited.left, edited.sign, edited.right)) in seen:
            continue
        seen.add(key)
        mended = _suspect(edited, choices)
        if mended and mended != relation and pointless(mended.right) <= pointless(relation.right):
            relations = _orientations(link, mended)
            match = search.best_of(relations, prospects, Fit.AGREES)
            if len(find(f.Symbol, mended.right)) > len(find(f.Symbol, relation.right)):  # no evidence for itself
                needed += weight_of_size(size_of(mended.right)) - weight_of_size(size_of(relation.right))
            is_enough = match and weight_for_alarm(match.candidate) >= max(needed + is_step, least)
            if not match or not is_enough or is_by_chance(relation, mended):
                continue
            if not brings_a_stranger(relation, match.candidate):
                return NearMiss(slip, match.candidate, may_be_meant(slip, relation, mended, match.candidate))
    return None


def _slips(search: Search, suspicions: list[Suspicion]) -> Iterator[tuple[Slip, list[Prospect], int]]:
    """Each with the results that it may lead to, and the weight that it needs."""
    link = search.link
    sides = [Side(number, (link.left, link.right), link.sign, ()) for number in (RIGHT, LEFT)]
    by_context: tuple[Edit, ...] = (
        (partial(clues.other_number, [found.prospect for found in suspicions]), (Change.ARRANGEMENT,), FOR_OTHERS),
        (partial(clues.lost_accent, search), (Change.NOTHING,), FOR_KEYSTROKES),
        (partial(clues.confused_letters, search), (Change.NOTHING,), FOR_KEYSTROKES),
        (partial(clues.lost_letter, search, [found.prospect for found in suspicions]), (Change.LETTER,), FOR_OTHERS),
    )
    letters = set(map(name, link.right))
    has_two_fonts = len({letter.unbolded for letter in letters}) < len(letters)  # so its names can't be counted
    for kind, changes, needed in sorted((*_EDITS, *by_context), key=lambda edit: edit[2]):
        for side in sides if not (has_two_fonts and Change.NOTHING in changes) else ():
            own = (
                found for found in suspicions if found.side == side.number and found.weight >= needed + (not link.opens)
            )
            if prospects := [found.prospect for found in own if found.changes.intersection(changes)]:
                yield from ((slip, prospects, needed) for slip in kind(side))


def _weight_of_value(pattern: Pattern, side: Glance) -> int:
    """At most, by its size and its letters."""
    found = []
    for entry in pattern.expressions:
        shared = sum(not (letter := base_of(own)) or letter in side.letters for own in entry.letters)
        by_letters = (2 * shared + 1 >= len(entry.letters)) + (shared + 1 >= len(entry.letters) >= SEVERAL)
        found.append(weight_of_size(min(size_of(entry.form), side.most + _LOST_PARTS)) + by_letters)
    return max(found)


def _suspicions(relation: Relation, prospects: Sequence[Prospect], is_step: bool) -> Iterator[Suspicion]:
    """One side is a result's, and the other is much like it."""
    left, right = glance_at(relation.left), glance_at(relation.right)
    is_order, least = relation.sign in ORDERS, FOR_KEYSTROKES + is_step
    by_size = weight_of_size(size_of(relation.right) + _LOST_PARTS)
    for prospect in prospects:
        recalled, pattern, naming = prospect
        sketch = pattern.sketch
        if is_order != (pattern.sign in ORDERS) or not sketch.may_be_near(right):
            continue
        weight = naming + min(by_size, weight_of_size(sketch.most_parts)) + sketch.shares_letters(right)
        if weight + Likeness.SPELT_OUT < least:
            continue
        if not is_rule(pattern):
            likeness = likeness_beside(relation.left, right, pattern)
        elif sketch.may_be_rule(left, right):
            likeness = Likeness.SPELT_OUT if may_be_alike(pattern.quantity, relation.left) else None
            if recalled.by_name and not is_step and _is_known_by_value(pattern, relation.right):
                changes = changes_between(expressions_of(pattern.quantity)[:1], relation.left)
                yield Suspicion(LEFT, prospect, changes, FOR_OTHERS)
        else:
            continue
        if likeness is None or weight + likeness < least:
            continue
        if (weight := naming + likeness + _weight_of_value(pattern, right)) >= least:
            yield Suspicion(RIGHT, prospect, changes_between(pattern.expressions, relation.right), weight)


def _is_known_by_value(rule: Pattern, value: Form) -> bool:
    """Its right side is long, or all of it is on the left, as in an equation that ends in "= 0"."""
    if rule.value == f.ZERO:
        return value == f.ZERO
    return size_of(rule.value) >= _LONG_VALUE and may_be_alike(rule.value, value)
