"""Lines with their indentation and their offsets, and the cells of tables."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from derive.documents.model import Token
from derive.documents.stream import lex

GRID_BORDER = re.compile(r"\+[-=][-=+]*\+$")
SIMPLE_BORDER = re.compile(r"=+(?: +=+)+$")


class Line(NamedTuple):
    words: str  # without the white space around them
    start: int  # of the words
    indent: int

    @classmethod
    def of(cls, written: str, start: int, column: int = 0) -> Line:
        margin = len(written) - len(written.lstrip(" \t"))
        return cls(written.strip(" \t"), start + margin, column + len(written[:margin].expandtabs(8)))

    @property
    def end(self) -> int:
        return self.start + len(self.words)

    def cut(self, first: int, last: int | None = None) -> Line:
        """The part between two places in the words."""
        return Line.of(self.words[first:last], self.start + min(first, len(self.words)), self.indent + first)


def split_lines(text: str, start: int, end: int) -> list[Line]:
    written = text[start:end].split("\n")
    starts = accumulate((len(line) + 1 for line in written), initial=start)
    return [Line.of(line, offset) for line, offset in zip(written, starts, strict=False)]


class Passage:
    """Some lines as one text, in which each place can be traced to the file."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.text = "\n".join(line.words for line in lines)
        self._lines = lines
        self._starts = list(accumulate((len(line.words) + 1 for line in lines[:-1]), initial=0))

    def offset(self, place: int) -> int:
        index = bisect_right(self._starts, place) - 1
        return self._lines[index].start + place - self._starts[index]

    def tokens(self, start: int = 0, end: int | None = None) -> list[Token]:
        found = lex(self.text, start, end)
        return [token._replace(start=self.offset(token.start), end=self.offset(token.end)) for token in found]


def grid_cells(table: Sequence[Line]) -> Iterator[list[Line]]:
    """The lines of each cell, row by row."""
    borders = [index for index, line in enumerate(table) if GRID_BORDER.match(line.words)]
    for top, bottom in pairwise([*borders, len(table)]):
        rows = table[top + 1 : bottom]
        corners = [place for place, mark in enumerate(table[top].words) if mark == "+"]
        walls = [place for place in corners if all(row.words[place : place + 1] in ("|", "+") for row in rows)]
        if walls[-1:] != corners[-1:] or len(walls) < 2:  # wide characters have moved them
            yield list(rows)
            continue
        for left, right in pairwise(walls):
            yield [row.cut(left + 1, right) for row in rows]


def simple_cells(table: Sequence[Line]) -> Iterator[list[Line]]:
    """The lines of each cell, row by row. A line with an empty first column goes on with the row above."""
    margin = table[0].indent
    columns = [found.start() for found in re.finditer("=+", table[0].words)]
    cells: list[list[Line]] = []
    for line in table[1:]:
        if not line.words.strip("=- ") and line.words:
            continue
        padded = Line(" " * (line.indent - margin) + line.words, line.start - line.indent + margin, margin)
        spans = any(padded.words[column - 1 : column].strip() for column in columns[1:])
        parts = [line] if spans else [padded.cut(left, right) for left, right in pairwise([*columns, None])]  # type: ignore[arg-type]
        if parts[0].words or len(parts) != len(cells):
            yield from cells
            cells = [[] for _ in parts]
        for cell, part in zip(cells, parts, strict=True):
            cell.append(part if part.words else Line("", line.start, 0))
    yield from cells
