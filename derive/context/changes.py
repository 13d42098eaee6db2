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
_MOVES = r"(?:increas|decreas|reduc|rais|lower|shift|flip|swap|swapp|flipp)"
_OF_VALUE = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\bfor (?:all|every) (?:[a-z]+ ){{0,2}}({NAMES})",
        rf"\b{_MOVES}(?:e|ing)? (?:the (?:\w+ ){{1,2}}of )?({NAMES})",
        rf"({NAMES}) (?:(?:is|are) (?:now |then )?{_MOVES}ed|(?:rise|fall|drop|grow|increase|decrease)s (?:by|to))\b",
    )
)
_OF_PROPERTY = re.compile(rf"({NAMES}) (?:is|are) (?:no longer|merely)\b")
_OF_VALUES = re.compile(
    rf"\b(?:we|now|then|you) {_ALTERS}e? (?:it|them|each|every|all)\b"
    r"|^\W*(?:(?:but|and) )?(?:now|this time|(?:next|a|one) (?:day|week|month|year)(?: later)?),? (?!we\b|let\b)[^@]*\d"
    r"|^\W*(?:a (?:second|third|different|new)|another) (?!way|method|approach|proof|option|form|check)"
    r"|\b(?:twice|half|\w+ times) as (?:many|much|large|big|long|fast|high)\b|\b(?:is|are) (?:halv|doubl|tripl)ed\b",
    re.IGNORECASE,
)
_OF_SUPPOSITIONS = re.compile(
    r"^\W*(?:otherwise|under (?:the|an?) \w+,|(?:example|exercise|problem|question|case) \(?\d)"
    r"|\b(?:drop|relax|remov|abandon|without)\w* (?:that|this|the|these|those|such) (?:\w+ )?(?:assum|hypoth|restrict)"
    r"|\bno longer (?:assume|suppose|require)|\bin the (?:non-?\w+|general) case\b"
    r"|^\W*(?:now|for|if)\b[^@,]* (?:correlated|(?<!the )dependent)\b",
    re.IGNORECASE,
)


def changes_in(sentence: Sentence, notation: Notation) -> Iterator[Fact]:
    for pattern, lapse in ((_OF_SUPPOSITIONS, Lapse.SUPPOSITIONS), (_OF_VALUES, Lapse.VALUES)):
        if pattern.search(sentence.text):
            yield Fact(None, Afresh(lapse), reach=Reach(*[sentence.first] * 3))
    ends = {Lapse.DEFINITION: _OF_NAME, Lapse.VALUES: _OF_VALUE, Lapse.SUPPOSITIONS: (_OF_PROPERTY,)}
    said = ((match, lapse) for lapse in ends for pattern in ends[lapse] for match in pattern.finditer(sentence.text))
    for match, lapse in said:
        for statement in (found for found in sentence.mentioned(match[1]) if not found.is_displayed):
            start = sentence.first if match[0].lower().startswith("for ") else statement.number
            for symbol in subjects_of(statement, notation):
                yield Fact(symbol, Afresh(lapse), reach=Reach(start, start, start))
