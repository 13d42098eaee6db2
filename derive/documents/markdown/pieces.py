"""What stands in a paragraph besides its words. Each piece covers the text from `start` to `end`."""

from __future__ import annotations

from derive.records import Value


class Piece(Value):
    start: int
    end: int


class Markup(Piece):
    """It prints `words`, or nothing."""

    words: str = ""


class Enclosing(Piece):
    """A piece with delimiters. `inside` is the span between them."""

    inside: tuple[int, int]


class Maths(Enclosing):
    display: bool
    label: str | None = None


class Comment(Enclosing):
    pass


class StruckOut(Enclosing):
    pass


class Script(Enclosing):
    """It may configure MathJax or KaTeX."""


class RawLatex(Enclosing):
    command: str = ""


class Tag(Piece):
    """Of HTML, or one of a pair of Hugo's shortcodes."""

    name: str
    closes: bool
    attributes: str


class Include(Piece):
    name: str
    folder: str | None = None  # within the site; None for a name that is relative to the page


class Unclosed(Piece):
    pass


class Unread(Piece):
    """Mathematics in a form that is not read."""

    cause: str
