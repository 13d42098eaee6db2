"""The words of a formula, each with the tokens that it stands for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.syntax import vocabulary as v

MAX_NESTING = 60


class ParseError(Exception):
    """A formula that cannot be read. `bracket` marks an unmatched one, which is the author's mistake."""

    def __init__(self, message: str, bracket: bool = False) -> None:
        super().__init__(message)
        self.bracket = bracket


class Word(NamedTuple):
    text: str
    start: int  # the tokens that it stands for: start up to, and not including, end
    end: int
    note: str = ""  # what is written above or below a relation sign


def texts(words: Sequence[Word]) -> tuple[str, ...]:
    return tuple([word.text for word in words])


def outermost(words: tuple[str, ...]) -> list[str]:
    """Those that stand in no bracket, and are no script."""
    depth, found = 0, []
    for before, word in zip(("", *words), words, strict=False):
        depth += v.nesting(word) + word.startswith(r"\begin{") - word.startswith(r"\end{")
        found += [word] * (depth == 0 and before not in ("^", "_"))
    return found
