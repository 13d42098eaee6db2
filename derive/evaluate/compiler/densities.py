"""The translation of the density of a named law."""

from __future__ import annotations

from derive import terms as t
from derive.evaluate.analysis.laws import DENSITIES, normal_density, require_valid
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.values import Value
from derive.evaluate.compiler.algebra import applied
from derive.evaluate.points.environment import Code, translate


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
    return applied(density, term.point, *parameters)
