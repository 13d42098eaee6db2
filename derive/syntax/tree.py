"""The untyped tree of a formula."""

from __future__ import annotations

from collections.abc import Iterator


class Node:
    """An immutable node. `start` and `end` count the words that it covers, and stay outside equality."""

    __slots__ = ("_hash", "children", "end", "kind", "start", "text")
    __match_args__ = ("kind", "text", "children")

    def __init__(self, kind: str, text: str = "", children: tuple[Node, ...] = (), start: int = 0, end: int = 0):
        self.kind, self.text, self.children, self.start, self.end = kind, text, children, start, end
        self._hash = hash((kind, text, children))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Node)
            and self._hash == other._hash
            and (self.kind, self.text, self.children) == (other.kind, other.text, other.children)
        )

    def __repr__(self) -> str:
        return f"{self.kind}<{self.text}>" + (repr(list(self.children)) if self.children else "")

    def __reduce__(self) -> tuple[type[Node], tuple[object, ...]]:
        return Node, (self.kind, self.text, self.children, self.start, self.end)

    def __bool__(self) -> bool:
        return self.kind != "empty"

    def with_children(self, children: tuple[Node, ...]) -> Node:
        return Node(self.kind, self.text, children, self.start, self.end)

    def walk(self) -> Iterator[Node]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))


EMPTY = Node("empty")
