"""The text of an editor's buffer, and the way between its places and the protocol's."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from os.path import commonprefix

from lsprotocol import types

from derive.documents import Source
from derive.engine.findings import Edit, Finding


@dataclass(frozen=True)
class Buffer:
    uri: str
    path: str
    text: str
    version: int
    units: Callable[[str], int]  # the length of a text as the editor counts it, most often in UTF-16
    cursor: int | None = None  # the offset at which the author is typing

    @cached_property
    def source(self) -> Source:
        return Source(self.path, self.text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(r"\r\n?|\n", self.text))]

    def span(self, of: Finding | Edit) -> tuple[int, int]:
        return self.source.offset(of.line, of.column), self.source.offset(of.end_line, of.end_column)

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self._position(start), self._position(end))

    def _position(self, offset: int) -> types.Position:
        line = bisect_right(self._line_starts, offset) - 1
        return types.Position(line, self.units(self.text[self._line_starts[line] : offset]))

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self._line_starts):
            return len(self.text)
        offset, left = self._line_starts[position.line], position.character
        while left > 0 and offset < len(self.text) and self.text[offset] not in "\r\n":
            left -= self.units(self.text[offset])
            offset += 1
        return offset


def end_of_change(before: str, after: str) -> int:
    """Where the cursor stands after an edit. The protocol does not tell."""
    start = len(commonprefix([before, after]))
    return len(after) - len(commonprefix([before[start:][::-1], after[start:][::-1]]))
