"""The claim that a value solves a system of linear equations. The system is solved by Cramer's rule."""

from __future__ import annotations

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
from derive.terms.polynomials import degree

_MOST_TRIED = 20  # sets of unknowns


def relation(elaborate: Elaborator, system: f.Relation, left: Form, right: Form) -> t.Relation:
    """The sides of `system` are rows, with a cell for each equation."""
    pairs = [(as_unknowns(left, system), as_unknowns(right, system))]
    pairs += zip(system.left.children, system.right.children, strict=True)
    solution, *equations = (as_variables(t.Relation("=", *fit(elaborate, pair))) for pair in pairs)
    gaps = [t.sub(equation.left, equation.right) for equation in equations]
    unknowns = _unknowns(gaps, solution)
    elaborate.record.notes[f"the equations are solved for {', '.join(name.name for name in unknowns)}"] = None
    kin = (name for name in solution.right.free if _letter(name) == _letter(unknowns[0]))
    elaborate.record.tentative |= any(name not in unknowns for name in kin)  # then an equation is missing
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
            # An equation that only names something, as π = pq does, says nothing of the others.
            are_tied = all(sum(name in gap.free for gap in gaps) > 1 for name in chosen)
            if are_tied and all(degree(gap, frozenset(unknowns)) == 1 for gap in gaps):
                return unknowns
    raise ReadingError("the equations above are not linear in this name", Reason.NEEDS_CONTEXT)


def _letter(name: t.Var) -> str:
    return name.name.replace("(", "_").partition("_")[0]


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
