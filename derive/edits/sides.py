"""One side of a relation as the kinds of slip see it: its words, and the places in its tree."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from derive.edits.slips import Copy, Slip, Splice
from derive.forms.notation.items import bracket_at, core, text_of
from derive.syntax import EMPTY, Node, ParseError, parse

Piece = str | Copy
_DIFFERENTIALS = (r"\partial", "d", r"\mathrm{d}")
_LONG = 10  # words


class Side:
    def __init__(
        self, number: int, both: tuple[tuple[str, ...], tuple[str, ...]], sign: str, letters: tuple[str, ...]
    ) -> None:
        self.number, self.both, self.sign = number, both, sign
        self.letters = letters  # that an edit may bring in: declared ones, or those that one row has lost
        self.words = both[number]

    @cached_property
    def other(self) -> Side:
        return Side(1 - self.number, self.both, self.sign, self.letters)

    @cached_property
    def tree(self) -> Node:
        try:
            return parse(self.words)
        except ParseError:
            return EMPTY

    @cached_property
    def values(self) -> list[Node]:
        """The nodes that stand for values: not subscripts, limits, or the indices in `x^{(n)}`."""
        found, stack = [], [self.tree]
        while stack:
            node = stack.pop()
            if not node or self._is_derivative(node):
                continue
            found.append(node)
            children = node.children
            if node.kind == "scripted":
                labelled = children[0].kind == "operator" or (
                    children[2].kind == "group" and children[0].kind == "name"
                )
                children = children[:1] if labelled else (children[0], children[2])
            elif node.kind == "integral":
                children = children[2:3]
            stack.extend(reversed(children))
        return found

    def _is_derivative(self, node: Node) -> bool:
        return node.kind == "frac" and all(self.words[part.start] in _DIFFERENTIALS for part in node.children)

    @cached_property
    def _chunks(self) -> dict[tuple[str, ...], list[Node]]:
        """The long terms and factors, by their words."""
        found: dict[tuple[str, ...], list[Node]] = {}
        for node in self.tree.walk():
            if node.end - node.start >= _LONG and node.kind not in ("row", "relation"):
                found.setdefault(self.words[node.start : node.end], []).append(node)
        return found

    @cached_property
    def copied(self) -> frozenset[int]:
        """The places inside long parts that the other side has word for word. A slip between the two is not there."""
        shared = (
            nodes for words, nodes in self._chunks.items() if len(self.other._chunks.get(words, ())) >= len(nodes)
        )
        return frozenset(place for nodes in shared for node in nodes for place in range(node.start + 1, node.end - 1))

    @cached_property
    def terms(self) -> list[Node]:
        """Each term of a sum, and each whole expression, with its sign if it has one."""
        wholes = [self.tree]
        for node in self.values:
            if node.kind in ("group", "frac", "sqrt", "row", "list"):
                wholes += node.children
            elif node.kind == "scripted" and node.children[0].text == "e":
                wholes.append(node.children[2])
        parts = (part for whole in wholes for part in (whole.children if whole.kind == "sum" else (whole,)))
        return [part for part in parts if part and part.kind not in ("list", "relation", "dots", "mark")]

    @cached_property
    def products(self) -> list[tuple[Node, ...]]:
        """The items of each term."""
        bodies = [unsigned(term) for term in self.terms] + [
            node.children[2] for node in self.values if node.kind == "integral"
        ]
        return [body.children if body.kind == "product" else (body,) for body in bodies if body]

    @cached_property
    def factors(self) -> list[Node]:
        """The items that are values by themselves."""
        return [
            item
            for items in self.products
            for place, item in enumerate(items)
            if core(item).kind not in ("operator", "mark", "dots") and not _names_function(items, place)
        ]

    @cached_property
    def names(self) -> list[Node]:
        """Each name among the factors, with its subscript but without its power."""
        return [name for item in self.factors if core(item).kind == "name" and (name := self.name_in(item))]

    def name_in(self, item: Node) -> Node | None:
        if item.kind != "scripted":
            return item if item.kind == "name" else None
        base, below, above = item.children
        if not above or above.kind == "group":
            return item if base.kind == "name" else self.name_in(base)
        if below and below.start > above.start:
            return None
        return (
            Node("scripted", "", (base, below, EMPTY), item.start, self.script(below)[1])
            if below
            else self.name_in(base)
        )

    def script(self, node: Node) -> tuple[int, int]:
        """The words of a script, with its mark and its braces."""
        braced = self.words[node.start - 1] == "{"
        return node.start - 1 - braced, node.end + braced

    def text(self, node: Node) -> str:
        return text_of(self.words, node)

    def copy(self, node: Node) -> Copy:
        return Copy(self.number, node.start, node.end)

    def splice(self, start: int, end: int, *pieces: Piece) -> Splice:
        """Several words where TeX takes one token get braces."""
        length = sum(1 if isinstance(piece, str) else piece.end - piece.start for piece in pieces)
        lone = (
            end > start
            and self.words[start] != "{"
            and start
            and self.words[start - 1] in ("^", "_", r"\sqrt", r"\frac")
        )
        return Splice(start, end, ("{", *pieces, "}") if lone and length > 1 else pieces)

    def replace(self, node: Node, message: str, *pieces: Piece) -> Slip:
        return Slip(self.number, message, (self.splice(node.start, node.end, *pieces),))

    def edit(self, start: int, end: int, message: str, *pieces: Piece) -> Slip:
        return Slip(self.number, message, (Splice(start, end, pieces),))

    def before(self, node: Node, message: str, *pieces: Piece) -> Slip:
        if node.start and self.words[node.start - 1] in ("^", "_", r"\sqrt", r"\frac"):
            return self.replace(node, message, *pieces, self.copy(node))
        return self.edit(node.start, node.start, message, *pieces)

    def swap(self, first: Node, second: Node, message: str) -> Slip:
        splices = (
            self.splice(one.start, one.end, self.copy(other)) for one, other in ((first, second), (second, first))
        )
        return Slip(self.number, message, tuple(splices))

    def distinct(self, nodes_of: str) -> Iterator[tuple[str, Copy]]:
        """The different `names`, `factors` or `terms` of both sides."""
        seen = set()
        for side in (self, self.other):
            for node in map(unsigned, getattr(side, nodes_of)):
                if (text := side.text(node)) and text not in seen:
                    seen.add(text)
                    yield text, side.copy(node)


def unsigned(term: Node) -> Node:
    return term.children[0] if term.kind == "signed" else term


def _names_function(items: tuple[Node, ...], place: int) -> bool:
    word = core(items[place]).text
    return word.startswith((r"\operatorname", r"\mathrm", r"\mathcal", r"\mathbb")) and bool(
        bracket_at(items, place + 1)
    )
