"""Sums and products over a range, whose limits may depend on an outer index, as in Σᵢ Σ_{j<i}."""

from __future__ import annotations

from dataclasses import dataclass

from derive.codegen.tensors.algebra import (
    add,
    call,
    multiply,
    negate,
    opened,
    operation,
    subtract,
    terms_of,
    without_coefficient,
)
from derive.codegen.tensors.nodes import BROADCAST, ONE, ZERO, Array, Function, Index, Node, Number, Operator, Position
from derive.codegen.tensors.signs import is_nonnegative


@dataclass(frozen=True)
class Range:
    """`index` covers every value that the limits can reach, and stands for `start` at its position 0."""

    low: Node
    high: Node
    start: Node
    index: Index

    @staticmethod
    def between(low: Node, high: Node) -> Range:
        start = opened(negate(_largest(opened(negate(low))))) if low.free else low
        return Range(low, high, start, Index(count_between(start, _largest(high))))

    @property
    def value(self) -> Node:
        return add(Position(self.index), self.start)

    def sum(self, body: Node) -> Node:
        if running := self._running(body, Operator.CUMSUM, ZERO):
            return running
        outer = self.low.free[0] if len(self.low.free) == 1 and not self.high.free else None
        if outer and self._is_shared(body, outer) and subtract(self.low, self.start) == Position(outer):
            return operation(Operator.REVERSE_CUMSUM, Array((self.index,), body), indices=[outer])
        return multiply(self._masked(body, ZERO), summed=[self.index])

    def product(self, body: Node) -> Node:
        running = self._running(body, Operator.CUMPROD, ONE)
        return running or operation(Operator.PRODUCT, Array((self.index,), self._masked(body, ONE)))

    def _running(self, body: Node, operator: Operator, neutral: Node) -> Node | None:
        """A range that grows with an outer index takes one pass, and no triangle."""
        if self.low.free or len(self.high.free) != 1 or (outer := self.high.free[0]) in body.free:
            return None
        ahead = subtract(subtract(self.high, self.start), Position(outer))
        terms = Array((self.index,), body)
        if ahead == ZERO and self._is_shared(body, outer):
            return operation(operator, terms, indices=[outer])
        if ahead == negate(ONE) and BROADCAST not in body.free:
            axis = Index(outer.size)
            padded = operation(Operator.CONCATENATE, Array((), neutral), terms, indices=[axis])
            return operation(operator, Array((axis,), padded), indices=[outer])
        return None

    def _is_shared(self, body: Node, outer: Index) -> bool:
        return outer not in body.free and outer.size == self.index.size

    def _masked(self, body: Node, neutral: Node) -> Node:
        above = call(Function.AT_MOST, self.low, self.value) if self.low.free else ONE
        below = call(Function.AT_MOST, self.value, self.high) if self.high.free else ONE
        return call(Function.WHERE, call(Function.AND, above, below), body, neutral)


def count_between(low: Node, high: Node) -> Node:
    return call(Function.MAX, add(subtract(high, low), ONE), ZERO)


def clipped(position: Node, axis: Index) -> Node:
    """The nearest position that the axis has."""
    last = subtract(axis.size, ONE)
    if is_nonnegative(position) and isinstance(room := subtract(last, _largest(position)), Number) and room.value >= 0:
        return position
    return call(Function.MIN, call(Function.MAX, position, ZERO), last)


def _largest(limit: Node) -> Node:
    """An upper bound over all the outer indices."""
    parts = []
    for term in terms_of(opened(limit)):
        coefficient, core = without_coefficient(term)
        if isinstance(core, Position):
            term = multiply(Number(coefficient), subtract(core.index.size, ONE)) if coefficient > 0 else ZERO
        elif term.free:
            term = operation(Operator.MAX, Array(term.free, term))
        parts.append(term)
    return opened(add(*parts))
