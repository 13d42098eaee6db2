"""Integrals: where the differential stands, and what the limits or the region say."""

from __future__ import annotations

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.names import names
from derive.forms.notation import points
from derive.forms.notation.items import core, items_of, name_of, parts_of, scripts_of, separators_of
from derive.forms.notation.resolver import Resolver, reads
from derive.forms.queries import find
from derive.syntax import EMPTY, Node
from derive.syntax.vocabulary import TIMES

_ONE, _REALS = Node("number", "1"), r"\mathbb{R}"
_MEASURES = names(r"V A S \Omega \mu \nu P \mathbb{P}")


@reads("integral")
def integral(resolve: Resolver, node: Node) -> Form:
    if any(item.kind == "dots" for item in _nested_items(node)):
        return _repeated_integral(resolve, node)
    node = _with_differential(node)
    low, high, body, differential = node.children
    if not differential and not high and (variables := _named_below(resolve, low, body)):
        whole = _integrand(resolve, body)
        for variable in reversed(variables):
            whole = f.Integral(variable, whole)
        return whole
    if resolve.notation.conventional and (found := _over_space(resolve, node)):
        return found
    if not differential:
        raise ReadingError("an integral does not name its variable")
    low, high = (
        end.children[1] if end.kind == "relation" and end.text in ("=", r"\in") else end for end in (low, high)
    )
    if high and not low:
        raise ReadingError("an integral has no lower limit")
    if low and not high and body.kind == "integral" and not any(body.children[:2]) and (sides := _sides_of(low)):
        inner = body.with_children((sides[0], *body.children[1:]))
        return integral(resolve, node.with_children((sides[1], EMPTY, inner, differential)))
    limits = (resolve(low), resolve(high)) if high else _interval(resolve, low)
    variable = resolve(differential)
    with resolve.binding(*[variable] * (not resolve.notation.conventional)):  # in notes, \int u(x) du may well call u
        integrand = _integrand(resolve, body)
    return (
        f.Integral(variable, integrand, *limits)
        if limits
        else f.Integral(variable, integrand, region=_region(resolve, low))
    )


def _over_space(resolve: Resolver, node: Node) -> Form | None:
    """With no differential, or with one such as the dV or dμ that names no variable of the integrand."""
    low, high, body, differential = node.children
    if differential and (high or not (low or name_of(differential) in _MEASURES)):
        return None
    signs = 1
    while body.kind == "integral" and not any(body.children[:2]) and not (differential and body.children[3]):
        body, differential, signs = body.children[2], differential or body.children[3], signs + 1
    if not body or differential and core(differential).text in {part.text for part in body.walk()}:
        return None
    if differential and (name_of(differential).is_bold or _interval(resolve, low)):
        return None
    where = ", ".join(resolve.written(part) for part in (low, high, differential) if part)
    return points.integrated(_integrand(resolve, body), r"\int" * signs + f" {where}")


def _named_below(resolve: Resolver, below: Node, body: Node) -> list[Form]:
    """The variables of `\\int_{x, y} f(x, y)`. A region would not stand in the integrand."""
    is_used = set(parts_of(below)) <= set(body.walk()) and all(core(part).kind == "name" for part in parts_of(below))
    return list(map(resolve, parts_of(below))) if is_used and resolve.notation.conventional else []


def _integrand(resolve: Resolver, body: Node) -> Form:
    items = items_of(body)
    if items[-1].kind == "mark" and items[-1].text in TIMES:  # f(x) \cdot dx
        items = items[:-1]
    if items and items[0].text == "/":  # dx / x
        items = (_ONE, *items)
    return resolve.product(items) if body and items else f.ONE


def _with_differential(integral: Node) -> Node:
    """One that stands in braces or over a fraction bar is taken out."""
    low, high, body, differential = integral.children
    return integral if differential else integral.with_children((low, high, *_without_differential(body)))


def _without_differential(node: Node) -> tuple[Node, Node]:
    """What is left of an integrand without its first differential, and that differential's variable."""
    items = items_of(node)
    for place, item in enumerate(items):
        following = items[place + 1] if place + 1 < len(items) else EMPTY
        if item.kind == "name" and item.text in ("d", r"\mathrm{d}") and core(following).kind == "name":
            rest = (*items[:place], *items[place + 2 :])
            return Node("product", "", rest, node.start, node.end) if rest else _ONE, following
        item = _with_differential(item) if item.kind == "integral" else item
        slot = 2 if item.kind == "integral" else 0
        if item.kind in ("frac", "signed", "integral") or (item.kind == "group" and item.text == "{"):
            inner, variable = _without_differential(item.children[slot])
            if variable:
                item = item.with_children((*item.children[:slot], inner, *item.children[slot + 1 :]))
                rest = (*items[:place], item, *items[place + 1 :])
                return node.with_children(rest) if node.kind == "product" else item, variable
    return node, EMPTY


def _interval(resolve: Resolver, region: Node) -> tuple[Form, Form] | None:
    if region.kind == "group" and region.text in ("(", "[") and separators_of(region.children[0]) == (",",):
        low, high = map(resolve, region.children[0].children)
        return low, high
    positive = core(region).text == _REALS and [script.text for script in scripts_of(region) if script] == ["+"]
    return (f.ZERO, f.INFINITY) if positive else None


def _sides_of(region: Node) -> tuple[Node, ...]:
    """Of a rectangle: `[a, b] \\times [c, d]`, `[0, 1]^2`, or the plane."""
    items, (below, above) = items_of(region), scripts_of(region)
    if [item.text for item in items] == ["[", r"\times", "["]:
        return items[::2]
    base = region.children[0] if above.text == "2" and not below else EMPTY
    return (base, base) if base.text in ("[", _REALS) else ()


def _region(resolve: Resolver, node: Node) -> f.Region | None:
    below, above = scripts_of(node)
    if core(node).text == _REALS and not below and above.kind != "mark":
        return f.Region(_REALS, is_whole_space=True, dimension=resolve.optional(above) or f.ONE)
    return f.Region(resolve.written(node)) if node else None


def _nested_items(node: Node) -> list[Node]:
    """The items of the integrands of integral signs that follow one another."""
    items = list(items_of(node.children[2]))
    inner = [item for item in items if item.kind != "dots"]
    return items + _nested_items(inner[0]) if len(inner) == 1 and inner[0].kind == "integral" else []


def _repeated_integral(resolve: Resolver, node: Node) -> Form:
    """`\\int ... \\int f(x) dx_1 ... dx_n` runs over the vector x."""
    innermost = [item for item in _nested_items(node) if item.kind == "integral"][-1]
    low, high, body, differential = innermost.children
    integrand, letter = resolve(body), name_of(differential).letter.lower()
    vectors = {part for part in find(f.Symbol, integrand) if part.name.letter.lower() == letter}
    whole_line = not high or (high.text == r"\infty" and low.text == "-")
    if len(vectors) != 1 or not whole_line or (vector := vectors.pop()).scripts:
        raise ReadingError("a repeated integral is not over one whole vector")
    size = resolve.optional(scripts_of(node.children[3])[0])
    return f.Integral(vector, integrand, region=f.Region(_REALS, is_whole_space=True, dimension=size))
