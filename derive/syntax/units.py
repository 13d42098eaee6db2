"""A unit of measurement after a number becomes one word, such as `\\unit{kg m s^-2}`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from derive.documents.model import Token
from derive.syntax import vocabulary as v
from derive.syntax.words import Word


class Measurement(NamedTuple):
    """A multiple of a product of powers of base units."""

    scale: Fraction
    powers: tuple[tuple[str, int], ...]


_PREFIXES = {"n": -9, "µ": -6, "m": -3, "c": -2, "k": 3, "M": 6, "G": 9}
_BASE = ("m", "s", "g", "A", "K", "mol", "bit", "eV", "month")
_DERIVED = {
    "N": "kg m/s^2",
    "J": "N m",
    "W": "J/s",
    "Pa": "N/m^2",
    "Hz": "s^-1",
    "V": "W/A",
    "Wh": "W h",
}
_MULTIPLES = {
    **dict.fromkeys(("sec", "second", "seconds"), (1, "s")),
    **dict.fromkeys(("min", "minute", "minutes"), (60, "s")),
    **dict.fromkeys(("h", "hour", "hours"), (3600, "s")),
    **dict.fromkeys(("day", "days"), (86400, "s")),
    **dict.fromkeys(("week", "weeks"), (604800, "s")),
    **dict.fromkeys(("year", "years", "yr"), (12, "month")),
    "months": (1, "month"),
    **dict.fromkeys(("metre", "metres", "meter", "meters"), (1, "m")),
    "bits": (1, "bit"),
}
_FACTOR = re.compile(r"(/?) *([a-zA-Zµ]+)(?:\^(-?\d))? *")
_SPACING = re.compile(r"\\[,;: ]|~|\\cdot|\\(?:mathrm|text|textrm|mbox|rm)\b")


def measurement(text: str) -> Measurement | None:
    """None unless all of it is units that we know."""
    factors = _FACTOR.findall(text)
    if not factors or _FACTOR.sub("", text):
        return None
    scale, powers = Fraction(1), list[tuple[str, int]]()
    for slash, name, exponent in factors:
        if not (one := _named(name)):
            return None
        power = int(exponent or 1) * (-1 if slash else 1)
        scale *= one.scale**power
        powers += [(base, own * power) for base, own in one.powers]
    return Measurement(scale, tuple(powers))


_ENDS_OF_NUMBERS = frozenset("0123456789}")


def _named(name: str, prefixed: bool = False) -> Measurement | None:
    if name in _BASE:
        return Measurement(Fraction(1, 1000) if name == "g" else Fraction(1), (("kg" if name == "g" else name, 1),))
    if name in _DERIVED:
        return measurement(_DERIVED[name])
    if name in _MULTIPLES and not prefixed:
        return Measurement(Fraction(_MULTIPLES[name][0]), ((_MULTIPLES[name][1], 1),))
    rest = _named(name[1:], prefixed=True) if name[:1] in _PREFIXES and not prefixed else None
    return rest and rest._replace(scale=rest.scale * Fraction(10) ** _PREFIXES[name[0]])


def with_units(words: list[Word], tokens: Sequence[Token]) -> list[Word]:
    result, place = list[Word](), 0
    while place < len(words):
        end = _end_of_unit(words, place, tokens) if _follows_number(result) else place
        if end > place:
            last = max(word.end for word in words[place:end])
            result.append(Word(rf"\unit{{{_spelling(tokens[words[place].start : last])}}}", words[place].start, last))
        else:
            result.append(words[place])
        place = max(end, place + 1)
    return result


def _follows_number(before: list[Word]) -> bool:
    """As in `2.5` and `10^{-3}`, but not in `x^2` or `x_2`."""
    if not before or before[-1].text not in _ENDS_OF_NUMBERS:
        return False
    outline = "".join(word.text if len(word.text) == 1 else "x" for word in before[-12:])
    return bool(re.search(r"(?:(?<![\^_\d])\d+|10\^(?:\d|\{-?\d+\}))$", outline))


def _end_of_unit(words: list[Word], place: int, tokens: Sequence[Token]) -> int:
    """The longest run of upright words that is a unit. One letter needs a space, or `2\\mathrm{A}` would be one."""
    first = words[place]
    if not _is_set_upright(first, tokens):
        return place
    for end in range(min(place + 16, len(words)), place, -1):
        last, following = max(word.end for word in words[place:end]), words[end : end + 1]
        if any(word.start < last or word.text in ("(", "^", "_") for word in following):
            continue
        depths = list(accumulate(v.nesting(word.text) for word in words[place:end]))
        is_upright = min(depths) == depths[-1] == 0 and all(
            _is_upright(word, words[place:end], tokens) for word in words[place:end]
        )
        text = _spelling(tokens[first.start : last])
        is_apart = words[place - 1].end < first.start or any(token.spaced for token in tokens[first.start + 1 : last])
        if is_upright and (len(text) > 1 or is_apart) and measurement(text):
            return end
    return place


def _is_upright(word: Word, run: list[Word], tokens: Sequence[Token]) -> bool:
    is_within = any(other is not word and other.start <= word.start < other.end for other in run)
    return is_within or not v.is_letter(word.text) or _is_set_upright(word, tokens)


def _is_set_upright(word: Word, tokens: Sequence[Token]) -> bool:
    """A closing brace that we supplied at the end has no token."""
    return word.start < len(tokens) and tokens[word.start].text in v.UPRIGHT | v.TEXT


def _spelling(tokens: Sequence[Token]) -> str:
    text = _SPACING.sub(" ", "".join(" " * token.spaced + token.text for token in tokens))
    return " ".join(re.sub(r"[{}]", "", text).split()).replace(" ^", "^")
