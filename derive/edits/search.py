"""The search for one small edit that makes a failing relation hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from derive import prove
from derive.context import facts
from derive.context.clauses import Cue
from derive.context.links import Link
from derive.edits.cost import work_of_variant
from derive.edits.credibility import is_credible, is_sibling
from derive.edits.localising import Localiser
from derive.edits.sides import Side
from derive.edits.slips import LEFT, RIGHT, SIGN, Slip
from derive.edits.tiers import Tier
from derive.elaborate.readings import read, variant_reader
from derive.elaborate.recipes import Reading, Recipe
from derive.evaluate import Effort, Status, screen, search
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.queries import is_plain, variables_of
from derive.judgement import judge_claim
from derive.verdicts import Verdict

WORK_IN_DOUBT = 50_000  # for a relation that may only lean on its context
_MOST_TRIED, _MOST_TRIED_IN_DOUBT = 300, 60  # edits of one tier
_MOST_JUDGED = 8  # survivors of the screen, in one tier
_MOST_FOUND = 4
_MOST_UNSCREENED = 12  # edits that the screen could not judge


class FixSearch:
    """Searches on one link, which share a budget of work. `known_false` is whether the link surely needs a fix.

    With `siblings`, an edit may make it an earlier equation over again, though it may be its twin, the other root.
    """

    def __init__(self, link: Link, work: int, known_false: bool, siblings: bool = False) -> None:
        self.link, self.work, self.known_false = link, work, known_false
        starts_anew = link.opens and (not link.after or link.names_value or Cue.AFRESH in link.cues)
        self.siblings = siblings or known_false or not starts_anew or Cue.RESTATING in link.cues
        self.unscreened = _MOST_UNSCREENED if known_false else 0
        letters = _declared_scalars(link) if known_false else lost_letters(link)
        self.sides = [Side(number, (link.left, link.right), link.sign, letters) for number in (RIGHT, LEFT)]

    def find(self, recipe: Recipe, base: Reading | None, tiers: Sequence[Tier]) -> tuple[Slip, ...]:
        """The edits that work, from the first tier that has any. `base` is the link's own reading, if it has one."""
        claim_of = variant_reader(self.link, base) if base else lambda edited: read(edited, recipe).claim
        each = work_of_variant((len(self.link.left) + len(self.link.right)) // 2, base.claim if base else None)
        localiser = Localiser(base, lambda slip: claim_of(with_slip(self.link, slip))) if base else None
        for tier in tiers:
            survivors: list[Slip | None] = []
            edits = self._edits(tier, localiser)
            for slip in islice(edits, _MOST_TRIED if self.known_false else _MOST_TRIED_IN_DOUBT):
                self.work -= each
                found = tuple(filter(None, survivors))
                if (self.work < 0 and not found) or len(survivors) >= _MOST_JUDGED or len(found) >= _MOST_FOUND:
                    break
                if slip is None:
                    continue
                edited = with_slip(self.link, slip)
                try:
                    if self._may_hold(screen(claim_of(edited))):
                        reading = read(edited, recipe, base)
                        if not self.siblings and is_sibling(edited, reading):
                            self.work = -1  # any other edit that works only spells the same twin otherwise
                            return ()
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
        outcome = search(reading.claim, Effort.FULL if self.known_false else Effort.LIGHT)
        if outcome.status is not Status.HOLDS:
            return None
        provable = Choice.FINITE_SUMS not in reading.choices and not reading.excuses
        effort = (prove.Effort.FULL if thorough else prove.Effort.QUICK) if provable else None
        return replace(slip, proved=judge_claim(reading.claim, effort, outcome).verdict is Verdict.PROVED)

    def _edits(self, tier: Tier, localiser: Localiser | None) -> Iterator[Slip | None]:
        """None stands for an edit that cannot help. It still counts, as the later edits are ever less likely."""
        words = (self.link.left, self.link.right, (self.link.sign,))
        seen = set(enumerate(words))
        for kind in tier:
            is_vain = localiser and localiser.rules_out_all(kind)
            for side in self.sides:
                for slip in kind(side):
                    if not self.known_false and all(splice.start in side.copied for splice in slip.splices):
                        continue
                    if (key := (slip.side, slip.applied(words))) not in seen:
                        seen.add(key)
                        yield None if is_vain or (localiser and localiser.rules_out(kind, side, slip)) else slip


def _declared_scalars(link: Link) -> tuple[str, ...]:
    declarations = (fact for fact in link.scope.of_kind(facts.Shaped) if fact.source is facts.FactSource.DIRECTIVE)
    scalars = (fact.subject.name for fact in declarations if not fact.property.dims and is_plain(fact.subject))
    return tuple(dict.fromkeys(name.latex for name in (*sorted(link.scope.sizes), *scalars)))


def lost_letters(link: Link) -> tuple[str, ...]:
    """Those that one of its sides lacks, though the sides before and after that one have them."""
    try:
        left, right = map(variables_of, link.sides())
    except ReadingError:
        return ()
    before, after = (variables_of(side) if side else frozenset() for side in (link.before, link.after))
    return tuple(sorted(name.latex for name in (left & after) - right | (before & right) - left))


def with_slip(link: Link, slip: Slip) -> Link:
    words = slip.applied((link.left, link.right, (link.sign,)))
    if slip.side == SIGN:
        return replace(link, sign=words[0])
    return replace(link, left=words) if slip.side == LEFT else replace(link, right=words)
