"""`derive.work_out`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive import terms as t
from derive.derivation.model import Derivation, NoClosedForm
from derive.derivation.optima import optimise
from derive.derivation.premises import Assumption
from derive.derivation.quoting import self_contained, spelled_out
from derive.derivation.reading import directives, read
from derive.derivation.working import Working
from derive.evaluate import Effort, Obstacle, Outcome, Status, search
from derive.prove import closed_form
from derive.rewrite.asking import provable
from derive.rewrite.hints import NO_HINT, Hint
from derive.rewrite.operators import is_unfinished, with_squares_named
from derive.rewrite.rules.models import lemmas_for
from derive.terms.models import variable_of
from derive.verdicts import Verdict

_FACTORIALS = ("factorial", "binomial")
_FAULTS = (Verdict.REFUTED, Verdict.ILL_FORMED)


def work_out(expression: str, given: Iterable[str] = (), file: str | os.PathLike[str] | None = None) -> Derivation:
    """Bring an integral, sum, derivative, moment, optimum or posterior, in LaTeX, to closed form, step by step.

    A name that `given` does not declare is a real number. Raises `NoClosedForm` where none is found, and `ValueError`
    for a formula or a directive that cannot be read.
    """
    expression, known = self_contained(expression, directives(given), file)
    work = Working("A closed form", known)
    term, work.assumptions = read(expression, work.given)
    work.rest_on(*map(Assumption, work.assumptions))
    return answered(work, term)


def derived_value(term: t.Term, assumptions: Sequence[t.Relation]) -> tuple[t.Term, str]:
    """The result in the term's own variables, and a sentence on what it takes for granted. Raises `ValueError`."""
    work = Working("A closed form", spelled_out(term, assumptions)[1])
    work.assumptions = tuple(assumptions)
    work.rest_on(*map(Assumption, assumptions))
    derivation = answered(work, term)
    if len(derivation.results) > 1:
        raise ValueError(f"{t.to_latex(term)} is several arrays: pass its derivation, from `work_out`")
    result, own = derivation.results[0].term, {variable.name: variable for variable in t.variables(term)}
    return t.instantiate(result, {v: own[v.name] for v in t.variables(result) if v.name in own}), derivation.conclusion


def answered(work: Working, question: t.Term, hint: Hint = NO_HINT, keys: Sequence[str] = ()) -> Derivation:
    """`keys` name the result, or each unknown of an optimiser."""
    if isinstance(optimum := _optimum_in(question), t.Optimum):
        derivation = work.done(optimise(work, optimum, keys), optimum.sense == "max")
        if not derivation.proved:
            raise NoClosedForm(f"no closed form was proved for {t.to_latex(optimum)}", derivation)
        return derivation
    _refuse_entropy_as_product(question)
    question = with_squares_named(question)
    work.derive_posteriors(question)
    worked = closed_form(question, work.assumptions)
    if worked is None and not lemmas_for(question):
        raise NoClosedForm(_failure(question, work.assumptions))
    before = len(work.steps)
    result = work.work_out(question, hint)
    if len(work.steps) == before:
        work.step("it is in closed form already", question, always=True)
    faulty = any(step.verdict in _FAULTS for step in work.steps)
    if faulty or is_unfinished(t.unfold(result)) or _is_undefined(question, work.assumptions):
        raise NoClosedForm(_failure(question, work.assumptions))
    work.lemmas[question] = work.keep(*keys)
    if hint.wants_sign and not result.shape:
        _compare_with_zero(work, result)
    return work.done(
        f"This takes for granted that {'; '.join(worked.conditions)}." if worked and worked.conditions else ""
    )


def _refuse_entropy_as_product(question: t.Term) -> None:
    """The reader takes H(X + Y) for H times X + Y. In a question, that can't be meant."""
    match question:
        case t.Mul((t.Var("H", ()), t.Add() as inside)):
            raise ValueError(f"H takes a name: define S = {t.to_latex(inside)}, and ask for H(S)")


def _compare_with_zero(work: Working, result: t.Term) -> None:
    traits = ("positive definite", "positive semidefinite")
    definite = [(v, next(filter(v.has, traits))) for v in t.variables(result) if any(map(v.has, traits))]
    op = next((op for op in (">", ">=", "<", "<=") if provable(op, result, t.ZERO, work.assumptions)), None)
    if op and definite:
        work.step(", and ".join(f"${t.to_latex(matrix)}$ is {trait}" for matrix, trait in definite), t.ZERO, op)


def with_exceptions_stated(derivation: Derivation, question: t.Term, assumptions: Sequence[t.Relation]) -> Derivation:
    """A finite geometric series has a value at q = 1, where its closed form has none."""
    if not any(isinstance(part, t.Sum | t.Integral) for part in question.walk()) or len(derivation.results) > 1:
        return derivation
    own = set(_divisors(question))
    doubtful = [
        rf"${t.to_latex(divisor)} \ne 0$"
        for divisor in dict.fromkeys(_divisors(derivation.results[0].term))
        if divisor not in own and divisor.free and divisor.free <= question.free
        if not any(provable(op, divisor, t.ZERO, assumptions) for op in "><")
    ]
    remark = f" This holds where {' and '.join(doubtful)}." if doubtful else ""
    return replace(derivation, conclusion=(derivation.conclusion + remark).strip())


def _divisors(term: t.Term) -> Iterator[t.Term]:
    for part in term.walk():
        if isinstance(part, t.Div):
            below = part.children[1]
            for factor in below.children if isinstance(below, t.Mul) else (below,):
                if not factor.shape:
                    yield factor.children[0] if isinstance(factor, t.Pow) else factor


def _optimum_in(question: t.Term) -> t.Term:
    return _optimum_in(question.value) if isinstance(question, t.Named) else question


def _against_zero(term: t.Term, assumptions: tuple[t.Relation, ...], effort: Effort) -> Outcome:
    return search(t.Claim(t.Relation("=", term, t.zeros(term.shape)), assumptions), effort)


def _is_undefined(term: t.Term, assumptions: tuple[t.Relation, ...]) -> bool:
    """Any result is right for a term that has a value nowhere."""
    return _against_zero(term, assumptions, Effort.QUICK).obstacle is Obstacle.UNDEFINED


def _needs_mean_of_log_factorial(term: t.Term) -> bool:
    """As the entropy of a multinomial or a Poisson law does."""
    match term:
        case t.Entropy((t.Var(law=t.Law() as law) | (t.Law() as law),), ()) if law.name in t.LAWS:
            point = variable_of(law)
            parts = t.density_formula(law, point).walk()
            return any(isinstance(x, t.Apply) and x.function in _FACTORIALS and point in x.free for x in parts)
    return False


def _failure(term: t.Term, assumptions: tuple[t.Relation, ...]) -> str:
    message = f"no closed form was found for {t.to_latex(term)}"
    if _needs_mean_of_log_factorial(term):
        return message + ": it needs the mean of the logarithm of a factorial, which has none"
    outcome = _against_zero(term, assumptions, Effort.FULL)
    if outcome.obstacle is Obstacle.UNDEFINED:
        message += ": it is undefined" + (f", since it needs {outcome.conditions[0]}" if outcome.conditions else "")
    elif outcome.status is Status.DIVERGES:
        point = ", ".join(f"{name} = {value}" for name, value in outcome.counterexample.items())
        message += ": it diverges" + (f" at {point}" if point else "")
    bounded = {variable for relation in assumptions for variable in relation.free}
    loose = [v for v in t.variables(term) if v.domain == t.REALS and not (v.law or v.dims or v.over or v in bounded)]
    return message + (f". If it needs a condition, such as {loose[0].name} > 0, give that" if loose else "")
