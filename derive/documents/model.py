"""What a reader makes of a file: formulas, prose and directives, in order, with their places."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple


class DocumentError(Exception):
    """A file that cannot be read at all. The message names the file and the cause."""


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one file, or of one cell of a notebook. Offsets count characters of `text`."""

    path: str
    text: str
    cell: int | None = None  # from 1

    @cached_property
    def _line_starts(self) -> list[int]:
        starts, offset = [0], -1
        while (offset := self.text.find("\n", offset + 1)) >= 0:
            starts.append(offset + 1)
        return starts

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""
        line = bisect_right(self._line_starts, offset)
        mark = line == 1 and offset > 0 and self.text.startswith("\ufeff")  # a byte-order mark takes no column
        return line, offset - self._line_starts[line - 1] + 1 - mark

    def offset(self, line: int, column: int) -> int:
        """The inverse of `position`. A line beyond the last is at the end of the text."""
        if line > len(self._line_starts):
            return len(self.text)
        return self._line_starts[line - 1] + column - 1 + (line == 1 and self.text.startswith("\ufeff"))


COMPUTED = "\\computedvalue"  # the token for what a program fills in, such as inline R


class Token(NamedTuple):
    """One TeX token of a formula, after macro expansion. Spaces and comments are not tokens.

    `text` is a single character, a command with its backslash, or a whole `\\begin{name}` or `\\end{name}`.
    A token written in the formula, a macro's argument included, has its own offsets. One that came from a macro's
    body is `expanded`, and has the offsets of the whole outermost call.
    """

    text: str
    start: int
    end: int
    expanded: bool = False
    spaced: bool = False  # white space stood before it, which tells the words of `\text{...}` apart


class Setting(Enum):
    """What stands around a place, which decides how a comment is written there."""

    LATEX = auto()
    MARKDOWN_BLOCK = auto()  # the start of a paragraph or a fence
    MARKDOWN_TEXT = auto()
    RST_BLOCK = auto()


class Anchor(NamedTuple):
    """A place before a formula at which a directive for it can be written."""

    offset: int
    setting: Setting


@dataclass(frozen=True)
class Formula:
    """The inside of `$...$`, `\\[...\\]` or a maths environment, without those outer delimiters.

    Rows (`\\\\`), `&`, inner environments, `\\label` and `\\text` are left in as tokens.
    """

    source: Source
    tokens: tuple[Token, ...]
    display: bool
    start: int
    end: int
    problem: str | None = None  # why the tokens are missing or incomplete, such as a macro that never ends
    anchor: Anchor | None = None


@dataclass(frozen=True)
class Prose:
    """Running text between formulas, without markup. A blank line in it parts paragraphs."""

    source: Source
    text: str
    start: int


class Part(StrEnum):
    """What a boundary starts."""

    SECTION = auto()  # any heading
    BLOCK = auto()  # a frame, a theorem, a box, the text after a rule...
    ITEM = auto()  # of a list


class Genre(Enum):
    """What a part of the document says that it is."""

    FRAME = auto()  # a slide
    THEOREM = auto()  # also a lemma, proposition, corollary or claim
    DEFINITION = auto()
    ASSUMPTION = auto()  # also an axiom or a conjecture
    PROOF = auto()  # also a derivation
    EXAMPLE = auto()
    EXERCISE = auto()  # also a problem, question or quiz
    HINT = auto()
    SOLUTION = auto()  # also an answer
    REMARK = auto()  # also a note or a tip
    WARNING = auto()  # also a caution, pitfall or common mistake
    ALGORITHM = auto()


@dataclass(frozen=True)
class Boundary:
    """The start of a part of the document. Its title also follows it, as ordinary prose and formulas."""

    source: Source
    kind: Part
    start: int
    genre: Genre | None = None  # from its markup, or else from a title such as "Example 3"
    title: str = ""  # without markup, and with its formulas as written, between dollar signs
    level: int = 0  # of a heading or an item; a greater one lies within a smaller


@dataclass(frozen=True)
class End:
    """The end of a block or an item. Each has one, and they nest. A section has none."""

    source: Source
    opening: Boundary
    start: int


@dataclass(frozen=True)
class Directive:
    """What follows `derive:` in a comment, as text and as tokens with macros expanded."""

    source: Source
    text: str
    tokens: tuple[Token, ...]
    start: int


@dataclass(frozen=True)
class Notice:
    """Something wrong with the document itself, such as an unclosed `$` or a missing `\\input` file."""

    source: Source
    message: str
    start: int
    passed_over: bool = False  # it tells of mathematics that stands here and is not checked


Item = Formula | Prose | Boundary | End | Directive | Notice


@dataclass
class Document:
    """A file in reading order, with the items of each `\\input` file where it is included."""

    path: str
    items: list[Item] = field(default_factory=list)
    included: list[str] = field(default_factory=list)  # the paths of the `\input` files, each once
