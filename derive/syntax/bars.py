"""Which bars enclose and which only part, whatever the author calls them."""

from __future__ import annotations

from itertools import zip_longest

from derive.syntax import vocabulary as v
from derive.syntax.words import Word, texts

_PLAIN = {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|"}
_OPENER = {r"\rvert": r"\lvert", r"\rVert": r"\lVert"}


def with_bars(words: list[Word]) -> list[Word]:
    return _with_paired_mids(_without_lone_sides(_with_evaluation_bars(words)))


def _with_evaluation_bars(words: list[Word]) -> list[Word]:
    """A `]` that closes nothing and has both limits is the bar of `x^2 \\Big]_0^1`."""
    spelt = texts(words)
    for place in (place for place, text in enumerate(spelt) if text == "]"):
        scripts = {text for text in spelt[place + 1 : place + 12] if text in ("_", "^")}
        is_lone = spelt[:place].count("[") <= texts(words[:place]).count("]")
        if is_lone and len(scripts) == 2 and spelt[place + 1] in scripts:
            words[place] = words[place]._replace(text=r"\rvert")
    return words


def _with_paired_mids(words: list[Word]) -> list[Word]:
    """A `\\mid` conditions nothing if no value stands before it, or a script after it: `\\mid A \\mid^{1/2}`."""
    spelt = ("", *texts(words), "")
    mids = [place for place, word in enumerate(words) if word.text == r"\mid"]
    plain = set[int]()
    for place, following in zip_longest(mids, mids[1:]):
        if place in plain:
            continue
        if spelt[place] in v.BEFORE_OPERAND - v.TIMES or (following and _is_raised(spelt[following + 2 :])):
            plain |= {place, following}
        elif spelt[place + 2] == "_":  # an evaluation
            plain.add(place)
    return [word._replace(text="|") if place in plain else word for place, word in enumerate(words)]


def _is_raised(ahead: tuple[str, ...]) -> bool:
    """To a power, and not to the upper limit of an evaluation."""
    return ahead[0] == "^" and "_" not in ahead[:6]


def _without_lone_sides(words: list[Word]) -> list[Word]:
    """A left or right bar with no partner in its brackets is a plain one, as in `p(y \\lvert x)`.

    Those of bras and kets stay, lest `\\langle a \\rvert A \\lvert b \\rangle` be read with an absolute value.
    """
    lone: list[int] = []
    levels: list[tuple[str, list[int]]] = [("", [])]  # each open bracket, with the left bars that are open within it
    for place, word in enumerate(words):
        bracket, opened = levels[-1]
        if word.text in _OPENER and opened and words[opened[-1]].text == _OPENER[word.text]:
            opened.pop()
        elif word.text in _OPENER:
            evaluates = texts(words[place + 1 : place + 2]) in (("_",), ("^",))
            lone += [place] * (bracket != r"\langle" and not evaluates)
        elif word.text in _PLAIN:
            opened.append(place)
        elif word.text == r"\rangle" and bracket != r"\langle":
            opened.clear()
        elif v.nesting(word.text) > 0:
            levels.append((word.text, []))
        elif v.nesting(word.text) < 0 and len(levels) > 1:
            levels.pop()
            lone += opened * (bracket != r"\langle")
    plain = {*lone, *levels[0][1]}
    return [word._replace(text=_PLAIN[word.text]) if place in plain else word for place, word in enumerate(words)]
