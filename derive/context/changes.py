"""Words that put an end to what was said before: of one name, of an example's values, or of all that was supposed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.context.facts import Afresh, Fact, Lapse, Reach
from derive.context.inline import NAMES, subjects_of
from derive.context.statements import Sentence
from derive.forms.notation import Notation

_MEANS = r"(?:is|be|denotes?|means?|refers? to|stands? for)"
# The stems of verbs that alter a quantity. "Replace" and "multiply" are none: they mostly tell of a step.
_ALTERS = r"(?:updat|halv|doubl|tripl|normali[sz]|standardi[sz]|rescal|revers|negat|perturb|redefin|reus|switch)"
_OF_NAME = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:{_ALTERS}(?:e|ing)?|keep\w* (?:calling|the)(?: \w+){{1,2}}) (?:the sign (?:\w+ ){{1,4}})?({NAMES})",
        rf"\b(?:henceforth|from now on|now let),? ({NAMES}) {_MEANS}",
        rf"({NAMES}) (?:now (?!is){_MEANS}|{_MEANS} the new|{_MEANS}(?: \w+){{1,3}} instead(?! of))\b",
        rf"({NAMES}) (?:is|are) (?:now |then )?(?:{_ALTERS}ed(?! (?:so|to|such)\b| *[.,])|added to)\b",
        rf"({NAMES}) (?:is|are) (?:reused|redefined)\b",
    )
)
_FOR_ALL = re.compile(rf"\bfor (?:all|every) (?:[a-z]+ ){{0,2}}({NAMES})", re.IGNORECASE)
_OF_VALUES = re.compile(
    rf"\b(?:we|now|then|you) {_ALTERS}e? (?:it|them|each|every|all)\b"
    r"|^\W*(?:(?:but|and) )?(?:now|this time|(?:next|a|one) (?:day|week|month|year)(?: later)?),? (?!we\b|let\b)[^@]*\d"
    r"|^\W*(?:a (?:second|third|different|new)|another) (?!way|method|approach|proof|option|form|check)",
    re.IGNORECASE,
)
_OF_SUPPOSITIONS = re.compile(
    r"^\W*(?:otherwise|under (?:the|an?) \w+,|(?:example|exercise|problem|question|case) \(?\d)"
    r"|\b(?:drop|relax|remov|abandon|without)\w* (?:that|this|the|these|those|such) (?:\w+ )?(?:assum|hypoth|restrict)"
    r"|\bno longer (?:assume|suppose|require)",
    re.IGNORECASE,
)


def changes_in(sentence: Sentence, notation: Notation) -> Iterator[Fact]:
    for pattern, lapse in ((_OF_SUPPOSITIONS, Lapse.SUPPOSITIONS), (_OF_VALUES, Lapse.VALUES)):
        if pattern.search(sentence.text):
            yield Fact(None, Afresh(lapse), reach=Reach(*[sentence.first] * 3))
    redefined = [(match[1], Lapse.DEFINITION) for pattern in _OF_NAME for match in pattern.finditer(sentence.text)]
    for names, lapse in (*redefined, *((match[1], Lapse.VALUES) for match in _FOR_ALL.finditer(sentence.text))):
        for statement in (found for found in sentence.mentioned(names) if not found.is_displayed):
            start = statement.number if lapse is Lapse.DEFINITION else sentence.first
            for symbol in subjects_of(statement, notation):
                yield Fact(symbol, Afresh(lapse), reach=Reach(start, start, start))
