"""The library's results by the phrases that call them up, and the search for those phrases in a text."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from zlib import crc32

from derive.results import Result, library

Words = tuple[str, ...]
_MOST_SHARING = 2  # a phrase that more results have names their model
_LAW = re.compile(r"\\math(?:rm|cal)\{(N|[A-Z][A-Za-z]+)\}\(")
_NORMAL = re.compile("normal|gauss")
_JOINING = frozenset({"the", "a", "an", "of", "in", "for", "and", "to", "by", "with", "on"})
_SAYS_NOTHING = _JOINING | {"law", "function", "distribution", "model"}
_ALTERS = re.compile(
    r"half|non|noncentral|folded|skewe?d?|truncated|generalized|wrapped|weighted|robust|smooth(?:ed)?|scaled|shifted"
    r"|modified|pseudo|quasi|normalized|symmetrized|inflated|mixed"
)
_ALTERS_A_LAW = re.compile(r"log|inverse|inverted|double|negative|reciprocal|power|exponentiated|central")


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    """Without case, accents, hyphens, plurals and possessives, and in one spelling. A formula stays as its `@n`."""
    plain = unicodedata.normalize("NFKD", re.sub(r"['’]s\b|['’]", "", text.lower()))
    return tuple(map(_stem, re.findall(r"@\d+|[a-z0-9]+", re.sub(r"[\u0300-\u036f]", "", plain))))


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    word = re.sub(r"(?<=..)is(?=e|ation|ing)", "iz", word.replace("centre", "center"))
    return re.sub(r"(?<=..)ies$", "y", word).removesuffix("s") if len(word) > 3 else word


def roots_of(words: Iterable[str]) -> frozenset[str]:
    """What "conditioning" shares with "conditional"."""
    return frozenset(word[:8] for word in words if word not in _JOINING)


def laws_of(result: Result) -> frozenset[str]:
    return _laws_in(*result.statement.given, result.statement.quantity)


@cache
def _laws_in(*latex: str) -> frozenset[str]:
    return frozenset(_LAW.findall(" ".join(latex)))


class Phrases:
    def __init__(self, phrases: Iterable[Words]) -> None:
        self._by_first: dict[str, list[Words]] = defaultdict(list)
        for words in sorted(set(filter(None, phrases)), key=lambda words: (-len(words), words)):
            self._by_first[words[0]].append(words)

    def found_in(self, words: Words) -> Iterator[tuple[int, Words]]:
        """With their places, the longest first. One that ends a longer one, as in "negative binomial", is none."""
        covered = 0
        for place, word in enumerate(words):
            found = [known for known in self._by_first.get(word, ()) if words[place : place + len(known)] == known]
            yield from ((place, known) for known in found if place + len(known) > covered)
            covered = max((covered, *(place + len(known) for known in found)))


class Catalogue:
    """The library and a course's own results."""

    def __init__(self, own: tuple[Result, ...]) -> None:
        self.results: dict[Words, list[Result]] = defaultdict(list)
        roles: set[str] = set()
        for result in {**library(), **{result.name: result for result in own}}.values():
            for called in dict.fromkeys(map(words_of, result.called)):
                self.results[called].append(result)
            roles.update(role for found in result.statements for _, said in found.roles for role in said)
        self._names, self.roles = Phrases(self.results), Phrases(map(words_of, roles))
        self._by_root: dict[str, list[tuple[Words, frozenset[str]]]] = defaultdict(list)
        for called in self.results:
            if len(roots := roots_of(called)) > 1:
                self._by_root[max(sorted(roots), key=len)].append((called, roots))
        self._digests: dict[str, int] = {}
        self._laws: dict[Words, bool] = {}

    def scattered_in(self, roots: frozenset[str]) -> tuple[Words, ...]:
        """Phrases whose words stand apart: "the gain of the Kalman filter" calls up the Kalman gain."""
        known = (found for root in sorted(roots & self._by_root.keys()) for found in self._by_root[root])
        return tuple(called for called, needed in known if needed <= roots)

    def found_in(self, words: Words) -> Iterator[tuple[int, Words]]:
        """A Taylor series calls up Taylor's other results too, but the binomial theorem is not about the law."""
        last = None
        for place, called in self._names.found_in(words):
            if place != last or not self.names_a_law(called):
                yield place, called
            last = place

    def names_a_law(self, called: Words) -> bool:
        """Most of the results that it calls up are about one law."""
        if called not in self._laws:
            counts = Counter(law for result in self.results[called] for law in laws_of(result))
            self._laws[called] = 2 * max(counts.values(), default=0) > len(self.results[called]) > 1
        return self._laws[called]

    def names_of_law(self, result: Result) -> list[Words]:
        """None, unless its title says that it is about one law."""
        title, laws = re.sub(r"\W", "", result.title.lower()), laws_of(result)
        is_about = any(law[:5].lower() in title for law in laws - {"N"}) or ("N" in laws and _NORMAL.search(title))
        return [called for called in map(words_of, result.called) if self.names_a_law(called)] if is_about else []

    def is_altered(self, called: Words, word_before: str) -> bool:
        """The half-logistic law is not the logistic, nor is a weighted mean the mean."""
        is_law = called[-1] == "distribution" or self.names_a_law(called)
        return bool(_ALTERS.fullmatch(word_before) or (is_law and _ALTERS_A_LAW.fullmatch(word_before)))

    def singles_out(self, result: Result, called: Words, words: frozenset[str]) -> bool:
        """The phrase, among these words, is a name of this result and not just of its model."""
        title = frozenset(words_of(result.title)) - _SAYS_NOTHING
        beyond = title - set(words_of(" ".join(result.called)))  # "variance", of "The variance of a Poisson law"
        is_its_own = called == words_of(result.called[0]) and title >= set(called) and not self.names_a_law(called)
        is_rare = len(self.results[called]) <= _MOST_SHARING
        return is_rare or (is_its_own and len(called) > 1) or title <= set(called) or bool(beyond and beyond <= words)

    def digest(self, result: Result) -> int:
        if result.name not in self._digests:
            self._digests[result.name] = crc32(repr(result).encode())
        return self._digests[result.name]


catalogue_of = lru_cache(maxsize=4)(Catalogue)
