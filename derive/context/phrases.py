"""Text as words in one spelling, and the search for known phrases among them."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

Words = tuple[str, ...]
JOINING = frozenset({"the", "a", "an", "of", "in", "for", "and", "to", "by", "with", "on"})
_APOSTROPHE, _ACCENT = re.compile(r"['’]s\b|['’]"), re.compile(r"[\u0300-\u036f]")
_WORD, _ISE = re.compile(r"@\d+|[a-z0-9]+"), re.compile(r"(?<=..)is(?=e|ation|ing)")
_ROOT = 8  # letters


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    """Without case, accents, hyphens, plurals and possessives, and in one spelling. A formula stays as its `@n`."""
    plain = _APOSTROPHE.sub("", text.lower())
    if not plain.isascii():
        plain = _ACCENT.sub("", unicodedata.normalize("NFKD", plain))
    return tuple(map(_stem, _WORD.findall(plain)))


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    if len(word) <= 3:
        return word
    word = _ISE.sub("iz", word.replace("centred", "centered").replace("centre", "center"))
    return word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else word.removesuffix("s")


def roots_of(words: Iterable[str]) -> frozenset[str]:
    """What "conditioning" shares with "conditional"."""
    return frozenset([word[:_ROOT] for word in words if word not in JOINING])


class Phrases:
    def __init__(self, phrases: Iterable[Words]) -> None:
        self._by_first: dict[str, list[Words]] = defaultdict(list)
        for words in sorted(set(filter(None, phrases)), key=len, reverse=True):
            self._by_first[words[0]].append(words)

    def all_in(self, words: Words) -> Iterator[tuple[int, Words]]:
        """With their places, and at each place the longest first."""
        for place, word in enumerate(words):
            if word in self._by_first:
                yield from ((place, own) for own in self._by_first[word] if words[place : place + len(own)] == own)

    def found_in(self, words: Words) -> Iterator[tuple[int, Words]]:
        """One that ends a longer one, as in "negative binomial", is none."""
        start = end = 0
        for place, known in self.all_in(words):
            if place + len(known) > end:
                start, end = place, place + len(known)
            if place == start:
                yield place, known
