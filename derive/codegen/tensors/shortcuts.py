"""Savings, such as one logistic function for two. They come last, since they hide what the chain rule needs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from derive.codegen.tensors import algebra as a
from derive.codegen.tensors.nodes import (
    ONE,
    ZERO,
    Argument,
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
from derive.codegen.tensors.solves import diagonal_of_inverse, is_inverse, with_ones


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
            return _variance(with_ones(node))
        case Sum():
            return _completed_square(node) or _two_classes(node)
        case Operation(Operator.INVERSE, (Array(definite=True) as matrix,), (row, column)) if row is column:
            return diagonal_of_inverse(matrix, row)
    return node


def _completed_square(node: Sum) -> Node | None:
    """aᵀMa - 2 aᵀMb + bᵀMb, as the prover leaves it, cancels where a is near b. (a - b)ᵀ M (a - b) does not."""
    squares = [(term, ends) for term in node.terms if isinstance(term, Product) and (ends := _equal_ends(term))]
    for (square, ends), (other, other_ends) in permutations(squares, 2):
        own = list(ends)
        others = [a.argument(other_ends[0].parameter, end.indices) for end in ends]
        if _with_ends(square, ends, others) != other:
            continue
        crossed = [_with_ends(square, ends, pair) for pair in ([own[0], others[1]], [others[0], own[1]])]
        middle = [factor for factor in square.factors if factor not in ends]
        is_symmetric = len(middle) == 1 and is_inverse(middle[0]) and middle[0].array.definite
        rest = a.add(*[term for term in node.terms if term not in (square, other)])
        for cross in [a.add(*crossed), *[a.add(one, one) for one in crossed if is_symmetric]]:
            if all(a.negate(term) in a.terms_of(rest) for term in a.terms_of(cross)):
                return a.add(rest, cross, _with_ends(square, ends, list(map(a.subtract, own, others))))
    return None


def _equal_ends(term: Product) -> list[Argument]:
    vectors = [factor for factor in term.factors if isinstance(factor, Argument) and len(factor.indices) == 1]
    return vectors if len(vectors) == 2 and vectors[0].parameter == vectors[1].parameter else []


def _with_ends(term: Product, old: Sequence[Node], new: Sequence[Node]) -> Node:
    factors = [new[old.index(factor)] if factor in old else factor for factor in term.factors]
    return a.multiply(Number(term.coefficient), *factors, summed=term.summed)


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
