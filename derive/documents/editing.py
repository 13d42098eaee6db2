"""Whether an edit to a formula would damage the file around it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from derive.documents.files import Format, format_of
from derive.documents.model import Formula, Setting, Token
from derive.documents.vocabulary import commands

# They are among a formula's tokens, but no part of its value.
_APPARATUS = commands("label tag footnote cite ref eqref cref nonumber notag \\") | {"&"}
_PHANTOMS = commands("phantom hphantom")
_SIGNS = commands("le leq ge geq approx equiv propto pm quad qquad")
_WORDS = re.compile(r"\w|%")
_TABLE_BORDER = re.compile(r"[ \t>]*(?:\+[-=:+]+\+|[-=]{2,}(?: +[-=]{2,})+)\s*")
_UNDERLINE = re.compile(r"([!-/:-@\[-`{-~])\1{3,}\s*")
_LINES_OF_A_ROW = 50


def harm_of_edit(formulas: Sequence[Formula], start: int, end: int, replacement: str) -> str | None:
    """What else would change if the text between two offsets were replaced. `formulas` are all of one source."""
    around = [formula for formula in formulas if formula.start <= start and end <= formula.end]
    if not around:
        return None
    text = around[0].source.text
    tokens = [token for formula in around for token in formula.tokens]
    inside = [token for token in tokens if start <= token.start and token.end <= end]
    if _is_repeated(tokens, start, end):
        return "a macro or a slide uses this text twice"
    if _leaves_gap(tokens, text, start, end):
        return r"a \phantom in its formula may be a gap for the reader to fill"
    if any(_WORDS.search(gap) and gap.strip() not in replacement for gap in _gaps(text, inside, start, end)):
        return "it would remove a comment or other text that is not typeset"
    lost = (t.text for t in inside if t.text in _APPARATUS and text[t.start : t.end] not in replacement)
    if command := next(lost, None):
        return f"it would remove a {command}"
    growth = len(replacement) - (end - start)
    if growth and _has_fixed_width(around[0], start, growth):
        return "the table or title here is drawn to the width of its text"
    return None


def _is_repeated(tokens: Sequence[Token], start: int, end: int) -> bool:
    counts = Counter((token.start, token.end, token.text) for token in tokens if not token.expanded)
    # One character may stand for several tokens, as `½` does, so only equal tokens count.
    return any(
        count > 1 and (first < end and start < last if start < end else first <= start <= last) and text not in "{}"
        for (first, last, text), count in counts.items()
    )


def _leaves_gap(tokens: Sequence[Token], text: str, start: int, end: int) -> bool:
    """`\\phantom{2ab}` may hide a term, which a fix could put anywhere; `\\phantom{-}` only a sign in its place."""
    for place, token in enumerate(tokens):
        if token.text in _PHANTOMS:
            hidden = _argument(tokens[place + 1 :])
            last = max(each.end for each in (token, *hidden))
            is_beside = not text[min(end, last) : max(start, token.start)].strip()
            if is_beside or any(_WORDS.search(each.text) and each.text not in _SIGNS for each in hidden):
                return True
    return False


def _argument(tokens: Sequence[Token]) -> Sequence[Token]:
    depths = accumulate((token.text == "{") - (token.text == "}") for token in tokens)
    return tokens[: next((count for count, depth in enumerate(depths, 1) if depth <= 0), len(tokens))]


def _gaps(text: str, tokens: Sequence[Token], start: int, end: int) -> Iterator[str]:
    """The stretches between two offsets that gave no token."""
    for token in sorted(tokens, key=lambda token: token.start):
        yield text[start : token.start]
        start = max(start, token.end)
    yield text[start:end]


def _has_fixed_width(formula: Formula, offset: int, growth: int) -> bool:
    source, anchor = formula.source, formula.anchor
    if format_of(source.path) is Format.LATEX:
        return False
    lines, here = source.text.split("\n"), source.position(offset)[0] - 1
    near = [*_until_empty(lines[here::-1]), *_until_empty(lines[here:])]
    if anchor and anchor.setting is Setting.RST_BLOCK:
        below = "".join(lines[here + 1 : here + 2])
        if _UNDERLINE.fullmatch(below) and len(lines[here].rstrip()) + growth > len(below.rstrip()):
            return True
        near.append(lines[source.position(anchor.offset)[0] - 1])  # its tables may have empty lines
    return any(map(_TABLE_BORDER.fullmatch, near))


def _until_empty(lines: Sequence[str]) -> Iterator[str]:
    for line in lines[:_LINES_OF_A_ROW]:
        if not line.strip():
            return
        yield line
