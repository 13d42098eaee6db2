"""Words that mean something only together: `:=`, `...`, `\\arg\\max`, `1{,}000`, a name in plain letters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from derive.documents.model import Token
from derive.syntax import vocabulary as v
from derive.syntax.bars import with_bars
from derive.syntax.binomials import with_binomials
from derive.syntax.cleaning import clean
from derive.syntax.events import with_events
from derive.syntax.fonts import upright_name
from derive.syntax.gaps import with_gaps
from derive.syntax.guides import without_guides
from derive.syntax.italics import plain_name
from derive.syntax.kets import with_kets
from derive.syntax.margins import without_margins
from derive.syntax.units import with_units
from derive.syntax.words import Word, texts

_PHRASES: dict[tuple[str, ...], str] = {
    (":", "="): ":=",
    ("=", ":"): "=:",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    ("=", "="): "=",
    ("=", ">"): r"\Rightarrow",
    ("<", "=", ">"): r"\Leftrightarrow",
    ("<", "<"): r"\ll",
    (">", ">"): r"\gg",
    (r"\not", "="): r"\ne",
    (r"\not", r"\equiv"): r"\ne",
    (r"\not", r"\in"): r"\notin",
    (r"\mid", r"\mid"): r"\|",
    (".", ".", ".", "."): r"\dots",
    (".", ".", "."): r"\dots",
    (".", "."): r"\dots",
    (r"\cdot", r"\cdot", r"\cdot"): r"\dots",
    (r"\arg", r"\max"): r"\argmax",
    (r"\arg", r"\min"): r"\argmin",
    (r"\Pr",): r"\operatorname{Pr}",
    (r"\mathbb{V}", r"\operatorname{ar}"): r"\operatorname{Var}",
    (r"\mathbb{V}", "a", "r"): r"\operatorname{Var}",
    (r"\mathbb{C}", r"\operatorname{ov}"): r"\operatorname{Cov}",
    (r"\mathbb{P}", r"\mathrm{r}"): r"\operatorname{Pr}",
    (r"\mathbb{C}", "o", "v"): r"\operatorname{Cov}",
    (r"\mathbb{E}", "{", "}"): r"\mathbb{E}",
    (r"\mathbb{P}", "{", "}"): r"\mathbb{P}",
    ("{", r"\mathrm{d}", "}"): r"\mathrm{d}",
    ("{", r"\forall"): "{",
} | {(r"\not", sign): r"\not" + sign for sign in v.NEGATABLE}
_OPENS_PHRASE = frozenset(phrase[0] for phrase in _PHRASES)
_AS_OPERATORS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_PLACEHOLDERS = [("(", r"\cdot", bar) for bar in ("|", r"\mid", r"\lvert", ",")]  # a whole law, as in p(\cdot | x)
_PLACEHOLDERS += [(",", r"\cdot", ")")]
_WORDED = v.commands("gcd dim ker deg hom")  # read only before a bracket, as a bare name would be taken for a factor
_DOUBLE_STRUCK = ("I", "1", *(rf"\operatorname{{I{letter}}}" for letter in "EPR"))
_TRIANGLES = v.commands("triangle bigtriangleup vartriangle")
_GROUPED_DIGITS = re.compile(r"(?<![\d.,;])[1-9]\d{0,2}([,;]\d{3})+(?![,;]?\d)")
_SCIENTIFIC = re.compile(r"(?<![\w.^])(?:1|\d+\.\d+)(e-?\d{1,3})(?![\w.^(\\])")
_POWER_OF_TEN = re.compile(r"(?<=\d)10\^")
_THIN_SPACES = (r"\,", r"\;", r"\:", "\\ ", "~")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,;])\d+;\d+(?![,;]?\d)")


def to_words(tokens: Sequence[Token]) -> list[Word]:
    words = _joined(with_units(_with_angles(_with_noted_signs(clean(tokens))), tokens), tokens)
    if any(word.text == r"\arg" for word in words):  # it, or the max after it, may have been in italics
        words = _joined(words, tokens)
    words = _with_exponents(_with_whole_numbers(_with_spaced_powers(words, tokens), tokens), tokens)
    words = without_margins(without_guides(words), tokens)
    return with_gaps(with_bars(with_kets(with_binomials(with_events(words)))), tokens)


def _with_angles(words: list[Word]) -> list[Word]:
    """`<x, y>` is an inner product: its first sign has nothing before it to compare."""
    for place in (place for place, word in enumerate(words) if word.text == "<"):
        ahead = texts(words[place + 1 : place + 60])
        end = next((spot for spot, text in enumerate(ahead) if text in v.RELATIONS or text == r"\\"), 0)
        if not end or ahead[end] != ">" or (place and words[place - 1].text not in v.BEFORE_OPERAND):
            continue
        if {",", "|", r"\mid"} & set(ahead[:end]) and not {r"\quad", r"\forall"} & set(ahead[:end]):
            words[place] = words[place]._replace(text=r"\langle")
            words[place + end + 1] = words[place + end + 1]._replace(text=r"\rangle")
    return words


def _joined(words: list[Word], tokens: Sequence[Token]) -> list[Word]:
    joined, place = [], 0
    while place < len(words):
        word = words[place]
        text, count = _phrase_at(words, place, tokens)
        joined.append(Word(text, word.start, words[place + count - 1].end, word.note))
        place += count
    return joined


def _phrase_at(words: list[Word], place: int, tokens: Sequence[Token]) -> tuple[str, int]:
    """The one word that the words from here make, and how many they are."""
    text = words[place].text
    if text == r"\cdot" and texts(words[place - 1 : place + 2]) in _PLACEHOLDERS:
        return r"\mathrm{\cdot}", 1
    if text in (".", r"\bullet") and _is_dot_product(words, place, tokens):
        return r"\cdot", 1
    if text in (r"\bigcap", r"\bigcup") and _is_between_names(words, place):
        return text.replace("big", ""), 1
    if text == r"\inf" and texts(words[place + 1 : place + 2]) == ("}",):
        return r"\infty", 1
    if text in _DOUBLE_STRUCK and (struck := _double_struck(words, place, tokens)):
        return struck
    if text == r"\#" and (counted := texts(words[place + 1 : place + 2])):
        is_worded = v.is_name(counted[0]) and counted[0].startswith((r"\text", r"\operatorname"))
        return (rf"\text{{number of {counted[0].partition('{')[2]}", 2) if is_worded else (v.COUNT, 1)
    if _is_compound_assignment(words, place, tokens):
        return v.ACCUMULATES, 2
    if text == "-" and place and texts(words[place + 1 : place + 2]) == (">",) and words[place - 1].text not in "^_":
        return r"\to", 2
    if text in _OPENS_PHRASE:
        for count in (4, 3, 2, 1):
            if (ahead := texts(words[place : place + count])) in _PHRASES:
                return _PHRASES[ahead], len(ahead)
    elif text in _AS_OPERATORS:
        ahead = texts(words[place + 1 : place + 5])
        if ahead[:2] == ("_", "{") and ahead[3:] == ("=",):  # \Sigma_{i=1}^n
            return _AS_OPERATORS[text], 1
    elif text in _WORDED or text in _TRIANGLES or text in (r"\Re", r"\Im"):
        return _by_neighbours(text, texts(words[place - 1 : place]), texts(words[place + 1 : place + 3])), 1
    elif len(text) == 1 and text.isalpha() and (name := plain_name(words, place, tokens)):
        return upright_name(name), len(name)
    return text, 1


def _is_compound_assignment(words: list[Word], place: int, tokens: Sequence[Token]) -> bool:
    """`x += 1`. With a space in it, or after another relation, the + has more likely lost its term."""
    if words[place].text not in ("+", "-", "*") or texts(words[place + 1 : place + 2]) != ("=",) or not place:
        return False
    sign, equals = words[place : place + 2]
    row = takewhile(lambda word: word.text not in (r"\\", ",", r"\quad", "&"), reversed(words[: place - 1]))
    follows_name = words[place - 1].text not in ("^", "_") and all(word.text not in v.RELATIONS for word in row)
    return follows_name and sign.end == equals.start < len(tokens) and not tokens[equals.start].spaced


def _by_neighbours(command: str, before: tuple[str, ...], after: tuple[str, ...]) -> str:
    following = after[0] if after else ""
    if command in _TRIANGLES:  # an increment, but not the triangle ABC or the symmetric difference of two sets
        is_increment = v.is_name(following) and not following.isupper() and not any(map(v.is_letter, after[1:]))
        return r"\Delta" if is_increment else command
    if command == r"\Re" and (before in ((r"\in",), (r"\to",)) or following in ("", "^")):
        return r"\mathbb{R}"
    return rf"\operatorname{{{command[1:]}}}" if following == "(" or command not in _WORDED else command


def _double_struck(words: list[Word], place: int, tokens: Sequence[Token]) -> tuple[str, int] | None:
    """`I\\!E` and `1\\!\\!1`."""
    count = 1 + (len(words[place].text) == 1)
    letter = "".join(texts(words[place : place + count])).removesuffix("}")[-1]
    own = tokens[words[place].start : words[min(place + count, len(words)) - 1].end]
    fits = letter == "1" if words[place].text == "1" else letter in "EPR"
    return (rf"\mathbb{{{letter}}}", count) if fits and any(token.text == r"\!" for token in own) else None


def _with_noted_signs(words: list[Word]) -> list[Word]:
    """`=^{(a)}` refers to a remark. The raised letter of `= ^A x` belongs to the x."""
    spelt = texts(words)
    for place in reversed([place for place, text in enumerate(spelt) if text in v.COMPARISONS]):
        mark, brace, first, *_ = *spelt[place + 1 : place + 4], "", "", ""
        if mark in ("^", "_") and brace == "{" and first == "(" and "}" in spelt[place:]:
            end = spelt.index("}", place)
            words[place : end + 1] = [
                Word(spelt[place], words[place].start, words[end].end, "".join(spelt[place + 3 : end]))
            ]
    return words


def _is_between_names(words: list[Word], place: int) -> bool:
    return 0 < place < len(words) - 1 and v.is_name(words[place - 1].text) and v.is_name(words[place + 1].text)


def _is_dot_product(words: list[Word], place: int, tokens: Sequence[Token]) -> bool:
    """A bullet or a low dot between two factors. Not the end of a sentence, nor the dots of `i.i.d.` and `s.t`."""
    near = "", "", *texts(words[max(place - 2, 0) : place + 3]), "", "", ""
    earlier, before, mark, after, later = near[min(place, 2) :][:5]
    is_left = (v.is_name(before) or before in (")", "]") or before.isdigit()) and not v.is_prose(before)
    if not is_left or not ((v.is_name(after) and not v.is_prose(after)) or after in ("(", r"\frac")):
        return False
    if mark != "." or (before.isdigit() and after.endswith("}") and after[-2].isdigit()):  # 0.\bar{3}
        return mark != "."
    ends_sentence = tokens[words[place + 1].start].spaced and not tokens[words[place].start].spaced
    ends_sentence |= words[place + 1].start != words[place].end or (
        after == "(" and later.isdigit() and len(words) - place < 7
    )
    return not ends_sentence and "." not in (earlier, later) and before + after not in ("st", "wp", "ie", "eg")


def _with_spaced_powers(words: list[Word], tokens: Sequence[Token]) -> list[Word]:
    """`2\\,10^{-3}` is a product. Anywhere else in a number, a space only groups the digits."""
    outline = "".join(word.text if len(word.text) == 1 else " " for word in words)
    for match in reversed(list(_POWER_OF_TEN.finditer(outline))):
        before, ten = words[match.start() - 1 : match.start() + 1]
        if any(token.text in _THIN_SPACES for token in tokens[before.end : ten.start]):
            words.insert(match.start(), Word(r"\cdot", before.end, ten.start))
    return words


def _with_whole_numbers(words: list[Word], tokens: Sequence[Token]) -> list[Word]:
    """Without the commas of `1,000` and `1{,}000`, and with a point for the comma of `0{,}5`."""
    if all(word.text != "," for word in words):
        return words
    outline = "".join(_outline(words, tokens))
    separators = {
        place
        for match in _GROUPED_DIGITS.finditer(outline)
        for place in range(*match.span())
        if not outline[place].isdigit()
    }
    points = {outline.index(";", match.start()) for match in _DECIMAL_COMMA.finditer(outline)}
    if points - separators:  # beside `1{,}5`, `1{,}875` is a decimal too
        separators -= points
    return [
        word._replace(text=".") if place in points else word
        for place, word in enumerate(words)
        if place not in separators
    ]


def _outline(words: list[Word], tokens: Sequence[Token]) -> list[str]:
    """A character for each word: its digit or point, `;` for `{,}`, and `,` for a comma that may be within a number."""
    outline: list[str] = []
    may_list: list[bool] = []  # for each open bracket and brace
    for place, word in enumerate(words):
        text = word.text
        if v.nesting(text) > 0:
            may_list.append(text != "{" or (place > 0 and words[place - 1].text in ("_", "^")))
        elif v.nesting(text) and may_list:
            may_list.pop()
        if text == "," and word.end - word.start > 1:
            outline.append(";")
        elif text == "," and place + 1 < len(words):
            following = words[place + 1]
            spaced = following.start < len(tokens) and tokens[following.start].spaced
            in_list = may_list[-1:] == [True] and following.text != "0"
            outline.append(" " if spaced or in_list else ",")
        else:
            outline.append(text if len(text) == 1 and text in "0123456789." else " ")
    return outline


def _with_exponents(words: list[Word], tokens: Sequence[Token]) -> list[Word]:
    """`2.5e-3`, written with no space, is not Euler's number less 3."""
    outline = "".join(word.text if len(word.text) == 1 else " " for word in words)
    for match in reversed(list(_SCIENTIFIC.finditer(outline))):
        first, end = match.span(1)
        letter, last = words[first], words[end - 1]
        if not any(token.spaced for token in tokens[letter.start : last.end]):
            power = [letter._replace(text=text) for text in (r"\cdot", "1", "0", "^", "{")]
            words[first:end] = [*power, *words[first + 1 : end], last._replace(text="}")]
    return words
