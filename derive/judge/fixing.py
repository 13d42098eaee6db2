"""The search for one small edit that makes a failing relation hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from derive.evaluate import screen, search
from derive.judge import slips
from derive.judge.answers import LEFT, RIGHT, SIGN, Slip
from derive.judge.cost import work_of_variant
from derive.judge.credibility import is_credible
from derive.judge.slips.sides import Side
from derive.judge.verdicts import judge_claim
from derive.meaning.errors import ReadingError
from derive.meaning.links import Link
from derive.meaning.readings import Reading, Recipe, read, variant_reader

Tier = tuple[slips.Kind, ...]
_MOST_TRIED, _MOST_TRIED_IN_DOUBT = 300, 60  # edits of one tier
_MOST_JUDGED = 8  # survivors of the screen, in one tier
_MOST_FOUND = 4
_MOST_UNSCREENED = 12  # edits that the screen could not judge


class FixSearch:
    """Searches on one link, which share a budget of work. `known_false` is whether the link surely needs a fix."""

    def __init__(self, link: Link, work: int, known_false: bool) -> None:
        self.link, self.work, self.known_false = link, work, known_false
        self.unscreened = _MOST_UNSCREENED if known_false else 0
        declared = (found for found in link.scope.declarations if found.firm)
        scalars = (found.head.text for found in declared if not found.dims and not found.head.children)
        letters = tuple(dict.fromkeys((*sorted(link.scope.firm_sizes), *scalars) if known_false else link.lost))
        self.sides = [Side(number, (link.left, link.right), link.sign, letters) for number in (RIGHT, LEFT)]

    def find(self, recipe: Recipe, base: Reading | None, tiers: Sequence[Tier]) -> tuple[Slip, ...]:
        """The edits that work, from the first tier that has any. `base` is the link's own reading, if it has one."""
        claim_of = variant_reader(self.link, base) if base else lambda edited: read(edited, recipe).claim
        each = work_of_variant((len(self.link.left) + len(self.link.right)) // 2, base.claim if base else None)
        for tier in tiers:
            survivors: list[Slip | None] = []
            for slip, edited in islice(self._edits(tier), _MOST_TRIED if self.known_false else _MOST_TRIED_IN_DOUBT):
                self.work -= each
                found = tuple(filter(None, survivors))
                if (self.work < 0 and not found) or len(survivors) >= _MOST_JUDGED or len(found) >= _MOST_FOUND:
                    break
                try:
                    if self._may_hold(screen(claim_of(edited))):
                        reading = read(edited, recipe, base)
                        if is_credible(self.link, edited, slip, base, reading, self.known_false):
                            survivors.append(self._judged(slip, reading, thorough=self.known_false and not found))
                except ReadingError:
                    continue
            if any(survivors) or self.work < 0:
                return tuple(filter(None, survivors))
        return ()

    def _may_hold(self, look: bool | None) -> bool:
        if look is None:
            self.unscreened -= 1
            return self.unscreened >= 0
        return look

    def _judged(self, slip: Slip, reading: Reading, thorough: bool) -> Slip | None:
        outcome = search(reading.claim, "full" if self.known_false else "light")
        if outcome.status != "holds":
            return None
        effort = "none" if reading.builder.formal or reading.narrowed else "full" if thorough else "quick"
        return replace(slip, proved=judge_claim(reading.claim, effort, outcome).verdict == "proved")

    def _edits(self, tier: Tier) -> Iterator[tuple[Slip, Link]]:
        seen = {(self.link.left, self.link.sign, self.link.right)}
        for kind in tier:
            for side in self.sides:
                for slip in kind(side):
                    if not self.known_false and all(splice.start in side.copied for splice in slip.splices):
                        continue
                    edited = with_slip(self.link, slip)
                    if (key := (edited.left, edited.sign, edited.right)) not in seen:
                        seen.add(key)
                        yield slip, edited


def with_slip(link: Link, slip: Slip) -> Link:
    words = slip.applied((link.left, link.right, (link.sign,)))
    if slip.side == SIGN:
        return replace(link, sign=words[0])
    return replace(link, left=words) if slip.side == LEFT else replace(link, right=words)
