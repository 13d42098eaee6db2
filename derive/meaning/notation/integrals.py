"""Integrals: where the differential stands, and what the limits or the region say."""

from __future__ import annotations

from derive.meaning.errors import ReadingError
from derive.meaning.forms import ONE, TWO, form, number, operands, plain_letter, symbol
from derive.meaning.notation.resolver import (
    Resolver,
    core,
    items_of,
    reads,
    scripts_of,
    separators_of,
)
from derive.syntax import EMPTY, Node
from derive.syntax.vocabulary import TIMES

_INFINITY = symbol(r"\infty")


@reads("integral")
def integral(resolve: Resolver, node: Node) -> Node:
    if any(item.kind == "dots" for item in _nested_items(node)):
        return _repeated_integral(resolve, node)
    node = _with_differential(node)
    low, high, body, differential = node.children
    if not differential:
        raise ReadingError("an integral does not name its variable")
    low, high = (
        end.children[1] if end.kind == "relation" and end.text in ("=", r"\in") else end for end in (low, high)
    )
    if high and not low:
        raise ReadingError("an integral has no lower limit")
    limits = (resolve(low), resolve(high)) if high else _interval(resolve, low) or (_region(resolve, low), EMPTY)
    if low and not high and body.kind == "integral" and not any(body.children[:2]) and (side := _side_of_cube(low)):
        cube = body.with_children((side, *body.children[1:]))
        return integral(resolve, node.with_children((side, EMPTY, cube, differential)))
    variable = resolve(differential)
    with resolve.binding(*[variable] * resolve.notation.strict):  # in notes, \int u(x) du may well call u
        return form("integral", variable, *limits, _integrand(resolve, body))


def _integrand(resolve: Resolver, body: Node) -> Node:
    items = items_of(body)
    if items[-1].kind == "mark" and items[-1].text in TIMES:  # f(x) \cdot dx
        items = items[:-1]
    if items and items[0].text == "/":  # dx / x
        items = (ONE, *items)
    return resolve.product(items) if body and items else ONE


def _with_differential(integral: Node) -> Node:
    """One that stands in braces or over a fraction bar is taken out."""
    low, high, body, differential = integral.children
    if differential:
        return integral
    rest, differential = _without_differential(body)
    return integral.with_children((low, high, rest, differential))


def _without_differential(node: Node) -> tuple[Node, Node]:
    """What is left of an integrand without its first differential, and that differential's variable."""
    items = items_of(node)
    for place, item in enumerate(items):
        following = items[place + 1] if place + 1 < len(items) else EMPTY
        if item.kind == "name" and item.text in ("d", r"\mathrm{d}") and core(following).kind == "name":
            rest = (*items[:place], *items[place + 2 :])
            return Node("product", "", rest, node.start, node.end) if rest else ONE, following
        item = _with_differential(item) if item.kind == "integral" else item
        slot = 2 if item.kind == "integral" else 0
        if item.kind in ("frac", "signed", "integral") or (item.kind == "group" and item.text == "{"):
            inner, variable = _without_differential(item.children[slot])
            if variable:
                item = item.with_children((*item.children[:slot], inner, *item.children[slot + 1 :]))
                rest = (*items[:place], item, *items[place + 1 :])
                return node.with_children(rest) if node.kind == "product" else item, variable
    return node, EMPTY


def _interval(resolve: Resolver, region: Node) -> tuple[Node, Node] | None:
    if region.kind == "group" and region.text in ("(", "[") and separators_of(region.children[0]) == [","]:
        low, high = map(resolve, region.children[0].children)
        return low, high
    positive = core(region).text == r"\mathbb{R}" and [script.text for script in scripts_of(region) if script] == ["+"]
    return (number(0), _INFINITY) if positive else None


def _side_of_cube(region: Node) -> Node:
    """The `[0, 1]` of `[0, 1]^2`, or the line of a plane."""
    below, above = scripts_of(region)
    base = region.children[0] if above == TWO and not below else EMPTY
    return base if base.text in ("[", r"\mathbb{R}") else EMPTY


def _region(resolve: Resolver, node: Node) -> Node:
    """A set to integrate over. The whole space has its dimension for a child."""
    if not node:
        return EMPTY
    below, above = scripts_of(node)
    if core(node).text == r"\mathbb{R}" and not below and above.kind != "mark":
        return Node("set", r"\mathbb{R}", (resolve(above) if above else ONE,))
    return Node("set", resolve.written(node))


def _nested_items(node: Node) -> list[Node]:
    """The items of the integrands of integral signs that follow one another."""
    body = node.children[2]
    items = list(items_of(body))
    inner = [item for item in items if item.kind != "dots"]
    return items + _nested_items(inner[0]) if len(inner) == 1 and inner[0].kind == "integral" else items[:0]


def _repeated_integral(resolve: Resolver, node: Node) -> Node:
    """`\\int ... \\int f(x) dx_1 ... dx_n` runs over the vector x."""
    innermost = [item for item in _nested_items(node) if item.kind == "integral"][-1]
    low, high, body, differential = innermost.children
    integrand, letter = resolve(body), plain_letter(core(differential).text).lower()
    vectors = {
        part for part in operands(integrand) if part.kind == "symbol" and plain_letter(part.text).lower() == letter
    }
    whole_line = not high or (high.text == r"\infty" and low.text == "-")
    if len(vectors) != 1 or not whole_line or (vector := vectors.pop()).children:
        raise ReadingError("a repeated integral is not over one whole vector")
    last = node.children[3]
    size = resolve(last.children[1]) if last.kind == "scripted" and last.children[1] else EMPTY
    return form("integral", vector, Node("set", r"\mathbb{R}", (size,)), EMPTY, integrand)
