"""The lines that authors draw in a matrix, to show that its entries are whole columns or rows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from derive.syntax import vocabulary as v
from derive.syntax.words import Word, texts

_VERTICAL = frozenset({"|", r"\mid", r"\lvert", r"\rvert", r"\uparrow", r"\downarrow"})
_HORIZONTAL = re.compile(r"-|\\leftarrow|\\to|\\text\{(?:-+|—+|–+)\}")


def without_guides(words: list[Word]) -> list[Word]:
    """Their cells stay, empty."""
    spelt = texts(words)
    drawn = {place for row in _rows(spelt) for place in _guides_in(spelt, row)}
    return [word for place, word in enumerate(words) if place not in drawn] if drawn else words


def _rows(spelt: tuple[str, ...]) -> Iterator[range]:
    """Of each matrix that holds no other."""
    start = None
    for place, text in enumerate(spelt):
        if name := v.environment(text):
            start = place + 1 if v.is_matrix(name) else None
        elif start and (text == r"\\" or text.startswith(r"\end{")):
            yield range(start, place)
            start = place + 1 if text == r"\\" else None


def _guides_in(spelt: tuple[str, ...], row: range) -> list[int]:
    """A row with one upright line in each cell, or the dashes at both ends of one, as in `- a^T -`."""
    filled = [place for place in row if spelt[place] != "&"]
    if all(spelt[place] in _VERTICAL or spelt[place] == r"\dots" for place in filled):
        return filled if any(spelt[place] in _VERTICAL for place in filled) else []
    leading, trailing = (
        list(takewhile(lambda place: _HORIZONTAL.fullmatch(spelt[place]), places)) for places in (row, reversed(row))
    )
    between = spelt[row.start + len(leading) : row.stop - len(trailing)]
    if not leading or not trailing or not between or between[-1] in ("^", "_"):
        return []
    if between[0] == between[-1] == "&":
        return leading + trailing
    # A further dash on the left is the entry's own minus.
    return leading[: len(trailing)] + trailing if "&" not in between and len(leading) >= len(trailing) else []
