"""A formula of ours in as many rows as the page needs."""

from __future__ import annotations

import re

from derive.typesetting import breaking
from derive.typesetting.formulas import Unprintable, parse, width_of

PAGE, WIDE_PAGE, SLIDE = 32.0, 38.0, 27.0  # ems of text
_FRACTION = re.compile(r"\\frac\{(?P<above>.*)\}\{(?P<below>\\(?:int|sum).*)\}")


def width(latex: str) -> float:
    try:
        return width_of(parse(latex))
    except Unprintable:
        return len(latex) / 4


def rows(latex: str, room: float) -> list[str]:
    """A fraction cannot break, so one that Bayes' rule has made too wide is written with a stroke."""
    if width(latex) <= room:
        return [latex]
    if (found := _FRACTION.fullmatch(latex)) and _is_balanced(found["above"]):
        above, below = (rows(rf"\left[{part}\right]", room - 1) for part in found.groups())
        return [*above[:-1], above[-1] + r" \bigg/", *below]
    try:
        return breaking.rows(parse(latex), room)
    except Unprintable:
        return [latex]


def _is_balanced(latex: str) -> bool:
    depth = 0
    return all((depth := depth + (mark == "{") - (mark == "}")) >= 0 for mark in latex) and not depth


def stacked(latex: str, room: float) -> str:
    """In several rows, if it needs them."""
    first, *rest = rows(latex, room)
    return r"\begin{aligned}[t] &" + r" \\ &\quad ".join((first, *rest)) + r" \end{aligned}" if rest else first


def fitted(relation: str, room: float = PAGE) -> str:
    """A relation, whose left side may be missing."""
    sign = relation[:2] if relation.startswith("= ") else ""
    return sign + stacked(relation.removeprefix(sign), room - 2)
