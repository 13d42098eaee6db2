"""Finding results by the words that a person types."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from derive.results.entries import Result

_JOINING = frozenset({"the", "a", "an", "of", "in", "for", "and", "s"})


def search(query: str, results: Iterable[Result]) -> list[Result]:
    """Those that have just this name or title. Failing that, those that have a word beginning with each of its words.

    The ones with the words in their name or title come before those that have them only in a phrase or the subject.
    """
    words, results = _words(query), list(results)
    if not words:
        return []
    if exact := [result for result in results if words in (_words(result.name), _words(result.title))]:
        return exact
    titled = [result for result in results if _has_all(words, result.name, result.title)]
    related = [
        result for result in results if _has_all(words, result.name, result.title, result.subject, *result.called)
    ]
    return list(dict.fromkeys(titled + related))


def _has_all(words: list[str], *texts: str) -> bool:
    known = _words(" ".join(texts))
    return all(any(other.startswith(word) for other in known) for word in words)


def _words(text: str) -> list[str]:
    """Without case or accents, and with -ize as -ise."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    return [word for word in re.findall(r"\w+", plain.replace("iz", "is")) if word not in _JOINING]
