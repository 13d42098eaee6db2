"""Signs that are plain from the way a term is written, and that multiplying out would hide."""

from __future__ import annotations

from functools import reduce

from derive import terms as t
from derive.prove.convert.converter import Converter
from derive.prove.normal import definite, facts, indices, signs
from derive.prove.normal.form import infinite_side
from derive.prove.scope import Stuck


def record(term: t.Term, converter: Converter) -> None:
    """Keep the evident signs of the term's outer parts as facts."""
    for part in term.children:
        if isinstance(term, t.Add | t.Mul | t.Div | t.Pow | t.Apply | t.Named) and not part.shape and part.children:
            record(part, converter)
            regular = isinstance(part, t.Det) and part.matrix.shape and signs.nonzero(converter.scalar(part))
            if regular and not sign(part.children[0], converter) & signs.NEGATIVE:
                converter.need_definite(converter.grid(part.children[0]))
            if (mask := sign(part, converter)) != signs.ANY:
                facts.suppose(converter.scalar(part), mask)


def sign(term: t.Term, converter: Converter) -> int:
    """For a matrix M, the signs of xᵀMx with x other than 0."""
    try:
        mask = _by_form(term, converter)
        if mask in (signs.POSITIVE, signs.NEGATIVE) or isinstance(term, t.Binder | t.Expect | t.Covariance):
            return mask
        grid = converter.grid(term)
        return (mask & definite.of_matrix(grid.whole) or mask) if len(grid.cells()) == 1 else mask
    except Stuck:
        return signs.ANY


def _one_sided(mask: int) -> int:
    return signs.ANY if mask & signs.NONZERO == signs.NONZERO else mask


def _by_form(term: t.Term, converter: Converter) -> int:
    match term:
        case t.Named(_, inner) | t.Transpose(inner) | t.Trace(inner) | t.Expect(inner):
            return _one_sided(sign(inner, converter))
        case t.Add(terms):
            return reduce(signs.plus, [sign(part, converter) for part in terms])
        case t.Mul(factors):
            masks = [sign(factor, converter) for factor in factors if not factor.shape]
            chain = [factor for factor in factors if factor.shape]
            return reduce(signs.times, masks, _of_product(chain, converter) if chain else signs.POSITIVE)
        case t.Div(numerator, denominator):
            return signs.times(sign(numerator, converter), sign(denominator, converter) & signs.NONZERO) or signs.ANY
        case t.Pow(base, t.Num(value)) if not base.shape and value.denominator <= 2 and value:
            return signs.raised(sign(base, converter), int(value) if value.denominator == 1 else 2)
        case t.Pow(base, t.MINUS_ONE):
            return _one_sided(sign(base, converter)) & signs.NONZERO or signs.ANY
        case t.Norm() | t.Apply("abs" | "sqrt"):
            return signs.NONNEGATIVE
        case t.Covariance(left, right) if left == right:
            return signs.NONNEGATIVE
        case t.Det(matrix) if not (mask := sign(matrix, converter)) & signs.NEGATIVE:
            return mask | signs.POSITIVE
        case t.Sum(variable, body, low, high) | t.Integral(variable, body, low, high) if not variable.dims:
            first, last = converter.end(low), converter.end(high)
            ends = [None if infinite_side(end) else end for end in (first, last)]
            if isinstance(term, t.Sum):
                bound = indices.fresh_index(*ends)
                filled = None in ends or signs.nonnegative(last - first)
            elif infinite_side(first) < infinite_side(last) or (None not in ends and signs.nonnegative(last - first)):
                bound, filled = indices.fresh_real(*ends), False
            else:
                return signs.ANY
            return _one_sided(sign(body, converter.under(variable, bound.poly, sure=False))) | (
                0 if filled else signs.NIL
            )
    return signs.ANY


def _of_product(chain: list[t.Term], converter: Converter) -> int:
    """Bᵀ M B has the signs of M, or is zero."""
    if len(chain) == 1:
        return sign(chain[0], converter)
    if (
        any(converter.grid(chain[0]).transposed().plus(converter.grid(chain[-1]), -1).cells())
        if _mirrored(chain)
        else True
    ):
        return signs.ANY
    return (_one_sided(_of_product(chain[1:-1], converter)) if len(chain) > 2 else signs.POSITIVE) | signs.NIL


def _mirrored(chain: list[t.Term]) -> bool:
    return t.same_shape(chain[0].shape[::-1], chain[-1].shape)
