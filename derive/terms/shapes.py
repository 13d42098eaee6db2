"""Comparing sizes and shapes."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from derive.terms.atoms import ONE, Named, Num, Var
from derive.terms.base import Shape, ShapeError, Term


def matrix_shape(rows: Term, columns: Term) -> Shape:
    return () if rows == ONE and columns == ONE else (rows, columns)


def rows_and_columns(term: Term) -> Shape:
    return term.shape or (ONE, ONE)


def is_vector(term: Term) -> bool:
    return ONE in term.shape


def length(vector: Term) -> Term:
    rows, columns = rows_and_columns(vector)
    return rows if columns == ONE else columns


def size_parts(size: Term) -> dict[Term, Fraction]:
    """A size as a linear combination, so that m + n and n + m compare equal."""
    from derive.terms.algebra import Add, Mul

    match size:
        case Num(value):
            return {ONE: value} if value else {}
        case Named(_, value):
            return size_parts(value)
        case Mul((Num(factor), rest)):
            return {part: factor * count for part, count in size_parts(rest).items()}
        case Add(terms):
            total: Counter[Term] = Counter()
            for term in terms:
                total.update(size_parts(term))
            return {part: Fraction(count) for part, count in total.items() if count}
    return {size: Fraction(1)}


def same_size(a: Term, b: Term) -> bool:
    if a is b or (type(a) in (Var, Num) and type(b) in (Var, Num)):
        return a is b
    return size_parts(a) == size_parts(b)


def same_shape(a: Shape, b: Shape) -> bool:
    return len(a) == len(b) and all(map(same_size, a, b))


def describe(shape: Shape) -> str:
    if not shape:
        return "a scalar"
    rows, columns = (_size_text(size) for size in shape)
    return f"a vector of length {rows}" if shape[1] == ONE else f"a {rows} × {columns} matrix"


def _size_text(size: Term) -> str:
    from derive.terms.printing import to_latex

    return size.name if isinstance(size, Var) else to_latex(size)


def require_same(a: Shape, b: Shape, action: str) -> None:
    if a != b:
        for one, other in zip(a or (ONE, ONE), b or (ONE, ONE), strict=True):
            if not same_size(one, other):
                raise ShapeError(f"cannot {action} {describe(a)} and {describe(b)}", (one, other))


def require_scalar(term: Term, role: str) -> None:
    if term.shape:
        raise ShapeError(f"{role} must be a scalar, not {describe(term.shape)}", (length(term), ONE))


def require_square(term: Term, role: str) -> None:
    if term.shape and not same_size(*term.shape):
        raise ShapeError(f"{role} needs a square matrix, not {describe(term.shape)}", (term.shape[0], term.shape[1]))
