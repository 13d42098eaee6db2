"""Derivatives, one direction at a time, by dual numbers."""

from __future__ import annotations

from collections.abc import Callable

from derive import terms as t
from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Inconclusive
from derive.evaluate.arithmetic.values import Dual, Value, new_tag, tag_of
from derive.evaluate.compiler.algebra import locate
from derive.evaluate.points.environment import (
    Code,
    Environment,
    compiled,
    compiled_integer,
    dependencies,
    memoised,
    slot_of,
    translate,
    weight,
)


@translate.register
def _at(term: t.At) -> Code:
    slot, body, value = slot_of(term.variable), compiled(term.body), compiled(term.value)

    def run(env: Environment) -> Value:
        inner = env.child()
        inner[slot] = value(env)
        return body(inner)

    return run


def with_member(family: Callable[..., Value], indices: tuple[int, ...], value: Value) -> Callable[..., Value]:
    return lambda asked: value if asked == indices else family(asked)


@translate.register
def _derivative(term: t.Derivative) -> Code:
    variable = t.root_variable(term.by)
    if variable is None:
        raise Inconclusive("it differentiates by an expression")
    owner = term.by.matrix if isinstance(term.by, t.Entry) else term.by
    member = [compiled_integer(index) for index in owner.indices] if isinstance(owner, t.Member) else []
    cell = [compiled_integer(index) for index in term.by.indices] if isinstance(term.by, t.Entry) else []
    slot, body, current, cost = slot_of(variable), compiled(term.body), compiled(owner), 4 * weight(term.body)

    def along(env: Environment, value: Value, direction: Value) -> Value:
        meter.spend(cost)
        inner, moved = env.child(), Dual(new_tag(), value, direction)
        inner[slot] = with_member(env[slot], tuple([code(env) for code in member]), moved) if member else moved
        result = body(inner)
        return result.tangent if tag_of(result) == moved.tag else matrices.zeros(matrices.dims_of(result))

    def run(env: Environment) -> Value:
        value = current(env)
        dims = matrices.dims_of(value)
        if isinstance(term.by, t.Entry):
            row, column = locate(term.by, dims, [code(env) for code in cell])
            return along(env, value, matrices.unit(dims, row * dims[1] + column))
        if not dims:
            return along(env, value, matrices.unit(dims, 0))
        slopes = [along(env, value, matrices.unit(dims, place)) for place in range(dims[0] * dims[1])]
        if term.body.shape:
            return matrices.transpose(matrices.from_rows([matrices.entries(slope) for slope in slopes]))
        return matrices.assemble(dims[0], dims[1], slopes)

    return memoised(run, dependencies(term))
