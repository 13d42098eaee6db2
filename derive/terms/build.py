"""Short ways to build terms. They flatten and drop neutral elements, and do no other algebra."""

from __future__ import annotations

from fractions import Fraction

from derive.terms.algebra import Add, Apply, Div, Filled, Mul, Pow, Transpose
from derive.terms.atoms import INFINITY, INTEGERS, MINUS_ONE, NATURALS, ONE, ZERO, Num, Var
from derive.terms.base import Shape, Term
from derive.terms.shapes import same_size


def number(value: int | str | Fraction) -> Num:
    return Num(Fraction(value))


def size(name: str) -> Var:
    return Var(name, domain=NATURALS)


def index(name: str) -> Var:
    return Var(name, domain=INTEGERS)


def zeros(shape: Shape) -> Term:
    return Filled(ZERO, shape) if shape else ZERO


def add(*terms: Term) -> Term:
    flat = [part for term in terms for part in (term.terms if isinstance(term, Add) else (term,))]
    return Add(tuple(flat)) if len(flat) > 1 else flat[0] if flat else ZERO


def mul(*factors: Term) -> Term:
    """The product. A run such as x^T y, that makes a scalar among other matrices, becomes one factor."""
    flat: list[Term] = []
    for factor in factors:
        opens = isinstance(factor, Mul) and (factor.shape or not any(part.shape for part in factor.factors))
        flat.extend(factor.children if opens else (factor,))
    kept = _group_scalars([factor for factor in flat if factor != ONE])
    return Mul(tuple(kept)) if len(kept) > 1 else kept[0] if kept else ONE


def _group_scalars(factors: list[Term]) -> list[Term]:
    places = [place for place, factor in enumerate(factors) if factor.shape]
    shapes = [factors[place].shape for place in places]
    if all(same_size(left[1], right[0]) for left, right in zip(shapes, shapes[1:], strict=False)):
        return factors
    start = None
    for position, shape in enumerate(shapes):
        if shape[0] == ONE:
            start = position
        elif shape[1] == ONE and start is not None and (start, position) != (0, len(shapes) - 1):
            first, last = places[start], places[position] + 1
            return _group_scalars([*factors[:first], Mul(tuple(factors[first:last])), *factors[last:]])
    return factors


def neg(term: Term) -> Term:
    if isinstance(term, Num):
        return Num(-term.value)
    if isinstance(term, Mul) and isinstance(term.factors[0], Num):
        return mul(Num(-term.factors[0].value), *term.factors[1:])
    return mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def div(numerator: Term, denominator: Term) -> Term:
    if isinstance(numerator, Num) and isinstance(denominator, Num) and denominator.value:
        return Num(numerator.value / denominator.value)
    return numerator if denominator == ONE else Div(numerator, denominator)


def power(base: Term, exponent: Term | int) -> Term:
    exponent = number(exponent) if isinstance(exponent, int) else exponent
    return base if exponent == ONE else Pow(base, exponent)


def inverse(term: Term) -> Term:
    return Pow(term, MINUS_ONE)


def transpose(term: Term) -> Term:
    return Transpose(term) if term.shape else term


def apply(function: str, *arguments: Term) -> Term:
    return Apply(function, arguments)


MINUS_INFINITY = neg(INFINITY)
