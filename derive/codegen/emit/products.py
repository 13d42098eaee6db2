"""NumPy for products: fractions, matrix products, sums, means and distances."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from derive.codegen.emit import code as c
from derive.codegen.emit.arrays import Axes, Value, contracted, entrywise, reduced
from derive.codegen.emit.code import Code
from derive.codegen.emit.linear_algebra import distances_by_component
from derive.codegen.tensors import algebra as a
from derive.codegen.tensors import nodes as n
from derive.codegen.tensors.nodes import Index, Node, Product
from derive.codegen.tensors.ordering import Pair, core

if TYPE_CHECKING:
    from derive.codegen.emit.emitter import Emitter


def product(emitter: Emitter, node: Product, wish: Axes) -> Value:
    inner = core(node)
    varying = a.as_product(inner).factors
    constants = [factor for factor in node.factors if factor not in varying]
    if not node.summed and len({frozenset(factor.free) for factor in varying}) <= 1:
        return _fraction(emitter, node.coefficient, node.factors, wish)
    count = a.power(node.summed[0].size, n.MINUS_ONE) if len(node.summed) == 1 else None
    if count in constants and len(varying) == 1 and _squared(varying[0]) is None:
        mean = reduced("np.mean", emitter.value(varying[0]), node.summed, "mean")
        return _fraction(emitter, node.coefficient, [x for x in constants if x != count], wish, mean)
    if constants or node.coefficient != 1:
        return _fraction(emitter, node.coefficient, constants, wish, emitter.value(inner, wish))
    if chain := _matrix_chain(emitter, node):
        return chain
    for factor in node.factors:  # what a matrix is made of may serve again, as P Hᵀ does in a Kalman gain
        if isinstance(factor, n.Operation) and factor.operator is n.Operator.INVERSE:
            emitter.array(factor.array)
    match emitter.planner.plan(node):
        case Pair(left, right, ()):
            return _broadcast(emitter, left, right, wish)
        case Pair(left, right, summed):
            value = contracted(emitter.value(left, wish), emitter.value(right, wish), summed, wish)
            return replace(value, code=value.code.called("gram" if left.form == right.form else _role(value.code)))
        case Node() as other:
            return emitter.value(other, wish)
    return _total(emitter, node.factors[0], node.summed)


def _role(code: Code) -> str:
    """X @ w goes by X_w."""
    operands = [part.parts[0] if part.is_view else part for part in code.parts]
    return "_".join(x.template.rstrip("_") for x in operands) if all(x.is_name for x in operands) else "product"


def _fraction(
    emitter: Emitter, coefficient: Fraction, factors: Sequence[Node], wish: Axes, last: Value | None = None
) -> Value:
    """Numbers come first, so that they are multiplied together before they meet an array."""
    factors = sorted(factors, key=lambda factor: len(factor.free))
    above = [emitter.value(factor, wish) for factor in factors if not _divides(factor)] + ([last] if last else [])
    below = [emitter.value(a.power(factor, n.MINUS_ONE), wish) for factor in factors if _divides(factor)]
    size = abs(coefficient)
    is_short = c.is_decimal(size) and (not below or size.numerator != 1)
    top, bottom = (size, 1) if is_short else (size.numerator, size.denominator)
    if top != 1 or not above:
        above.insert(0, Value(c.literal(top)))
    if bottom != 1:
        below.insert(0, Value(c.literal(bottom)))
    # A sign is best put on a number, where it costs no pass over an array.
    signed = below if below and len(above[0].axes) > len(below[0].axes) else above
    if coefficient < 0:
        signed[0] = replace(signed[0], code=c.negative(signed[0].code))
    sides = [reduce(lambda x, y: _combined(x, "*", y, wish), side) for side in (above, below) if side]
    return _combined(sides[0], "/", sides[1], wish) if below else sides[0]


def _combined(left: Value, operator: str, right: Value, wish: Axes) -> Value:
    return entrywise(lambda x, y: c.binary(x, operator, y).called("scaled"), [left, right], wish)


def _divides(factor: Node) -> bool:
    return a.as_power(factor)[1] < 0


def _broadcast(emitter: Emitter, left: Node, right: Node, wish: Axes) -> Value:
    for one, other in ((left, right), (right, left)):
        if isinstance(one, n.Delta) and len(other.free) == 1 and other.free[0] in one.free:
            return Value(c.call("np.diag", emitter.value(other).code), (one.row, one.column))
    for one, other in ((left, right), (right, left)):
        divisor = a.as_product(other)
        if not divisor.summed and all(map(_divides, divisor.factors)):
            return _combined(emitter.value(one, wish), "/", emitter.value(a.power(other, n.MINUS_ONE), wish), wish)
    values = [emitter.value(left, wish), emitter.value(right, wish)]
    result = _combined(values[0], "*", values[1], wish)
    if len(result.axes) == 2 and all(len(value.axes) == 1 for value in values) and n.BROADCAST not in result.axes:
        values.sort(key=lambda value: result.axes.index(value.axes[0]))
        return replace(result, code=c.call("np.outer", *[value.code for value in values], role="outer"))
    return result


def _squared(factor: Node) -> Node | None:
    base, exponent = a.as_power(factor)
    return base if exponent == 2 else None


def _total(emitter: Emitter, factor: Node, summed: Axes) -> Value:
    if base := _squared(factor):
        value = _distances(emitter, base, summed) or distances_by_component(emitter, base, summed)
        value = value or contracted(emitter.value(base), emitter.value(base), summed, ())
        return replace(value, code=value.code.called("squares"))
    value = emitter.value(factor)
    if value.code.template == "{}.diagonal()":
        return Value(c.call("np.trace", value.code.parts[0], role="trace"))
    return reduced("np.sum", value, summed, "total")


def _distances(emitter: Emitter, gap: Node, summed: Axes) -> Value | None:
    """|xₙ - μₖ|² for all n and k, without the array of all the differences."""
    terms = a.terms_of(gap)
    if len(terms) != 2 or len(summed) != 1 or len(gap.free) != 3 or n.BROADCAST in gap.free:
        return None
    if any(len(term.free) != 2 or summed[0] not in term.free for term in terms):
        return None
    sides = [emitter.value(side) for side in (terms[0], a.negate(terms[1]))]
    rows = tuple(index for side in sides for index in side.axes if index not in summed)
    points = [side.arranged((*rows, *summed)).code for side in sides]
    return Value(c.call("distance.cdist", *points, Code('"sqeuclidean"')), rows)


def _matrix_chain(emitter: Emitter, node: Product) -> Value | None:
    """A B C with several sizes: its best order is known only when the sizes are."""
    counts = Counter(index for factor in node.factors for index in factor.free)
    ends: list[Index] = [index for index, count in counts.items() if count == 1 and index not in node.summed]
    plain = all(isinstance(x, n.Argument) and len(x.indices) == len(x.free) == 2 for x in node.factors)
    if not (plain and len(ends) == len(node.free) == 2 and all(counts[index] == 2 for index in node.summed)):
        return None
    is_distinct = len({factor.form for factor in node.factors}) == len(node.factors)
    if len(node.factors) < 3 or not is_distinct or len({index.size for index in counts}) < 2:
        return None
    first = min(ends, key=lambda end: next(place for place, x in enumerate(node.factors) if end in x.free))
    path, rest, links = [first], list(node.factors), []
    while link := next((factor for factor in rest if path[-1] in factor.free), None):
        rest.remove(link)
        path += [index for index in link.free if index is not path[-1]]
        links.append(emitter.value(link).arranged(path[-2:]).code)
    return None if rest else Value(c.call("np.linalg.multi_dot", c.sequence("[]", links)), (first, path[-1]))
