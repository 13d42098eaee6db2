"""The statements of the library: whether one holds under its model, and how it is derived."""

from __future__ import annotations

from dataclasses import replace

from derive import terms as t
from derive.context.links import Link
from derive.context.narrative import narrate
from derive.derivation.closed_forms import answered
from derive.derivation.model import Derivation, NoClosedForm, Result, Step
from derive.derivation.premises import Assumption
from derive.derivation.working import Working
from derive.documents import formula_document
from derive.elaborate import NotOneRelation, read_claim
from derive.elaborate.readings import read, readings
from derive.elaborate.recipes import Reading
from derive.evaluate import Effort, search
from derive.forms.choices import Choice
from derive.forms.errors import MistypedDirective, ReadingError, Reason
from derive.judgement import Judgement, judge_claim
from derive.results import Standing, Statement
from derive.rewrite.explaining import explain
from derive.rewrite.rules.models import lemmas_for
from derive.verdicts import Verdict

_UNDERIVED = {
    Standing.CONVENTION: "This is quoted as a convention, and not derived.",
    Standing.QUOTED: "This is quoted, and not derived: the judges cannot take it up.",
}
_BY_SAMPLES = "compare the two sides at sample values"


def verdict_on(statement: Statement, sampling: Effort = Effort.FULL) -> Judgement:
    """What is not judged is only read. `sampling` is how hard a counterexample is sought. Raises `ReadingError`."""
    if not statement.standing.is_judged:
        _only_read(statement)
        return Judgement(Verdict.DEFINITION)
    claim = _claim(statement)
    try:
        claim = _with_optimum_found(claim, _working(statement, claim))
    except NoClosedForm as failure:
        return Judgement(Verdict.UNCHECKED, Reason.NOT_EVALUATED, str(failure))
    return judge_claim(claim, outcome=search(claim, sampling))


def derivation_of(statement: Statement, title: str) -> Derivation:
    """The steps from the quantity to the value as it is quoted. What is only read has none. Raises `ReadingError`."""
    if not statement.standing.is_judged:
        return Working(title, statement.given).done(_UNDERIVED[statement.standing])
    claim = _claim(statement)
    work = _working(statement, claim, title)
    if statement.strict and statement.sign != r"\propto":
        _tell(_with_posteriors_found(_with_optimum_found(claim, work), work), work)
        work.results = [Result(statement.quantity, statement.sign, claim.relation.right)]
        return work.done()
    # Its claim is not in the statement's own notation, and so the steps could not be read back.
    judgement = judge_claim(claim)
    reason = "; ".join(dict.fromkeys(step.rule for step in judgement.steps)) or _BY_SAMPLES
    work.steps.append(Step(statement.quantity, statement.sign, statement.value, reason, judgement.verdict))
    return work.done()


def _only_read(statement: Statement) -> None:
    """Only a strict one has shapes to check."""
    equation = replace(statement, sign="=")
    if statement.strict:
        _claim(equation)
    else:
        _link(equation).sides()


def _claim(statement: Statement) -> t.Claim:
    if statement.strict:
        return read_claim(statement.latex, statement.given)
    unread: list[ReadingError] = []
    for reading in readings(link := _link(statement)):
        if isinstance(reading, Reading):
            return read(link, reading.recipe.choosing(Choice.IMAGINARY)).claim
        unread.append(reading.error)
    raise unread[0] if unread else ReadingError("it has no reading")


def _link(statement: Statement) -> Link:
    narrative = narrate(formula_document(statement.latex, (*statement.given, "check")))
    for problem in narrative.mistyped:
        raise MistypedDirective(problem.message)
    if len(narrative.entries) != 1 or not (link := narrative.entries[0].link):
        raise NotOneRelation("it is not one relation")
    return link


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
    for step in steps or [t.Step(_BY_SAMPLES, relation.left, relation.right, op=relation.op)]:
        if step.before != work.term or not work.steps:
            work.start(step.before)
        work.step(step.rule, step.after, step.op, always=not work.steps)
