"""Arranging terms as a person would write them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from derive import terms as t
from derive.prove.normal.form import Atom, Poly, Rational, descendants, rational_power


class Summand(NamedTuple):
    scale: t.Term
    factors: list[t.Term]


def leaves(p: Poly) -> list[Atom]:
    return [atom for atom in descendants(p) if atom.kind in ("symbol", "matrix")]


def is_tall(atom: Atom) -> bool:
    return atom.kind in ("sum", "log", "exp")


def length(term: t.Term) -> int:
    """How much there is to read."""
    return 1 + sum(map(length, term.children)) if term != t.MINUS_ONE else 0


def shortest(versions: Sequence[t.Term]) -> t.Term:
    return min(versions, key=length) if len(versions) > 1 else versions[0]


def is_negated(term: t.Term) -> bool:
    first = term.factors[0] if isinstance(term, t.Mul) else term
    return isinstance(first, t.Num) and first.value < 0


def added(parts: Sequence[t.Term]) -> t.Term:
    """A sum with its constant last, unless it would then open with a minus sign."""
    flat = [piece for part in parts for piece in (part.terms if isinstance(part, t.Add) else (part,))]
    flat.sort(key=lambda part: isinstance(part, t.Num))
    first = next((place for place, part in enumerate(flat) if not is_negated(part)), 0)
    return t.add(flat[first], *flat[:first], *flat[first + 1 :])


def absorb_primes(coefficient: Rational, exponents: dict[Poly, Poly]) -> Rational:
    """Move powers of a prime between the coefficient and its root, so that √2/(2√π) becomes 1/√(2π)."""
    for base, raised in exponents.items():
        if type(prime := base.number) is int and prime > 1:
            for shift in (-1, 1, -2, 2):
                partner = any(other != base and own == raised + shift for other, own in exponents.items())
                lone = shift == -1 and raised.number is not None and coefficient.denominator % prime == 0
                if partner or lone:
                    exponents[base] = raised + shift
                    coefficient *= rational_power(prime, -shift)
                    break
    return coefficient


def _is_trailing(factor: t.Term) -> bool:
    """Factors that stand after a fraction, not in it."""
    return isinstance(factor, t.Binder) or (isinstance(factor, t.Apply) and factor.function in ("exp", "log", "erf"))


def fraction(coefficient: Rational, above: list[t.Term], below: list[t.Term]) -> t.Term:
    for factors in (above, below):
        for place, factor in enumerate(factors):
            if is_negated(factor):
                factors[place], coefficient = t.neg(factor), -coefficient
    for place, factor in enumerate(above):
        if (
            coefficient < 0
            and isinstance(factor, t.Add)
            and 2 * sum(map(is_negated, factor.terms)) >= len(factor.terms)
        ):
            above[place], coefficient = added([t.neg(part) for part in factor.terms]), -coefficient
    size = abs(Fraction(coefficient))
    below = [t.number(size.denominator), *below] if size.denominator > 1 else below
    sign = [t.MINUS_ONE] if coefficient < 0 else []
    if not below:
        return t.mul(t.number(Fraction(coefficient)), *_bracketed(sorted(above, key=_is_trailing)))
    inside = [t.number(size.numerator), *[factor for factor in above if not _is_trailing(factor)]]
    trailing = [factor for factor in above if _is_trailing(factor)]
    if any(isinstance(factor, t.Binder) for factor in below):
        inside, trailing = inside + trailing, []
    return t.mul(*sign, t.div(t.mul(*_bracketed(inside)), t.mul(*_bracketed(below))), *trailing)


def _bracketed(factors: list[t.Term]) -> list[t.Term]:
    return sorted(factors, key=lambda factor: isinstance(factor, t.Binder))


def scaled(scale: t.Term, factors: list[t.Term]) -> t.Term:
    if not factors:
        return scale
    if is_negated(factors[0]) and not factors[0].shape:
        return t.neg(scaled(scale, [t.neg(factors[0]), *factors[1:]]))
    if is_negated(scale) and isinstance(scale, t.Mul):
        return t.neg(scaled(t.neg(scale), factors))
    return t.mul(scale, *factors)


def transposed(term: t.Term) -> t.Term:
    if isinstance(term, t.Transpose):
        return term.matrix
    plain = term.base if isinstance(term, t.Pow) else term
    return term if isinstance(plain, t.Var) and plain.has("symmetric") else t.transpose(term)


def around(factors: list[t.Term], chosen: Callable[[t.Term], bool]) -> tuple[list[t.Term], ...]:
    """The factors before the first chosen one, those from it to the last, and those after."""
    places = [place for place, factor in enumerate(factors) if chosen(factor)] or [0, len(factors)]
    return factors[: places[0]], factors[places[0] : places[-1] + 1], factors[places[-1] + 1 :]


def common_factors(parts: list[Summand]) -> list[t.Term]:
    """A sum of matrix products, as a product with the shared first and last factors taken out."""
    if len(parts) == 1:
        return [factor for factor in (parts[0].scale, *parts[0].factors) if factor != t.ONE]
    if all(len(part.factors) > 1 for part in parts):
        if len({part.factors[0] for part in parts}) == 1:
            return [parts[0].factors[0], *common_factors([Summand(s, factors[1:]) for s, factors in parts])]
        if len({part.factors[-1] for part in parts}) == 1:
            return [*common_factors([Summand(s, factors[:-1]) for s, factors in parts]), parts[0].factors[-1]]
    return [added([scaled(*part) for part in parts])]
