"""`derive.work_out`."""

from __future__ import annotations

from collections.abc import Iterable

from derive import terms as t
from derive.derivation.calculus import antiderivative
from derive.derivation.model import Derivation, NoClosedForm
from derive.derivation.premises import Assumption
from derive.derivation.reading import directives, read, with_reals_declared
from derive.derivation.working import Working
from derive.evaluate import Effort, Obstacle, Outcome, Status, search
from derive.prove import closed_form
from derive.rewrite.arranging import neat, oriented, under_one_root

_FAULTS = ("refuted", "ill-formed")


def work_out(expression: str, given: Iterable[str] = ()) -> Derivation:
    """Bring an integral, expectation, derivative, sum or determinant, in LaTeX, to closed form.

    A name that `given` does not declare is a real number. Raises `NoClosedForm` where none is found, and `ValueError`
    for a formula or a directive that cannot be read.
    """
    work = Working("A closed form", with_reals_declared(expression, directives(given)))
    term, work.assumptions = read(expression, work.given)
    work.rest_on(*map(Assumption, work.assumptions))
    work.start(term)
    worked = closed_form(term, work.assumptions)
    if worked is None or any(map(_is_open, t.unfold(worked.term).walk())):
        raise NoClosedForm(_failure(term, work.assumptions))
    if len(worked.steps) == 1:
        with work.trial():
            _first_step(work)
            work.step("work this out, and simplify", _tidied(worked.term))
    if not work.steps:
        for step in worked.steps:
            work.step(step.rule, _tidied(step.after))
    if not work.steps:
        work.step("it is in closed form already", term, always=True)
    if any(step.verdict in _FAULTS for step in work.steps) or _is_undefined(term, work.assumptions):
        raise NoClosedForm(_failure(term, work.assumptions))
    work.keep()
    return work.done(f"This takes for granted that {'; '.join(worked.conditions)}." if worked.conditions else "")


def _is_open(term: t.Term) -> bool:
    if isinstance(term, t.Sum | t.Product):
        return term.high == t.INFINITY
    return isinstance(term, t.Integral | t.Limit)


def _tidied(term: t.Term) -> t.Term:
    return under_one_root(oriented(term))


def _first_step(work: Working) -> None:
    """What a teacher writes before the answer, where the prover goes straight to it."""
    match work.term:
        case t.Integral(variable, body, low, high) if not variable.dims and not body.shape:
            primitive = antiderivative(work.term, work.assumptions)
            upper, lower = (
                t.Limit(variable, primitive, end)
                if t.INFINITY in end.walk()
                else neat(t.substitute(primitive, {variable: end}))
                for end in (high, low)
            )
            between = upper if lower == t.ZERO else t.Add((upper, t.neg(lower)))
            work.step(f"take the antiderivative ${t.to_latex(primitive)}$ between the limits", between)
        case t.Derivative(t.Add(parts), by):
            work.step("differentiate term by term", t.add(*[t.Derivative(part, by) for part in parts]))
        case t.Derivative(t.Mul(factors), t.Var(dims=()) as by) if sum(by in factor.free for factor in factors) > 1:
            places = [place for place, factor in enumerate(factors) if by in factor.free]
            terms = [t.Mul((*factors[:k], t.Derivative(factors[k], by), *factors[k + 1 :])) for k in places]
            work.step("the product rule", t.add(*terms))
        case _:
            raise NoClosedForm("there is no step to put first")


def _against_zero(term: t.Term, assumptions: tuple[t.Relation, ...], effort: Effort) -> Outcome:
    return search(t.Claim(t.Relation("=", term, t.zeros(term.shape)), assumptions), effort)


def _is_undefined(term: t.Term, assumptions: tuple[t.Relation, ...]) -> bool:
    """Any result is right for a term that has a value nowhere."""
    return _against_zero(term, assumptions, Effort.QUICK).obstacle is Obstacle.UNDEFINED


def _failure(term: t.Term, assumptions: tuple[t.Relation, ...]) -> str:
    message = f"no closed form was found for {t.to_latex(term)}"
    outcome = _against_zero(term, assumptions, Effort.FULL)
    if outcome.obstacle is Obstacle.UNDEFINED:
        message += ": it is undefined" + (f", since it needs {outcome.conditions[0]}" if outcome.conditions else "")
    elif outcome.status is Status.DIVERGES:
        point = ", ".join(f"{name} = {value}" for name, value in outcome.counterexample.items())
        message += ": it diverges" + (f" at {point}" if point else "")
    bounded = {variable for relation in assumptions for variable in relation.free}
    loose = [v for v in t.variables(term) if v.domain == t.REALS and not (v.law or v.dims or v.over or v in bounded)]
    return message + (f". If it needs a condition, such as {loose[0].name} > 0, give that" if loose else "")
