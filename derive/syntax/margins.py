"""What authors set by hand at either end of a row, and is no part of its formula: numbers, tags and hints."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from derive.documents.model import Token
from derive.syntax import vocabulary as v
from derive.syntax.words import Word, texts

_LABEL = re.compile(r"(?:\d{1,2}|[a-f])\)")
_TAG = re.compile(r"(?:-{2,}\(\d+\)|\((?:\*+|\\star|\\dagger|[Ee]qn?\.?[\d.]+)\))[.,]?")
_POINTERS = {(r"\leftarrow",), (r"\triangleright",), (r"\blacktriangleright",), ("/", "/")}
_HINT_BRACKETS = ((r"\{", r"\}"), (r"\langle", r"\rangle"))
_LONGEST_MARK = 10  # words
_SPACES = frozenset({r"\;", "\\ ", "~", r"\enspace", r"\hspace", r"\quad", r"\qquad"})
_MARKED_BY = frozenset({")", r"\{", r"\langle", *(pointer[0] for pointer in _POINTERS)})


def without_margins(words: list[Word], tokens: Sequence[Token]) -> list[Word]:
    if _MARKED_BY.isdisjoint(spelt := texts(words)) or v.RELATIONS.isdisjoint(spelt):
        return words
    kept: list[Word] = []
    for is_break, run in groupby(words, lambda word: word.text.startswith((r"\\", r"\begin{", r"\end{"))):
        row = list(run)
        kept += row if is_break else _without_hint(_without_pointer(_without_tag(_without_label(row, tokens))))
    return kept


def _without_label(row: list[Word], tokens: Sequence[Token]) -> list[Word]:
    """`1) \\;\\; a = b`."""
    end = next((place + 1 for place, word in enumerate(row[:3]) if word.text == ")"), len(row))
    if end == len(row) or not _LABEL.fullmatch("".join(texts(row[:end]))):
        return row
    between = (token.text for token in tokens[row[end - 1].end : row[end].end])
    is_unmatched = sum((token.text == ")") - (token.text == "(") for token in tokens[: row[end - 1].end]) > 0
    return row[end:] if is_unmatched and not _SPACES.isdisjoint(between) else row


def _without_tag(row: list[Word]) -> list[Word]:
    """`(*)`, `(Eq. 2)` or `---(3)`. After a sign, or with no space after a name, it is an operand."""
    if ")" not in texts(row[-2:]):
        return row
    for start in range(max(1, len(row) - _LONGEST_MARK), len(row) - 2):
        before = next((word.text for word in reversed(row[:start]) if word.text not in v.GAPS), "")
        is_apart = row[start - 1].text in v.GAPS or row[start - 1].end < row[start].start
        is_apart |= texts(row[start : start + 3]) == ("-",) * 3
        if is_apart and before not in v.BEFORE_OPERAND and _TAG.fullmatch("".join(texts(row[start:]))):
            return row[:start]
    return row


def _without_pointer(row: list[Word]) -> list[Word]:
    """The arrow of `\\quad \\leftarrow \\text{by symmetry}` updates nothing."""
    for size in (1, 2) if _is_text(row[-1]) else ():
        if texts(row[-1 - size : -1]) in _POINTERS and texts(row[-2 - size : -1 - size]) in [(gap,) for gap in v.GAPS]:
            return [*row[: -1 - size], row[-1]]
    return row


def _without_hint(row: list[Word]) -> list[Word]:
    """In a calculational proof each sign has a row of its own, with its reason: `= \\{ \\text{distribute} \\}`."""
    sign, *hint = [word for word in row if word.text not in v.GAPS] or row
    is_hint = len(hint) > 2 and (hint[0].text, hint[-1].text) in _HINT_BRACKETS and _is_text(hint[1])
    is_set = not {",", ":", "|", r"\mid"}.isdisjoint(texts(hint))
    return [sign._replace(note=" ".join(texts(hint)))] if sign.text in v.COMPARISONS and is_hint and not is_set else row


def _is_text(word: Word) -> bool:
    return word.text.startswith((r"\text{", r"\operatorname{"))
