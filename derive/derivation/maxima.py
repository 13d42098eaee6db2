"""The maximum of a function of several unknowns, found for one unknown at a time."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from derive import terms as t
from derive.derivation.calculus import Assumptions, differentiated, positive_root, provable, simplified, solved
from derive.derivation.model import NoClosedForm
from derive.derivation.reading import declaration
from derive.derivation.working import Working
from derive.rewrite.arranging import Monomial, neat, summands, total
from derive.rewrite.matrices import entries_written

_KINKED = ("abs", "sign", "floor", "ceil", "min", "max", "tan")


@dataclass(frozen=True)
class _Stage:
    unknown: t.Var
    slope: t.Term
    solution: t.Term | None


def accented(name: str, accent: str = r"\hat") -> str:
    """The accent goes on the letter, and its scripts stay outside."""
    depth = 0
    for place, character in enumerate(name):
        depth += (character == "{") - (character == "}")
        if character in "^_" and not depth:
            return f"{accent}{{{name[:place]}}}{name[place:]}"
    return f"{accent}{{{name}}}"


def maximise(work: Working, name: t.Named, form: t.Term, unknowns: Sequence[t.Var]) -> tuple[list[t.Named], bool]:
    """The stationary point of `form`, which `name` equals, and whether it was shown to be the maximum.

    Each unknown in turn is set to its best value for the others, and what is left is a function of those others.
    """
    left, found, shown, letter = list(unknowns), [], True, name.name
    for number in count(1):
        stage = _next_stage(form, left, work)
        unknown, solution, symbol = stage.unknown, stage.solution, t.to_latex(stage.unknown)
        work.start(t.Derivative(name, unknown))
        work.step(f"differentiate by ${symbol}$, term by term", stage.slope)
        if solution is None:
            raise _unsolved(work, stage)
        left.remove(unknown)
        final = solution.free.isdisjoint(left)
        best = work.define(accented(unknown.name, r"\hat" if final else r"\tilde"), solution)
        reason = f"at a stationary point ${t.to_latex(best)}$ the derivative is zero"
        slope = _free_part(work, _at(stage.slope, unknown, best), unknown)
        if not work.solve(best, slope, t.zeros(slope.shape), reason):
            raise _unsolved(work, stage)
        shown &= _shown_to_be_maximum(work, form, stage, best)
        found.append((unknown, best))
        if not left:
            break
        form = _at(form, unknown, best if final else solution)
        name = work.define(f"{letter}_{{{number}}}", form)
        work.start(name)
        work.step(f"what is left to maximise, with ${symbol} = {t.to_latex(best)}$", form)
    estimates = _substituted_back(work, found)
    return [estimates[unknown] for unknown in unknowns], shown and all(s.verdict == "proved" for s in work.steps)


def _at(term: t.Term, unknown: t.Var, value: t.Term) -> t.Term:
    return neat(t.substitute(term, {unknown: value}))


def _next_stage(form: t.Term, unknowns: list[t.Var], work: Working) -> _Stage:
    """The first unknown whose best value does not depend on the others; failing that, any that can be solved for."""
    stages = []
    for unknown in unknowns:
        slope = differentiated(form, unknown, work.assumptions)
        solution = _solution(slope, unknown, work.assumptions) if unknown in slope.free else None
        stages.append(_Stage(unknown, slope, solution))
        if solution and solution.free.isdisjoint(unknowns):
            return stages[-1]
    return next((stage for stage in stages if stage.solution), stages[0])


def _solution(slope: t.Term, unknown: t.Var, assumptions: Assumptions) -> t.Term | None:
    """A candidate, which the checker then tries in the equation."""
    found = solved(slope, unknown, assumptions)
    if not unknown.dims:
        return found or positive_root(slope, unknown, assumptions)
    if found and unknown.has("diagonal"):
        place = t.fresh(t.index("i"), t.variables(found))
        return t.Diag(t.Stack(place, entries_written(t.Entry(found, (place, place))), unknown.dims[0]))
    lopsided = found and unknown.has("symmetric") and not provable("=", found, t.Transpose(found), assumptions)
    return None if lopsided else found


def _free_part(work: Working, slope: t.Term, unknown: t.Var) -> t.Term:
    """The part of the derivative that must be zero: a diagonal matrix can move only along its diagonal."""
    if not unknown.has("diagonal"):
        return slope
    place = t.fresh(t.Var("j", domain=t.Domain(True, t.ONE, unknown.dims[0])), t.variables(slope))
    work.declare(declaration(place))
    return t.Entry(slope, (place, place))


def _unsolved(work: Working, stage: _Stage) -> NoClosedForm:
    name, equation = t.to_latex(stage.unknown), f"{t.to_latex(stage.slope)} = 0"
    message = f"no closed form was found for {name}: it is stationary where {equation}, which could not be solved"
    if stage.unknown not in stage.slope.free:
        message = f"no closed form was found for {name}: the equation {equation} does not determine it"
    elif stage.slope.shape == () and any(provable(op, stage.slope, t.ZERO, work.assumptions) for op in "<>"):
        message = f"no closed form was found for {name}: {equation} never holds, so any maximum is on a boundary"
    return NoClosedForm(message, work.done())


def _substituted_back(work: Working, found: list[tuple[t.Var, t.Named]]) -> dict[t.Var, t.Named]:
    estimates: dict[t.Var, t.Named] = {}
    for unknown, best in reversed(found):
        if not best.free.isdisjoint(estimates):
            value = neat(t.substitute(best.value, estimates))
            reason = f"put the other estimates into ${t.to_latex(best)}$"
            best = work.define(accented(unknown.name), value)
            work.start(best)
            work.step(reason, value)
        estimates[unknown] = best
    return estimates


def _shown_to_be_maximum(work: Working, form: t.Term, stage: _Stage, best: t.Named) -> bool:
    unknown = stage.unknown
    if unknown.dims and not t.is_vector(unknown):
        return _by_eigenvalues(work, form, unknown, best)
    if not _is_smooth(form, stage, work.assumptions):
        return False
    try:
        curvature = differentiated(stage.slope, unknown, work.assumptions)
    except (NoClosedForm, t.ShapeError):
        return False
    test = _concave_in_vector if unknown.dims else _curves_down
    return test(work, stage, curvature, best)


def _is_smooth(form: t.Term, stage: _Stage, assumptions: Assumptions) -> bool:
    """Curvature says nothing across a kink or a pole. Where a logarithm is taken, its argument is positive."""
    parts = [part for part in form.walk() if stage.unknown in part.free]
    if any(isinstance(part, t.Cases) or (isinstance(part, t.Apply) and part.function in _KINKED) for part in parts):
        return False
    products = [Monomial.of(part) for part in stage.slope.walk() if isinstance(part, t.Div | t.Pow)]
    poles = {base for product in products for base, power in product.powers.items() if power < 0}
    return all(
        t.apply("log", pole) in parts or any(provable(op, pole, t.ZERO, assumptions) for op in "><")
        for pole in poles
        if stage.unknown in pole.free
    )


def _differentiate_again(work: Working, stage: _Stage, curvature: t.Term) -> None:
    work.start(t.Derivative(stage.slope, stage.unknown))
    work.step("differentiate again", curvature)


def _curves_down(work: Working, stage: _Stage, curvature: t.Term, best: t.Named) -> bool:
    concave = f"so the function is concave in ${t.to_latex(stage.unknown)}$, and the stationary point is its maximum"
    for op in ("<", "<="):
        if provable(op, curvature, t.ZERO, work.assumptions):
            _differentiate_again(work, stage, curvature)
            work.step(concave, t.ZERO, op)
            return True
    there = _at(curvature, stage.unknown, best)
    for scaled in (t.mul(t.power(best, 2), there), there):
        value = simplified(t.unfold(scaled), work.assumptions)
        if provable("<", value, t.ZERO, work.assumptions):
            _differentiate_again(work, stage, curvature)
            work.start(scaled)
            times = "" if scaled is there else ", times a square"
            work.step(f"the second derivative at ${t.to_latex(best)}$" + times, value)
            work.step("so the only stationary point is a maximum", t.ZERO, "<")
            return True
    return False


def _concave_in_vector(work: Working, stage: _Stage, curvature: t.Term, best: t.Named) -> bool:
    letter = _unused(work, [rf"\mathbf{{{letter}}}" for letter in "uvwhq"])
    direction = t.Var(letter, stage.unknown.dims)
    along = neat(t.mul(t.transpose(direction), curvature, direction))
    if not provable("<=", along, t.ZERO, work.assumptions):
        return False
    _differentiate_again(work, stage, curvature)
    work.given.append(declaration(direction))
    work.start(along)
    work.step(
        f"the function curves down in every direction ${letter}$, so the stationary point is its maximum", t.ZERO, "<="
    )
    return True


def _by_eigenvalues(work: Working, form: t.Term, unknown: t.Var, best: t.Named) -> bool:
    """For a function -c (log det X + tr(X⁻¹B)) of a definite X, and likewise of its inverse."""
    log_det = t.apply("log", t.Det(unknown))
    weight = total(neat(t.Div(part, log_det)) for part in summands(form) if log_det in Monomial.of(part).powers)
    shrinks = provable("<", weight, t.ZERO, work.assumptions)
    scale = simplified(t.neg(weight) if shrinks else weight)

    def loss(other: t.Term) -> t.Term:
        ratio = t.mul(t.inverse(unknown), other) if shrinks else t.mul(t.inverse(other), unknown)
        return neat(t.mul(scale, t.add(t.apply("log", t.Det(ratio)), t.neg(t.Trace(ratio)), unknown.dims[0])))

    varying = total(part for part in summands(form) if unknown in part.free)
    any_other = t.Var(_unused(work, "BCHQ"), unknown.dims, traits=("positive definite",))
    name, estimate = t.to_latex(unknown), t.to_latex(best)
    with work.trial() as trial:
        work.start(t.Add((varying, t.neg(_at(varying, unknown, best)))))
        work.step(f"the terms in ${name}$, less their values at ${estimate}$", loss(best))
        work.given.append(declaration(any_other))
        work.start(loss(any_other))
        reason = rf"for any definite ${any_other.name}$, such as ${estimate}$, each eigenvalue of the product has "
        work.step(reason + r"$\log \lambda \le \lambda - 1$; so this is the maximum", t.ZERO, "<=")
    return trial.proved


def _unused(work: Working, names: Iterable[str]) -> str:
    """A name that no directive mentions."""
    text = " ".join(work.given)
    free = (name for name in names if not re.search(rf"(?<![A-Za-z\\]){re.escape(name)}(?![a-z])", text))
    return next(free, r"\Xi")
