"""The questions about a model, by their definitions alone."""

from __future__ import annotations

from derive import terms as t
from derive.evaluate.arithmetic.failures import Inconclusive
from derive.evaluate.arithmetic.values import Value
from derive.evaluate.points.environment import Code, Environment, compiled, slot_of, translate
from derive.terms.models import Intractable, definition


@translate.register
def _defined(term: t.Between | t.Conditional | t.Marginal | t.Entropy | t.Information | t.Divergence) -> Code:
    try:
        meaning = definition(term)
    except Intractable:
        raise Inconclusive("the model has too many hidden variables to integrate out") from None
    body = compiled(meaning.term)
    values = [(slot_of(stand_in), compiled(value)) for stand_in, value in meaning.values.items()]

    def run(env: Environment) -> Value:
        inner = env.child()
        for slot, value in values:
            inner[slot] = value(env)
        return body(inner)

    return run
