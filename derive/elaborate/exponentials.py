"""The exponential of a matrix. What holds for each matrix that can be diagonalised holds for all, by continuity."""

from __future__ import annotations

from derive.elaborate.elaborator import Elaborator
from derive.terms import (
    ONE,
    Call,
    Diag,
    Div,
    Entry,
    Mul,
    Relation,
    Stack,
    Term,
    Var,
    apply,
    fresh,
    index,
    inverse,
    mul,
    substitute,
)
from derive.terms.shapes import require_square

_EXP = r"\exp(#)"


def of_matrix(elaborate: Elaborator, exponent: Term) -> Term:
    """It stays an unknown function, unless `diagonalised` can write it out."""
    require_square(exponent, "an exponential")
    elaborate.record.guessed.add(_EXP)
    elaborate.record.tentative |= _matrix_in(exponent) is None
    return Call(_EXP, (exponent,), exponent.shape)


def diagonalised(relation: Relation) -> Relation:
    """If all its exponents are multiples of one matrix A, with A = V D V⁻¹."""
    if Call not in relation.kinds:
        return relation
    matrices = {
        _matrix_in(part.arguments[0]) for part in relation.walk() if isinstance(part, Call) and part.name == _EXP
    }
    if len(matrices) != 1 or (matrix := matrices.pop()) is None:
        return relation
    vectors = Var(rf"\operatorname{{eigenvectors}}({matrix.name})", matrix.dims, traits=("invertible",))
    values = Var(rf"\operatorname{{eigenvalues}}({matrix.name})", (matrix.dims[0], ONE))

    def written_out(term: Term) -> Term:
        if isinstance(term, Call) and term.name == _EXP:
            place = fresh(index("i"), term.free)
            scaled = _with_scalar(term.arguments[0], Entry(values, (place,)))
            return mul(vectors, Diag(Stack(place, apply("exp", scaled), matrix.dims[0])), inverse(vectors))
        return term.map(written_out)

    whole = {matrix: mul(vectors, Diag(values), inverse(vectors))}
    return Relation(relation.op, *(substitute(written_out(side), whole) for side in relation.children))


def _matrix_in(exponent: Term) -> Var | None:
    """The plain matrix of which it is a multiple."""
    shaped = [part for part in exponent.children if part.shape]
    if isinstance(exponent, Mul | Div) and len(shaped) == 1:
        return _matrix_in(shaped[0])
    return exponent if isinstance(exponent, Var) and not exponent.traits and not exponent.law else None


def _with_scalar(exponent: Term, value: Term) -> Term:
    return (
        value
        if isinstance(exponent, Var)
        else exponent.map(lambda part: _with_scalar(part, value) if part.shape else part)
    )
