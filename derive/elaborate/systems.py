"""The claim that a value solves a system of linear equations. The system is solved by Cramer's rule."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations, islice

from derive import terms as t
from derive.context.premises import as_unknowns
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.shapes import fit
from derive.elaborate.unknowns import as_variables
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason

_MOST_TRIED = 20  # sets of unknowns


def relation(elaborate: Elaborator, system: f.Relation, left: Form, right: Form) -> t.Relation:
    """The sides of `system` are rows, with a cell for each equation."""
    pairs = [(as_unknowns(left, system), as_unknowns(right, system))]
    pairs += zip(system.left.children, system.right.children, strict=True)
    solution, *equations = (as_variables(t.Relation("=", *fit(elaborate, pair))) for pair in pairs)
    gaps = [t.sub(equation.left, equation.right) for equation in equations]
    unknowns = _unknowns(gaps, solution)
    elaborate.record.notes[f"the equations are solved for {', '.join(name.name for name in unknowns)}"] = None
    values = _solved(gaps, unknowns)
    return t.Relation("=", t.substitute(solution.left, values), t.substitute(solution.right, values))


def _unknowns(gaps: Sequence[t.Term], solution: t.Relation) -> tuple[t.Var, ...]:
    """As many as there are equations: the one that is given a value, its kin, and those that the value lacks."""
    numbers = [name for name in t.variables(*gaps) if not (name.dims or name.over or name.domain.integer)]
    own = [name for name in numbers if name in solution.left.free]
    if len(own) == 1 and not any(gap.shape for gap in gaps):
        others = [name for name in numbers if name not in own]
        others.sort(key=lambda name: (_letter(name) != _letter(own[0]), name in solution.right.free))
        for chosen in islice(combinations(others, len(gaps) - 1), _MOST_TRIED):
            unknowns = (own[0], *chosen)
            if all(_degree(gap, frozenset(unknowns)) == 1 for gap in gaps):
                return unknowns
    raise ReadingError("the equations above are not linear in this name", Reason.NEEDS_CONTEXT)


def _letter(name: t.Var) -> str:
    return name.name.replace("(", "_").partition("_")[0]


def _degree(term: t.Term, unknowns: frozenset[t.Var]) -> float:
    """At most this, and infinite if it may be no polynomial."""
    if unknowns.isdisjoint(term.free):
        return 0
    degrees = [_degree(child, unknowns) for child in term.children]
    match term:
        case t.Var():
            return 1
        case t.Add() | t.Sum() | t.Named():
            return max(degrees)
        case t.Mul():
            return sum(degrees)
        case t.Div() if not degrees[1]:
            return degrees[0]
        case t.Pow(_, t.Num(value)) if value.denominator == 1 and value > 0:
            return degrees[0] * int(value)
        case t.Derivative() if degrees[1] == 1:
            return degrees[0] - 1
    return math.inf


def _solved(gaps: Sequence[t.Term], unknowns: Sequence[t.Var]) -> dict[t.Var, t.Term]:
    def at(gap: t.Term, unit: t.Var | None) -> t.Term:
        return t.substitute(gap, {name: t.ONE if name == unit else t.ZERO for name in unknowns})

    targets = [t.neg(at(gap, None)) for gap in gaps]
    columns = [
        [
            t.add(at(gap, name), target) if name in gap.free else t.ZERO
            for gap, target in zip(gaps, targets, strict=True)
        ]
        for name in unknowns
    ]
    whole = _determinant(columns)
    return {
        name: t.div(_determinant([*columns[:place], targets, *columns[place + 1 :]]), whole)
        for place, name in enumerate(unknowns)
    }


def _determinant(columns: Sequence[Sequence[t.Term]]) -> t.Term:
    if not columns:
        return t.ONE
    terms = [
        t.mul(t.number((-1) ** row), entry, _determinant([[*other[:row], *other[row + 1 :]] for other in columns[1:]]))
        for row, entry in enumerate(columns[0])
        if entry != t.ZERO
    ]
    return t.add(*terms) if terms else t.ZERO
