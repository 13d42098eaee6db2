"""Which edits are worth trying, on which reading, and how many."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.judge import slips
from derive.judge.answers import Slip
from derive.judge.cost import cost
from derive.judge.credibility import lonely_names
from derive.judge.fixing import Tier, find_fixes
from derive.meaning.errors import UNREADABLE, ReadingError
from derive.meaning.links import Link
from derive.meaning.readings import Reading, Recipe, Unread, read
from derive.terms import Apply, Cases, Integral, Law, Limit, Num, Pow, Term

_LIKELY = (slips.TYPING, slips.OPERATORS, slips.SCRIPTS, slips.NAMES, slips.REPEATS, slips.FACTORS)
# How many edits of one tier are tried, for a relation known to be false and for one that may only lean on context.
_WHEN_FALSE, _IN_DOUBT = 300, 60
_WITHOUT_SHAPES = 16  # each such edit has its shapes inferred anew
_WORK_IN_DOUBT = 60_000


def mend(link: Link, reading: Reading) -> tuple[Slip, ...]:
    """Fixes for a relation that is known to be false."""
    tiers = (slips.STRICTNESS, *_LIKELY, *slips.BOLD)
    return find_fixes(link, reading.recipe, reading, tiers, _WHEN_FALSE, known_false=True)


def mend_unread(link: Link, unread: Unread) -> tuple[Slip, ...]:
    """Fixes for a relation that has no reading."""
    declared = Recipe(tuple(found for found in link.scope.definitions if found.firm))
    if unread.error.reason == UNREADABLE:
        return find_fixes(link, declared, None, (slips.BRACKETS,), _IN_DOUBT, known_false=True)
    if unread.error.ill_formed:
        return find_fixes(link, declared, None, (*_LIKELY[2:], slips.BOLD[0]), _WHEN_FALSE, known_false=True)
    if not all(found.fresh for found in unread.recipe.unfolded) or unread.recipe.mode != "direct":
        return ()
    # The prose may have given these letters their shapes for another purpose.
    recipes = [unread.recipe]
    if any(found.dims and not found.firm for found in link.scope.declarations):
        recipes.append(replace(unread.recipe, options=unread.recipe.options | {"no prose"}))
    searches = (find_fixes(link, recipe, None, slips.SHAPES, _WITHOUT_SHAPES, known_false=False) for recipe in recipes)
    return next(filter(None, searches), ())


def find_slip(link: Link, failed: Sequence[Reading]) -> tuple[Reading | None, tuple[Slip, ...]]:
    """A failed reading that one edit makes hold. The more names stand on one side only, the fewer edits could."""
    usable = [(len(lonely_names(reading)), reading) for reading in failed if _may_alarm(link, reading)]
    usable.sort(key=lambda entry: entry[0])
    for rank, (distance, plain) in enumerate(usable[: 3 if link.display else 1]):
        if distance > 2 or distance > usable[0][0] + 1:
            break
        base = _with_positive_names(link, plain)
        budget = min(_IN_DOUBT, _WORK_IN_DOUBT // cost(base.claim))
        if fixes := find_fixes(link, base.recipe, base, _tiers(link, base, rank, distance), budget, known_false=False):
            return base, fixes
    return None, ()


def _tiers(link: Link, base: Reading, rank: int, distance: int) -> Sequence[Tier]:
    integrates = any(isinstance(part, Integral) for part in base.claim.relation.walk())
    if rank > (link.first and not distance):
        return (slips.KEYSTROKES,)
    if integrates or base.builder.up_to_constant:
        return _LIKELY[:1]
    tiers: Sequence[Tier]
    if distance == 0:
        tiers = _LIKELY if link.display else _LIKELY[:3]
    elif distance == 1:
        tiers = _LIKELY[:4] if link.display else _LIKELY[:1]
    else:
        stranger = not lonely_names(base).isdisjoint(link.scope.strangers)
        tiers = (slips.KEYSTROKES, slips.NAMES if stranger else slips.CALLS)
    # Given the equation above, one name can often stand for another.
    return [tier for tier in tiers if base.recipe.mode == "direct" or tier not in (slips.NAMES, slips.CALLS)]


def _may_alarm(link: Link, reading: Reading) -> bool:
    mode, builder = reading.recipe.mode, reading.builder
    sure_step = link.premise_is_near or (mode == "forward" and not link.defines and not lonely_names(reading))
    if reading.narrowed or builder.tentative or not all(found.fresh for found in builder.used):
        return False
    if any(map(_is_piecewise, reading.claim.relation.walk())):
        return False  # the prose says which piece is meant
    return mode == "direct" or (mode != "facts" and sure_step)


def _is_piecewise(term: Term) -> bool:
    return isinstance(term, Cases) or (isinstance(term, Law) and term.name == "Uniform")


def _with_positive_names(link: Link, reading: Reading) -> Reading:
    """Authors who take roots or integrate mean positive numbers, and a fix may hold only for those."""
    if any(map(_minds_signs, reading.claim.relation.walk())):
        with suppress(ReadingError):
            return read(link, replace(reading.recipe, options=reading.recipe.options | {"positive"}))
    return reading


def _minds_signs(term: Term) -> bool:
    if isinstance(term, Pow):
        return not isinstance(term.exponent, Num) or term.exponent.value.denominator > 1
    return isinstance(term, Integral | Limit) or (isinstance(term, Apply) and term.function == "sqrt")
