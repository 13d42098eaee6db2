"""The optimum under equations, by Lagrange's multipliers.

A point that meets the constraints, and at which the Lagrangian has its optimum, is the optimum under the constraints.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive import terms as t
from derive.derivation.curvature import Sense, curves_everywhere, is_smooth
from derive.derivation.model import NoClosedForm
from derive.derivation.reading import declaration
from derive.derivation.stationary import Point, stationary_point
from derive.derivation.unknowns import Unknown, accented, column, put_all, rows, solve_together
from derive.derivation.working import Working
from derive.prove import Effort
from derive.rewrite.algebra import by_linearity, logs_split
from derive.rewrite.arranging import neat
from derive.rewrite.asking import provable, simplest, solved
from derive.rewrite.factors import factors_of, line
from derive.rewrite.matrices import norms_written

_MULTIPLIERS = (r"\lambda", r"\nu", r"\eta", r"\kappa", r"\rho")


class _Convention(NamedTuple):
    sign: t.Term  # before the multiplier
    domain: t.Domain


# To solve s / x² = λ for x, the multiplier must be known to be positive, and then its sign in the Lagrangian matters.
_CONVENTIONS = (_Convention(t.MINUS_ONE, t.REALS), _Convention(t.ONE, t.POSITIVE), _Convention(t.MINUS_ONE, t.POSITIVE))


class _Lagrangian(NamedTuple):
    function: t.Term
    multipliers: list[Unknown]
    gaps: list[t.Term]  # the constraints, as terms that must be zero


def constrained_point(
    work: Working, objective: t.Term, unknowns: Sequence[Unknown], constraints: Sequence[t.Relation], sense: Sense
) -> Point:
    if len(unknowns) == len(constraints) == 1 and not (unknowns[0].index or unknowns[0].place.shape):
        return _only_point(work, unknowns[0], constraints[0])
    for convention in _CONVENTIONS:
        with work.trial() as trial:
            point = _by_multipliers(
                work, _lagrangian(work, objective, unknowns, constraints, convention), unknowns, sense
            )
        if trial.proved:
            return point
    with work.trial() as trial:
        point = _by_elimination(work, objective, unknowns, constraints, sense)
    if trial.proved:
        return point
    names = ", ".join(t.to_latex(unknown.place) for unknown in unknowns)
    cause = f"Lagrange's equations gave no point that could be shown to be the {sense.optimum}"
    raise NoClosedForm(f"no closed form was found for {names}: {cause}", work.done())


def _only_point(work: Working, unknown: Unknown, constraint: t.Relation) -> Point:
    gap = t.sub(constraint.left, constraint.right)
    if not (value := solved(gap, unknown.variable, work.assumptions)):
        raise NoClosedForm(f"no closed form was found: {t.to_latex(constraint)} was not shown to have one solution")
    best = _define(work, {unknown: value}, [unknown], r"\hat")
    _solved(work, best, put_all(gap, best), "the constraint has just one solution")
    return Point(best, is_optimum=True)


def _by_multipliers(work: Working, lagrangian: _Lagrangian, unknowns: Sequence[Unknown], sense: Sense) -> Point:
    function, multipliers, gaps = lagrangian
    gradient = work.work_out(column([t.Derivative(function, unknown.place) for unknown in unknowns]), finishing=())
    slopes = dict(zip(unknowns, rows(gradient, len(unknowns)), strict=True))
    smooth = all(is_smooth(function, slopes[unknown], unknown, work.assumptions) for unknown in unknowns)
    for stationary in solve_together(list(slopes.values()), unknowns, work.assumptions) if smooth else ():
        there = [simplest(by_linearity(norms_written(put_all(gap, stationary))), work.assumptions) for gap in gaps]
        for values in solve_together(there, multipliers, work.assumptions):
            with work.trial() as trial:
                tentative = _define(work, stationary, unknowns, r"\tilde")
                _solved(work, tentative, put_all(gradient, tentative), "set the derivative to zero, and solve")
                work.start(column([put_all(gap, tentative) for gap in gaps]))
                work.step("put this into the constraint" + "s" * bool(gaps[1:]), column(there))
                chosen = _define(work, values, multipliers, r"\hat")
                _solved(work, chosen, put_all(column(there), chosen), "solve the constraint for the multiplier")
                final = {u: simplest(put_all(stationary[u], values), work.assumptions) for u in unknowns}
                best = _define(work, final, unknowns, r"\hat")
                # The verdict of this step is that on all of Lagrange's equations, at the very point that is given.
                equations = [put_all(put_all(part, best), chosen) for part in (*slopes.values(), *gaps)]
                _solved(work, best, equations, "put in the multiplier")
                at_chosen = {unknown: put_all(slope, chosen) for unknown, slope in slopes.items()}
                if not curves_everywhere(work, at_chosen, sense, "the Lagrangian"):
                    raise NoClosedForm("another solution may be the one")
            if trial.proved:
                return Point(best, is_optimum=True)
    raise NoClosedForm("no solution was found")


def _by_elimination(
    work: Working, objective: t.Term, unknowns: Sequence[Unknown], constraints: Sequence[t.Relation], sense: Sense
) -> Point:
    """Where the Lagrangian has a saddle, one constraint may still give one number in terms of the others."""
    gap = t.sub(constraints[0].left, constraints[0].right)
    numbers = [unknown for unknown in unknowns if not unknown.index and not unknown.place.shape]
    linear = [(u, value) for u in reversed(numbers) if (value := _only_root(gap, u, work))]
    if not linear or len(constraints) > 1 or len(unknowns) < 2:
        raise NoClosedForm("nothing can be eliminated")
    unknown, value = linear[0]
    bound = _define(work, {unknown: value}, [unknown], r"\tilde")
    _solved(work, bound, put_all(gap, bound), f"solve the constraint for ${t.to_latex(unknown.place)}$")
    point = stationary_point(work, unknown.put(objective, value), [u for u in unknowns if u != unknown], sense)
    if not point.is_optimum:
        raise NoClosedForm("the stationary point may be no optimum")
    last = _define(work, {unknown: simplest(t.unfold(put_all(value, point.values)))}, [unknown], r"\hat")
    _solved(work, last, put_all(put_all(gap, last), point.values), "put this into the constraint")
    return Point({u: (point.values | last)[u] for u in unknowns}, is_optimum=True)


def _only_root(gap: t.Term, unknown: Unknown, work: Working) -> t.Term | None:
    """Of a constraint a x + b = 0 whose a is never zero, so that no point of it is lost."""
    found = None if gap.shape else line(gap, unknown.variable)
    is_safe = found and provable("!=", found[0], t.ZERO, work.assumptions)
    return simplest(t.Div(t.neg(found[1]), found[0]), work.assumptions) if found and is_safe else None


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
    work: Working,
    objective: t.Term,
    unknowns: Sequence[Unknown],
    constraints: Sequence[t.Relation],
    convention: _Convention,
) -> _Lagrangian:
    reason, multipliers, gaps, penalties = "the Lagrangian", list[t.Var](), [], []
    if _is_positive_product(objective, unknowns, work):
        objective = logs_split(t.apply("log", objective))
        reason += ", with the logarithm of the objective, which has its optimum at the same point"
    for constraint in constraints:
        left, right = constraint.left, constraint.right
        if _is_positive_product(left, unknowns, work) and provable(">", right, t.ZERO, work.assumptions):
            left, right = (logs_split(t.apply("log", side)) for side in (left, right))
            reason += ", with the logarithm of the constraint"
        if isinstance(left, t.Norm) and left.order == "2" and provable(">", right, t.ZERO, work.assumptions):
            left, right = t.power(left, 2), neat(t.power(right, 2))
        gap = left if right == t.zeros(right.shape) else t.Add((left, t.neg(right)))
        names = [rf"\boldsymbol{{{name}}}" for name in _MULTIPLIERS] if gap.shape else _MULTIPLIERS
        multiplier = t.Var(
            work.unused(names, objective, *constraints, *multipliers),
            gap.shape,
            t.REALS if gap.shape else convention.domain,
        )
        work.given.append(declaration(multiplier))
        penalty = t.Mul((t.transpose(multiplier), gap))
        penalties.append(t.mul(convention.sign, t.Trace(penalty) if penalty.shape else penalty))
        multipliers.append(multiplier)
        gaps.append(gap)
    value = t.add(objective, *penalties)
    work.start(work.define(work.unused((r"\mathcal{L}", "L", r"\Lambda"), value), value))
    work.step(reason, value)
    return _Lagrangian(value, list(map(Unknown, multipliers)), gaps)


def _define(
    work: Working, values: dict[Unknown, t.Term], unknowns: Sequence[Unknown], accent: str
) -> dict[Unknown, t.Named]:
    return {unknown: work.define(accented(t.to_latex(unknown.place), accent), values[unknown]) for unknown in unknowns}


def _solved(work: Working, names: dict[Unknown, t.Named], zeros: t.Term | list[t.Term], reason: str) -> None:
    *others, zero = zeros if isinstance(zeros, list) else [zeros]
    holds = all(provable("=", other, t.zeros(other.shape), work.assumptions, Effort.FULL) for other in others)
    if not (holds and work.solve(column(list(names.values())), zero, t.zeros(zero.shape), reason, show_equation=False)):
        raise NoClosedForm("that is no solution")
