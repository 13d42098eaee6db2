"""Savings, such as one logistic function for two. They come last, since they hide what the chain rule needs."""

from __future__ import annotations

from itertools import permutations

from derive.codegen.tensors import algebra as a
from derive.codegen.tensors.nodes import (
    ONE,
    ZERO,
    Array,
    Call,
    Function,
    Node,
    Number,
    Operation,
    Operator,
    Product,
    Sum,
)
from derive.codegen.tensors.solves import diagonal_of_inverse


def shortened(node: Node) -> Node:
    known: dict[Node, Node] = {}

    def visit(part: Node) -> Node:
        if part not in known:
            known[part] = _shortened(a.rebuilt(part, visit))
        return known[part]

    return visit(node)


def _shortened(node: Node) -> Node:
    match node:
        case Product():
            return _variance(node)
        case Sum():
            return _two_classes(node)
        case Operation(Operator.INVERSE, (Array(definite=True) as matrix,), (row, column)) if row is column:
            return diagonal_of_inverse(matrix, row)
    return node


def _logistic_argument(node: Node) -> Node | None:
    match node:
        case Call(Function.EXPIT, (x,)) | Call(Function.LOGADDEXP, (Number(0), x)):
            return x
    return None


def _are_opposite(one: Node, other: Node) -> bool:
    x, y = _logistic_argument(one), _logistic_argument(other)
    return (
        x is not None and y is not None and a.opened(a.add(x, y)) == ZERO and len(one.children) == len(other.children)
    )


def _variance(node: Product) -> Node:
    """σ(z) σ(-z) as p (1 - p), for the smaller p of the two, so that nothing cancels."""
    for one, other in permutations(node.factors, 2):
        if isinstance(one, Call) and one.function is Function.EXPIT and _are_opposite(one, other):
            z = max(one.arguments[0], other.children[0], key=lambda x: a.as_product(x).coefficient)
            p = a.call(Function.EXPIT, a.negate(a.call(Function.ABS, z)))
            rest = [factor for factor in node.factors if factor not in (one, other)]
            return a.multiply(Number(node.coefficient), p, a.subtract(ONE, p), *rest, summed=node.summed)
    return node


def _two_classes(node: Sum) -> Node:
    """y σ(-z) - (1 - y) σ(z) as y - σ(z), and the logistic loss likewise, where the weights add up to a number."""
    weighted = [(term, *found) for term in node.terms if (found := _weighted_logistic(term))]
    for (first, weight, one), (second, other_weight, other) in permutations(weighted, 2):
        if _are_opposite(one, other) and isinstance(other, Call):
            is_expit = other.function is Function.EXPIT
            # σ(-z) = 1 - σ(z), and softplus(-z) = softplus(z) - z.
            total = a.subtract(other_weight, weight) if is_expit else a.opened(a.add(other_weight, weight))
            left = weight if is_expit else a.negate(a.multiply(weight, other.arguments[1]))
            if isinstance(total, Number) and weight.free and not isinstance(a.without_coefficient(weight)[1], Sum):
                rest = [term for term in node.terms if term not in (first, second)]
                return a.add(left, a.multiply(total, other), *rest)
    return node


def _weighted_logistic(term: Node) -> tuple[Node, Node] | None:
    whole = a.as_product(term)
    found = [factor for factor in whole.factors if _logistic_argument(factor)]
    if whole.summed or len(found) != 1:
        return None
    return a.assembled(whole.coefficient, [factor for factor in whole.factors if factor is not found[0]]), found[0]
