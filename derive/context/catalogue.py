"""The library's results by the phrases that call them up."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from derive.context.facts import Nearness, Recalled
from derive.context.phrases import JOINING, Phrases, Words, roots_of, words_of
from derive.results import Result
from derive.results.index import Listing, listing_of, listings

_MOST_SHARING = 2  # a phrase that more results have names their model
_NORMAL = re.compile("normal|gauss")
_SAYS_NOTHING = JOINING | {"law", "function", "distribution", "model"}
_ALTERS = re.compile(
    r"half|not|non|noncentral|folded|skewe?d?|truncated|generalized|wrapped|weighted|robust|smooth(?:ed)?|scaled|shifted"
    r"|modified|pseudo|quasi|normalized|symmetrized|inflated|mixed|adjusted"
)
_ALTERS_A_LAW = re.compile(r"log|inverse|inverted|double|negative|reciprocal|power|exponentiated|central")


class _Card(NamedTuple):
    """The words of one result."""

    called: tuple[Words, ...]
    names: frozenset[Words]  # those phrases that name it, and not just its model
    beyond: frozenset[str]  # what sets it apart within its model: "variance", of "The variance of a Poisson law"
    of_law: tuple[Words, ...]  # the phrases that name its law, if its title says that it is about one


class Catalogue:
    """The library and a course's own results."""

    def __init__(self, own: tuple[Result, ...]) -> None:
        self._own = {result.name: result for result in own}
        self._listings = {found.name: found for found in (*listings(), *map(listing_of, own))}
        self._by_phrase: dict[Words, list[Listing]] = defaultdict(list)
        for found in self._listings.values():
            for called in dict.fromkeys(map(words_of, found.called)):
                self._by_phrase[called].append(found)
        self._names = Phrases(self._by_phrase)
        self.roles = Phrases(words_of(role) for found in self._listings.values() for role in found.roles)
        self.hypotheses = Phrases(words_of(text) for found in self._listings.values() for text in found.hypotheses)
        self._by_root: dict[str, list[tuple[Words, frozenset[str]]]] = defaultdict(list)
        for called in self._by_phrase:
            if len(called) > 1 and len(roots := roots_of(called)) > 1:
                self._by_root[max(sorted(roots), key=len)].append((called, roots))
        self._cards: dict[str, _Card] = {}
        self._laws: dict[Words, bool] = {}

    def scattered_in(self, roots: frozenset[str]) -> list[Words]:
        """Phrases whose words stand apart: "the gain of the Kalman filter" calls up the Kalman gain."""
        return [called for root in roots for called, needed in self._by_root.get(root, ()) if needed <= roots]

    def found_in(self, words: Words) -> Iterator[tuple[int, Words]]:
        """A Taylor series calls up Taylor's other results too, but the binomial theorem is not about the law."""
        last = None
        for place, called in self._names.found_in(words):
            if place != last or not self._names_a_law(called):
                yield place, called
            last = place

    def is_altered(self, called: Words, word_before: str) -> bool:
        """The half-logistic law is not the logistic, nor is a weighted mean the mean."""
        if _ALTERS_A_LAW.fullmatch(word_before):
            return called[-1] == "distribution" or self._names_a_law(called)
        return bool(_ALTERS.fullmatch(word_before))

    def recalled(self, heard: Mapping[Words, Nearness], whole: set[Words], words: frozenset[str]) -> Iterator[Recalled]:
        """`whole` are the phrases that stand nearby word for word, and `words` all the words there."""
        nearest = {
            found.name: near
            for called, near in sorted(heard.items(), key=lambda pair: pair[1])
            for found in self._by_phrase[called]
        }
        for name, nearness in sorted(nearest.items()):
            card = self._card(name)
            said = whole.intersection(card.called)
            by_name = bool(said and (said & card.names or (card.beyond and card.beyond <= words)))
            of_law = max([heard.get(called, 0) for called in card.of_law]) if card.of_law else None
            if of_law != 0 or not card.names.isdisjoint(heard):  # "maximum likelihood" alone is about no one law
                yield Recalled(name, self._own.get(name) or self._listings[name].file, nearness, by_name, of_law)

    def _card(self, name: str) -> _Card:
        if name not in self._cards:
            listing = self._listings[name]
            called, title = tuple(map(words_of, listing.called)), frozenset(words_of(listing.title)) - _SAYS_NOTHING
            names = {own for own in called if len(self._by_phrase[own]) <= _MOST_SHARING or title <= set(own)}
            names |= {words_of(name)}.intersection(called)
            if len(called[0]) > 1 and title >= set(called[0]) and not self._names_a_law(called[0]):
                names.add(called[0])
            of_law = tuple(own for own in called if self._is_law_of(listing, own))
            self._cards[name] = _Card(called, frozenset(names), title.difference(*called), of_law)
        return self._cards[name]

    def _is_law_of(self, listing: Listing, called: Words) -> bool:
        """The phrase names a law, and the result's title says that it is about that one."""
        title = re.sub(r"\W", "", listing.title.lower())
        laws = {law for found in self._by_phrase[called] for law in found.laws if called[0].startswith(law[:5].lower())}
        is_about = any(
            _NORMAL.search(title) if law == "N" else law[:5].lower() in title for law in {*listing.laws, *laws - {"N"}}
        )
        return is_about and self._names_a_law(called)

    def _names_a_law(self, called: Words) -> bool:
        """Most of the results that it calls up are about one law."""
        if called not in self._laws:
            counts = Counter(law for found in self._by_phrase[called] for law in found.laws)
            self._laws[called] = 2 * max(counts.values(), default=0) > len(self._by_phrase[called]) > 1
        return self._laws[called]


catalogue_of = lru_cache(maxsize=4)(Catalogue)
