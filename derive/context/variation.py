"""Words that say a name is no constant, or only hint at it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.context.clauses import Mood, phrase, reach_of
from derive.context.facts import Fact, Force, Reach, Varies
from derive.context.inline import BE, NAMES, STOPS, about, subjects_of
from derive.context.statements import Sentence
from derive.forms import constructs as f
from derive.forms.notation import Notation

DEPENDS = re.compile(
    rf"({NAMES}) (?:depends? on|var(?:ies|y) with|(?:is|are|be) (?:a )?functions? of)(?: \w+){{0,3}} ({NAMES})"
)
_CHANGING = r"(?:varying|changing|rising|falling|moving|growing|decaying|\w+-(?:dependent|varying))"
_VARIES = (
    re.compile(
        rf"({NAMES}),? (?:(?:which|that|is|are|both|all|also|now) )*"
        rf"(?:(?:change|depend|rise|fall|decay|grow|move)s?\b(?! (?:by|from|to)\b)|var(?:y|ies)\b|{_CHANGING})"
    ),
    re.compile(rf"\b{_CHANGING} (?:(?!(?:{STOPS})\b)[a-z]+ ){{0,3}}({NAMES})", re.IGNORECASE),
    re.compile(rf"({NAMES}),? (?:{BE} )?(?:an?|the) {_CHANGING}"),
    re.compile(rf"\bfunctions? ({NAMES}) of\b"),
    re.compile(rf"({NAMES}),? (?:differs?|(?:is |are )?different) (?:from \w+ to|for e|in e|at e|between|across)"),
    re.compile(rf"\b(?:its own|(?:each|every) \w+ has a different) (?:(?!(?:{STOPS})\b)\w+ ){{0,2}}({NAMES})", re.I),
)
_NAMES = re.compile(NAMES)
_ENDS_CLAUSE = re.compile(r"[;:]|\b(?:where|while|whereas|then|we)\b|(?:,|\band) @\d+ (?:is|are|be|denotes?|the)\b")
_CONSTANT = phrase(
    r"constants?|fixed|same|common|shared|independent of|coefficients?|parameters?|not|does(?:n't| not)"
    r"|number|size|total"
)
_DENIES_CONSTANT = phrase(r"non-?(?:constant|uniform)|(?:not|no longer) (?:a )?(?:constant|fixed|the same)|no two")
_AFTER = phrase(
    r"(?:is|are|\w+s) (?:[\w-]+ ){0,5}(?:(?:for|at|on|in|to|with) (?:each|every)|per|for some|from (\w+) to \1)"
    r"|var(?:y|ies|ying)|differs?|random|function of|computed from|\w+[- ](?:dependent|specific)(?! on)"
    r"|(?:increase|decrease|rise|fall|drop|grow)s? (?:with|as|over|along)|\w+s (?:with|over|in) time"
)
_MOVES = re.compile(rf"(?<!\b[Aa]s )(?<!\b[Ii]f )(?<![Ww]hen )({NAMES}) (?:increases|decreases|drops)\b(?! by| to)")
_NOUN_MOVES = re.compile(
    r"\b[Tt]he (?:\w+ )??([a-z])[a-z]+ (?:(?:of|on|in) (?:\w+ ){1,3})?"
    r"(?:changes|varies|depends|drifts|falls|rises|grows|decays|drops|increases|decreases) (?:with|on|as|over|along)\b"
)
_IMPLICIT = phrase(r"implicitly|implicit differentiation")
_BEFORE = re.compile(r"\b(?:unequal|different|differing|differ in|varying) (?:\w+ ){0,4}$", re.IGNORECASE)
_OBJECT = re.compile(rf"\b(?:of|with|from|at|on|as|when|including)(?: [\w-]+){{0,3}},? ({NAMES})")


def variation_in(sentence: Sentence, notation: Notation) -> Iterator[Fact]:
    for match in (match for pattern in _VARIES for match in pattern.finditer(sentence.text)):
        if not DEPENDS.match(sentence.text, match.start()):
            reach = reach_of(sentence, match.start(1), Mood.GIVEN, sentence.paragraph)
            for statement in (found for found in sentence.mentioned(match[1]) if not found.is_displayed):
                yield from (about(symbol, Varies(), reach=reach) for symbol in subjects_of(statement, notation))
    yield from _hints(sentence, notation)


def _hints(sentence: Sentence, notation: Notation) -> Iterator[Fact]:
    """As in "the gain is set anew for each channel".

    They are too loose to read the name by. They only keep a proof that holds the name fixed from confirming a relation.
    """
    text = sentence.text

    def bare_names(mentions: str) -> list[f.Symbol]:
        bare = (found for found in sentence.mentioned(mentions) if not found.signs and not found.formula.display)
        return [symbol for found in bare for symbol in subjects_of(found, notation)]

    moving = [symbol for match in _MOVES.finditer(text) for symbol in bare_names(match[1])]
    initials = _NOUN_MOVES.findall(text)  # in "the mass changes with time", m is the likeliest name for it
    moving += [f.symbol(letter) for initial in initials for letter in (initial, initial.upper())]
    for symbol in (*moving, *[f.symbol("y")] * bool(_IMPLICIT.search(text))):
        reach = Reach(sentence.first, *[sentence.paragraph.last] * 2)
        yield replace(about(symbol, Varies(), reach=reach), force=Force.STALE)
    for match in _NAMES.finditer(text):
        before, clause = text[: match.start()], _ENDS_CLAUSE.split(text[match.end() :])[0]
        is_denied = _DENIES_CONSTANT.search(before + clause)
        if not is_denied and _CONSTANT.search(" ".join((*before.split()[-3:], clause))):
            continue
        said = []
        if is_denied or _BEFORE.search(before) or _AFTER.search(clause.split("@")[0]):
            said = [Varies()]
        elif along := [symbol for found in _OBJECT.finditer(clause) for symbol in bare_names(found[1])]:
            said = [Varies(tuple(along))]
        for symbol, varies in ((symbol, varies) for varies in said for symbol in bare_names(match[0])):
            reach = reach_of(sentence, match.start(), Mood.GIVEN, sentence.paragraph)
            yield replace(about(symbol, varies, reach=reach), force=Force.STALE)
