"""Dots: `a_1 + a_2 + ... + a_n` is a sum, found by asking how its first and last terms differ."""

from __future__ import annotations

from collections.abc import Sequence

from derive.meaning.errors import ReadingError
from derive.meaning.forms import DOTS, form, is_bold, letters_in, number, symbol
from derive.syntax import Node


def contract(parts: Sequence[Node], kind: str) -> list[Node]:
    """The parts, with each run around dots replaced by one `sum`, `prod` or `stack`."""
    parts = [part for place, part in enumerate(parts) if part != DOTS or place == 0 or parts[place - 1] != DOTS]
    while DOTS in parts:
        gap = parts.index(DOTS)
        found = _run_around(parts, gap, kind) if 0 < gap < len(parts) - 1 else None
        if found is None:
            raise ReadingError("the pattern behind the dots was not found")
        first, last, run = found
        parts[first : last + 1] = [run]
    return parts


def _run_around(parts: list[Node], gap: int, kind: str) -> tuple[int, int, Node] | None:
    taken = letters_in(form("row", *parts))
    index = symbol(next((letter for letter in "ijklmr" if letter not in taken), r"\iota"))
    # The widest run first: in `a_1 + a_2 + ... + a_{n-1} + a_n`, from a_1 to a_n.
    for last in range(min(gap + 2, len(parts) - 1), gap, -1):
        for first in range(max(0, gap - 4), gap):
            ends: set[tuple[Node, Node]] = set()
            pattern = _generalise(parts[first], parts[last], index, ends)
            if len(ends) != 1:
                continue
            low, high = ends.pop()
            before = all(_fits(parts[spot], pattern, index, _shifted(low, spot - first)) for spot in range(first, gap))
            after = last == gap + 1 or _fits(parts[gap + 1], pattern, index, _shifted(high, -1))
            if before and after and _is_position(low) and _is_position(high):
                return first, last, form(kind, index, low, high, pattern)
    return None


def _is_position(node: Node) -> bool:
    if node.kind in ("add", "neg"):
        return all(map(_is_position, node.children))
    return node.text.isdigit() or (node.kind == "symbol" and not is_bold(node.text))


def _shifted(position: Node, steps: int) -> Node:
    if not steps:
        return position
    if position.text.isdigit():
        return number(int(position.text) + steps)
    return form("add", position, number(steps) if steps > 0 else form("neg", number(-steps)))


def _generalise(first: Node, last: Node, index: Node, ends: set[tuple[Node, Node]]) -> Node:
    if first == last:
        return first
    script = first.kind in ("sub", "sup")
    alike = first.kind == last.kind and (script or first.text == last.text) and first.children
    if not alike or len(first.children) != len(last.children):
        ends.add((first, last))
        return index
    children = tuple(_generalise(a, b, index, ends) for a, b in zip(first.children, last.children, strict=True))
    return Node(first.kind, index.text if script else first.text, children)


def _fits(part: Node, pattern: Node, index: Node, position: Node) -> bool:
    ends: set[tuple[Node, Node]] = set()
    _generalise(pattern, part, index, ends)
    return ends == {(index, position)}
