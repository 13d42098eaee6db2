"""Space that means something: between the entries of a row, and before a remark or a second statement."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.documents.model import Token
from derive.syntax import vocabulary as v
from derive.syntax.words import Word, texts

_NOT_IN_ROW = v.SIGNS | v.TIMES | v.RELATIONS | v.SEPARATORS | v.FUNCTIONS | v.BIG_OPERATORS | v.OTHER_OPERATIONS
_NOT_IN_ROW |= {*v.INTEGRALS, "|", "/", "&", r"\\"}
_WIDE_SPACES = (r"\;", "\\ ", "~", r"\enspace")
_WIDE_LENGTH = re.compile(r"\\hspace\*?\{(\d*\.?\d+(cm|in|em)|(\d\d+|[4-9])(mm|ex)|\d\d+pt)\}")
_BEFORE_ROW = v.BEFORE_OPERAND | {")", "]"}
_SPACES_OF_A_QUAD = 3
_NUMBER_OF_EQUATION = re.compile(r"[(\[][\d.*]+[)\]][.,]?")


def with_gaps(words: list[Word], tokens: Sequence[Token]) -> list[Word]:
    """With a comma in each gap of `[a \\; b]`, and a `\\quad` wherever other spacing does the work of one."""
    inserted: dict[int, str] = {}
    for place, word in enumerate(words):
        if word.text in ("(", "[") and (not place or words[place - 1].text in _BEFORE_ROW):
            inserted |= dict.fromkeys(_gaps_in_row(words, place, tokens), ",")
        if place and place not in inserted and _stands_apart(words, place, tokens):
            inserted[place] = r"\quad"
    result = []
    for place, word in enumerate(words):
        result += [Word(inserted[place], word.start, word.start), word] if place in inserted else [word]
    return result


def _spaces_between(left: Word, right: Word, tokens: Sequence[Token]) -> int:
    between = [token.text for token in tokens[left.end : right.start]]
    wide = r"\hspace" in between and _WIDE_LENGTH.search("".join(between))
    return _SPACES_OF_A_QUAD if wide else sum(text in _WIDE_SPACES for text in between)


def _stands_apart(words: list[Word], place: int, tokens: Sequence[Token]) -> bool:
    """The rest of the row is a remark in brackets, or after much space, an equation's number or a relation."""
    opens = words[place].text == "("
    if opens and texts(words[place + 1 : place + 2]) == (r"\text{because}",):
        return True
    if not opens and words[place].start == words[place - 1].end:
        return False
    spaces = _spaces_between(words[place - 1], words[place], tokens)
    if spaces < _SPACES_OF_A_QUAD and not (opens and spaces):
        return False
    rest = texts(words[place : place + 80])
    rest = rest[: rest.index(r"\\")] if r"\\" in rest else rest
    if opens and len(rest) > 2 and v.is_prose(rest[1]) and rest[-1] == ")":
        return True
    relates = not v.RELATIONS.isdisjoint(rest) and any(word.text in v.RELATIONS for word in words[:place])
    return spaces >= _SPACES_OF_A_QUAD and (relates or bool(_NUMBER_OF_EQUATION.fullmatch("".join(rest))))


def _gaps_in_row(words: list[Word], opening: int, tokens: Sequence[Token]) -> list[int]:
    """The places of the words that follow a wide gap, if the bracket holds nothing but entries."""
    gaps, depth, previous = list[int](), 0, words[opening]
    spaces_needed = 1 if previous.text == "[" else 2
    for place in range(opening + 1, min(opening + 200, len(words))):
        word = words[place]
        if word.text == r"\quad":
            continue
        if depth == 0 and v.nesting(word.text) < 0:
            return gaps
        if depth == 0 and (word.text in _NOT_IN_ROW or word.text.startswith((r"\begin", r"\text{"))):
            break
        wide = _spaces_between(previous, word, tokens) >= spaces_needed or words[place - 1].text == r"\quad"
        if depth == 0 and wide and previous is not words[opening]:
            gaps.append(place)
        depth += v.nesting(word.text)
        previous = word
    return []
