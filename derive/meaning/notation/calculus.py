"""Sums, products, limits and optimisers, and how far each reaches."""

from __future__ import annotations

from derive.meaning.forms import form, number
from derive.meaning.notation.groups import arguments
from derive.meaning.notation.ranges import ranges_of
from derive.meaning.notation.resolver import (
    Items,
    Resolver,
    Unit,
    bracket_at,
    core,
    operator_of,
    unit_rule,
)
from derive.meaning.notation.scripts import with_scripts
from derive.syntax import Node
from derive.syntax.vocabulary import commands

_LIMITS_AND_OPTIMISERS = commands("lim limsup liminf max min sup inf argmax argmin bigcup bigcap")
_APPROACHES = {r"\to": "", r"\downarrow": "+", r"\uparrow": "-"}


@unit_rule
def sum_or_product(resolve: Resolver, items: Items, place: int) -> Unit | None:
    word, below, above = operator_of(items[place])
    if word not in (r"\sum", r"\prod"):
        return None
    end = _reach(resolve, items, place, below)
    ranges = ranges_of(resolve, below, above, items[place + 1 : end])
    resolve.limits |= {found.index.text: (found.low, found.high) for found in ranges if found.high}
    with resolve.binding(*(found.index for found in ranges)):
        body = resolve.product(items[place + 1 : end])
    for found in reversed(ranges):
        if found.tests:
            body = form("cases", form("row", body, *found.tests), form("row", number(int(word == r"\prod"))))
        body = Node(word[1:], "", (found.index, found.low, found.high, body), items[place].start, items[end - 1].end)
    return body, end


def _reach(resolve: Resolver, items: Items, place: int, below: Node) -> int:
    """To the end of the product. A product sign may also leave out the last factors, if they lack its index."""
    for end in range(place + 2, len(items) - 1):
        if items[end].text == "/" and operator_of(items[end + 1])[0] == r"\sum":
            return end
    index = next((node.text for node in below.walk() if node.kind == "name"), None)
    end = len(items)
    if operator_of(items[place])[0] == r"\prod" and index:
        using = [spot for spot in range(place + 1, end) if any(node.text == index for node in items[spot].walk())]
        again = [spot for spot in using[1:] if operator_of(items[spot])[0] == r"\prod" and _binds(items[spot], index)]
        cut = max(spot for spot in using if not again or spot < again[0]) + 1 if using else end
        cut += bool(cut < end and bracket_at(items, cut) and core(items[cut - 1]).kind == "name")
        following = [item for item in items[cut:] if item.kind != "mark"]
        if following:
            parted = operator_of(following[0])[0] == r"\prod" and not resolve.notation.strict
            end = cut if parted != resolve.option("narrow products") else end
    return end


def _binds(item: Node, index: str) -> bool:
    return next((node.text for node in operator_of(item)[1].walk() if node.kind == "name"), None) == index


@unit_rule
def limit_or_optimiser(resolve: Resolver, items: Items, place: int) -> Unit | None:
    word, below, above = operator_of(items[place])
    if word not in _LIMITS_AND_OPTIMISERS:
        return None
    bracket = bracket_at(items, place + 1)
    if not below and bracket and bracket.children[0].kind == "list" and word in (r"\max", r"\min"):
        parts = arguments(resolve, bracket.children[0])
        if len(parts) > 1 and all(part.kind != "stack" for part in parts):
            return with_scripts(resolve, items[place + 1], form("apply", *parts, text=word[1:])), place + 2
    if word == r"\lim" and below.kind == "relation" and below.text in _APPROACHES:
        variable, (target, side) = resolve(below.children[0]), _approach(resolve, below.children[1])
        with resolve.binding(variable):
            body = resolve.product(items[place + 1 :])
        return form("limit", variable, target, body, text=side or _APPROACHES[below.text]), len(items)
    body = resolve.product(items[place + 1 :])
    name = word.replace(r"\arg", r"\arg" + "\\") + f"_{{{resolve.written(below)}}}" * bool(below)
    return form("opaque", body, text=name + f"^{{{resolve.written(above)}}}" * bool(above)), len(items)


def _approach(resolve: Resolver, point: Node) -> tuple[Node, str]:
    """The point of a limit, and the side from which it is approached: `0^+`, `0_+`, `0+`."""
    words = resolve.words[point.start : point.end]
    for side in "+-":
        for ending in (("^", "{", side, "}"), ("_", "{", side, "}"), ("^", side), ("_", side), (side,)):
            if words[-len(ending) :] == ending:
                return resolve(resolve.tree_of(range(point.start, point.end - len(ending)))), side
    return resolve(point), ""
