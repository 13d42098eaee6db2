"""What stands below and above a sum or product sign: its indices, their limits, and the tests that a term must pass."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.meaning.errors import ReadingError
from derive.meaning.forms import ONE, form, is_plain, letters_in, symbol
from derive.meaning.notation.groups import arguments
from derive.meaning.notation.positions import is_whole, shifted
from derive.meaning.notation.resolver import Items, Resolver, parts_of, separators_of
from derive.syntax import EMPTY, Node

_INFINITY = symbol(r"\infty")
_MIRRORED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", r"\ne": r"\ne"}
_PAIRS = ("ij", "ik", "jk", "kl", "st", "mn")  # two indices in this order are usually both summed over


@dataclass
class Range:
    index: Node
    low: Node = EMPTY  # or a `set`
    high: Node = EMPTY
    tests: list[Node] = field(default_factory=list)


def ranges_of(resolve: Resolver, below: Node, above: Node, body: Items) -> list[Range]:
    if above.kind == "relation" and above.text == "=":  # from i = 1 to i = n
        above = above.children[1]
    high = resolve(above) if above else EMPTY
    if not below:
        return [Range(_only_index(resolve, body), ONE if high else EMPTY, high)]
    ranges = _Reader(resolve, high, body).read(below)
    if not ranges or any(found.index.kind != "symbol" for found in ranges):
        raise ReadingError("the index of a sum is not a name")
    return ranges


def _only_index(resolve: Resolver, body: Items) -> Node:
    scripts = {
        part.text for node in resolve.product(body).walk() if node.kind in ("sub", "sup") for part in node.children
    }
    if len(unbound := scripts & set("ijknt") - set(resolve.enclosing)) != 1:
        raise ReadingError("a sum does not name its index")
    return symbol(unbound.pop())


class _Reader:
    def __init__(self, resolve: Resolver, high: Node, body: Items) -> None:
        self.resolve, self.high, self.body = resolve, high, body
        self.ranges: list[Range] = []

    def read(self, below: Node) -> list[Range]:
        parts, separators = parts_of(below), separators_of(below)
        kinds = [part.kind for part in parts]
        if len(parts) > 1 and parts[0].text == "=" and kinds.count("relation") == 1 and not self.high:
            return [self.listed(parts, separators)]
        if set(separators) - {","} and kinds[0] != "relation":  # i : y_i = 1
            return [Range(self.resolve(parts[0]), Node("set", self.resolve.written(below)))]
        if kinds == ["relation"] * 2 and parts[0].text == parts[1].text == r"\le" and is_whole(parts[0].children[0]):
            (low, one), (other, high) = (map(self.resolve, part.children) for part in parts)  # 1 <= i, j <= n
            return [Range(one, low, high), Range(other, low, high)]
        names: list[Node] = []
        for part in parts:
            if part.kind == "relation":
                self.add(part, names)
                names = []
            else:
                names.append(self.resolve(part))
        return self.ranges + [Range(name, ONE if self.high else EMPTY, self.high) for name in names]

    def listed(self, parts: tuple[Node, ...], separators: list[str]) -> Range:
        """`i = 1, ..., n`, `i = 0, 1` or `i = 1:n`."""
        index, first = parts[0].children
        if separators == [":"]:
            return Range(self.resolve(index), self.resolve(first), self.resolve(parts[1]))
        members = arguments(self.resolve, Node("list", "", (first, *parts[1:])))
        return Range(self.resolve(index), Node("set", self.resolve.written(first), tuple(members)))

    def add(self, part: Node, names: list[Node]) -> None:
        signs, resolve = part.text.split(), self.resolve
        first = resolve(part.children[0])
        own = {found.index.text for found in self.ranges}
        if not names and len(signs) == 1 and (first.text in own or (own and not is_plain(first))):
            self.ranges[-1].tests.append(resolve(part))
        elif signs == ["="]:
            self.ranges += [Range(name, resolve(part.children[1]), self.high) for name in (*names, first)]
        elif signs == [r"\in"]:
            self.ranges += [Range(name, *self.members(part.children[1])) for name in (*names, first)]
        elif len(signs) == 1 and (found := self.compared(first, signs[0], resolve(part.children[1]), names)):
            self.ranges += found
        elif len(signs) > 1 and set(signs) <= {"<", r"\le", r"\ne"} and not names:
            self.ranges += _between([resolve(side) for side in part.children], signs)
        else:
            self.ranges += [Range(name, Node("set", resolve.written(part))) for name in (*names, first)]

    def members(self, node: Node) -> tuple[Node, Node]:
        """The limits that a set stands for. Else the set: with its members if they are listed, or just its name."""
        inside = node.children[0] if node.kind == "group" else EMPTY
        if node.text == "[" and inside.kind == "name":
            return ONE, self.resolve(inside)
        if node.text == r"\mathbb{N}" and self.resolve.notation.strict:
            return ONE, _INFINITY
        listed = node.text == r"\{" and set(separators_of(inside)) == {","}
        return Node("set", self.resolve.written(node), tuple(arguments(self.resolve, inside)) if listed else ()), EMPTY

    def compared(self, index: Node, sign: str, other: Node, names: list[Node]) -> list[Range]:
        """`j < i`, `j \\ne k`, `n \\ge 0`. Nothing if the limits can't be told."""
        if sign in (">", r"\ge") and not letters_in(other):
            low = shifted(other, sign == ">")
            return [Range(name, low, self.high or _INFINITY) for name in (*names, index)]
        if sign not in _MIRRORED or not set(names) <= {index, other}:
            return []
        low, high = self.usual_limits(index, other)
        paired = bool(names) or self.is_summed_too(index, other)
        outer = [Range(index, low, high)] * paired
        if paired:
            index, other, sign = other, index, _MIRRORED[sign]
        if sign == r"\ne":
            return [*outer, Range(index, low, high, [form("relation", index, other, text=sign)])]
        if sign in (">", r"\ge"):
            return [*outer, Range(index, shifted(other, sign == ">"), high)]
        if paired or other.text in self.resolve.enclosing:
            return [*outer, Range(index, low or ONE, shifted(other, -(sign == "<")))]
        return []

    def usual_limits(self, *indices: Node) -> tuple[Node, Node]:
        """Those of another sum over either letter. If nothing may be guessed, that sum must enclose this one."""
        if self.high:
            return ONE, self.high
        known = self.resolve.enclosing if self.resolve.notation.strict else self.resolve.limits
        found = (self.resolve.limits.get(index.text) for index in indices if index.text in known)
        return next(filter(None, found), (EMPTY, EMPTY))

    def is_summed_too(self, index: Node, other: Node) -> bool:
        if not is_plain(other) or other.text in (*self.resolve.enclosing, *self.resolve.notation.values):
            return False
        if other.text not in "ijklst" and index.text + other.text not in _PAIRS:
            return False
        used = {node.text for item in self.body for node in item.walk()}
        likely = index.text + other.text in _PAIRS and (other.text in used or index.text not in used)
        return likely != self.resolve.option("one index or two")


def _between(sides: list[Node], signs: list[str]) -> list[Range]:
    """`1 \\le i < j \\le n`."""
    low, high = shifted(sides[0], signs[0] == "<"), shifted(sides[-1], -(signs[-1] == "<"))
    if r"\ne" in (signs[0], signs[-1]) or r"\ne" in signs[2:]:
        raise ReadingError("the limits of a sum are not clear")
    ranges = [Range(sides[1], low, high)]
    for previous, sign, index in zip(sides[1:], signs[1:], sides[2:-1], strict=False):
        if sign == r"\ne":
            ranges.append(Range(index, low, high, [form("relation", index, previous, text=sign)]))
        else:
            ranges.append(Range(index, shifted(previous, sign == "<"), high))
    return ranges
