"""What the declarations and assumptions say of each variable."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf

from derive import terms as t
from derive.codegen.tensors.nodes import Parameter
from derive.codegen.tensors.signs import HAIR

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Declarations:
    def __init__(self, formulas: Sequence[t.Term], assumptions: Sequence[t.Relation]) -> None:
        parts = [part for formula in formulas for part in formula.walk()]
        self._assumptions = assumptions
        counters = [found for part in (*parts, *t.variables(*formulas)) for found in _counters(part)]
        self._whole = {variable for counter in counters for variable in _outermost(counter)}
        # A derivative takes the entries of a symmetric matrix as independent.
        self._varied = {t.root_variable(part.by) for part in parts if isinstance(part, t.Derivative)}

    def parameter(self, variable: t.Var, name: str) -> Parameter:
        whole = variable in self._whole
        symmetric = variable.has("symmetric") and variable not in self._varied
        definite = symmetric and variable.has("positive definite")
        return Parameter(name, *self._bounds(variable), variable.domain.integer or whole, whole, symmetric, definite)

    def is_diagonal(self, variable: t.Var) -> bool:
        return variable.has("diagonal") and variable not in self._varied

    def _bounds(self, variable: t.Var) -> tuple[float, float]:
        domain = variable.domain
        limits = [(">" if domain.low_open else ">=", domain.low), ("<" if domain.high_open else "<=", domain.high)]
        for relation in self._assumptions:
            if relation.op in _MIRRORED and variable in (relation.left, relation.right):
                is_left = relation.left == variable
                limits.append((relation.op, relation.right) if is_left else (_MIRRORED[relation.op], relation.left))
        known = [(op, float(limit.value)) for op, limit in limits if isinstance(limit, t.Num)]
        low = max((value + HAIR * (op == ">") for op, value in known if op[0] == ">"), default=-inf)
        high = min((value - HAIR * (op == "<") for op, value in known if op[0] == "<"), default=inf)
        return low, high


def _counters(term: t.Term) -> Sequence[t.Term]:
    """The parts of the term that count or pick, and so must be ints."""
    match term:
        case t.Var(over=ranges):
            return [*term.shape, *[end for axis in ranges for end in (axis.low, axis.high) if end]]
        case t.Member(_, indices) | t.Entry(_, indices):
            return indices
        case t.Density(t.Law("Categorical"), point):
            return [point]
        case t.Sum(_, _, low, high) | t.Product(_, _, low, high):
            return low, high
        case t.Pow(base, exponent) if base.shape and all(variable.domain.integer for variable in exponent.free):
            return [exponent]
    return term.shape


def _outermost(counter: t.Term) -> Iterator[t.Var]:
    """In ⌊n p⌋ neither n nor p needs to be whole."""
    if isinstance(counter, t.Var):
        yield counter
    elif not isinstance(counter, t.Apply) or counter.function not in ("floor", "ceil"):
        for child in counter.children:
            yield from _outermost(child)
