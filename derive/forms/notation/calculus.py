"""Sums, products, limits and optimisers, and how far each reaches."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from derive.documents.vocabulary import commands
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import name
from derive.forms.notation import points
from derive.forms.notation.conditions import ascending, comparisons
from derive.forms.notation.groups import arguments
from derive.forms.notation.items import Items, bracket_at, core, name_of, operator_of, parts_of, scripts_of
from derive.forms.notation.ranges import UnclearRange, is_over_data, numbered, ranges_of, sample_size
from derive.forms.notation.resolver import Resolver, Unit, unit_rule
from derive.forms.notation.scripts import TRANSPOSES, with_scripts
from derive.forms.queries import names_in, rewrite, variables_of
from derive.syntax import EMPTY, Node
from derive.syntax.vocabulary import LESS

_LIMITS_AND_OPTIMISERS = commands("lim limsup liminf max min sup inf argmax argmin bigcup bigcap")
_IN_LETTERS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_APPROACHES = {r"\to": "", r"\mapsto": "", r"\downarrow": "+", r"\uparrow": "-"}


@unit_rule
def sum_or_product(resolve: Resolver, items: Items, place: int) -> Unit | None:
    word, below, above = operator_of(items[place])
    if _is_sum_in_letters(resolve, items, place):
        word, (below, above) = _IN_LETTERS[core(items[place]).text], scripts_of(items[place])
    if word == r"\sum" and items[place].kind == "operator" and _is_over_pairs(items[place + 1 : place + 2]):
        return resolve.unit(items, place + 1)
    if word not in (r"\sum", r"\prod"):
        return None
    kind, neutral = (f.Sum, f.ZERO) if word == r"\sum" else (f.Product, f.ONE)
    end = _reach(resolve, items, place, below)
    try:
        ranges = ranges_of(resolve, below, above, items[place + 1 : end])
    except UnclearRange:
        if not resolve.notation.conventional or above or place + 1 == end:
            raise
        body = resolve.product(items[place + 1 : end])
        letters = {name_of(node) for node in below.walk() if node.kind == "name"} & names_in(body)
        return points.summed(kind, body, resolve.written(below) or "all", letters), end
    resolve.limits |= {found.index: (found.low, found.high) for found in ranges if found.high}
    with resolve.binding(*(found.index for found in ranges)):
        body = resolve.product(items[place + 1 : end])
    if not below and is_over_data(body):
        body = rewrite(body, numbered)
    for found in reversed(ranges):
        if size := sample_size(resolve, found, body):
            found.low, found.high = f.ONE, size
        if found.tests:
            body = f.Cases((f.Case(body, tuple(found.tests)), f.Case(neutral)))
        body = kind(found.index, body, found.low, found.high, found.region)
    return body, end


def _is_sum_in_letters(resolve: Resolver, items: Items, place: int) -> bool:
    """`\\Sigma_j \\exp(x_j)` and `\\Sigma (x_i - \\bar x)^2`. In `\\Sigma u_i` it is rather a matrix."""
    (below, above), following = scripts_of(items[place]), items[place + 1 :]
    if core(items[place]).text not in _IN_LETTERS or not following or above.kind not in ("empty", "name"):
        return False
    if conventions.COVARIANCE in resolve.notation.declared or not resolve.notation.conventional or above.text == "T":
        return False
    nodes = [node for item in following for node in item.walk()]
    scripts = {part.text for node in nodes for part in scripts_of(node)[0].walk() if part.kind == "name"}
    if below.text not in scripts - {"t"} if below else "i" not in scripts:
        return False
    if any(word in TRANSPOSES or word == "'" or name(word).is_bold for word in resolve.words):
        return False
    likely = any(node.kind == "operator" or node.text == "2" for node in nodes) or r"\bar" in "".join(resolve.words)
    return (likely and "-1" not in "".join(resolve.words)) != resolve.chosen(Choice.SIGMA_SUMS)


def _is_over_pairs(following: Items) -> bool:
    """The second sign of `\\sum \\sum_{i < j}` has both indices."""
    word, below, _ = operator_of(following[0]) if following else ("", EMPTY, EMPTY)
    return word == r"\sum" and "".join(part.text for part in below.children) in conventions.SUMMED_PAIRS


def _reach(resolve: Resolver, items: Items, place: int, below: Node) -> int:
    """To the end of the product. A product sign may also leave out the last factors, if they lack its index."""
    for end in range(place + 2, len(items) - 1):
        if items[end].text == "/" and operator_of(items[end + 1])[0] == r"\sum":
            return end
    index, end = _first_name(below), len(items)
    if operator_of(items[place])[0] == r"\prod" and index:
        using = [spot for spot in range(place + 1, end) if _uses(items[spot], index)]
        again = [spot for spot in using[1:] if _is_product_over(items[spot], index)]
        cut = max(spot for spot in using if not again or spot < again[0]) + 1 if using else end
        cut += bool(cut < end and bracket_at(items, cut) and core(items[cut - 1]).kind == "name")
        following = [item for item in items[cut:] if item.kind != "mark"]
        if following:
            parted = operator_of(following[0])[0] == r"\prod" and resolve.notation.conventional
            is_next = parted and _is_product_over(following[0], index)  # no product lies in one over its own index
            end = cut if is_next or parted != resolve.chosen(Choice.NARROW_PRODUCTS) else end
    return end


def _first_name(tree: Node) -> str | None:
    return next((node.text for node in tree.walk() if node.kind == "name"), None)


def _uses(factor: Node, index: str) -> bool:
    """Not if a sum inside it binds that letter anew, as in λ^{Σ_i y_i}."""
    _, *inside = factor.walk()
    is_rebound = any(word == r"\sum" and _first_name(below) == index for word, below, _ in map(operator_of, inside))
    return not is_rebound and any(node.text == index for node in factor.walk())


def _is_product_over(item: Node, index: str) -> bool:
    word, below, _ = operator_of(item)
    return word == r"\prod" and _first_name(below) == index


@unit_rule
def limit_or_optimiser(resolve: Resolver, items: Items, place: int) -> Unit | None:
    word, below, above = operator_of(items[place])
    if word not in _LIMITS_AND_OPTIMISERS:
        return None
    bracket = bracket_at(items, place + 1)
    if not below and bracket and bracket.children[0].kind == "list" and word in (r"\max", r"\min"):
        parts = arguments(resolve, bracket.children[0])
        if len(parts) > 1 and not any(isinstance(part, f.Stack) for part in parts):
            return with_scripts(resolve, items[place + 1], f.Apply(word[1:], parts)), place + 2
    if word == r"\lim" and below.kind == "relation" and below.text in _APPROACHES:
        variable, (target, side) = resolve(below.children[0]), _approach(resolve, below.children[1])
        with resolve.binding(variable):
            body = resolve.product(items[place + 1 :])
        return f.Limit(variable, body, target, side or _APPROACHES[below.text]), len(items)
    under = f"_{{{resolve.written(below)}}}" * bool(below) + f"^{{{resolve.written(above)}}}" * bool(above)
    varied, body = _varied(resolve, below), resolve.product(items[place + 1 :])
    within = _interval(resolve, below, *varied) if len(varied) == 1 and not above else None
    return f.Optimum(word, varied, body, under, within=within), len(items)


def _interval(resolve: Resolver, below: Node, variable: f.Symbol) -> f.Interval | None:
    """`x > 0`, `0 \\le p \\le 1`, `p \\in [0, 1]` or `x \\in \\mathbb{R}`."""
    if below.text == r"\in" and resolve.written(below.children[1]) == r"\mathbb{R}":
        return f.Interval()
    found, bounds = f.Interval(), []
    with suppress(ReadingError):
        bounds = comparisons(resolve, below)
    for bound in map(ascending, bounds):
        small, large = bound.children
        if bound.sign not in LESS or variable not in (small, large) or variables_of(small) & variables_of(large):
            return None
        if large == variable:
            found = replace(found, low=small, low_open=bound.sign == "<")
        elif large != f.INFINITY:
            found = replace(found, high=large, high_open=bound.sign == "<")
    return found if bounds else None


def _varied(resolve: Resolver, below: Node) -> tuple[f.Symbol, ...]:
    """The variables below an optimiser: `w`, `a, b`, `x \\in S`, `\\|u\\| = 1` or `0 \\le t \\le 1`."""
    found = []
    for part in filter(None, parts_of(below)):
        with suppress(ReadingError):
            found.append(resolve(part.children[len(part.children) > 2] if part.kind == "relation" else part))
    roots = [part.base if isinstance(part, f.Pow) and part.exponent == f.TWO else part for part in found]
    roots = [part.operand if isinstance(part, f.Norm) else part for part in roots]
    return tuple(variable for variable in roots if isinstance(variable, f.Symbol))


def _approach(resolve: Resolver, point: Node) -> tuple[Form, str]:
    """The point of a limit, and the side from which it is approached: `0^+`, `0_+`, `0+`."""
    words = resolve.words[point.start : point.end]
    for side in "+-":
        for ending in (("^", "{", side, "}"), ("_", "{", side, "}"), ("^", side), ("_", side), (side,)):
            if words[-len(ending) :] == ending:
                return resolve(resolve.tree_of(range(point.start, point.end - len(ending)))), side
    return resolve(point), ""
