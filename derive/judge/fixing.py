"""The search for one small edit that makes a failing relation hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from derive.evaluate import screen, search
from derive.judge import slips
from derive.judge.answers import LEFT, RIGHT, SIGN, Slip
from derive.judge.credibility import is_credible
from derive.judge.slips.sides import Side
from derive.judge.verdicts import judge_claim
from derive.meaning.errors import ReadingError
from derive.meaning.links import Link
from derive.meaning.readings import Reading, Recipe, read, variant_reader

Tier = tuple[slips.Kind, ...]
_MOST_JUDGED = 8  # survivors of the screen, in one tier
_MOST_UNSCREENED = 12  # edits that the screen could not judge


def find_fixes(
    link: Link, recipe: Recipe, base: Reading | None, tiers: Sequence[Tier], budget: int, known_false: bool
) -> tuple[Slip, ...]:
    """The edits that work, from the first tier that has any. `budget` is how many of each tier are tried."""
    unscreened = 0
    claim_of = variant_reader(link, base) if base else lambda edited: read(edited, recipe).claim
    for tier in tiers:
        found: list[Slip] = []
        judged = 0
        for slip, edited in islice(_edits(link, tier), budget):
            try:
                look = screen(claim_of(edited))
                if look is False or (
                    look is None and (not known_false or (unscreened := unscreened + 1) > _MOST_UNSCREENED)
                ):
                    continue
                reading = read(edited, recipe, base)
            except ReadingError:
                continue
            if not is_credible(link, edited, slip, base, reading, known_false):
                continue
            if (outcome := search(reading.claim, "full" if known_false else "light")).status == "holds":
                effort = (
                    "none"
                    if reading.builder.formal or reading.narrowed
                    else "full"
                    if known_false and not found
                    else "quick"
                )
                found.append(replace(slip, proved=judge_claim(reading.claim, effort, outcome).verdict == "proved"))
            if (judged := judged + 1) >= _MOST_JUDGED or len(found) >= 4:
                break
        if found:
            return tuple(found)
    return ()


def _edits(link: Link, tier: Tier) -> Iterator[tuple[Slip, Link]]:
    both = link.left, link.right
    scalars = (
        found.head.text
        for found in link.scope.declarations
        if found.firm and not found.dims and not found.head.children
    )
    letters = tuple(dict.fromkeys((*sorted(link.scope.firm_sizes), *scalars)))
    sides = [Side(number, both, link.sign, letters) for number in (RIGHT, LEFT)]
    seen = {(link.left, link.sign, link.right)}
    for kind in tier:
        for side in sides:
            for slip in kind(side):
                edited = with_slip(link, slip)
                if (key := (edited.left, edited.sign, edited.right)) not in seen:
                    seen.add(key)
                    yield slip, edited


def with_slip(link: Link, slip: Slip) -> Link:
    words = slip.applied((link.left, link.right, (link.sign,)))
    if slip.side == SIGN:
        return replace(link, sign=words[0])
    return replace(link, left=words) if slip.side == LEFT else replace(link, right=words)
