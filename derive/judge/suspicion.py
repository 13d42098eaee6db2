"""Which edits are worth trying, on which reading, and how many."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.judge import slips
from derive.judge.answers import Slip
from derive.judge.credibility import lonely_names
from derive.judge.fixing import FixSearch, Tier
from derive.meaning.errors import UNREADABLE, ReadingError
from derive.meaning.links import Link
from derive.meaning.readings import Reading, Recipe, Unread, read
from derive.terms import Apply, Cases, Integral, Law, Limit, Num, Pow, Term

_LIKELY = (slips.KEYSTROKES + slips.MINUS, slips.OPERATORS, slips.SCRIPTS, slips.NAMES, slips.REPEATS, slips.FACTORS)
# The work allowed, for a relation that is known to be false and for one that may only lean on its context.
_WORK_WHEN_FALSE, _WORK_IN_DOUBT = 4_000_000, 50_000


def mend(link: Link, reading: Reading) -> tuple[Slip, ...]:
    """Fixes for a relation that is known to be false."""
    tiers = (slips.STRICTNESS, *_LIKELY, (*slips.STRANGERS, *slips.BOLD[0]), *slips.BOLD[1:])
    return FixSearch(link, _WORK_WHEN_FALSE, known_false=True).find(reading.recipe, reading, tiers)


def mend_unread(link: Link, unread: Unread) -> tuple[Slip, ...]:
    """Fixes for a relation that has no reading."""
    declared = Recipe(tuple(found for found in link.scope.definitions if found.firm))
    if unread.error.reason == UNREADABLE:
        return FixSearch(link, 2 * _WORK_IN_DOUBT, known_false=True).find(declared, None, (slips.BRACKETS,))
    if unread.error.ill_formed:
        return FixSearch(link, _WORK_WHEN_FALSE, known_false=True).find(declared, None, (*_LIKELY[2:], slips.BOLD[0]))
    recipe = unread.recipe
    if not all(found.fresh for found in recipe.unfolded) or recipe.mode != "direct":
        return ()
    # The prose may have given these letters their shapes for another purpose.
    recipe = replace(recipe, options=recipe.options | {"no prose"})
    return FixSearch(link, _WORK_IN_DOUBT // 2, known_false=False).find(recipe, None, slips.SHAPES)


def find_slip(link: Link, failed: Sequence[Reading]) -> tuple[Reading | None, tuple[Slip, ...]]:
    """A failed reading that one edit makes hold. The more names stand on one side only, the fewer edits could."""
    usable = [(len(lonely_names(reading)), reading) for reading in failed if _may_alarm(link, reading)]
    usable.sort(key=lambda entry: (entry[0], sum(found.head.kind != "symbol" for found in entry[1].builder.used)))
    near = [entry for entry in usable[: 3 if link.display else 1] if entry[0] <= min(2, usable[0][0] + 1)]
    self_contained = any(not distance and not reading.builder.used for distance, reading in near)
    search = FixSearch(link, _WORK_IN_DOUBT * (3 if self_contained else 1), known_false=False)
    for rank, (distance, reading) in enumerate(near):
        base = _with_positive_names(link, reading)
        tiers = (slips.KEYSTROKES, *(_rarer(link, base, distance) if rank == 0 else ()))
        if fixes := search.find(base.recipe, base, tiers):
            return base, fixes
        if search.work <= 0:
            break
    return None, ()


def holds_by_accident(link: Link, failed: Sequence[Reading]) -> bool:
    """A step of plain algebra with a slip in it can hold at a special value that the notes once gave to a name."""
    plain = next((found for found in failed if not found.builder.used and not lonely_names(found)), None)
    if plain is None or link.sign != "=" or plain.recipe.mode != "direct":
        return False
    return bool(FixSearch(link, _WORK_IN_DOUBT, known_false=False).find(plain.recipe, plain, (slips.KEYSTROKES,)))


def _rarer(link: Link, base: Reading, distance: int) -> Sequence[Tier]:
    tiers: list[Tier] = [slips.MINUS] if distance < 2 else []
    if base.builder.up_to_constant or any(isinstance(part, Integral) for part in base.claim.relation.walk()):
        return tiers
    direct = base.recipe.mode == "direct"  # given the equation above, one name can often stand for another
    if direct and not lonely_names(base).isdisjoint(link.scope.strangers):
        tiers.append(slips.STRANGERS)
    if direct and link.lost:
        tiers.append(slips.LOST)
    if distance == 0 or (distance == 1 and link.display):
        tiers += [slips.OPERATORS, slips.SCRIPTS]
    if link.display and distance == 0:
        tiers += [slips.REPEATS, slips.FACTORS]
    return tiers + [slips.NAMES] * (link.display and direct and distance < 2)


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
            return read(link, replace(reading.recipe, options=reading.recipe.options | {"positive"}), reading)
    return reading


def _minds_signs(term: Term) -> bool:
    if isinstance(term, Pow):
        return not isinstance(term.exponent, Num) or term.exponent.value.denominator > 1
    return isinstance(term, Integral | Limit) or (isinstance(term, Apply) and term.function == "sqrt")
