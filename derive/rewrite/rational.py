"""Factors, partial fractions and roots of rational functions, as guessed by SymPy. The prover checks every guess."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from derive import terms as t
from derive.rewrite.algebra import signs_spread
from derive.rewrite.arranging import bulk, is_negative, neat, summands

_LARGEST, _HIGHEST_POWER = 160, 8


class _Bridge:
    """Whatever is not arithmetic goes to SymPy as a symbol."""

    def __init__(self) -> None:
        import sympy

        self.sympy = sympy
        self.symbols: dict[t.Term, Any] = {}
        self.terms: dict[Any, t.Term] = {}

    def over(self, term: t.Term) -> Any:
        match term:
            case t.Num(value):
                return self.sympy.Rational(value.numerator, value.denominator)
            case t.Add(parts):
                return self.sympy.Add(*map(self.over, parts))
            case t.Mul(parts) if not any(part.shape for part in parts):
                return self.sympy.Mul(*map(self.over, parts))
            case t.Div(numerator, denominator):
                return self.over(numerator) / self.over(denominator)
            case t.Pow(base, t.Num(value)) if value.denominator == 1 and abs(value) <= _HIGHEST_POWER:
                return self.over(base) ** int(value)
        key = term if isinstance(term, t.Named) else t.canonical(term)
        if key not in self.symbols:
            self.symbols[key] = self.sympy.Symbol(f"s{len(self.symbols):03}")
            self.terms[self.symbols[key]] = term
        return self.symbols[key]

    def back(self, value: Any, is_below_zero: Callable[[t.Term], bool] = lambda _: False) -> t.Term:
        """Raises `KeyError` for what is not arithmetic."""
        if value.is_Rational:
            return t.number(Fraction(int(value.p), int(value.q)))
        if value.is_Add:
            return t.add(*sorted((neat(self.back(part)) for part in value.as_ordered_terms()), key=is_negative))
        if value.is_Mul:
            return t.mul(*[self._factor(part, is_below_zero) for part in value.as_ordered_factors()])
        if value.is_Pow and value.exp.is_Rational:
            return self._factor(value, is_below_zero)
        return self.terms[value]

    def _factor(self, value: Any, is_below_zero: Callable[[t.Term], bool]) -> t.Term:
        """θ - 1 is written as -(1 - θ) where it is negative."""
        base, exponent = (value.base, value.exp) if value.is_Pow else (value, self.sympy.Integer(1))
        term = self.back(base)
        if base.is_Add and exponent.is_Integer and is_below_zero(term):
            term = t.Mul((t.MINUS_ONE, t.add(*sorted(map(t.neg, summands(term)), key=is_negative))))
        return t.power(term, self.back(exponent))


def factored(term: t.Term, is_below_zero: Callable[[t.Term], bool]) -> list[t.Term]:
    if bulk(term) > _LARGEST or not any(isinstance(part, t.Add) for part in term.walk()):
        return []
    bridge = _Bridge()
    value = bridge.over(term)
    if not value.free_symbols or value.has(bridge.sympy.zoo, bridge.sympy.nan):
        return []
    return [neat(bridge.back(bridge.sympy.factor(value), is_below_zero))]


def _in_one_variable(term: t.Term, variable: t.Var) -> tuple[_Bridge, Any, Any] | None:
    bridge = _Bridge()
    value, symbol = bridge.over(term), bridge.over(variable)
    hidden = any(variable in part.free for part in bridge.terms.values() if part != variable)
    return None if hidden or bulk(term) > _LARGEST or value.has(bridge.sympy.zoo) else (bridge, value, symbol)


def partial_fractions(term: t.Term, variable: t.Var) -> t.Term | None:
    if not (found := _in_one_variable(term, variable)):
        return None
    bridge, value, symbol = found
    if not bridge.sympy.denom(bridge.sympy.together(value)).has(symbol):
        return None
    parts = bridge.sympy.apart(value, symbol)
    return bridge.back(parts) if parts.is_Add else None


def roots(term: t.Term, variable: t.Var) -> list[t.Term]:
    """Where a rational function is zero, as far as its numerator has factors of degree 1 or 2."""
    if not (found := _in_one_variable(term, variable)):
        return []
    bridge, value, symbol = found
    sympy, solutions = bridge.sympy, []
    for factor, _ in sympy.factor_list(sympy.numer(sympy.together(value)))[1]:
        weights = sympy.Poly(factor, symbol).all_coeffs()
        if len(weights) == 2:
            solutions.append(bridge.back(sympy.factor(-weights[1] / weights[0])))
        elif len(weights) > 2 and not any(weights[1:-1]):
            root = t.Pow(bridge.back(sympy.factor(-weights[-1] / weights[0])), t.number(Fraction(1, len(weights) - 1)))
            solutions += [root, t.neg(root)] if len(weights) % 2 else [root]
        elif len(weights) == 3:
            middle = -weights[1] / (2 * weights[0])
            radius = t.apply(
                "sqrt", t.add(*[bridge.back(sympy.factor(x)) for x in (middle**2, -weights[2] / weights[0])])
            )
            solutions += [t.add(side, bridge.back(sympy.factor(middle))) for side in (radius, t.neg(radius))]
    return [signs_spread(solution) for solution in solutions]
