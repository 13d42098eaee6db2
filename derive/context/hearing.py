"""What one sentence or title says that bears on the library: names of results, parts of letters, hypotheses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.context.catalogue import Catalogue
from derive.context.phrases import Words, roots_of, words_of
from derive.context.setups import Setups
from derive.context.statements import Sentence, Statement
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import find

HEADLINE = 4  # words
_LETTER_IN_NAME = 3  # words of a formula
_WORD_IN_FORMULA = re.compile(r"\\(?:operatorname|text|mathrm)\{([^{}]{2,})\}|_\{([A-Za-z]{2,})\}")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_AS_LAW = re.compile(r"@\d+ (?:(?:is|are|be) )?(?:an? |independent )?((?:negative |log )?[a-z]+)")
_NAME_BEFORE = re.compile(r"@(\d+) (?:is|be|denote|represent|being)(?: an?| the)(?: \w+ of the)?$")
_NAME_AFTER = re.compile(r"(?:(?:parameter|covariance|variance|matrix|vector|term) ){0,2}@(\d+)")


class Heard(NamedTuple):
    words: frozenset[str]
    roots: frozenset[str]
    names: frozenset[Words]  # the phrases that stand there word for word
    called: frozenset[Words]  # those, and the phrases whose words stand apart
    altered: frozenset[Words]  # such as "logistic", in "half-logistic"
    roles: dict[Form | None, set[Words]]
    hypotheses: frozenset[Words]


def heard_in(source: Sentence | str, catalogue: Catalogue, setups: Setups) -> Heard:
    words = words_of(source if isinstance(source, str) else source.text)
    statements = [] if isinstance(source, str) else source.statements
    texts = {text for found in statements for text in _words_in(found, setups)}
    in_formulas = (words_of(own) for text in texts for own in (text, _CAMEL_HUMP.sub(" ", text)))
    spoken = {words, words_of(_with_letters(source)), *in_formulas, *_as_laws(words)}
    names, altered = set[Words](), set[Words]()
    for part in spoken:
        for place, called in catalogue.found_in(part):
            (altered if place and catalogue.is_altered(called, part[place - 1]) else names).add(called)
    roles: dict[Form | None, set[Words]] = {}
    for place, role in catalogue.roles.found_in(words):
        for subject in _described(words[:place], words[place + len(role) :], setups) or [None]:
            roles.setdefault(subject, set()).add(role)
    roots = roots_of(word for part in spoken for word in part if word != "distribution" or word in words)
    every = names | set(catalogue.scattered_in(roots)) - altered
    hypotheses = frozenset(found for _, found in catalogue.hypotheses.all_in(words))
    return Heard(frozenset(words), roots, frozenset(names), frozenset(every), frozenset(altered), roles, hypotheses)


def _words_in(statement: Statement, setups: Setups) -> Iterator[str]:
    yield from statement.chain.labels
    for side in statement.sides:
        yield from (word or script for word, script in _WORD_IN_FORMULA.findall("".join(side.texts)))
    for law in find(f.Law, *setups.sides_of(statement.number)):
        yield law.name + " distribution"


def _described(before: Words, after: Words, setups: Setups) -> list[Form | None]:
    """The names that a phrase between these words is said of: "R is the … covariance", or "the … covariance R"."""
    found = _NAME_BEFORE.search(" ".join(before[-7:])) or _NAME_AFTER.match(" ".join(after[:3]))
    match setups.sides_of(int(found[1])) if found else ():
        case [f.Symbol(), f.Law("Normal", (_, spread))]:
            return list(find(f.Symbol, spread))
        case [f.Symbol() as subject, *_] | [f.Pow(f.Symbol() as subject, f.TWO), *_]:
            return [subject]
    return []


def _as_laws(words: Words) -> Iterator[Words]:
    """A law may go by its adjective alone: in the heading "Uniform", and in "X is uniform"."""
    if 0 < len(words) < HEADLINE:
        yield (*words, "distribution")
    for adjective in _AS_LAW.findall(" ".join(words)):
        yield (*adjective.split(), "distribution")


def _with_letters(source: Sentence | str) -> str:
    """With the formulas that are part of a name, as in "$t$ statistic" and "$\\chi^2$ test"."""
    if isinstance(source, str):
        return source.replace("^2", " squared")
    short = {
        f"@{found.number}": "".join(found.sides[0].texts).replace("^2", " squared")
        for found in source.statements
        if not found.signs and len(found.sides[0].words) <= _LETTER_IN_NAME
    }
    return re.sub(r"@\d+", lambda found: short.get(found[0], found[0]), source.text)
