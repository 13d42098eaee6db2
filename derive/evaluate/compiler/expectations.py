"""Expectations: the body is evaluated once, as a polynomial in independent variates, and then averaged."""

from __future__ import annotations

from functools import cache, partial
from itertools import count
from typing import Any

from flint import fmpq

from derive import terms as t
from derive.evaluate.analysis.averaging import average, average_over
from derive.evaluate.analysis.laws import Measure, Table, random_value
from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Inconclusive, Undefined
from derive.evaluate.arithmetic.functions import indicator
from derive.evaluate.arithmetic.polynomials import NeedsNumber, Variate
from derive.evaluate.arithmetic.values import Value, new_tag, times
from derive.evaluate.points.environment import (
    Code,
    Environment,
    Slot,
    compiled,
    compiled_dims,
    dependencies,
    memoised,
    slot_of,
    translate,
    weight,
)
from derive.evaluate.points.point import Place


class _Experiment:
    """One evaluation of a body, in which some variates are fixed and the others stay symbolic."""

    def __init__(self, outer: Environment, random: list[t.Var], outcome: int | None, fixed: dict[Any, Value]) -> None:
        self.tag, self.outcome, self.fixed = new_tag(), outcome, fixed
        self.env = outer.child()
        for variable in random:
            slot = slot_of(variable)
            self.env[slot] = cache(partial(self._value, slot)) if variable.over else self._value(slot, ())
        # Laws are read as they stand here, so a derivative inside the body holds the random values fixed.

    def _value(self, slot: Slot, indices: tuple[int, ...]) -> Value:
        variable, point, place = slot.variable, self.env.point, Place(slot, indices)
        assert variable.law is not None
        env, serial = point.declaration_env(place, self.env), count()
        meter.spend(20)

        def variate(measure: Measure) -> Value:
            key = (place, next(serial))
            return self.fixed[key] if key in self.fixed else Variate(self.tag, measure, key).poly

        if variable.law.name == "any":
            return point.value(place._replace(outcome=self.outcome))
        if variable.law.name in t.LAWS:
            parameters = [compiled(parameter)(env) for parameter in variable.law.parameters]
            if variable.dims and not t.shape_of_law(variable.law):
                raise Inconclusive(f"the law of {variable.name} is that of a scalar")
            try:
                return random_value(variable.law.name, parameters, variate)
            except Undefined as error:
                raise error.blame(variable.law.parameters[-1]) from None
        owner = Place(slot) if variable.law.name == "iid" else place
        weights = point.table_weights(owner, _outcomes_needed(variable, env))
        rows = [point.value(owner._replace(outcome=outcome)) for outcome in range(len(weights))]
        if not variable.dims:
            return variate(Table(rows, weights))
        outcome = variate(Table([fmpq(k) for k in range(len(rows))], weights))
        return sum([times(indicator("=", outcome - k), row - rows[0]) for k, row in enumerate(rows) if k], rows[0])


def _outcomes_needed(variable: t.Var, env: Environment) -> int:
    """Enough for the covariance to be invertible."""
    return max(3, compiled_dims(variable.dims)(env)[0] + 1) if variable.dims else 3


@translate.register
def _expect(term: t.Expect) -> Code:
    random = [variable for variable in t.variables(term.body) if variable.law]
    dependent = [variable for variable in random if variable.law and variable.law.name == "any"]
    body, cost = compiled(term.body), weight(term.body)
    if not random:
        return body

    def given(env: Environment, outcome: int | None, fixed: dict[Any, Value]) -> Value:
        meter.spend(cost)
        first_tag = new_tag()
        try:
            experiment = _Experiment(env, random, outcome, fixed)
            return average(body(experiment.env.child()), experiment.tag)
        except NeedsNumber as need:
            if need.variate.tag < first_tag:
                raise
            variate = need.variate
        return average_over(variate.measure, lambda x: given(env, outcome, {**fixed, variate.key: x}), None)

    def run(env: Environment) -> Value:
        if not dependent:
            return given(env, None, {})
        least = 1 + max(_outcomes_needed(variable, env) for variable in dependent)
        parts = [times(w, given(env, k, {})) for k, w in enumerate(env.point.table_weights(None, least))]
        return sum(parts, matrices.zeros(matrices.dims_of(parts[0])))

    return memoised(run, dependencies(term).difference(random))


@translate.register
def _covariance(term: t.Covariance) -> Code:
    left, right = (t.Named("", t.sub(side, t.Expect(side))) for side in (term.left, term.right))
    return compiled(t.Expect(t.Mul((left, t.transpose(right)))))
