"""Products with an inverse, rewritten so that it is never formed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, TypeGuard

from derive.codegen.tensors import algebra as a
from derive.codegen.tensors.nodes import (
    Argument,
    Array,
    Call,
    Function,
    Index,
    Node,
    Operation,
    Operator,
    Position,
    Product,
)


def is_inverse(node: Node) -> TypeGuard[Operation]:
    return isinstance(node, Operation) and node.operator is Operator.INVERSE


def solve(inverse: Node, other: Node, summed: tuple[Index, ...]) -> Node | None:
    """A⁻¹ b, or bᵀ A⁻¹."""
    if not is_inverse(inverse):
        return None
    (row, column), matrix = inverse.indices, inverse.array
    if row is column or not {row, column} & set(summed) or {row, column} & set(matrix.free):
        return None
    if column not in summed:
        row, column = column, row
        matrix = matrix if matrix.definite else Array(matrix.axes[::-1], matrix.body)
    solution = Operation(Operator.SOLVE, (matrix, Array((column,), other)), (row,))
    return a.assembled(Fraction(1), [solution], [index for index in summed if index is not column])


def with_ones(product: Product) -> Product:
    """A⁻¹ 1 is a sum over the columns of A⁻¹ in index notation. A solve needs its vector of ones back."""
    uses = Counter(index for factor in product.factors for index in factor.free)
    inverses = [inverse for inverse in filter(is_inverse, product.factors) if len(set(inverse.indices)) == 2]
    lone = [index for inverse in inverses for index in inverse.indices if index in product.summed and uses[index] == 1]
    return replace(product, factors=(*product.factors, *[Call(Function.ONES, (Position(index),)) for index in lone]))


def diagonal_of_inverse(matrix: Array, index: Index) -> Node:
    """Of a definite matrix: the squared lengths of the columns of L⁻¹."""
    inner, axis = Index(index.size), Index(index.size)
    half = Operation(Operator.WHITEN, (matrix, Array((inner,), a.delta(inner, index))), (axis,))
    return a.multiply(half, half, summed=[axis])


class Whitened(NamedTuple):
    node: Node
    is_direct: bool  # nothing had to be multiplied first, so no other order can be much better


def quadratic_form(product: Product) -> Whitened | None:
    """bᵀ A⁻¹ b as |L⁻¹ b|², and tr(A⁻¹ B) as |L⁻¹ chol(B)|²: half the work, and never negative."""
    for inverse in filter(is_inverse, product.factors):
        row, column = inverse.indices
        if not inverse.array.definite or row is column or not {row, column} <= set(product.summed):
            continue
        others = [factor for factor in product.factors if factor is not inverse]
        summed = [index for index in product.summed if index not in (row, column)]
        lefts, rights = ([factor for factor in others if index in factor.free] for index in (row, column))
        match lefts, rights:
            case [Argument(parameter) as left], [right] if left is right and parameter.definite:
                inner, matrix = Index(row.size), Array((row, column), left, definite=True)
                halves = [Operation(Operator.CHOLESKY, (matrix,), (index, inner)) for index in (row, column)]
                rest = [factor for factor in others if factor is not left]
                return Whitened(_joined(inverse, halves, rest, [*summed, inner]), True)
            case [left], [right] if _mirror(left, right) and not (set(left.free) ^ set(right.free)) & set(summed):
                rest = [factor for factor in others if factor not in (left, right)]
                return Whitened(_joined(inverse, [left, right], rest, summed), True)
        sides = [_attached(index, others, summed) for index in (row, column)]
        if all(sides) and not set(sides[0]) & set(sides[1]) and not set(summed) & set(inverse.free):
            inside = [[index for index in summed if any(index in x.free for x in side)] for side in sides]
            wholes = [a.assembled(Fraction(1), side, indices) for side, indices in zip(sides, inside, strict=True)]
            if _mirror(wholes[0], wholes[1]):
                rest = [factor for factor in others if factor not in sides[0] + sides[1]]
                outside = [index for index in summed if index not in inside[0] + inside[1]]
                return Whitened(_joined(inverse, wholes, rest, outside), False)
    return None


def _mirror(left: Node, right: Node) -> bool:
    return left is not right and left.form == right.form


def _attached(index: Index, factors: Sequence[Node], summed: Sequence[Index]) -> list[Node]:
    """The factors that hang on the index, directly or through summed ones."""
    reached, found = {index}, list[Node]()
    while more := [factor for factor in factors if factor not in found and reached & set(factor.free)]:
        found += more
        reached |= {other for factor in more for other in factor.free if other in summed}
    return [factor for factor in factors if factor in found]


def _joined(inverse: Operation, halves: Sequence[Node], rest: Sequence[Node], summed: Sequence[Index]) -> Node:
    axis = Index(inverse.indices[0].size)
    sides = [Array((index,), half) for index, half in zip(inverse.indices, halves, strict=True)]
    whitened = [Operation(Operator.WHITEN, (inverse.array, side), (axis,)) for side in sides]
    return a.multiply(*rest, *whitened, summed=[*summed, axis])
