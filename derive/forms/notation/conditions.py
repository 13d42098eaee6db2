"""Conditions that stand inside a formula."""

from __future__ import annotations

from derive.forms import constructs as f
from derive.forms.notation.items import closer_of, parts_of, separators_of
from derive.forms.notation.resolver import Resolver
from derive.syntax import Node
from derive.syntax import vocabulary as v


def comparisons(resolve: Resolver, tree: Node) -> list[f.Relation]:
    """The comparisons that must all hold for the condition to. None at all if it is anything else."""
    while tree.kind == "group" and tree.text in ("(", "[", "{", r"\{"):
        tree = tree.children[0]
    if not set(separators_of(tree)) <= {","} or any(part.kind != "relation" for part in parts_of(tree)):
        return []
    found = [_comparisons_in(resolve, part) for part in parts_of(tree)]
    return [link for links in found for link in links] if all(found) else []


def links(resolve: Resolver, relation: Node) -> list[f.Relation]:
    sides = [resolve(side) for side in relation.children]
    return [f.Relation(sign, sides[place], sides[place + 1]) for place, sign in enumerate(relation.text.split())]


def ascending(order: f.Relation) -> f.Relation:
    """`a < b` for `b > a`."""
    return (
        f.Relation(v.LESS[v.GREATER.index(order.sign)], order.right, order.left) if order.sign in v.GREATER else order
    )


def _comparisons_in(resolve: Resolver, relation: Node) -> list[f.Relation]:
    signs = relation.text.split()
    if signs == [r"\in"]:
        return _within(resolve, *relation.children)
    return links(resolve, relation) if set(signs) <= v.COMPARISONS.keys() and all(relation.children) else []


def _within(resolve: Resolver, member: Node, interval: Node) -> list[f.Relation]:
    if interval.kind != "group" or interval.text not in ("(", "[") or separators_of(interval.children[0]) != (",",):
        return []
    value, (low, high) = resolve(member), map(resolve, interval.children[0].children)
    signs = ["<" if bracket in "()" else r"\le" for bracket in (interval.text, closer_of(resolve.words, interval))]
    bounds = [f.Relation(signs[0], low, value), f.Relation(signs[1], value, high)]
    return [bound for bound in bounds if f.INFINITY not in bound.walk()]
