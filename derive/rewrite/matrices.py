"""Rewrites of matrix expressions. None is trusted: the checker judges each step that they make."""

from __future__ import annotations

from fractions import Fraction

from derive import terms as t
from derive.rewrite.arranging import Monomial, bulk, everywhere, neat, summands, transposed


def _reversed(term: t.Term) -> t.Term:
    match term:
        case t.Transpose(t.Mul() as matrix):
            parts = Monomial.of(matrix)
            return t.mul(parts.scalar(), *[_reversed(t.Transpose(factor)) for factor in reversed(parts.matrices)])
        case t.Transpose(t.Sum(variable, body, low, high)):
            return t.Sum(variable, t.Transpose(body), low, high)
        case t.Transpose(matrix):
            return transposed(matrix)
        case t.Pow(t.Mul() as matrix, t.MINUS_ONE) if matrix.shape and all(map(_is_square, matrix.factors)):
            parts = Monomial.of(matrix)
            return t.Div(t.mul(*map(_inverse, reversed(parts.matrices))), parts.scalar())
    return term


def _is_square(matrix: t.Term) -> bool:
    return not matrix.shape or t.same_size(*matrix.shape)


def _is_orthogonal(matrix: t.Term) -> bool:
    plain = matrix.matrix if isinstance(matrix, t.Transpose) else matrix
    return isinstance(plain, t.Var) and plain.has("orthogonal")


def _inverse(matrix: t.Term) -> t.Term:
    return transposed(matrix) if _is_orthogonal(matrix) else t.inverse(matrix)


# The transpose or inverse of a product, as the product of those in reverse order.
products_reversed = everywhere(_reversed)


def _as_power(matrix: t.Term) -> tuple[t.Term, Fraction]:
    match matrix:
        case t.Pow(base, t.Num(exponent)):
            return base, exponent
        case t.Transpose(base) if _is_orthogonal(base):
            return base, Fraction(-1)
    return matrix, Fraction(1)


def _merged(left: t.Term, right: t.Term) -> list[t.Term] | None:
    if isinstance(right, t.Var) and right.has("unit") and left == t.Transpose(right):
        return []
    (base, first), (other, second) = _as_power(left), _as_power(right)
    if base != other:
        return None
    return [t.power(base, t.Num(first + second))] if first + second else []


def _cancelled(term: t.Term) -> t.Term:
    if not isinstance(term, t.Mul):
        return term
    kept: list[t.Term] = []
    factors = [factor for factor in term.factors if factor.shape]
    while factors:
        factor = factors.pop(0)
        run = list(factor.base.children) if isinstance(factor, t.Pow) and isinstance(factor.base, t.Mul) else []
        if run and factor == t.inverse(t.Mul(tuple(run))) and run in (kept[-len(run) :], factors[: len(run)]):
            kept, factors = (kept[: -len(run)], factors) if kept[-len(run) :] == run else (kept, factors[len(run) :])
            continue
        merged = _merged(kept[-1], factor) if kept else None
        if merged is None:
            kept.append(factor)
        else:
            kept.pop()
            factors[:0] = merged
    rest = kept or ([t.Identity(term.shape[0])] if term.shape else [])
    return t.mul(*[factor for factor in term.factors if not factor.shape], *rest)


def cancelled(term: t.Term) -> t.Term:
    """Neighbouring powers of one matrix multiplied, so that it cancels its inverse."""
    return everywhere(_cancelled)(neat(term))


def _factored(term: t.Term) -> t.Term:
    if not (isinstance(term, t.Add) and term.shape):
        return term
    parts = [Monomial.of(part) for part in summands(neat(term))]
    ends: tuple[list[t.Term], list[t.Term]] = ([], [])
    for end, taken in zip((0, -1), ends, strict=True):
        while all(part.matrices for part in parts) and len({part.matrices[end] for part in parts}) == 1:
            taken.append(parts[0].matrices[end])
            for part in parts:
                part.matrices.pop(end)
    size = ends[0][-1].shape[1] if ends[0] else ends[1][-1].shape[0] if ends[1] else t.ONE
    filler = [t.Identity(size)] if any(part.matrices for part in parts) else []
    inside = t.Add(tuple(t.mul(part.scalar(), *(part.matrices or filler)) for part in parts))
    return t.mul(*ends[0], inside, *reversed(ends[1]))


# The first and last factors that the terms of a sum of matrices share, taken outside it.
common_factors_out = everywhere(_factored)


def _cycled(term: t.Term) -> t.Term:
    if isinstance(term, t.Trace) and isinstance(term.matrix, t.Mul):
        first, *rest = term.matrix.factors
        return t.Trace(t.mul(*rest, first))
    return term


def _cancelled_in_trace(term: t.Term) -> t.Term:
    if not (isinstance(term, t.Trace) and isinstance(term.matrix, t.Mul)):
        return term
    run = term.matrix.factors
    turns = [t.Trace(cancelled(t.mul(*run[cut:], *run[:cut]))) for cut in range(len(run))]
    return min(turns, key=bulk)


def _of_factors(term: t.Term) -> t.Term:
    if isinstance(term, t.Det) and isinstance(term.matrix, t.Mul):
        return t.mul(*[t.Det(f.matrix if isinstance(f, t.Transpose) else f) for f in term.matrix.factors])
    return term


def by_first_row(term: t.Term) -> t.Term:
    if not (isinstance(term, t.Det) and isinstance(term.matrix, t.Block)):
        return term
    first, *rest = term.matrix.rows
    parts = []
    for column, entry in enumerate(first):
        rows = tuple(row[:column] + row[column + 1 :] for row in rest)
        minor = rows[0][0] if len(rows) == 1 else t.Det(t.Block(rows))
        parts.append(t.mul(t.number((-1) ** column), entry, minor))
    return t.add(*parts)


def _entry(matrix: t.Term, row: t.Term, column: t.Term, taken: frozenset[t.Var]) -> t.Term:
    match matrix:
        case t.Add(parts):
            return t.add(*[_entry(part, row, column, taken) for part in parts])
        case t.Transpose(inner):
            return _entry(inner, column, row, taken)
        case t.Sum(variable, body, low, high):
            return t.Sum(variable, _entry(body, row, column, taken | {variable}), low, high)
        case t.Filled(value):
            return value
        case t.Mul() | t.Div():
            parts_ = Monomial.of(matrix)
            first, *rest = parts_.matrices
            if not rest:
                return t.mul(parts_.scalar(), _entry(first, row, column, taken))
            size = first.shape[1]
            inner = t.ONE if size == t.ONE else index_over(size, taken)
            taken |= inner.free
            body = t.mul(_entry(first, row, inner, taken), _entry(t.mul(*rest), inner, column, taken))
            return t.mul(parts_.scalar(), t.Sum(inner, body, t.ONE, size) if isinstance(inner, t.Var) else body)
    return t.Entry(matrix, tuple(i for i, size in zip((row, column), matrix.shape, strict=True) if size != t.ONE))


def index_over(size: t.Term, taken: frozenset[t.Var]) -> t.Var:
    """An index for a range of this size: m for M, where that letter is free."""
    letter = size.name.lower() if isinstance(size, t.Var) and size.name.isupper() and len(size.name) == 1 else "i"
    return t.fresh(t.index(letter), taken)


def _by_entries(term: t.Term) -> t.Term:
    match term:
        case t.Entry(matrix, (place,)):
            row, column = (place, t.ONE) if matrix.shape[1] == t.ONE else (t.ONE, place)
            return _entry(matrix, row, column, term.free)
        case t.Entry(matrix, (row, column)):
            return _entry(matrix, row, column, term.free)
    return term


def _from_diagonal(term: t.Term) -> t.Term:
    match term:
        case t.Det(t.Diag(t.Stack(variable, body, size))):
            return t.Product(variable, body, t.ONE, size)
        case t.Trace(t.Diag(t.Stack(variable, body, size))):
            return t.Sum(variable, body, t.ONE, size)
        case t.Mul((*scalars, t.Transpose(left), t.Pow(t.Diag(t.Stack(variable, body, size)), power), right)):
            ends = [_entry(end, variable, t.ONE, term.free) for end in (left, right)]
            return t.mul(*scalars, t.Sum(variable, t.mul(*ends, t.Pow(body, power)), t.ONE, size))
    return term


def _paired(term: t.Term) -> t.Term:
    if isinstance(term, t.Mul) and not term.shape and all(factor.shape for factor in term.factors):
        half = term.factors[: len(term.factors) // 2]
        if term.factors == (*half, *map(transposed, reversed(half))) and half[-1].shape[1] == t.ONE:
            return t.power(t.Mul(half), 2)
    return term


# A product such as aᵀb bᵀa, as the square of a number.
squares_paired = everywhere(_paired)
trace_cycled = everywhere(_cycled)
cancelled_in_traces = everywhere(_cancelled_in_trace)
determinants_of_factors = everywhere(_of_factors)
entries_written = everywhere(_by_entries)
# The determinant, trace or quadratic form of a diagonal matrix, from its diagonal.
diagonals_read = everywhere(_from_diagonal)


def _norm_written(term: t.Term) -> t.Term:
    match term:
        case t.Pow(t.Norm(operand, "2"), t.Num(2)) if operand.shape:
            product = t.Mul((t.Transpose(operand), operand))
            return t.Trace(product) if product.shape else product
    return term


def _root_written(term: t.Term) -> t.Term:
    is_length = isinstance(term, t.Norm) and term.order == "2" and term.operand.shape
    return t.apply("sqrt", _norm_written(t.power(term, 2))) if is_length else term


def norms_written(term: t.Term) -> t.Term:
    return everywhere(_root_written)(everywhere(_norm_written)(term))


def common_denominator_out(term: t.Term) -> t.Term:
    parts = [Monomial.of(part) for part in summands(term)]
    shared = {base: e for base, e in parts[0].powers.items() if e < 0 and all(p.powers.get(base) == e for p in parts)}
    if not shared or len(parts) < 2:
        return term
    rest = [Monomial(p.coefficient, {b: e for b, e in p.powers.items() if b not in shared}, p.matrices) for p in parts]
    return t.mul(Monomial(powers=shared).term(), t.add(*[part.term() for part in rest]))
