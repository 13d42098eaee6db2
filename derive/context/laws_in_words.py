"""A law that a sentence gives in words, as in "let the y_i be Poisson with mean λ"."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derive.context import facts
from derive.context.clauses import Mood, mood_at, reach_of
from derive.context.facts import Fact
from derive.context.inline import ALTERED, about, as_stated, facts_of_parameters, subjects_of
from derive.context.sets import listed
from derive.context.statements import Sentence, Statement
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.notation import Notation, resolve
from derive.syntax import ParseError

_CHANCE = r"(?:success )?(?:probability|parameter)(?: of success)?|mean"
# What each parameter may be called, in the order of `terms.LAWS`. With a bare "parameter", Gamma laws have rivals.
_PARAMETERS = {
    "Normal": ("mean|expectation", "(?:co)?variance(?: matrix)?|standard deviation|precision"),
    "Poisson": ("mean|rate|parameter|intensity",),
    "Bernoulli": (_CHANCE,),
    "Exponential": ("rate|mean|scale",),
    "Gamma": ("shape", "rate|scale"),
}
_SUBJECTS = (
    r"(?P<subjects>@\d++(?:(?:,? and |, ?(?:\.\.\.,? ?)?)@\d++)*),? (?:be|is|are|has|have|follows?)"
    r"(?: (?:an?|independent(?:ly)?|and|identically|distributed|i\.?i\.?d\.?|random|sample|samples|draws?|drawn|from))*"
)
_STATED = re.compile(
    rf"{_SUBJECTS},? (?P<law>normal|gaussian|poisson|bernoulli|exponential|gamma)(?:ly)?"
    r"(?:[ -](?:distributed|distribution|random|variables?|vector|observations|counts|trials|prior))*"
    r",? with (?P<parameters>(?:(?:[a-z]+ ){1,4}@\d++(?:,? and |, )?)+)",
    re.IGNORECASE,
)
_DRAWN = re.compile(
    rf"{_SUBJECTS}(?:,? (?:as|according|to|the))* @(?P<law>\d++)(?!-| (?:approx|asympt))",
    re.IGNORECASE,
)
_UNIFORM = re.compile(rf"{_SUBJECTS} uniform(?:ly)?(?: distributed)? (?:on|over|in) (?:the interval )?@(?P<ends>\d++)")
_WHITE_NOISE = re.compile(
    r"(?:@(?P<before>\d++) (?:is|be) (?:an? )?white noise(?: process)?|white noise @(?P<after>\d++)),?"
    r" (?:with|of) (?:(?:mean zero|zero mean) and )?variance @(?P<variance>\d++)"
)
_CHOICES = {"Normal": Choice.DEVIATION_FOR_VARIANCE, **dict.fromkeys(("Exponential", "Gamma"), Choice.SCALES_FOR_RATES)}


def laws_in_words(sentence: Sentence, notation: Notation) -> Iterator[Fact]:
    statements = {statement.number: statement for statement in sentence.statements}
    if not statements or ALTERED.search(sentence.text.lower()):
        return
    for match in (*_STATED.finditer(sentence.text), *_DRAWN.finditer(sentence.text), *_UNIFORM.finditer(sentence.text)):
        law, settled = _stated_law(match, statements, notation)
        lead = sentence.text[: match.start()]
        is_qualified = re.search(r"\b(?:of|given\b.*|conditional.*|posterior.*|approximat.*) $", lead, re.IGNORECASE)
        if not law or is_qualified:
            continue
        for statement in (statements[int(number)] for number in re.findall(r"\d+", match["subjects"])):
            if not statement.signs and (mood := mood_at(sentence, statement.place)) is not Mood.DENIED:
                said = (about(symbol, facts.Random(law), statement) for symbol in subjects_of(statement, notation))
                case = reach_of(sentence, statement.place, Mood.GIVEN, sentence.paragraph)
                yield from (replace(fact, reach=case) if mood is Mood.CASE else fact for fact in said)
                yield from facts_of_parameters(law, statement)
        if settled:
            yield Fact(None, facts.Settles(settled, False), reach=reach_of(sentence, match.start(), Mood.GIVEN))


def white_noise(sentence: Sentence, notation: Notation) -> Iterator[Fact]:
    """Independent members with mean 0 stand in for uncorrelated ones: they have the same first two moments."""
    statements = {statement.number: statement for statement in sentence.statements}
    for match in _WHITE_NOISE.finditer(sentence.text) if "white noise" in sentence.text else ():
        named, spread = statements[int(match["before"] or match["after"])], statements[int(match["variance"])]
        with suppress(ReadingError):
            variance = resolve(spread.sides[0].texts, notation).form
            for noise in subjects_of(named, notation):
                moments = (facts.HasMoment(f.ZERO, True), facts.HasMoment(variance, False))
                for said in (facts.Random(), facts.Independent((noise.name,), True), *moments):
                    fact = about(noise, said, named)  # a text introduces its noise once
                    yield replace(fact, reach=fact.reach._replace(last=sys.maxsize, remembered=sys.maxsize))


def _stated_law(
    match: re.Match[str], statements: dict[int, Statement], notation: Notation
) -> tuple[f.Law | None, Choice | None]:
    """The law, and the choice between rival parameters that the words settle."""

    def form_of(number: str) -> Form | None:
        statement = statements[int(number)]
        with suppress(ReadingError):
            return None if match.re is _DRAWN and statement.signs else resolve(statement.sides[0].texts, notation).form
        return None

    if match.re is _UNIFORM:
        words = statements[int(match["ends"])].sides[0].texts
        with suppress(ReadingError, ParseError):
            if words[:1] + words[-1:] in (("[", "]"), ("(", ")")) and len(ends := listed(words[1:-1], notation)) == 2:
                return f.Law("Uniform", tuple(ends)), None
        return None, None
    if match.re is _DRAWN:
        written = form_of(match["law"])
        return as_stated(written, match.string.lower()) if isinstance(written, f.Law) else (None, None)
    pairs = re.findall(r"([a-z ]+) @(\d+)", match["parameters"].lower())
    name = match["law"].capitalize().replace("Gaussian", "Normal")
    return _law(name, {words: form_of(number) for words, number in pairs}), _CHOICES.get(name)


def _law(name: str, values: dict[str, Form | None]) -> f.Law | None:
    """By variance and by rate, whichever the words give."""
    parameters = []
    for called in _PARAMETERS[name]:
        found = (
            (said[1], value)
            for words, value in values.items()
            if (
                said := re.fullmatch(
                    rf"(?: ?(?:and|an?|the|known|unknown|common)\b)* ?({called})(?: parameter)?", words
                )
            )
        )
        word, value = next(found, ("", None))
        if value is None:
            return None
        if word == "standard deviation":
            value = f.Pow(value, f.TWO)
        elif word in ("precision", "scale") or (name, word) == ("Exponential", "mean"):
            value = f.Pow(value, f.MINUS_ONE)
        parameters.append(value)
    return f.Law(name, tuple(parameters))
