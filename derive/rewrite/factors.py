"""A product seen as a function of one variable: its constant, its powers and its exponential."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from derive import terms as t
from derive.rewrite.algebra import by_linearity, multiplied_out, raised, signs_spread
from derive.rewrite.arranging import Monomial, neat, summands, total


def factors_of(term: t.Term, variable: t.Var, exponent: t.Term = t.ONE) -> Iterator[tuple[t.Term, t.Term]]:
    """Each base with its exponent. A factor without the variable stays whole, and an indexed product is taken apart."""
    if variable not in term.free and variable not in exponent.free:
        yield term, exponent
        return
    match term:
        case t.Mul(parts) if not any(part.shape for part in parts) and variable in term.free:
            for part in parts:
                yield from factors_of(part, variable, exponent)
        case t.Div(numerator, denominator) if variable in term.free:
            yield from factors_of(numerator, variable, exponent)
            yield from factors_of(denominator, variable, t.neg(exponent))
        case t.Pow(base, inner):
            yield from factors_of(base, variable, t.mul(inner, exponent))
        case t.Apply("sqrt", (base,)):
            yield from factors_of(base, variable, t.mul(t.HALF, exponent))
        case t.Apply("exp", (argument,)):
            yield t.E, t.mul(argument, exponent)
        case t.Det(t.Mul() | t.Div() as matrix) if (
            variable not in t.mul(*(parts_ := Monomial.of(matrix)).matrices).free
        ):
            yield from factors_of(parts_.scalar(), variable, t.mul(matrix.shape[0], exponent))
            yield t.Det(t.mul(*parts_.matrices)), exponent
        case t.Product(index, body, low, high):
            for base, inner in factors_of(body, variable, exponent):
                if index in base.free:
                    yield t.Product(index, t.power(base, inner), low, high), t.ONE
                else:
                    yield base, by_linearity(t.Sum(index, inner, low, high))
        case _:
            yield term, exponent


@dataclass
class Gathered:
    """`constant` times each base to its power, times e to `exponent`. All but the constant vary."""

    constant: t.Term
    powers: dict[t.Term, t.Term] = field(default_factory=dict)
    exponent: t.Term = t.ZERO
    count: int = 0  # of the varying factors, before they were gathered

    @classmethod
    def of(cls, term: t.Term, variable: t.Var) -> Gathered:
        constants, gathered, exponents = [], cls(t.ONE), list[t.Term]()
        for base, exponent in factors_of(term, variable):
            if variable not in base.free | exponent.free:
                constants.append(raised(base, exponent))
                continue
            gathered.count += 1
            if base == t.E:
                exponents += summands(signs_spread(exponent))
            else:
                base = neat(base)
                gathered.powers[base] = signs_spread(t.add(gathered.powers.get(base, t.ZERO), exponent))
        gathered.powers = {base: exponent for base, exponent in gathered.powers.items() if exponent != t.ZERO}
        fixed = total(part for part in exponents if variable not in part.free)
        gathered.constant = neat(t.mul(*constants, raised(t.E, fixed)))
        gathered.exponent = total(part for part in exponents if variable in part.free)
        return gathered

    def kernel(self) -> t.Term:
        powers = [t.power(base, exponent) for base, exponent in self.powers.items()]
        return neat(t.mul(*powers, raised(t.E, self.exponent)))

    def without(self, *bases: t.Term) -> Gathered:
        return Gathered(t.ONE, {b: e for b, e in self.powers.items() if b not in bases}, self.exponent)


def coefficients(term: t.Term, variable: t.Term) -> dict[Fraction, t.Term] | None:
    """The term as a sum of constant multiples of powers of the variable, by their exponents."""
    grouped: dict[Fraction, list[t.Term]] = {}
    for part in map(Monomial.of, summands(multiplied_out(by_linearity(multiplied_out(term))))):
        degree = part.powers.pop(variable, Fraction(0))
        if variable in part.term().walk():
            return None
        grouped.setdefault(degree, []).append(part.term())
    found = {degree: total(parts) for degree, parts in grouped.items()}
    return {degree: weight for degree, weight in found.items() if weight != t.ZERO}


def line(term: t.Term, variable: t.Var) -> tuple[t.Term, t.Term] | None:
    """The slope and the intercept, if the term is of the first degree."""
    found = coefficients(term, variable)
    if not found or set(found) - {0} != {1}:
        return None
    return found[Fraction(1)], found.get(Fraction(0), t.ZERO)


def is_polynomial(term: t.Term, variable: t.Var) -> bool:
    found = coefficients(term, variable)
    return found is not None and all(degree >= 0 and degree.denominator == 1 for degree in found)


def natural(term: t.Term) -> int | None:
    return int(term.value) if isinstance(term, t.Num) and term.value.denominator == 1 and term.value >= 0 else None


def at(term: t.Term, variable: t.Var, value: t.Term) -> t.Term:
    return signs_spread(t.substitute(term, {variable: value}))
