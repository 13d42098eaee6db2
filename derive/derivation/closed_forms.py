"""`derive.work_out`."""

from __future__ import annotations

from collections.abc import Iterable

from derive import terms as t
from derive.derivation.arranging import neat, oriented
from derive.derivation.model import Derivation, NoClosedForm, Step
from derive.derivation.reading import directives, read, with_reals_declared
from derive.derivation.working import Working
from derive.evaluate import search
from derive.prove import closed_form

_FAULTS = ("refuted", "ill-formed")


def work_out(expression: str, given: Iterable[str] = ()) -> Derivation:
    """Bring an integral, expectation, derivative, sum or determinant, in LaTeX, to closed form.

    A name that `given` does not declare is a real number. Raises `NoClosedForm` where none is found, and `ValueError`
    for a formula or a directive that cannot be read.
    """
    work = Working("A closed form", with_reals_declared(expression, directives(given)))
    term, work.assumptions = read(expression, work.given)
    work.start(term)
    worked = closed_form(term, work.assumptions)
    if worked is None or any(map(_is_open, t.unfold(worked.term).walk())):
        raise NoClosedForm(_failure(term, work.assumptions))
    for step in worked.steps:
        work.step(step.rule, oriented(neat(step.after)))
    if not work.steps:
        work.steps.append(Step(t.to_latex(term), "=", t.to_latex(term), "it is in closed form already", "proved"))
    if any(step.verdict in _FAULTS for step in work.steps):
        raise NoClosedForm(_failure(term, work.assumptions))
    work.keep()
    return work.done(f"This takes for granted that {'; '.join(worked.conditions)}." if worked.conditions else "")


def _is_open(term: t.Term) -> bool:
    if isinstance(term, t.Sum | t.Product):
        return term.high == t.INFINITY
    return isinstance(term, t.Integral | t.Limit)


def _failure(term: t.Term, assumptions: tuple[t.Relation, ...]) -> str:
    message = f"no closed form was found for {t.to_latex(term)}"
    # No single point can end this search early by a difference, as the two sides are the same.
    outcome = search(t.Claim(t.Relation("=", term, term), assumptions))
    if outcome.status != "diverges":
        return message
    point = ", ".join(f"{name} = {value}" for name, value in outcome.counterexample.items())
    return f"{message}: it diverges" + (f" at {point}. Is a condition missing from what is given?" if point else "")
