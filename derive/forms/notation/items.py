"""Questions about the items of a product in a syntax tree."""

from __future__ import annotations

from collections.abc import Sequence

from derive.forms import conventions
from derive.forms.constructs import Separator
from derive.forms.names import Name, name
from derive.forms.queries import spelled
from derive.syntax import EMPTY, Node

Items = Sequence[Node]


def core(item: Node) -> Node:
    """An item without its scripts, primes and factorials."""
    while item.kind in ("scripted", "prime", "factorial"):
        item = item.children[0]
    return item


def name_of(item: Node) -> Name:
    return name(core(item).text)


def bracket_at(items: Items, place: int, brackets: Sequence[str] = ("(", "[", r"\{", "{")) -> Node | None:
    if place < len(items) and (group := core(items[place])).kind == "group" and group.text in brackets:
        return group
    return None


def scripts_of(item: Node) -> tuple[Node, Node]:
    """The subscript and the superscript, each perhaps `EMPTY`."""
    return (item.children[1], item.children[2]) if item.kind == "scripted" else (EMPTY, EMPTY)


def operator_of(item: Node) -> tuple[str, Node, Node]:
    """The operator with its subscript and superscript. Its name is empty if the item is none."""
    return (core(item).text, *scripts_of(item)) if core(item).kind == "operator" else ("", EMPTY, EMPTY)


def items_of(node: Node) -> tuple[Node, ...]:
    return node.children if node.kind == "product" else (node,)


def text_of(words: Sequence[str], node: Node) -> str:
    return spelled(words[node.start : node.end])


def closer_of(words: Sequence[str], group: Node) -> str:
    return words[group.children[0].end]


def unbraced(node: Node) -> Node:
    while node.kind == "group" and node.text == "{":
        node = node.children[0]
    return node


def separators_of(inside: Node) -> tuple[Separator, ...]:
    return tuple(map(Separator, inside.text.split())) if inside.kind == "list" else ()


def parts_of(inside: Node) -> tuple[Node, ...]:
    return inside.children if inside.kind == "list" else (inside,)


def count_primes(item: Node) -> int:
    return item.kind == "prime" and 1 + count_primes(item.children[0])


def has_operand(items: Items, place: int) -> bool:
    """A bracket follows it, or it is the E of `EX`, `E\\hat y` or `E_q \\log p`."""
    following = name_of(items[place + 1]) if place + 1 < len(items) else None
    is_mean = core(items[place]).text == "E" and following and following.bare in conventions.AVERAGED
    is_under_law = name_of(items[place]).letter == "E" and scripts_of(items[place])[0]
    if is_under_law and following and core(items[place + 1]).text in (r"\log", r"\ln"):
        return True
    return bool(bracket_at(items, place + 1) or (is_mean and following and (following.is_capital or following.accents)))
