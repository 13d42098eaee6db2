"""The optimum of a function without constraints, found for one unknown at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive import terms as t
from derive.derivation.curvature import (
    Sense,
    by_eigenvalues,
    curves_everywhere,
    is_only_turning_point,
    is_smooth,
    logged_parts,
)
from derive.derivation.model import NoClosedForm
from derive.derivation.reading import declaration
from derive.derivation.unknowns import Unknown, accented, put_all
from derive.derivation.working import Working
from derive.rewrite.algebra import by_linearity, densities_written, logs_split, spread_once, then
from derive.rewrite.asking import NoValue, provable, simplest, value_of
from derive.rewrite.order import ON_THE_WAY
from derive.verdicts import Verdict


@dataclass(frozen=True)
class Point:
    values: dict[Unknown, t.Named]
    is_optimum: bool


def stationary_point(work: Working, form: t.Term, unknowns: Sequence[Unknown], sense: Sense) -> Point:
    """Each unknown in turn is set to its best value for the others, and what is left is a function of those others."""
    left, found, shown = list(unknowns), [], True
    while left:
        unknown = _easiest(form, left, work)
        left.remove(unknown)
        slope = work.work_out(t.Derivative(form, unknown.place), finishing=ON_THE_WAY)
        solutions = unknown.solutions(slope, work.assumptions)
        for solution in solutions:
            final = solution.free.isdisjoint(other.variable for other in left)
            with work.trial() as trial:
                best = _solve(work, unknown, slope, solution, r"\hat" if final else r"\tilde")
                is_optimum = _is_optimum(work, form, unknown, slope, best, sense, is_only=len(solutions) == 1)
                if not is_optimum and len(solutions) > 1:
                    raise NoClosedForm("another root may be the one")
                trial.kept = True
            if trial.kept:
                break
        else:
            raise _unsolved(work, unknown, slope, sense)
        shown &= is_optimum
        found.append((unknown, best))
        form = unknown.put(form, best if final else solution)
    values = _substituted_back(work, found)
    shown &= all(step.verdict == Verdict.PROVED for step in work.steps)
    return Point({unknown: values[unknown] for unknown in unknowns}, shown)


def _easiest(form: t.Term, unknowns: list[Unknown], work: Working) -> Unknown:
    """The first unknown whose best value does not depend on the others; failing that, any that can be solved for."""
    solvable = []
    for unknown in unknowns if unknowns[1:] else ():
        try:
            slope = value_of(t.Derivative(form, unknown.place), work.assumptions)
        except NoValue:
            continue
        if solutions := unknown.solutions(slope, work.assumptions):
            if solutions[0].free.isdisjoint(other.variable for other in unknowns):
                return unknown
            solvable.append(unknown)
    return (solvable or unknowns)[0]


def _solve(work: Working, unknown: Unknown, slope: t.Term, solution: t.Term, accent: str) -> t.Named:
    best = work.define(accented(t.to_latex(unknown.place), accent), solution)
    there = unknown.put(slope, best)
    if unknown.variable.has("diagonal"):  # which can move only along its diagonal
        place = t.fresh(t.Var("j", domain=t.Domain(True, t.ONE, unknown.variable.dims[0])), t.variables(slope))
        work.declare(declaration(place))
        there = t.Entry(there, (place, place))
    reason = f"at a stationary point ${t.to_latex(best)}$ the derivative is zero"
    if not work.solve(best, there, t.zeros(there.shape), reason):
        raise NoClosedForm("that is no solution")
    return best


def _is_optimum(
    work: Working, form: t.Term, unknown: Unknown, slope: t.Term, best: t.Named, sense: Sense, is_only: bool
) -> bool:
    variable = unknown.variable
    if variable.has("positive definite"):
        opened = then(unknown.opened, densities_written, logs_split, by_linearity, spread_once, by_linearity)(form)
        return by_eigenvalues(work, opened, variable, best, sense)
    if not (t.is_vector(variable) or not variable.dims) and logged_parts(form, [variable], None):
        return False
    if not is_smooth(form, slope, unknown, work.assumptions):
        return False
    if curves_everywhere(work, {unknown: slope}, sense, "the function"):
        return True
    return is_only and is_only_turning_point(work, unknown, slope, best, sense)


def _unsolved(work: Working, unknown: Unknown, slope: t.Term, sense: Sense) -> NoClosedForm:
    name, equation = t.to_latex(unknown.place), f"{t.to_latex(simplest(slope, work.assumptions))} = 0"
    cause = f"it is stationary where {equation}, which could not be solved"
    if not slope.shape and any(provable(op, slope, t.ZERO, work.assumptions) for op in "<>"):
        cause = f"{equation} never holds, so any {sense.optimum} is on a boundary"
    elif unknown.variable not in slope.free:
        cause = f"the equation {equation} does not determine it"
    elif len(unknown.solutions(slope, work.assumptions)) > 1:
        cause = f"{equation} has several solutions, and none was shown to be the {sense.optimum}"
    return NoClosedForm(f"no closed form was found for {name}: {cause}", work.done())


def _substituted_back(work: Working, found: list[tuple[Unknown, t.Named]]) -> dict[Unknown, t.Named]:
    values: dict[Unknown, t.Named] = {}
    for unknown, best in reversed(found):
        if not best.free.isdisjoint(other.variable for other in values):
            reason = f"put the other values into ${t.to_latex(best)}$"
            best = work.define(accented(t.to_latex(unknown.place)), simplest(put_all(best.value, values)))
            work.start(best)
            work.step(reason, best.value)
        values[unknown] = best
    return values
