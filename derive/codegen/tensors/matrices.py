"""Inverses, powers, determinants, norms and blocks in index notation. A diagonal matrix is never built for them."""

from __future__ import annotations

from collections.abc import Sequence

from derive.codegen.errors import Unsupported
from derive.codegen.tensors import algebra as a
from derive.codegen.tensors.nodes import HALF, MINUS_ONE, TWO, ZERO, Array, Function, Index, Node, Number, Operator
from derive.codegen.tensors.signs import is_integer

LONGEST_CHAIN = 3  # up to here a power is a product, so that A² x is A (A x)


def power(matrix: Array, exponent: Node, row: Index, column: Index) -> Node:
    if (diagonal := _diagonal(matrix)) is not None:
        return a.multiply(a.power(a.entry(diagonal, row), exponent), a.delta(row, column))
    if exponent == MINUS_ONE:
        return a.operation(Operator.INVERSE, matrix, indices=[row, column])
    if isinstance(exponent, Number) and is_integer(exponent) and abs(exponent.value) <= LONGEST_CHAIN:
        if exponent == ZERO:
            return a.delta(row, column)
        inner = [Index(row.size) for _ in range(abs(int(exponent.value)) - 1)]
        links = list(zip([row, *inner], [*inner, column], strict=True))
        factors = [a.entry(matrix, *link) if exponent.value > 0 else power(matrix, MINUS_ONE, *link) for link in links]
        return a.multiply(*factors, summed=inner)
    if not (is_integer(exponent) or matrix.definite):
        raise Unsupported("a matrix has a fractional power only if it is declared positive definite")
    if exponent.free:
        raise Unsupported("there is no code for a matrix power that changes from term to term")
    return a.operation(Operator.MATRIX_POWER, matrix, exponent, indices=[row, column])


def determinant(matrix: Array) -> Node:
    if (diagonal := _diagonal(matrix)) is not None:
        return a.operation(Operator.PRODUCT, diagonal)
    return a.operation(Operator.DET, matrix)


def _diagonal(matrix: Array) -> Array | None:
    row, column = matrix.axes
    if all(a.delta(row, column) in a.as_product(term).factors for term in a.terms_of(a.opened(matrix.body))):
        return Array((row,), a.entry(matrix, row, row))
    return None


def norm(array: Array, order: str) -> Node:
    sizes = a.call(Function.ABS, array.body)
    if not array.axes:
        return sizes
    if order == "2":
        return a.power(a.multiply(a.power(array.body, TWO), summed=array.axes), HALF)
    if order == "1":
        return a.multiply(sizes, summed=array.axes)
    return a.operation(Operator.MAX, Array(array.axes, sizes))


def concatenate(pieces: Sequence[Array], index: Index | None) -> Node:
    """Pieces with one axis each, or with none for a single entry."""
    if len(pieces) == 1:
        return a.entry(pieces[0], *([index] if index else []))
    assert index is not None
    return a.operation(Operator.CONCATENATE, *pieces, indices=[index])
