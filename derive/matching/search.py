"""The search among the results that the text calls up, for those that a relation states."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.context.facts import Mentions
from derive.context.links import Link
from derive.forms.queries import variables_of
from derive.matching.agreements import Agreement, rearranged, side_by_side
from derive.matching.candidates import Candidate, Fit
from derive.matching.objections import fit_of
from derive.matching.prospects import Prospect, prospects_of
from derive.matching.quantities import Likeness, is_rule, likeness_beside
from derive.matching.relations import (
    Relation,
    at_rest,
    choices_of,
    core_of,
    plain_sign,
    relations_of,
    sides_of,
    unfolded,
)
from derive.matching.sketches import glance_at
from derive.matching.weights import FAR_MORE, TO_VOUCH, size_of, weight_of, weight_of_size, weight_to_vouch

_WORD = re.compile(r"[A-Za-z][a-z]{3,}")
_LONG = 14  # words


class Match(NamedTuple):
    fit: Fit
    candidate: Candidate


class Search:
    def __init__(self, link: Link, mentions: Mentions, is_confirmed: bool = False) -> None:
        self.link, self.mentions = link, mentions
        self._every = prospects_of(mentions) if _may_state_a_result(link) else ()
        # A step of a chain, or a short formula in the running text, is seldom a result that was named long before.
        is_main = link.opens and not is_confirmed and (link.display or len(link.right) >= _LONG)
        self.prospects = self._every if is_main else tuple(prospect for prospect in self._every if prospect.naming)
        self.choices = choices_of(link) if self.prospects else []

    def best(self, least: Fit) -> Match | None:
        """Of the link under each reading of its notation. To find only what agrees takes much less work."""
        link, prospects = self.link, self.prospects if least is Fit.AGREES else self._every
        if not (written := [relation for choices in self.choices for relation in relations_of(link, choices)]):
            return None
        first, relations = written[0], [*written, *at_rest(written[0])]
        if least < Fit.AGREES:
            relations += filter(None, map(core_of, written))  # none of these is vouched for
        if least < Fit.AGREES or link.display:
            relations += unfolded(link, first)
        found = self.best_of(list(dict.fromkeys(relations)), prospects, least)
        if not link.head or link.sign != "=" or (found and found.fit is Fit.AGREES):
            return found
        # In a = b = c, the link from b to c is vouched for if both are what results give for a.
        if last := self.best_of([first._replace(left=link.head)], prospects, least):
            if self.best_of([Relation(link.head, "=", first.left)], prospects, Fit.AGREES):
                return last
            return last._replace(fit=Fit.DOUBTFUL) if least < Fit.AGREES else None
        return found

    def best_of(self, relations: Sequence[Relation], prospects: Sequence[Prospect], least: Fit) -> Match | None:
        candidates = [
            (relation, Candidate(recalled, pattern, relation.left, *agreement, self.link.scope, self.mentions))
            for relation in relations
            for (recalled, pattern, _), agreement in _agreements(relation, prospects, least)
        ]
        found: Match | None = None
        contradicted: list[Candidate] = []
        for relation, candidate in sorted(candidates, key=lambda pair: _rank(pair[1]), reverse=True):
            if (fit := _fit_at_most(relation, candidate, contradicted)) < least:
                continue
            if (fit := min(fit, fit_of(candidate))) is Fit.CONTRADICTED:
                contradicted.append(candidate)
            elif fit >= least:
                found, least = Match(fit, candidate), Fit.AGREES
                if fit is Fit.AGREES:
                    break
        return found


def _fit_at_most(relation: Relation, candidate: Candidate, contradicted: list[Candidate]) -> Fit:
    """(X X)⁻¹ X^T y may be some A⁻¹ b, but far more speaks for the result that it fails to be."""
    pattern, weight = candidate.pattern, weight_of(candidate)
    if weight < weight_to_vouch(pattern, candidate.likeness) or plain_sign(pattern.sign) != relation.sign:
        return Fit.DOUBTFUL
    rivals = (other for other in contradicted if other.pattern.result is not pattern.result)
    return Fit.DOUBTFUL if any(weight_of(other) >= weight + FAR_MORE for other in rivals) else Fit.AGREES


def _may_state_a_result(link: Link) -> bool:
    """Not arithmetic, a mere value such as n = 10, or a word for a letter such as M = Mass."""
    is_number, is_word = len(link.right) == 1 and link.right[0][0].isdigit(), _WORD.fullmatch("".join(link.right))
    if len(link.left) == 1 and (is_number or is_word):
        return False
    sides = sides_of(link)
    return not sides or bool(variables_of(sides.left) or variables_of(sides.right))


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
        if is_strict and weight + Likeness.SPELT_OUT < TO_VOUCH:
            continue
        if (likeness := likeness_beside(relation.left, right, pattern)) is None:
            continue
        if not is_strict or weight + likeness >= weight_to_vouch(pattern, likeness):
            yield from ((prospect, found) for found in side_by_side(relation, pattern))


def _signs_agree(ours: str, theirs: str) -> bool:
    ours = plain_sign(ours)
    return ours == theirs or (ours, theirs) in (("=", r"\approx"), (r"\approx", "="), ("=", r"\propto"))


def _rank(candidate: Candidate) -> tuple[int, ...]:
    return weight_of(candidate), candidate.recalled.nearness
