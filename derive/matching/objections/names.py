"""The author's names are related otherwise than the result's letters are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations, permutations

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.names import Accent
from derive.forms.queries import find, head_symbol, operands
from derive.matching.candidates import Candidate, Fit
from derive.matching.heads import DIVERGENCE, head_of, name_on
from derive.matching.kinship import (
    accented_names,
    age,
    are_in_order,
    centrality,
    is_at_a_time,
    is_proposed_from,
    order_of,
    stem,
    stems_in,
    steps_between,
    without_accents,
)
from derive.matching.letters import Letter, base_of
from derive.matching.quantities import Likeness, is_rule
from derive.matching.renaming import Expression
from derive.results import Standing

_TWINS = {r"\alpha": "a", r"\beta": "b", "E": "e"}


def times(candidate: Candidate) -> Iterator[Fit]:
    """The author's V(s) and V(s') must come in the result's order, and nothing is sure if it has none."""
    on_left = set(operands(candidate.left))
    for (one, image), (other, later) in permutations(candidate.pairs, 2):
        if are_in_order(image, later) and not are_in_order(one, other) and not {image, later} <= on_left:
            yield Fit.CONTRADICTED if are_in_order(other, one) else Fit.DOUBTFUL
        elif are_in_order(one, other) and is_proposed_from(later, image):
            yield Fit.CONTRADICTED
        elif are_in_order(one, other) and later == one and not are_in_order(image, later):
            yield Fit.DOUBTFUL  # the result goes from x to x', and the author comes to x


def steps(candidate: Candidate) -> Iterator[Fit]:
    """One quantity at two times stays one quantity, and the two stay as far apart."""
    images = [image for _, image in candidate.pairs]
    for (one, image), (other, later) in permutations(candidate.pairs, 2):
        if not are_in_order(one, other):
            continue
        if are_in_order(image, later) and steps_between(image, later) != steps_between(one, other):
            yield Fit.CONTRADICTED
        kin = [own for own in images if base_of(own) == base_of(image) and own != image]
        if base_of(image) != base_of(later) and any(
            is_proposed_from(own, image) or are_in_order(own, image) for own in kin
        ):
            yield Fit.CONTRADICTED


def recurrence(candidate: Candidate) -> Iterator[Fit]:
    """The m_t and m_{t-1} of a convention are one quantity at two times, and so must the author's be."""
    pattern, new = candidate.pattern, name_on(candidate.left)
    own = {
        (base_of(found), found.name.accents)
        for found in filter(None, map(name_on, (pattern.quantity, *pattern.written[:1])))
    }
    olds = [
        image
        for letter, image in candidate.pairs
        if (head := head_symbol(letter)) and (base_of(letter), head.name.accents) in own
    ]
    if pattern.statement.standing is not Standing.CONVENTION or not new or not olds:
        return
    kin = [old for old in olds if base_of(old) == base_of(new)]
    if not kin:
        is_timed = new.scripts and any(getattr(old, "scripts", ()) and _is_nearby(candidate, old, new) for old in olds)
        yield Fit.CONTRADICTED if is_timed or all(map(order_of, olds)) else Fit.DOUBTFUL
    elif all(are_in_order(new, old) or (old == new and is_at_a_time(new)) for old in kin):
        yield Fit.DOUBTFUL


def _is_nearby(candidate: Candidate, old: Form, new: Form) -> bool:
    """The old value's letter has a recurrence of its own, so it is not just another name for the new one's."""
    nearby = candidate.mentions.nearby
    return age(old) != age(new) and any(base_of(other) == base_of(old) and age(other) == age(new) for other in nearby)


def other_subject(candidate: Candidate) -> Iterator[Fit]:
    """y = Xβ + ε is not about the e of e = y - Xβ: its left side is a letter of the result's value."""
    own = name_on(candidate.left)
    pairs = candidate.pairs if candidate.likeness is Likeness.POSSIBLE else ()
    if own and any(base_of(letter) == base_of(own) != base_of(image) for letter, image in pairs):
        yield Fit.DOUBTFUL


def crossed_letters(candidate: Candidate) -> Iterator[Fit]:
    """With the result's own letters, some of them exchanged are more likely a slip than another convention."""
    settled = {part for _, law in candidate.mentions.laws for part in stems_in(law)}
    head = head_of(candidate.left)
    if candidate.likeness is Likeness.SPELT_OUT and head is None or (head and head.letter == DIVERGENCE):
        settled |= {stem(part) for part in candidate.left.walk()}
    elif candidate.likeness is Likeness.SPELT_OUT:
        settled |= set(map(stem, Expression(candidate.left, candidate.written.lettering).letters))
    free = [(letter, image) for letter, image in candidate.pairs if stem(head_symbol(image) or image) not in settled]
    for spelling in (stem, _twin):
        moved = [(spelling(letter), spelling(image)) for letter, image in free if spelling(letter) != spelling(image)]
        ours, theirs = {letter for letter, _ in moved}, {image for _, image in moved}
        if sum(letter in theirs and image in ours for letter, image in moved) > 1:
            yield Fit.DOUBTFUL


def _twin(letter: Form) -> str:
    return _TWINS.get(base_of(letter), base_of(letter))


def differences(candidate: Candidate) -> Iterator[Fit]:
    """A wrong sign before (x - μ) is no more than a renaming, but it leaves μ where the result has x."""
    images = dict(candidate.pairs)
    for difference in find(f.Add, candidate.entry.lettered):
        match difference.terms:
            case (Letter(one), f.Neg(Letter(other))) if one in images and other in images:
                ours, theirs = (
                    centrality(one) - centrality(other),
                    centrality(images[one]) - centrality(images[other]),
                )
                is_moved = centrality(images[one]) != centrality(one)
                if ours * theirs < 0 and is_moved and not is_rule(candidate.pattern):
                    yield Fit.DOUBTFUL if candidate.pattern.is_convention else Fit.CONTRADICTED


def block_labels(candidate: Candidate) -> Iterator[Fit]:
    """If the result's μ_1 is the author's μ_2, then its π_1 is not the author's π_1."""
    orders: dict[tuple[frozenset[str], frozenset[str]], set[bool]] = {}
    for (one, image), (other, other_image) in combinations(candidate.pairs, 2):
        ours, theirs = (_label(one), _label(other)), (_label(image), _label(other_image))
        if all((*ours, *theirs)) and base_of(one) == base_of(other) and base_of(image) == base_of(other_image):
            is_same = (ours[0] < ours[1]) == (theirs[0] < theirs[1])
            orders.setdefault((frozenset(ours), frozenset(theirs)), set()).add(is_same)
    if any(len(found) > 1 for found in orders.values()):
        yield Fit.CONTRADICTED


def _label(letter: Form) -> str:
    return letter.scripts[0].text if isinstance(letter, f.Symbol) and len(letter.scripts) == 1 else ""


def means(candidate: Candidate) -> Iterator[Fit]:
    """Where the result has x_i and x̄, the author's mean must be that of the author's data."""
    for (mean, barred), (data, image) in permutations(candidate.pairs, 2):
        is_of_data = _is_barred(mean) and base_of(mean) == base_of(data) and not _is_barred(data)
        if is_of_data and _is_barred(barred) and base_of(barred).lower() != base_of(image).lower():
            yield Fit.CONTRADICTED if isinstance(image, f.Symbol) else Fit.DOUBTFUL


def _is_barred(letter: Form) -> bool:
    return isinstance(letter, f.Symbol) and Accent.BAR in letter.name.accents


def accents(candidate: Candidate) -> Iterator[Fit]:
    """The result has x̄ or ẋ where the author has x, though the author has that very name too."""
    for letter, image in candidate.pairs:
        if isinstance(letter, f.Symbol) and isinstance(image, f.Symbol) and letter.name != image.name:
            is_bare = without_accents(letter.name) == image.name and letter.scripts == image.scripts
            if is_bare and letter.name in accented_names(candidate.scope, candidate.mentions):
                yield Fit.CONTRADICTED


def capitals(candidate: Candidate) -> Iterator[Fit]:
    """The angle C lies opposite the side c, so the author's C goes with the author's c."""
    images = {base_of(letter): base_of(image) for letter, image in candidate.renaming.items()}
    for capital, image in images.items():
        if len(capital) == 1 and capital.isupper() and image.isupper() and capital.lower() in images:
            partners = [small for small, other in images.items() if other == image.lower()]
            if partners and capital.lower() not in partners:
                yield Fit.CONTRADICTED


def words(candidate: Candidate) -> Iterator[Fit]:
    """The result's FN is not the author's FP, where the result has an FP of its own."""
    for letter, image in candidate.pairs:
        if isinstance(letter, f.Symbol) and isinstance(image, f.Symbol) and letter.name.is_word and image.name.is_word:
            word = image.name.letter
            if word != letter.name.letter and any(
                re.search(rf"\b{re.escape(word)}\b", own.value) for own in candidate.pattern.result.statements
            ):
                yield Fit.CONTRADICTED
