"""The maximum of a function of several unknowns, found for one unknown at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from derive import terms as t
from derive.derivation.arranging import Monomial, neat, summands, total
from derive.derivation.calculus import differentiated, provable, simplified, solved
from derive.derivation.model import NoClosedForm
from derive.derivation.reading import declaration
from derive.derivation.working import Working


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
        if not work.solve(best, _at(stage.slope, unknown, best), t.zeros(stage.slope.shape), reason):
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
        solution = solved(slope, unknown, work.assumptions) if unknown in slope.free else None
        stages.append(_Stage(unknown, slope, solution))
        if solution and solution.free.isdisjoint(unknowns):
            return stages[-1]
    return next((stage for stage in stages if stage.solution), stages[0])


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
    try:
        curvature = differentiated(stage.slope, unknown, work.assumptions)
    except (NoClosedForm, t.ShapeError):
        return False
    test = _concave_in_vector if unknown.dims else _curves_down
    return test(work, stage, curvature, best)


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
    taken = " ".join(work.given)
    letter = next((name for letter in "uvwhq" if (name := rf"\mathbf{{{letter}}}") not in taken), r"\mathbf{u}_{0}")
    direction = t.Var(letter, stage.unknown.dims)
    along = neat(t.mul(t.transpose(direction), curvature, direction))
    if not provable("<=", along, t.ZERO, work.assumptions):
        return False
    _differentiate_again(work, stage, curvature)
    work.given.append(declaration(direction))
    work.start(along)
    work.step(f"the function curves down along every ${letter}$, so the stationary point is its maximum", t.ZERO, "<=")
    return True


def _by_eigenvalues(work: Working, form: t.Term, unknown: t.Var, best: t.Named) -> bool:
    """For a function -c (log det X + tr(X⁻¹B)) of a definite X, and likewise of its inverse."""
    log_det = t.apply("log", t.Det(unknown))
    weight = total(neat(t.Div(part, log_det)) for part in summands(form) if log_det in Monomial.of(part).powers)
    varying = total(part for part in summands(form) if unknown in part.free)
    gap = t.Add((varying, t.neg(_at(varying, unknown, best))))
    for scale, ratio in ((t.neg(weight), t.mul(t.inverse(unknown), best)), (weight, t.mul(t.inverse(best), unknown))):
        bound = t.add(t.apply("log", t.Det(ratio)), t.neg(t.Trace(ratio)), unknown.dims[0])
        difference = neat(t.mul(simplified(scale), bound))
        if provable("=", gap, difference, work.assumptions) and provable("<=", difference, t.ZERO, work.assumptions):
            work.start(gap)
            work.step(
                f"compare the terms in ${t.to_latex(unknown)}$ with their values at ${t.to_latex(best)}$", difference
            )
            work.step(r"each eigenvalue has $\log \lambda \le \lambda - 1$, so this is the maximum", t.ZERO, "<=")
            return True
    return False
