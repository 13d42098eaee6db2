"""What stands in a paragraph besides its words. Each piece covers the text from `start` to `end`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Piece:
    start: int
    end: int


@dataclass(frozen=True)
class Markup(Piece):
    """It prints `words`, or nothing."""

    words: str = ""


@dataclass(frozen=True)
class Enclosing(Piece):
    """A piece with delimiters. `inside` is the span between them."""

    inside: tuple[int, int]


@dataclass(frozen=True)
class Maths(Enclosing):
    display: bool
    label: str | None = None


@dataclass(frozen=True)
class Comment(Enclosing):
    pass


@dataclass(frozen=True)
class StruckOut(Enclosing):
    pass


@dataclass(frozen=True)
class Script(Enclosing):
    """It may configure MathJax or KaTeX."""


@dataclass(frozen=True)
class RawLatex(Enclosing):
    command: str = ""


@dataclass(frozen=True)
class Tag(Piece):
    """Of HTML, or one of a pair of Hugo's shortcodes."""

    name: str
    closes: bool
    attributes: str


@dataclass(frozen=True)
class Include(Piece):
    name: str
    folder: str | None = None  # within the site; None for a name that is relative to the page


@dataclass(frozen=True)
class Unclosed(Piece):
    pass


@dataclass(frozen=True)
class Unread(Piece):
    """Mathematics in a form that is not read."""

    cause: str
