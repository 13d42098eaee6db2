"""Derivatives: fractions of differentials, subscripts on ∂ and ∇, and how far each reaches."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import name
from derive.forms.notation.groups import arguments
from derive.forms.notation.items import (
    Items,
    bracket_at,
    core,
    items_of,
    name_of,
    operator_of,
    parts_of,
    scripts_of,
    separators_of,
    unbraced,
)
from derive.forms.notation.resolver import Resolver, Unit, unit_rule
from derive.forms.notation.scripts import TRANSPOSES, with_scripts
from derive.syntax import EMPTY, Node
from derive.syntax.vocabulary import DIFFERENTIALS

POSITION = f.symbol(r"\vec{\mathbf{r}}")  # in space, for the ∇ of a relation with a divergence or a curl
FLOW_TIME = f.symbol(r"\mathrm{t}")  # D/Dt follows a particle, so it is not the derivative by the t beside it
_MAX_ORDER = 8
_INCREMENTS = (r"\Delta", r"\mathrm{d}")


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
    if word == r"\nabla" and not below and not above and (field := _divergence_or_curl(resolve, items, place + 1)):
        return field
    transposed = above.text in TRANSPOSES
    order = 1 if transposed else _order(items[place])
    letters = parts_of(below) if below.kind == "list" else items_of(below)
    by: tuple[Form | None, ...]
    if len(letters) > 1 and all(core(letter).kind == "name" for letter in letters):
        if order not in (1, len(letters)) or (word == r"\nabla" and order == 1):
            raise ReadingError("a gradient is by several variables")
        by = tuple(map(resolve, letters))
    else:
        by = (resolve.optional(below),) * order
    scripted = _takes_scripts(items, place + 1, order) if word == r"\nabla" else None
    if scripted:
        items = (*items[: place + 2], core(scripted))
    body, after = _operand(resolve, items, place + 1)
    if word == r"\nabla" and order == 2 and not below and _is_vector_field(resolve, body):
        components = (f.Entry(body, (f.Script(str(place), f.number(place)),)) for place in (1, 2, 3))
        return f.Table(tuple(f.Row((f.Trace(f.Derivative(one, (POSITION,) * 2)),)) for one in components)), after
    has_one_variable = isinstance(body, f.Call) and len(body.outcomes) == 1
    value: Form = (
        f.Slope(body, len(by))
        if isinstance(body, f.Call) and has_one_variable and not below
        else f.Derivative(body, by)
    )
    if word == r"\nabla" and order == 2 and resolve.chosen(Choice.LAPLACIAN):
        return f.Trace(value), after
    value = f.Transpose(value) if transposed else value
    return with_scripts(resolve, scripted, value) if scripted else value, after


def _is_vector_field(resolve: Resolver, body: Form) -> bool:
    """Its ∇² is the Laplacian of each component. A bold letter is one where the side has a divergence or a curl."""
    has_field = any(pair in ((r"\nabla", r"\cdot"), (r"\nabla", r"\times")) for pair in pairwise(resolve.words))
    return has_field and isinstance(body, f.Symbol) and body.name.is_bold


def _takes_scripts(items: Items, place: int, order: int) -> Node | None:
    """The bracket of `∇f(x)^T`, `∇²f(x)^{-1}` or `∇f(x)_j`, whose script is meant for the derivative."""
    if not bracket_at(items, place + 1, ("(",)) or core(items[place]).kind != "name" or name_of(items[place]).is_bold:
        return None
    below, above = scripts_of(items[place + 1])
    is_outside = above.text in TRANSPOSES or (order == 2 and above.text == "-") or (below and not above)
    return items[place + 1] if is_outside else None


def _divergence_or_curl(resolve: Resolver, items: Items, place: int) -> Unit | None:
    if place + 1 >= len(items) or items[place].text not in (r"\cdot", r"\times"):
        return None
    field, after = _operand(resolve, items, place + 1)
    jacobian = f.Derivative(field, (POSITION,))
    if items[place].text == r"\cdot":
        return f.Trace(jacobian), after

    def entry(*places: int) -> Form:
        return f.Entry(jacobian, tuple(f.Script(str(spot), f.number(spot)) for spot in places))

    return f.Table(tuple(f.Row((f.less(entry(j, i), entry(i, j)),)) for i, j in ((2, 3), (3, 1), (1, 2)))), after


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
    is_material = top[0].text == "D" and [item.text for item in bottom] == ["D", "t"]  # along the flow
    is_material &= resolve.notation.conventional and name("D") not in resolve.notation.declared
    if len(bottom) < 2 or not (is_material or (_is_differential(top[0]) and _is_differential(bottom[0]))):
        return None
    if any(item.text == "/" for item in bottom):  # an elasticity, (dQ / Q) / (dP / P)
        return None
    if core(top[0]).text == "d" and name("d") in resolve.notation.declared and resolve.chosen(Choice.D_IS_A_NUMBER):
        return None
    by = (FLOW_TIME,) if is_material else _variables(resolve, bottom, _order(top[0])) * times
    by_row, partial = len(by) == 1 and scripts_of(bottom[-1])[1].text in TRANSPOSES, core(top[0]).kind == "operator"
    if len(top) == 1:
        body, after = _operand(resolve, items, place + 1)
        return f.Derivative(body, by, by_row, partial), after
    body = resolve.product(top[1:])
    if (point := bracket_at(items, place + 1, ("(",))) and (value := _at_point(resolve, body, by, point.children[0])):
        return with_scripts(resolve, items[place + 1], value), place + 2
    return f.Derivative(body, by, by_row, partial), place + 1


@unit_rule
def slashed_differentials(resolve: Resolver, items: Items, place: int) -> Unit | None:
    """`\\partial f / \\partial x`."""
    sign = core(items[place]).text
    if sign not in DIFFERENTIALS or name(sign) in resolve.notation.declared:
        return None
    slash = next((spot for spot in range(place + 1, len(items)) if items[spot].text == "/"), len(items))
    end = slash + 1
    while end + 1 < len(items) and core(items[end]).text == sign and core(items[end + 1]).kind == "name":
        end += 2
    if end == slash + 1:
        return None
    by = _variables(resolve, items[slash + 1 : end], _order(items[place]))
    body, end = (resolve.product(items[place + 1 : slash]), end) if slash > place + 1 else _operand(resolve, items, end)
    return f.Derivative(body, by, partial=sign == r"\partial"), end


@unit_rule
def operator_in_brackets(resolve: Resolver, items: Items, place: int) -> Unit | None:
    """`(∂_t + c ∂_x) u` is the sum of what each term makes of u."""
    bracket, operand = items[place], items[place + 1 :]
    if bracket.kind != "group" or bracket.text not in ("(", "[") or not operand or operand[0].kind == "mark":
        return None
    terms = list(_terms_of_operator("+", bracket.children[0]))
    if (
        len(terms) < 2
        or not any(_awaits_function(own[-1]) for _, own in terms)
        or {sign for sign, _ in terms} - {*"+-"}
    ):
        return None
    values = ((sign, resolve.product((*own, *operand))) for sign, own in terms)
    return f.Add(tuple(f.Neg(value) if sign == "-" else value for sign, value in values)), len(items)


def _terms_of_operator(sign: str, node: Node) -> Iterator[tuple[str, Items]]:
    """The parser takes the `- c` of `∂_t - c` for the operand of ∂."""
    items = items_of(node)
    if node.kind == "sum":
        for term in node.children:
            yield from _terms_of_operator("+", term)
    elif node.kind == "signed" and sign == "+":
        yield from _terms_of_operator(node.text, node.children[0])
    elif len(items) > 1 and items[-1].kind == "signed" and _awaits_function(items[-2]):
        yield sign, items[:-1]
        yield from _terms_of_operator("+", items[-1])
    else:
        yield sign, items


def _awaits_function(item: Node) -> bool:
    return _is_operator(item) or (core(item).text in (r"\partial", r"\nabla") and item.kind == "scripted")


@unit_rule
def increment(resolve: Resolver, items: Items, place: int) -> Unit | None:
    """`Δx` and `dx` are one name each, so `Δx^2` is the square of that."""
    mark = items[place]
    if mark.kind != "name" or mark.text not in _INCREMENTS or name(mark.text) in resolve.notation.declared:
        return None
    if place + 1 == len(items) or core(items[place + 1]).kind != "name":
        return None
    letter, point = name_of(items[place + 1]), bracket_at(items, place + 2, ("(",))
    if point and point.children[0].kind in ("name", "list"):  # an operator on a function, such as the Laplacian
        value, after = resolve.unit(items, place + 1)
        return f.Opaque(mark.text + " #", (value,)), after
    joined = f.Symbol(letter.with_letter(f"{mark.text} {letter.letter}"))
    return with_scripts(resolve, items[place + 1], joined, names=True), place + 2


def _is_differential(item: Node) -> bool:
    return core(item).text in DIFFERENTIALS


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


def _at_point(resolve: Resolver, function: Form, by: tuple[Form, ...], point: Node) -> Form | None:
    """`\\frac{df}{dx}(a)` and `\\frac{\\partial f}{\\partial y}(x, y)`. None if the bracket is a factor."""
    values = resolve.notation.declared - resolve.notation.functions
    if not isinstance(function, f.Symbol) or function.name in values or point.kind == "sum":
        return None
    parts = arguments(resolve, point)
    call = f.Call(function, parts, separators_of(point)[: len(parts) - 1])
    if point.kind != "list":
        return f.Slope(call, len(by)) if len(set(by)) == 1 else None
    if len(set(parts)) < len(parts) or not set(by) <= set(parts):
        raise ReadingError("a partial derivative is taken at a point that does not show its variable")
    return f.Derivative(call, by)


def _operand(resolve: Resolver, items: Items, place: int) -> Unit:
    word, _, above = operator_of(items[place]) if place < len(items) else ("", EMPTY, EMPTY)
    first, after = resolve.unit(items, place)
    if word == r"\nabla" and above.text in TRANSPOSES:  # the Hessian, as the gradient of a row
        return first.children[0], after
    narrow = isinstance(first, f.Call) and resolve.notation.conventional
    if after < len(items) and narrow == resolve.chosen(Choice.NARROW_DERIVATIVES):
        return resolve.product(items[place:]), len(items)
    return first, after


def _variables(resolve: Resolver, bottom: Items, order: int) -> tuple[Form, ...]:
    """The variables under the bar. In a first derivative `\\partial \\sigma^2` is by the square, not twice."""
    starts = [spot for spot, item in enumerate(bottom) if core(item).text == core(bottom[0]).text]
    by = []
    for start, end in zip(starts, [*starts[1:], len(bottom)], strict=True):
        variable, times = resolve.product(bottom[start + 1 : end]), _order(bottom[start])
        match variable:
            case f.Pow(base, f.Number(digits)) if order > len(starts) and times == 1 and digits.isdigit():
                variable, times = base, int(digits)
        by += [variable.operand if isinstance(variable, f.Transpose) else variable] * min(times, _MAX_ORDER + 1)
    if len(by) != order:
        raise ReadingError("the orders above and below the bar of a derivative differ")
    return tuple(by)
