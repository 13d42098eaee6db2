"""The search among the results that the text calls up, for those that a relation states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from derive.context.facts import Mentions
from derive.context.links import Link
from derive.forms.queries import variables_of
from derive.matching.agreements import Agreement, rearranged, side_by_side
from derive.matching.candidates import Candidate, Fit
from derive.matching.objections import fit_of
from derive.matching.prospects import Prospect, prospects_of
from derive.matching.quantities import Likeness, is_rule, likeness_beside
from derive.matching.relations import Relation, choices_of, plain_sign, relations_of, unfolded
from derive.matching.sketches import glance_at
from derive.matching.weights import TO_VOUCH, size_of, weight_of, weight_of_size, weight_to_vouch


class Match(NamedTuple):
    fit: Fit
    candidate: Candidate


class Search:
    def __init__(self, link: Link, mentions: Mentions) -> None:
        self.link, self.mentions = link, mentions
        self.choices = [] if _is_only_a_value(link) else choices_of(link)
        written = [found for choices in self.choices for found in relations_of(link, choices)]
        has_names = written and (variables_of(written[0].left) or variables_of(written[0].right))
        self.written = written if has_names else []

    @cached_property
    def prospects(self) -> Sequence[Prospect]:
        return prospects_of(self.mentions)

    def best(self, least: Fit) -> Match | None:
        """Of the link under each reading of its notation. To find only what agrees takes much less work."""
        if not self.written:
            return None
        link, first = self.link, self.written[0]
        relations = list(dict.fromkeys((*self.written, *unfolded(link, first))))
        found = self.best_of(relations, self.prospects, least)
        if not link.head or link.sign != "=" or (found and found.fit is Fit.AGREES):
            return found
        # In a = b = c, the link from b to c is vouched for if both are what results give for a.
        if last := self.best_of([first._replace(left=link.head)], self.prospects, least):
            if self.best_of([Relation(link.head, "=", first.left)], self.prospects, Fit.AGREES):
                return last
            return last._replace(fit=Fit.DOUBTFUL) if least < Fit.AGREES else None
        return found

    def best_of(self, relations: Sequence[Relation], prospects: Sequence[Prospect], least: Fit) -> Match | None:
        matches = []
        for relation in relations:
            for (recalled, pattern, _), agreement in _agreements(relation, prospects, least):
                candidate = Candidate(recalled, pattern, relation.left, *agreement, self.link.scope, self.mentions)
                is_sure = weight_of(candidate) >= weight_to_vouch(pattern, candidate.likeness)
                fit = Fit.AGREES if is_sure and plain_sign(pattern.sign) == relation.sign else Fit.DOUBTFUL
                if fit >= least and (fit := min(fit, fit_of(candidate))) >= least:
                    matches.append(Match(fit, candidate))
        return max(matches, key=_rank, default=None)


def _is_only_a_value(link: Link) -> bool:
    """Such as n = 10, which a great many relations are."""
    return len(link.left) == len(link.right) == 1 and link.right[0][0].isdigit()


def _agreements(relation: Relation, prospects: Sequence[Prospect], least: Fit) -> Iterator[tuple[Prospect, Agreement]]:
    """The cheapest tests come first: most statements are ruled out unread."""
    left, right = glance_at(relation.left), glance_at(relation.right)
    by_size = weight_of_size(size_of(relation.right))
    is_strict = least is Fit.AGREES
    for prospect in prospects:
        _, pattern, naming = prospect
        sketch = pattern.sketch
        is_like_value, is_like_whole = sketch.may_have_value(right), sketch.may_be_rule(left, right)
        if not (is_like_value or is_like_whole) or not _signs_agree(pattern.sign, relation.sign):
            continue
        if is_like_whole and is_rule(pattern):
            yield from ((prospect, found) for found in rearranged(relation, pattern))
        if not is_like_value:
            continue
        weight = naming + min(by_size, weight_of_size(sketch.most_parts)) + sketch.shares_letters(right)
        if (is_strict and weight + Likeness.SPELT_OUT < TO_VOUCH) or (
            likeness := likeness_beside(relation.left, right, pattern)
        ) is None:
            continue
        if not is_strict or weight + likeness >= weight_to_vouch(pattern, likeness):
            yield from ((prospect, found) for found in side_by_side(relation, pattern))


def _signs_agree(ours: str, theirs: str) -> bool:
    ours = plain_sign(ours)
    return ours == theirs or (ours, theirs) in (("=", r"\approx"), (r"\approx", "="), ("=", r"\propto"))


def _rank(match: Match) -> tuple[int, ...]:
    return match.fit, weight_of(match.candidate), match.candidate.recalled.nearness
