"""Derivatives: fractions of differentials, subscripts on ∂ and ∇, and how far each reaches."""

from __future__ import annotations

from derive.meaning.errors import ReadingError
from derive.meaning.forms import form
from derive.meaning.notation.groups import arguments
from derive.meaning.notation.resolver import (
    Items,
    Resolver,
    Unit,
    bracket_at,
    core,
    items_of,
    operator_of,
    parts_of,
    scripts_of,
    separators_of,
    unbraced,
    unit_rule,
)
from derive.meaning.notation.scripts import TRANSPOSES, with_scripts
from derive.syntax import EMPTY, Node

_DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")
_MAX_ORDER = 8


def _order(item: Node) -> int:
    above = scripts_of(item)[1]
    if above and not (above.text.isdigit() and 0 < int(above.text) <= _MAX_ORDER):
        raise ReadingError("a derivative has a symbolic or a very high order")
    return int(above.text) if above else 1


@unit_rule
def subscripted_derivative(resolve: Resolver, items: Items, place: int) -> Unit | None:
    word, below, above = operator_of(items[place])
    if word != r"\nabla" and not (word == r"\partial" and below):
        return None
    transposed = above.text in TRANSPOSES
    order = 1 if transposed else _order(items[place])
    names = parts_of(below) if below.kind == "list" else items_of(below)
    if len(names) > 1 and all(core(name).kind == "name" for name in names):
        if order not in (1, len(names)) or (word == r"\nabla" and order == 1):
            raise ReadingError("a gradient is by several variables")
        by = [resolve(name) for name in names]
    else:
        by = [resolve(below) if below else EMPTY] * order
    body, after = _operand(resolve, items, place + 1)
    is_slope = not below and body.kind == "call"
    value = form("slope", body, text=str(len(by))) if is_slope else form("derivative", body, *by)
    if word == r"\nabla" and order == 2 and resolve.option("Laplacian"):
        return form("trace", value), after
    return form("transpose", value) if transposed else value, after


@unit_rule
def fraction_of_differentials(resolve: Resolver, items: Items, place: int) -> Unit | None:
    item, times = items[place], 1
    if item.kind == "scripted" and core(item).kind == "group" and _is_operator(core(item).children[0]):
        item, times = core(item).children[0], _order(item)  # (d/dx)^2
    elif item.kind == "group" and _is_operator(item.children[0]):
        item = item.children[0]
    if item.kind != "frac":
        return None
    top, bottom = _numerator(item.children[0]), _denominator(item.children[1])
    if len(bottom) < 2 or not _is_differential(top[0]) or not _is_differential(bottom[0]):
        return None
    if core(top[0]).text == "d" and "d" in resolve.notation.values and resolve.option("d is a number"):
        return None
    by = _variables(resolve, bottom, _order(top[0])) * times
    layout = "by a transpose" * (len(by) == 1 and scripts_of(bottom[-1])[1].text in TRANSPOSES)
    if len(top) == 1:
        body, after = _operand(resolve, items, place + 1)
        return form("derivative", body, *by, text=layout), after
    body = resolve.product(top[1:])
    if (point := bracket_at(items, place + 1, ("(",))) and (value := _at_point(resolve, body, by, point.children[0])):
        return with_scripts(resolve, items[place + 1], value), place + 2
    return form("derivative", body, *by, text=layout), place + 1


@unit_rule
def slashed_differentials(resolve: Resolver, items: Items, place: int) -> Unit | None:
    """`\\partial f / \\partial x`."""
    sign = core(items[place]).text
    if sign not in _DIFFERENTIALS or sign in resolve.notation.values:
        return None
    slash = next((spot for spot in range(place + 1, len(items)) if items[spot].text == "/"), len(items))
    end = slash + 1
    while end + 1 < len(items) and core(items[end]).text == sign and core(items[end + 1]).kind == "name":
        end += 2
    if end == slash + 1:
        return None
    by = _variables(resolve, items[slash + 1 : end], _order(items[place]))
    body, end = (resolve.product(items[place + 1 : slash]), end) if slash > place + 1 else _operand(resolve, items, end)
    return form("derivative", body, *by), end


def _is_differential(item: Node) -> bool:
    return core(item).text in _DIFFERENTIALS


def _is_operator(node: Node) -> bool:
    return node.kind == "frac" and _is_differential(node.children[0])


def _numerator(node: Node) -> Items:
    """In `\\frac{\\partial a + b}{\\partial x}` the whole sum is meant."""
    node = unbraced(node)
    if node.kind != "sum":
        return items_of(node)
    first, *others = node.children
    sign, *rest = items_of(first)
    if not rest or any(_is_differential(part) for other in others for part in other.walk()):
        return (node,)
    return sign, node.with_children((Node("product", "", tuple(rest), rest[0].start, first.end), *others))


def _denominator(node: Node) -> Items:
    """`(\\partial x)^2` is `\\partial x \\partial x`."""
    node = unbraced(node)
    if core(node).kind == "group" and scripts_of(node)[1].text in ("2", "3"):
        return items_of(core(node).children[0]) * _order(node)
    return items_of(node)


def _at_point(resolve: Resolver, function: Node, by: list[Node], point: Node) -> Node:
    """`\\frac{df}{dx}(a)` and `\\frac{\\partial f}{\\partial y}(x, y)`. `EMPTY` if the bracket is a factor."""
    is_value = function.text in resolve.notation.values - resolve.notation.functions
    if function.kind != "symbol" or is_value or point.kind == "sum":
        return EMPTY
    parts = arguments(resolve, point)
    call = form("call", function, *parts, text=" ".join(separators_of(point)[: len(parts) - 1]))
    if point.kind != "list":
        return form("slope", call, text=str(len(by))) if len(set(by)) == 1 else EMPTY
    if len(set(parts)) < len(parts) or not set(by) <= set(parts):
        raise ReadingError("a partial derivative is taken at a point that does not show its variable")
    return form("derivative", call, *by)


def _operand(resolve: Resolver, items: Items, place: int) -> Unit:
    word, _, above = operator_of(items[place]) if place < len(items) else ("", EMPTY, EMPTY)
    first, after = resolve.unit(items, place)
    if word == r"\nabla" and above.text in TRANSPOSES:  # the Hessian, as the gradient of a row
        return first.children[0], after
    narrow = first.kind == "call" and not resolve.notation.strict
    if after < len(items) and narrow == resolve.option("narrow derivatives"):
        return resolve.product(items[place:]), len(items)
    return first, after


def _variables(resolve: Resolver, bottom: Items, order: int) -> list[Node]:
    """The variables under the bar. In a first derivative `\\partial \\sigma^2` is by the square, not twice."""
    starts = [spot for spot, item in enumerate(bottom) if core(item).text == core(bottom[0]).text]
    by = []
    for start, end in zip(starts, [*starts[1:], len(bottom)], strict=True):
        variable, times = resolve.product(bottom[start + 1 : end]), _order(bottom[start])
        if order > len(starts) and times == 1 and variable.kind == "pow" and variable.children[1].text.isdigit():
            variable, times = variable.children[0], int(variable.children[1].text)
        by += [variable.children[0] if variable.kind == "transpose" else variable] * min(times, _MAX_ORDER + 1)
    if len(by) != order:
        raise ReadingError("the orders above and below the bar of a derivative differ")
    return by
