"""The search for one slip between a relation and a result that the text names."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from derive.context.facts import Nearness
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
from derive.forms.queries import find, has, operands
from derive.matching import edits
from derive.matching.candidates import Candidate, Fit
from derive.matching.heads import name_on
from derive.matching.letters import Lettering, Style, base_of, is_deviation
from derive.matching.nearness import Change, changes_between
from derive.matching.patterns import patterns_of
from derive.matching.quantities import Likeness, is_rule, likeness_at_most, may_be_alike
from derive.matching.renaming import Expression, generic_point, renamings
from derive.matching.search import (
    Match,
    Prospect,
    Relation,
    Search,
    choices_of,
    relations_of,
    size_of,
    weight_of,
    weight_of_naming,
    weight_of_size,
)
from derive.matching.writings import expressions_of

_MOST_TRIED = 120  # edits of one relation
_ORDERS = frozenset({"<", ">", r"\le", r"\ge"})
_COUNTS = (f.symbol("n"), f.symbol("N"))
_READINGS = frozenset({Choice.RAISED_INDICES, Choice.PRIMES_TRANSPOSE, Choice.OTHER_CALLS, Choice.PRIMED_BRACKETS})
# The weight of evidence that an alarm needs: more for an edit that could also undo a deliberate variant.
_FOR_KEYSTROKES, _FOR_OTHERS = 4, 5
Edit = tuple[Kind, tuple[Change, ...], int]
_EDITS: tuple[Edit, ...] = (
    (signs.wrong_way, (Change.NOTHING,), _FOR_KEYSTROKES),
    (signs.flipped, (Change.SIGN,), _FOR_KEYSTROKES),
    (signs.lost_minus, (Change.SIGN,), _FOR_KEYSTROKES),
    (scripts.exponent, (Change.POWER, Change.NUMBER), _FOR_KEYSTROKES),
    (numbers.digit, (Change.NUMBER,), _FOR_KEYSTROKES),
    (scripts.transpose, (Change.NOTHING,), _FOR_KEYSTROKES),
    (factors.inverted, (Change.POWER,), _FOR_KEYSTROKES),
    (edits.moved_exponent, (Change.POWER,), _FOR_KEYSTROKES),
    (edits.halved_exponent, (Change.NUMBER,), _FOR_KEYSTROKES),
    (edits.negated_exponent, (Change.SIGN,), _FOR_KEYSTROKES),
    (edits.other_mean, (Change.NOTHING,), _FOR_KEYSTROKES),
    (edits.lost_division, (Change.POWER,), _FOR_KEYSTROKES),
    (names.swapped, (Change.NOTHING,), _FOR_OTHERS),
    (names.other_index, (Change.NOTHING,), _FOR_OTHERS),
    (edits.similar_name, (Change.NOTHING,), _FOR_OTHERS),
    (edits.other_name, (Change.NOTHING,), _FOR_OTHERS + 1),
    (scripts.prime, (Change.NOTHING,), _FOR_OTHERS),
    (factors.order, (Change.NOTHING,), _FOR_OTHERS),
    (numbers.off_by_one, (Change.NUMBER,), _FOR_OTHERS),
    (edits.lost_one, (Change.NUMBER,), _FOR_OTHERS),
    (edits.stray_number, (Change.NUMBER,), _FOR_OTHERS),
    (factors.missing, (Change.NUMBER, Change.LETTER), _FOR_OTHERS),
    (edits.root, (Change.POWER,), _FOR_OTHERS),
    (terms.big_operator, (Change.OPERATION,), _FOR_KEYSTROKES),
    (edits.other_function, (Change.OPERATION,), _FOR_OTHERS),
)


class NearMiss(NamedTuple):
    slip: Slip
    candidate: Candidate  # the mended relation


class Suspicion(NamedTuple):
    """That a side is one of these changes from a result."""

    side: int
    prospect: Prospect
    changes: set[Change]
    weight: int  # at most


def near_miss(search: Search, doubtful: Match | None) -> NearMiss | None:
    """A formula that may be some result as it stands is no alarm, unless far less speaks for that."""
    weight = weight_of(doubtful.candidate) if doubtful else 0
    is_weak = not doubtful or weight <= 1 or (doubtful.candidate.likeness is Likeness.POSSIBLE and weight <= 3)
    found = _first_miss(search, search.prospects) if is_weak and not search.mentions.departs else None
    return found if found and weight_of(found.candidate) >= weight + 2 else None


def is_overshadowed(search: Search, match: Match) -> bool:
    """It states a result that was named before, but is one slip from another that its own sentence names."""
    if match.candidate.recalled.nearness is Nearness.SENTENCE or match.candidate.likeness is Likeness.SPELT_OUT:
        return False
    named = [found for found in search.prospects if found.recalled.nearness is Nearness.SENTENCE]
    return _first_miss(search, named) is not None


def _first_miss(search: Search, prospects: list[Prospect]) -> NearMiss | None:
    readings = [choices for choices in choices_of(search.link) if choices <= _READINGS] if prospects else []
    misses = (_near_miss(search, prospects, choices) for choices in readings[: None if search.link.display else 1])
    return next(filter(None, misses), None)


def _near_miss(search: Search, among: list[Prospect], choices: frozenset[Choice]) -> NearMiss | None:
    link = search.link
    if (relation := next(relations_of(link, choices), None)) is None:
        return None
    lefts = [relation.left, *([link.head] if link.head and link.sign == "=" else [])]
    every = (_suspicion(relation._replace(left=left), prospect) for left in lefts for prospect in among)
    suspicions = [found for found in every if found and found.changes and (found.side == RIGHT or link.opens)]
    is_step = not link.opens  # its chain may have gone on to something else
    seen = {(link.left, link.sign, link.right)}
    for slip, prospects, needed in islice(_slips(search, suspicions), _MOST_TRIED):
        edited = with_slip(link, slip)
        if (key := (edited.left, edited.sign, edited.right)) in seen:
            continue
        seen.add(key)
        mended = next(relations_of(edited, choices), None)
        if mended and pointless(mended.right) <= pointless(relation.right):
            relations = [mended, *(mended._replace(left=left) for left in lefts[1:] if slip.side == RIGHT)]
            match = search.best_of(relations, prospects)
            if len(find(f.Symbol, mended.right)) > len(find(f.Symbol, relation.right)):  # no evidence for itself
                needed += weight_of_size(size_of(mended.right)) - weight_of_size(size_of(relation.right))
            is_enough = match and match.fit is Fit.AGREES and weight_of(match.candidate) >= needed + is_step
            if match and is_enough and not _may_be_meant(slip, relation, mended, match.candidate):
                return NearMiss(slip, match.candidate)
    return None


def _slips(search: Search, suspicions: list[Suspicion]) -> Iterator[tuple[Slip, list[Prospect], int]]:
    """Each with the results that it may lead to, and the weight that it needs."""
    link = search.link
    sides = [Side(number, (link.left, link.right), link.sign, ()) for number in (RIGHT, LEFT)]
    by_context: tuple[Edit, ...] = (
        (partial(edits.confused_letters, search), (Change.NOTHING,), _FOR_KEYSTROKES),
        (partial(edits.lost_letter, search, [found.prospect for found in suspicions]), (Change.LETTER,), _FOR_OTHERS),
    )
    letters = set(map(name, link.right))
    has_two_fonts = len({letter.unbolded for letter in letters}) < len(letters)  # so its names can't be counted
    for kind, changes, needed in sorted((*_EDITS, *by_context), key=lambda edit: edit[2]):
        for side in sides if not (has_two_fonts and Change.NOTHING in changes) else ():
            own = (found for found in suspicions if found.side == side.number and found.weight >= needed)
            if prospects := [found.prospect for found in own if found.changes.intersection(changes)]:
                yield from ((slip, prospects, needed) for slip in kind(side))


def _suspicion(relation: Relation, prospect: Prospect) -> Suspicion | None:
    """One side is the result's, and the other is much like it."""
    recalled, pattern = prospect
    if (relation.sign in _ORDERS) != (pattern.sign in _ORDERS):
        return None
    if not pattern.may_be(relation.left, relation.right):
        return None
    if not is_rule(pattern):
        likeness = likeness_at_most(relation.left, pattern)
    elif may_be_alike(pattern.quantity, relation.left):
        likeness = Likeness.SPELT_OUT
    elif recalled.by_name and size_of(pattern.value) >= 5 and may_be_alike(pattern.value, relation.right):
        return Suspicion(
            LEFT, prospect, changes_between(expressions_of(pattern.quantity)[:1], relation.left), _FOR_OTHERS
        )
    else:
        return None
    if likeness is None:
        return None
    size = max(size_of(entry.form) for entry in pattern.expressions)
    weight = 1 + weight_of_naming(recalled) + likeness + weight_of_size(size)
    changes = changes_between(pattern.expressions, relation.right) if weight >= _FOR_KEYSTROKES else set()
    return Suspicion(RIGHT, prospect, changes, weight)


def _may_be_meant(slip: Slip, written: Relation, mended: Relation, candidate: Candidate) -> bool:
    if written.sign != mended.sign:
        return False
    if _is_value_of_rule(written.right, candidate) or _is_another_power(written.right, mended.right, candidate):
        return True
    return _is_another_parameter(written, mended, candidate) or _is_another_scale(slip, written, mended, candidate)


def _is_another_power(written: Form, mended: Form, candidate: Candidate) -> bool:
    """A name that says nothing may stand for the result's inverse, square or root."""
    is_upturned = isinstance(written, f.Div) and mended == f.Div(written.denominator, written.numerator)
    is_whole = is_upturned or written in mended.children or mended in written.children
    return is_whole and candidate.likeness is Likeness.POSSIBLE


def _is_value_of_rule(value: Form, candidate: Candidate) -> bool:
    """The author names the right side of one of the result's rules, and we can't tell whether the name is its left."""
    rules = filter(is_rule, patterns_of(candidate.recalled) if candidate.likeness is not Likeness.SPELT_OUT else ())
    entries = (entry for pattern in rules for entry in pattern.expressions)
    return any(any(renamings(entry, written)) for entry in entries for written in expressions_of(value))


def _is_another_parameter(written: Relation, mended: Relation, candidate: Candidate) -> bool:
    """The edit inverts or squares a letter that stands once and is not the result's: a precision for a variance."""
    changed = {power.base for power in set(find(f.Pow, written.right)) ^ set(find(f.Pow, mended.right))}
    once = [letter for letter in changed if list(operands(written.right)).count(letter) == 1]
    others = [image for letter, image in candidate.pairs if base_of(letter) != base_of(image) and image in once]
    return any(not is_deviation(image) for image in others) and candidate.likeness is not Likeness.SPELT_OUT


def _is_another_scale(slip: Slip, written: Relation, mended: Relation, candidate: Candidate) -> bool:
    """A loss may be defined with any constant factor and with either sign, and an estimate with n or n - 1."""
    ratio = _constant_ratio(written, mended.right) if candidate.likeness is not Likeness.SPELT_OUT else None
    if ratio is None or abs(ratio - 1) < 1e-6 or (ratio.real > 0 and slip.splices[0].pieces in (("+",), ("-",))):
        return False
    has_one_sign = candidate.recalled.by_name or not candidate.pattern.is_convention
    if candidate.likeness is Likeness.TELLING and has_one_sign and abs(ratio + 1) < 1e-6:
        return False
    is_by_count = abs((_constant_ratio(written, mended.right, count=7) or 0) - ratio) > 1e-6
    return candidate.pattern.is_convention or is_by_count or weight_of(candidate) < _FOR_OTHERS


def _constant_ratio(relation: Relation, mended: Form, count: int = 5) -> complex | None:
    """Of its value to the mended one, if that depends on nothing but the count of what it averages."""
    written, own = relation.right, name_on(relation.left)
    is_average = own is not None and is_deviation(own)
    lettering = Lettering((written, mended), Style())
    one, other = Expression(written, lettering), Expression(mended, lettering)
    letters = tuple(dict.fromkeys((*one.letters, *other.letters)))
    limits = [total.high for total in find(f.Sum, written) if total.high]
    counts = dict.fromkeys((*limits, *_COUNTS * bool(is_average or has(written, f.Sum))), complex(count))
    ratios = []
    for order in (letters, letters[::-1], (f.ONE, *letters)):
        point = generic_point(order) | counts
        above, below = one.at(point), other.at(point)
        if above is None or not below:
            return None
        ratios.append(above / below)
    return ratios[0] if all(abs(ratio - ratios[0]) < 1e-6 for ratio in ratios) else None
