"""Binomial coefficients that are set by hand, as `{n \\choose k}`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.syntax import vocabulary as v
from derive.syntax.words import Word, texts

_COUNT = re.compile(r"(?:\d*[a-zA-Z]|\d+)(?:[-+](?:\d*[a-zA-Z]|\d+))*")
_LONGEST = 30  # words of one coefficient
_TABLES = ("array", "matrix", "smallmatrix")
_BRACKETED_TABLES = ("pmatrix", "psmallmatrix")


class _Column(NamedTuple):
    """Two entries, one above the other, in round brackets. The places count words."""

    start: int
    top: slice
    bottom: slice
    end: int


def with_binomials(words: list[Word]) -> list[Word]:
    spelt = texts(words)
    if "C" in spelt:
        words = _with_combinations(words)
        spelt = texts(words)
    if r"\\" not in spelt and r"\atop" not in spelt:
        return words
    columns = list(_columns(spelt))
    if not _are_binomials(columns, spelt):
        columns = [column for column in columns if spelt[column.top.stop] == r"\atop"]
    for start, top, bottom, end in reversed(columns):
        opener = Word("{", words[start].start, words[top.start - 1].end)
        closer = Word("}", words[bottom.stop].start, words[end - 1].end)
        words[start:end] = [opener, *words[top], words[top.stop]._replace(text=r"\choose"), *words[bottom], closer]
    return words


def _columns(words: tuple[str, ...]) -> Iterator[_Column]:
    for place, word in enumerate(words):
        environment, in_brackets = v.environment(word), words[place - 1 : place] == ("(",)
        if environment in _BRACKETED_TABLES or (environment in _TABLES and in_brackets):
            parting, closer, around = r"\\", word.replace("begin", "end"), int(environment in _TABLES)
        elif word == "{" and in_brackets:
            parting, closer, around = r"\atop", "}", 1
        else:
            continue
        ahead = words[place : place + _LONGEST]
        if closer not in ahead or parting not in ahead[: ahead.index(closer)]:
            continue
        middle, last = place + ahead.index(parting), place + ahead.index(closer)
        top, bottom = slice(place + 1, middle), slice(middle + 1, last - (words[last - 1] == r"\\"))
        closed = not around or words[last + 1 : last + 2] == (")",)
        if closed and all(_COUNT.fullmatch(_entry(words[entry])) for entry in (top, bottom)):
            yield _Column(place - around, top, bottom, last + 1 + around)


def _entry(words: tuple[str, ...]) -> str:
    return "".join(words).strip("{}")


def _are_binomials(columns: list[_Column], words: tuple[str, ...]) -> bool:
    """They look like vectors, so one must stand as no vector does, and the formula may hold no other matrix."""
    tables = sum(v.is_matrix(v.environment(word)) for word in words)
    return tables == sum(words[column.top.stop] == r"\\" for column in columns) and any(
        _is_no_vector(column, words) for column in columns
    )


def _is_no_vector(column: _Column, words: tuple[str, ...]) -> bool:
    top, bottom = _entry(words[column.top]), _entry(words[column.bottom])
    before, after = "".join(words[: column.start]), "".join(words[column.end :])
    is_customary = re.search("[nN]", top) and re.search("[kr]", bottom)
    has_factorial = f"{top}!" in before + after or f"({top})!" in before + after
    divides = before.endswith("/") or (before.endswith("}{") and r"\frac" in before and after.startswith("}"))
    equals_count = (not before or before.endswith("=")) and re.match(r"=[1-9]\d*(?:[=.,]?$|=)", after)
    rest = str(int(top) - int(bottom)) if top.isdigit() and bottom.isdigit() else f"{top}-{bottom}"
    powers = {braced or bare for braced, bare in re.findall(r"\^(?:\{([^{}]*)\}|(\w))", after.partition("=")[0])}
    return bool(is_customary or has_factorial or divides or equals_count or {bottom, rest} <= powers)


def _with_combinations(words: list[Word]) -> list[Word]:
    """`{}^n C_k` and `{}_n C_k`. Each word stands for the whole, as a script could not take a longer entry."""
    spelt = texts(words)
    for start in reversed([place for place in range(len(spelt)) if spelt[place : place + 2] == ("{", "}")]):
        top, letter = _script(spelt, start + 2, ("^", "_"))
        bottom, end = _script(spelt, letter + 1, ("_",))
        if top and bottom and spelt[letter] == "C":
            span = words[start].start, words[end - 1].end
            words[start:end] = [Word(text, *span) for text in ("{", *top, r"\choose", *bottom, "}")]
    return words


def _script(words: tuple[str, ...], place: int, marks: tuple[str, ...]) -> tuple[tuple[str, ...], int]:
    """The words of a script that is a count, and the place after it."""
    ahead = words[place + 1 : place + _LONGEST]
    if not ahead or words[place] not in marks:
        return (), place
    braced = ahead[0] == "{" and "}" in ahead
    inside = ahead[1 : ahead.index("}")] if braced else ahead[:1]
    return (inside, place + 1 + len(inside) + 2 * braced) if _COUNT.fullmatch("".join(inside)) else ((), place)
