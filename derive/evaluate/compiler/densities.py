"""The translation of the density of a named law."""

from __future__ import annotations

from derive import terms as t
from derive.evaluate.analysis.laws import DENSITIES, normal_density, require_valid
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.values import Q1, Value
from derive.evaluate.compiler.algebra import applied
from derive.evaluate.points.environment import Code, compiled, translate


@translate.register
def _density(term: t.Density) -> Code:
    name, parameters = term.law.name, term.law.parameters

    def density(x: Value, *values: Value) -> Value:
        meter.spend(20)
        require_valid(name, list(values))
        return DENSITIES[name](x, *values)

    def normal(spread: Value, x: Value, mean: Value) -> Value:
        meter.spend(10)
        return normal_density(x, mean, spread)

    if name == "Normal":
        return applied(normal, parameters[1], term.point, parameters[0])
    if name not in DENSITIES:
        formula = compiled(_on_support(term))
        checked = applied(lambda *values: require_valid(name, list(values)) or Q1, *parameters)  # type: ignore[func-returns-value]
        return lambda env: checked(env) * formula(env)
    return applied(density, term.point, *parameters)


def _on_support(term: t.Density) -> t.Term:
    """The formula, and 0 outside the support. Of a vector, it is taken on trust that the entries add up."""
    x, support, formula = term.point, t.support_of(term.law), t.density_formula(term.law, term.point)
    tests = [t.Relation("=", x, t.apply("floor", x))] if support.integer and not x.shape else []
    for end, op, is_open in ((support.low, ">", support.low_open), (support.high, "<", support.high_open)):
        if end is not None and not x.shape:
            tests.append(t.Relation(op if is_open else op + "=", x, end))
    return t.Cases((tuple(tests), ()), (formula, t.ZERO)) if tests else formula
