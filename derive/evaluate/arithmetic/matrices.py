"""Matrix operations on every kind of value. A symbolic size that happens to be 1 still gives a matrix."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce

from flint import acb_mat, arb, arb_mat, fmpq, fmpq_mat

from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Imprecise, Inconclusive, Undefined, Vanishing
from derive.evaluate.arithmetic.functions import absolute, divide, maximum, power, sqrt, whole_power
from derive.evaluate.arithmetic.polynomials import Poly
from derive.evaluate.arithmetic.values import (
    MATRICES,
    Q0,
    Q1,
    Dual,
    Layer,
    Value,
    as_integer,
    ball,
    is_zero,
    linearly,
    primal,
    sign_of,
    times,
)

INVERTIBLE, DEFINITE = r"\det(#) \ne 0", r"# \succ 0"
_LARGEST_EXACT_POWER = 64


def dims_of(value: Value) -> tuple[int, ...]:
    """() for a scalar."""
    while isinstance(value, Layer):
        value = value.parts()[0]
    return (value.nrows(), value.ncols()) if isinstance(value, MATRICES) else ()


def zeros(dims: Sequence[int]) -> Value:
    return fmpq_mat(*dims) if dims else Q0


def unit(dims: Sequence[int], place: int) -> Value:
    """Zeros with a single 1, whose place counts along the rows."""
    if not dims:
        return Q1
    result = fmpq_mat(*dims)
    result[divmod(place, dims[1])] = 1
    return result


@lru_cache(maxsize=64)
def identity(size: int) -> Value:
    return fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])


def diagonal(values: Sequence[Value]) -> Value:
    size = len(values)
    return assemble(size, size, [values[i] if i == j else Q0 for i in range(size) for j in range(size)])


def assemble(rows: int, columns: int, values: Sequence[Value]) -> Value:
    """The matrix with these entries, row by row."""
    meter.spend(len(values))
    kinds = set(map(type, values))
    if kinds <= {fmpq, arb}:
        return (arb_mat if arb in kinds else fmpq_mat)(rows, columns, values)
    total = assemble(rows, columns, [Q0 if isinstance(value, Layer) else value for value in values])
    for place, value in enumerate(values):
        if isinstance(value, Layer):
            total = total + value * unit((rows, columns), place)
    return total


def entry(matrix: Value, row: int, column: int) -> Value:
    return linearly(lambda plain: plain[row, column], matrix) if isinstance(matrix, Layer) else matrix[row, column]


def entries(value: Value) -> list[Value]:
    if isinstance(value, MATRICES):
        return value.entries()
    dims = dims_of(value)
    return [entry(value, i, j) for i in range(dims[0]) for j in range(dims[1])] if dims else [value]


def rows_of(value: Value) -> list[list[Value]]:
    flat, columns = entries(value), (dims_of(value) or (1, 1))[1]
    return [flat[start : start + columns] for start in range(0, len(flat), columns)]


def from_rows(rows: Sequence[Sequence[Value]]) -> Value:
    return assemble(len(rows), len(rows[0]), [value for row in rows for value in row])


def transpose(matrix: Value) -> Value:
    return linearly(lambda plain: plain.transpose(), matrix)


def trace(matrix: Value) -> Value:
    return linearly(lambda plain: sum([plain[i, i] for i in range(plain.nrows())]), matrix)


def _det_and_adjugate(matrix: Value) -> tuple[Value, Value]:
    """The Faddeev-LeVerrier recurrence, which needs no pivots."""
    size = dims_of(matrix)[0]
    adjugate = identity(size)
    for step in range(1, size):
        product = matrix * adjugate
        adjugate = times(trace(product) * fmpq(1, step), identity(size)) - product
    return trace(matrix * adjugate) * fmpq(1, size), adjugate


def det(matrix: Value) -> Value:
    meter.spend(dims_of(matrix)[0] ** 2)
    return _det_and_adjugate(matrix)[0] if isinstance(matrix, Layer) else matrix.det()


def inverse(matrix: Value) -> Value:
    meter.spend(2 * dims_of(matrix)[0] ** 2)
    if type(matrix) is Dual:
        value = inverse(matrix.value)
        return Dual(matrix.tag, value, -(value * matrix.tangent * value))
    if type(matrix) is Poly:
        determinant, adjugate = _det_and_adjugate(matrix)
        return divide(adjugate, determinant)
    try:
        return matrix.inv()
    except ZeroDivisionError:
        raise (Undefined(INVERTIBLE) if is_zero(matrix.det()) else Vanishing()) from None


def squared_norm(value: Value) -> Value:
    if not dims_of(value):
        return value * value
    rows, columns = dims_of(value)
    return trace(transpose(value) * value if columns <= rows else value * transpose(value))


def norm(value: Value, order: str) -> Value:
    if order == "2" and dims_of(value):
        return sqrt(squared_norm(value))
    sizes = [absolute(scalar) for scalar in entries(value)]
    return reduce(maximum, sizes) if order == "inf" else sum(sizes, Q0)


def is_symmetric(matrix: Value) -> bool:
    return all(ball(gap).contains(0) for gap in (matrix - matrix.transpose()).entries())


def factor_semidefinite(matrix: Value) -> list[tuple[Value, list[Value]]]:
    """Pairs (d, l) with d > 0 such that the matrix is the sum of d l l^T. It takes no roots, so it stays exact."""
    rows = rows_of(matrix)
    size, pairs = len(rows), []
    meter.spend(size**3)
    for k in range(size):
        pivot, below = rows[k][k], [rows[i][k] for i in range(k + 1, size)]
        pivot_sign = sign_of(pivot)
        if pivot_sign < 0 or (pivot_sign == 0 and any(map(sign_of, below))):
            raise Undefined(DEFINITE)
        if pivot_sign:
            column = [Q0] * k + [Q1] + [divide(value, pivot) for value in below]
            pairs.append((pivot, column))
            for i in range(k + 1, size):
                for j in range(k + 1, i + 1):
                    rows[i][j] = rows[i][j] - column[i] * below[j - k - 1]
    return pairs


def require_definite(matrix: Value) -> None:
    plain = primal(matrix)
    if not is_symmetric(plain) or len(factor_semidefinite(plain)) < plain.nrows():
        raise Undefined(DEFINITE)


def matrix_power(matrix: Value, exponent: Value) -> Value:
    whole = as_integer(exponent)
    if whole is None:
        return _fractional_power(matrix, exponent)
    if whole < 0:
        matrix, whole = inverse(matrix), -whole
    size = dims_of(matrix)[0]
    meter.spend(whole.bit_length() * size**2)
    if whole.bit_length() > 256:
        raise Imprecise
    if whole > _LARGEST_EXACT_POWER:
        matrix = times(arb(1), matrix)
    return whole_power(matrix, whole) if whole else identity(size)


def _fractional_power(matrix: Value, exponent: Value) -> Value:
    plain = primal(matrix)
    if plain is not matrix:
        if as_integer(2 * exponent) is None:
            raise Inconclusive("it differentiates a fractional power of a matrix")
        return matrix_power(_root(matrix), 2 * exponent)
    rows = rows_of(plain)
    if all(is_zero(value) for i, row in enumerate(rows) for value in row[:i] + row[i + 1 :]):
        return diagonal([power(row[i], exponent) for i, row in enumerate(rows)])
    require_definite(plain)
    if isinstance(exponent, Layer):
        raise Inconclusive("it differentiates by the exponent of a matrix")
    meter.spend(40 * len(rows) ** 3)
    if as_integer(2 * exponent) is not None:
        return matrix_power(_definite_root(arb_mat(plain)), 2 * exponent)
    try:
        values, vectors = acb_mat(arb_mat(plain)).eig(right=True)
    except ValueError:
        raise Imprecise from None
    return (vectors * acb_mat(diagonal([value.real ** ball(exponent) for value in values])) * vectors.inv()).real


def _definite_root(matrix: arb_mat) -> arb_mat:
    """Denman-Beavers on midpoints. For definite X, |X - sqrt(A)| <= |X^2 - A| |X^-1| bounds the error."""
    root, inverse_root = matrix.mid(), arb_mat(identity(matrix.nrows()))
    previous = None
    for _ in range(200):
        meter.spend(matrix.nrows() ** 3)
        root, inverse_root = ((root + inverse(inverse_root)) / 2).mid(), ((inverse_root + inverse(root)) / 2).mid()
        residual = squared_norm(root * root - matrix).abs_upper()
        if previous is not None and not 16 * residual < previous and residual < squared_norm(matrix) * 2.0**-80:
            break
        previous = residual
    root = ((root + root.transpose()) / 2).mid()
    require_definite(root)
    error = (squared_norm(root * root - matrix) * squared_norm(inverse(root))).abs_upper().sqrt()
    return arb_mat([[value + arb(0, error) for value in row] for row in root.tolist()])


def _root(matrix: Value) -> Value:
    """The square root. Its derivative X solves S X + X S = dA."""
    if type(matrix) is not Dual:
        return _fractional_power(matrix, fmpq(1, 2))
    root = _root(matrix.value)
    s, size = rows_of(root), dims_of(root)[0]
    meter.spend(size**5)
    pairs = [(i, j) for i in range(size) for j in range(size)]
    system = [[(s[i][k] if j == l else Q0) + (s[l][j] if i == k else Q0) for k, l in pairs] for i, j in pairs]
    solution = inverse(from_rows(system)) * assemble(size * size, 1, entries(matrix.tangent))
    return Dual(matrix.tag, root, assemble(size, size, entries(solution)))
