"""Conditions that stand inside a formula, and their indicators."""

from __future__ import annotations

from collections.abc import Sequence

from derive.meaning.forms import ONE, TWO, form, number, symbol
from derive.meaning.notation.resolver import Resolver, closer_of, parts_of, separators_of
from derive.syntax import Node
from derive.syntax import vocabulary as v

INDICATORS = (r"\mathbb{1}", r"\mathbb{I}", r"\mathbf{1}", r"\mathbf{I}", "I", r"\mathrm{I}")


def comparisons(resolve: Resolver, tree: Node) -> list[Node]:
    """The comparisons that must all hold for the condition to. None at all if it is anything else."""
    while tree.kind == "group" and tree.text in ("(", "[", "{", r"\{"):
        tree = tree.children[0]
    if not set(separators_of(tree)) <= {","} or any(part.kind != "relation" for part in parts_of(tree)):
        return []
    found = [_links(resolve, part) for part in parts_of(tree)]
    return [link for links in found for link in links] if all(found) else []


def _links(resolve: Resolver, relation: Node) -> list[Node]:
    signs = relation.text.split()
    if signs == [r"\in"]:
        return _within(resolve, *relation.children)
    if not set(signs) <= v.COMPARISONS.keys() or not all(relation.children):
        return []
    sides = [resolve(side) for side in relation.children]
    return [form("relation", *sides[place : place + 2], text=sign) for place, sign in enumerate(signs)]


def _within(resolve: Resolver, member: Node, interval: Node) -> list[Node]:
    if interval.kind != "group" or interval.text not in ("(", "[") or separators_of(interval.children[0]) != [","]:
        return []
    value, (low, high) = resolve(member), map(resolve, interval.children[0].children)
    signs = ["<" if bracket in "()" else r"\le" for bracket in (interval.text, closer_of(resolve.words, interval))]
    links = [form("relation", low, value, text=signs[0]), form("relation", value, high, text=signs[1])]
    return [link for link in links if symbol(r"\infty") not in link.walk()]


def indicator(tests: Sequence[Node]) -> Node:
    return form("cases", form("row", ONE, *tests), form("row", number(0)))


def parity(value: Node, odd: bool) -> Node:
    half = form("div", value, TWO)
    return form("relation", form("apply", half, text="floor"), half, text=r"\ne" if odd else "=")
