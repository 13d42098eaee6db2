"""The statements of the library: whether one holds under its model, and how it is derived."""

from __future__ import annotations

from dataclasses import replace

from derive import terms as t
from derive.derivation.closed_forms import answered
from derive.derivation.model import Derivation, NoClosedForm, Result
from derive.derivation.premises import Assumption
from derive.derivation.working import Working
from derive.elaborate import read_claim
from derive.forms.errors import Reason
from derive.judgement import Judgement, judge_claim
from derive.results import Standing, Statement
from derive.rewrite.explaining import explain
from derive.rewrite.rules.models import lemmas_for
from derive.verdicts import Verdict


def verdict_on(statement: Statement) -> Judgement:
    """A convention is only read. Raises `ReadingError`."""
    claim = read_claim(statement.latex, statement.given)
    if statement.standing is Standing.CONVENTION:
        return Judgement(Verdict.DEFINITION)
    try:
        return judge_claim(_with_optimum_found(claim, _working(statement, claim)))
    except NoClosedForm as failure:
        return Judgement(Verdict.UNCHECKED, Reason.NOT_EVALUATED, str(failure))


def derivation_of(statement: Statement, title: str) -> Derivation:
    """From the quantity to the value as it is quoted. A convention has no steps."""
    claim = read_claim(statement.latex, statement.given)
    work = _working(statement, claim, title)
    conclusion = "This is a convention, and so has no derivation."
    if statement.standing is not Standing.CONVENTION:
        conclusion = ""
        _tell(_with_posteriors_found(_with_optimum_found(claim, work), work), work)
    result = Result(statement.quantity, statement.sign, claim.relation.right)
    return replace(work.done(conclusion), results=(result,))


def _working(statement: Statement, claim: t.Claim, title: str = "") -> Working:
    work = Working(title, statement.given)
    work.assumptions = claim.assumptions
    work.rest_on(*map(Assumption, claim.assumptions))
    return work


def _with_optimum_found(claim: t.Claim, work: Working) -> t.Claim:
    """Neither judge searches for an optimum, so it is derived, and what is left to judge is the result's form."""

    def found(term: t.Term) -> t.Term:
        return answered(work, term).results[-1].term if isinstance(term, t.Optimum) else term.map(found)

    return replace(claim, relation=replace(claim.relation, left=found(claim.relation.left)))


def _with_posteriors_found(claim: t.Claim, work: Working) -> t.Claim:
    if not lemmas_for(claim.relation.left):
        return claim
    work.derive_posteriors(claim.relation.left)
    return replace(claim, relation=replace(claim.relation, left=work.work_out(claim.relation.left)))


def _tell(claim: t.Claim, work: Working) -> None:
    relation = claim.relation
    steps = explain(claim) if judge_claim(claim).verdict is Verdict.PROVED else ()
    for step in steps or [t.Step("compare the two sides at sample values", *relation.children, op=relation.op)]:
        if step.before != work.term or not work.steps:
            work.start(step.before)
        work.step(step.rule, step.after, step.op, always=not work.steps)
