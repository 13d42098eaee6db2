"""The ways to join and to deny events within a probability, as `\\cap`, `\\cup` and a raised c."""

from __future__ import annotations

import re

from derive.syntax import vocabulary as v
from derive.syntax.words import Word, texts

_PROBABILITY = re.compile(r"(?:\\\w+\{)?(?:[Pp]|Pr|Prob)\}?")
_AND = (r"\&", r"\land", r"\wedge", r"\text{and}", r"\operatorname{AND}")
_OR = (r"\lor", r"\vee", r"\text{or}", r"\operatorname{OR}", r"\cup")
_NOT = (r"\neg", r"\lnot", r"\operatorname{not}", r"\operatorname{NOT}")
_LONGEST = 60  # words


def with_events(words: list[Word]) -> list[Word]:
    """Also, a sign alone is the result of a test: `P(+ \\mid D)`."""
    spelt = texts(words)
    starts = [place for place, text in enumerate(spelt) if text == "(" and _PROBABILITY.fullmatch(spelt[place - 1])]
    for start in reversed(starts):
        if end := _after_bracket(words, start):
            words[start:end] = _denied(_joined(words[start:end]))
    return words


def _after_bracket(words: list[Word], start: int) -> int | None:
    depth = 0
    for place, word in enumerate(words[start : start + _LONGEST], start):
        depth += v.nesting(word.text)
        if not depth:
            return place + 1
    return None


def _joined(words: list[Word]) -> list[Word]:
    spelt = texts(words)
    compares = not v.RELATIONS.isdisjoint(spelt)  # a sign between events would bind more tightly than these
    if compares and (r"\wedge" in spelt or not set(_OR).isdisjoint(spelt)):  # in P(S ∧ T > t) it is a minimum
        return words
    bounds = ("(", ")", ",", "=", r"\mid", r"\&", r"\cap", "|" if spelt.count("|") == 1 else ")")
    for place, text in enumerate(spelt):
        if text in _AND or text in _OR:
            words[place] = words[place]._replace(text="," if compares else r"\cap" if text in _AND else r"\cup")
        elif text in ("+", "-") and spelt[place - 1] in bounds and spelt[place + 1] in bounds[1:]:
            words[place] = words[place]._replace(text=rf"\mathrm{{{text}}}")
    return words


def _denied(words: list[Word]) -> list[Word]:
    for place in reversed([place for place, word in enumerate(words[:-1]) if word.text in _NOT]):
        first = words[place + 1].text
        end = _after_bracket(words, place + 1) if first == "(" or v.is_name(first) else None
        if end and texts(words[end : end + 1]) == ("_",):
            end = _after_bracket(words, end + 1)
        if end and words[end].text in (")", ",", "|", r"\mid", r"\cap", r"\cup"):
            span = words[place].start, words[end - 1].end  # as a macro's words, they can't be edited
            words[place:end] = [Word(text, *span) for text in (*texts(words[place + 1 : end]), "^", "c")]
    return words
