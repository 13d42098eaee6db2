"""Derivatives, one direction at a time, by dual numbers."""

from __future__ import annotations

from collections.abc import Callable

from derive import terms as t
from derive.evaluate import matrices
from derive.evaluate.algebra import locate
from derive.evaluate.budget import meter
from derive.evaluate.failures import Inconclusive
from derive.evaluate.scope import (
    Code,
    Scope,
    compiled,
    compiled_integer,
    dependencies,
    memoised,
    slot_of,
    translate,
    weight,
)
from derive.evaluate.values import Dual, Value, new_tag, tag_of


@translate.register
def _at(term: t.At) -> Code:
    slot, body, value = slot_of(term.variable), compiled(term.body), compiled(term.value)

    def run(scope: Scope) -> Value:
        inner = scope.child()
        inner[slot] = value(scope)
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

    def along(scope: Scope, value: Value, direction: Value) -> Value:
        meter.spend(cost)
        inner, moved = scope.child(), Dual(new_tag(), value, direction)
        inner[slot] = with_member(scope[slot], tuple([code(scope) for code in member]), moved) if member else moved
        result = body(inner)
        return result.tangent if tag_of(result) == moved.tag else matrices.zeros(matrices.dims_of(result))

    def run(scope: Scope) -> Value:
        value = current(scope)
        dims = matrices.dims_of(value)
        if isinstance(term.by, t.Entry):
            row, column = locate(term.by, dims, [code(scope) for code in cell])
            return along(scope, value, matrices.unit(dims, row * dims[1] + column))
        if not dims:
            return along(scope, value, matrices.unit(dims, 0))
        slopes = [along(scope, value, matrices.unit(dims, place)) for place in range(dims[0] * dims[1])]
        if term.body.shape:
            return matrices.transpose(matrices.from_rows([matrices.entries(slope) for slope in slopes]))
        return matrices.assemble(dims[0], dims[1], slopes)

    return memoised(run, dependencies(term))
