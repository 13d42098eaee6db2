"""The optimum under equations, by Lagrange's multipliers.

A point that meets the constraints, and at which the Lagrangian has its optimum, is the optimum under the constraints.
"""

from __future__ import annotations

from collections.abc import Sequence

from derive import terms as t
from derive.derivation.curvature import Sense, curves_everywhere, is_smooth
from derive.derivation.model import NoClosedForm
from derive.derivation.reading import declaration
from derive.derivation.stationary import Point
from derive.derivation.unknowns import Unknown, accented, column, put_all, rows, solve_together
from derive.derivation.working import Working
from derive.rewrite.algebra import by_linearity, logs_split
from derive.rewrite.arranging import neat
from derive.rewrite.asking import provable, simplest
from derive.rewrite.factors import factors_of

_MULTIPLIERS = (r"\lambda", r"\nu", r"\eta", r"\kappa", r"\rho")


def constrained_point(
    work: Working, objective: t.Term, unknowns: Sequence[Unknown], constraints: Sequence[t.Relation], sense: Sense
) -> Point:
    lagrangian, multipliers, gaps = _lagrangian(work, objective, unknowns, constraints)
    gradient = work.work_out(column([t.Derivative(lagrangian, unknown.place) for unknown in unknowns]))
    slopes = dict(zip(unknowns, rows(gradient, len(unknowns)), strict=True))
    smooth = all(is_smooth(lagrangian, slopes[u], u.variable, work.assumptions) for u in unknowns)
    # A multiplier that the unknown is divided by has a sign, and the solution may need to know it.
    for stationary in solve_together(list(slopes.values()), unknowns, work.assumptions) if smooth else ():
        there = [simplest(by_linearity(put_all(gap, stationary)), work.assumptions) for gap in gaps]
        for values in solve_together(there, multipliers, work.assumptions):
            with work.trial() as trial:
                tentative = _define(work, stationary, unknowns, r"\tilde")
                _solved(work, tentative, put_all(gradient, tentative), "set the derivative to zero, and solve")
                work.start(column([put_all(gap, tentative) for gap in gaps]))
                work.step("put this into the constraint" + "s" * bool(gaps[1:]), column(there))
                chosen = _define(work, values, multipliers, r"\hat")
                _solved(work, chosen, put_all(column(there), chosen), "set this to zero, and solve")
                final = {u: simplest(put_all(stationary[u], values), work.assumptions) for u in unknowns}
                best = _define(work, final, unknowns, r"\hat")
                reached = column([put_all(stationary[unknown], chosen) for unknown in unknowns])
                _solved(work, best, t.sub(column(list(best.values())), reached), "put in the multiplier")
                at_chosen = {unknown: put_all(slope, chosen) for unknown, slope in slopes.items()}
                if not curves_everywhere(work, at_chosen, sense, "the Lagrangian"):
                    raise NoClosedForm("another solution may be the one")
            if trial.proved:
                return Point(best, is_optimum=True)
    names = ", ".join(t.to_latex(unknown.place) for unknown in unknowns)
    cause = f"Lagrange's equations gave no point that could be shown to be the {sense.optimum}"
    raise NoClosedForm(f"no closed form was found for {names}: {cause}", work.done())


def _is_positive_product(term: t.Term, unknowns: Sequence[Unknown], work: Working) -> bool:
    """Such as x y, whose logarithm is a sum, and is concave where the product is not."""
    if term.shape or not isinstance(neat(term), t.Mul | t.Div | t.Product):
        return False
    bases = {
        base for unknown in unknowns for base, _ in factors_of(term, unknown.variable) if unknown.variable in base.free
    }
    is_product = len(bases) > 1 or any(isinstance(base, t.Product) for base in bases)
    return is_product and provable(">", term, t.ZERO, work.assumptions)


def _lagrangian(
    work: Working, objective: t.Term, unknowns: Sequence[Unknown], constraints: Sequence[t.Relation]
) -> tuple[t.Term, list[Unknown], list[t.Term]]:
    """With its multipliers, and the constraints as terms that must be zero."""
    reason, multipliers, gaps, penalties = "the Lagrangian", list[t.Var](), [], []
    if _is_positive_product(objective, unknowns, work):
        objective = logs_split(t.apply("log", objective))
        reason += ", with the logarithm of the objective, which has its optimum at the same point"
    for constraint in constraints:
        left, right = constraint.left, constraint.right
        if _is_positive_product(left, unknowns, work) and provable(">", right, t.ZERO, work.assumptions):
            left, right = (logs_split(t.apply("log", side)) for side in (left, right))
            reason += ", with the logarithm of the constraint"
        gap = left if right == t.zeros(right.shape) else t.Add((left, t.neg(right)))
        names = [rf"\boldsymbol{{{name}}}" for name in _MULTIPLIERS] if gap.shape else _MULTIPLIERS
        multiplier = t.Var(work.unused(names, objective, *constraints, *multipliers), gap.shape)
        work.given.append(declaration(multiplier))
        penalty = t.Mul((t.transpose(multiplier), gap))
        penalties.append(t.neg(t.Trace(penalty) if penalty.shape else penalty))
        multipliers.append(multiplier)
        gaps.append(gap)
    value = t.add(objective, *penalties)
    work.start(work.define(work.unused((r"\mathcal{L}", "L", r"\Lambda"), value), value))
    work.step(reason, value)
    return value, list(map(Unknown, multipliers)), gaps


def _define(
    work: Working, values: dict[Unknown, t.Term], unknowns: Sequence[Unknown], accent: str
) -> dict[Unknown, t.Named]:
    return {unknown: work.define(accented(t.to_latex(unknown.place), accent), values[unknown]) for unknown in unknowns}


def _solved(work: Working, names: dict[Unknown, t.Named], zero: t.Term, reason: str) -> None:
    together = column(list(names.values()))
    if not work.solve(together, zero, t.zeros(zero.shape), reason, show_equation=False):
        raise NoClosedForm("that is no solution")
