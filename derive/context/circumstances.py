"""The circumstance with which a sentence opens. What holds "for a fair coin" is no fact "for a loaded one"."""

from __future__ import annotations

import re
from functools import lru_cache

from derive.context.clauses import phrase
from derive.context.phrases import roots_of, words_of
from derive.context.statements import Sentence

_OPENING = re.compile(
    r"\W*(?:(?:but|and|now|however),? )?"
    r"((?:(?:for|with|without|under|on|off|at|in|inside|outside|below|above|before|during|over)[ -]|if )(?:the )?"
    r"(?:(?!\b(?:we|then|one|it|its|there)\b|(?<=[a-z]{4} )the\b)[^,:;@])+)",
    re.IGNORECASE,
)
# These point back, or speak of the argument and not of its matter.
_NO_CIRCUMSTANCE = phrase(
    r"this|that|these|those|such|same|(?<!^)above|previous|following|any|all|every|each|both|(?<=^[io]n )\w+ing|we|you"
    r"|example|instance|particular|fact|other|words|short|summary|conclusion|addition|total|turn|terms?|order|practice"
    r"|form|notation|step|end|last|simplicity|convenience|brevity|completeness|reference|detail|part|section|equation"
    r"|algebra|help|now|symbols|side|mean|variance|expectation|moment|derivative|gradient|numerator|denominator"
)


@lru_cache(maxsize=4096)
def _circumstance(text: str) -> frozenset[str]:
    opening = _OPENING.match(text)
    if not opening or _NO_CIRCUMSTANCE.search(opening[1]):
        return frozenset()
    return roots_of(words_of(opening[1])) - {"if", "at", "under", "case"}


def sets_new_scene(earlier: Sentence, later: Sentence) -> bool:
    """ "For the second draw, …" may not mean the numbers of a sentence that said nothing of draws."""
    return not _circumstance(later.text) <= roots_of(words_of(earlier.text))


def are_at_odds(earlier: Sentence, later: Sentence) -> bool:
    """Each opens with a circumstance, and the later is no narrowing of the earlier."""
    first, second = _circumstance(earlier.text), _circumstance(later.text)
    return bool(first and second) and not first <= second
