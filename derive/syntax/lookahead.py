"""What the parser must know of the words ahead. Except for `check_brackets`, they end in three empty ones."""

from __future__ import annotations

import re

from derive.syntax import vocabulary as v
from derive.syntax.words import ParseError

Words = tuple[str, ...]
DIFFERENTIALS = ("d", r"\mathrm{d}")
_POSITION = re.compile(r"(?:\\(?:mathbf|vec)\{)?[rxkpqv]\}?")


def check_brackets(words: Words) -> None:
    opened: list[str] = []
    is_listing = False
    for place, word in enumerate(words):
        if word in ("(", "["):
            opened.append(word)
        elif word == "," and opened:
            opened[-1] = ","  # perhaps a half-open interval, which any bracket closes
        elif word == ",":
            is_listing = True
        elif word in (")", "]"):
            if not opened:
                may_be_interval = is_listing or (word == "]" and "," in words[place:])  # ⟨0, 1) and ]0, 1]
                raise ParseError(f"this {word} closes no bracket", bracket=not may_be_interval)
            if (bracket := opened.pop()) != "," and v.CLOSERS[bracket] != word:
                raise ParseError(f"a {bracket} is closed by {word}", bracket=True)
    if opened:
        raise ParseError("a bracket is never closed", bracket=True)


def at_differential(words: Words, place: int) -> bool:
    word, following = words[place : place + 2]
    if word not in DIFFERENTIALS:
        return False
    if following == "{" and words[place + 2 : place + 4][1:] == ("}",):
        following = words[place + 2]
    if following == "^" and words[place + 2] in ("2", "3", "4", "n") and word == "d":  # d^3 r
        return bool(_POSITION.fullmatch(words[place + 3]))
    if v.is_name(following):
        return following not in DIFFERENTIALS and not (word == "d" and _is_said_again(words, place))
    return word != "d" and following in ("^", "(")


def _is_said_again(words: Words, place: int) -> bool:
    """In `\\int d x^2 dx` the first d is a number."""
    variable = words[place + 1]
    scripted = words[place + 2] == "_" or words[place + 2 : place + 5] == ("^", "{", "(")
    for later in range(place + 2, len(words) - 2):
        if scripted or words[later] in v.INTEGRALS or words[later] == r"\frac":
            break
        if words[later] in DIFFERENTIALS and words[later + 1] == variable:
            return variable != "{" and words[later + 2] not in ("_", "^", "'")
    return False


def differential_follows(words: Words, start: int) -> bool:
    depth, needed = 0, 1
    for place in range(start, len(words) - 2):
        word = words[place]
        depth += v.nesting(word)
        if depth == 0:
            needed += v.INTEGRALS.get(word, 0) - at_differential(words, place)
        if depth < 0 or needed == 0:
            break
    return needed == 0
