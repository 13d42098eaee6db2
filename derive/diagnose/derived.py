"""Evidence that needs no fix: a side that can be worked out comes to something else."""

from __future__ import annotations

from dataclasses import replace

from derive import prove
from derive.context import facts
from derive.context.clauses import Cue
from derive.context.facts import FactSource
from derive.context.links import Link
from derive.diagnose.answers import Answer
from derive.diagnose.grounds import failure, self_contained_failures, with_positive_names
from derive.diagnose.trials import Diagnosis, Result, Trials, alarm, answer_from
from derive.elaborate.recipes import Reading, value_names
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import find, has, variables_of
from derive.judgement import judge_claim
from derive.terms import Call, Claim, Covariance, Expect, Relation, Var, substitute
from derive.verdicts import Evidence, Verdict

_OPPOSITES = {"<": ">=", ">": "<=", "<=": ">", ">=": "<"}


def evidence(trials: Trials) -> Diagnosis | None:
    link = trials.link
    if link.sign != "=":
        found = _impossible(link, trials.failed[0]) if trials.failed and not trials.first(Result.SELDOM_FAILS) else None
        return Diagnosis(found) if found else None
    for reading in self_contained_failures(trials):
        is_claimed = link.claimed and not reading.lonely_names and not reading.has(Call)
        if (is_claimed or _works_out(link, reading)) and (found := failure(link, reading, Evidence.DERIVED)):
            return Diagnosis(found, with_positive_names(link, reading))
    return None


def _works_out(link: Link, reading: Reading) -> bool:
    """The left side asks for an operation, and the right claims to be its result."""
    left, right = link.sides()
    relation = reading.claim.relation
    if (
        reading.has(Call, Expect, Covariance)
        or Choice.FINITE_SUMS in reading.choices
        or not value_names(relation.right) <= value_names(relation.left)
    ):
        return False
    if any(fact.source is FactSource.TEXT for fact in reading.definitions) or link.scope.of_kind(facts.Holds):
        return False
    if has(left, f.Density):
        return not has(right, f.Density) and bool(relation.right.free)
    match left:
        case f.Det(f.Table()) | f.Mul((f.Table(), f.Table())):
            return not reading.lonely_names and not has(right, type(left))
        case f.Derivative() | f.Integral() | f.Limit() | f.Evaluated():
            return not has(right, type(left)) and not reading.lonely_names
        case f.Pow(f.Add(), f.Number()) | f.Mul((f.Add(), f.Add())) if isinstance(right, f.Add):
            return not reading.lonely_names and _is_expansion(link, left, right)
    return False


def _is_expansion(link: Link, product: Form, terms: f.Add) -> bool:
    """With one name, `(x + 1)(x - 2) = x + 3` is as likely an equation to solve."""
    flat = not find(f.Add, *terms.terms) and bool(find(f.Pow, terms))
    return flat and (len(variables_of(product)) > 1 or not link.opens or Cue.WORKING in link.cues)


def _impossible(link: Link, plain: Reading) -> Answer | None:
    """An inequality that fails for all real values, such as `e^x < 0`, is false whatever the context says."""
    relation = plain.claim.relation
    scalar = relation.free and not any(found.dims or found.over or found.domain.integer for found in relation.free)
    if (
        not link.display
        or relation.op not in _OPPOSITES
        or plain.definitions
        or not scalar
        or plain.has(Call, Expect, Covariance)
    ):
        return None
    anywhere = {found: Var(found.name) for found in relation.free}
    opposite = Relation(_OPPOSITES[relation.op], *(substitute(side, anywhere) for side in relation.children))
    if judge_claim(Claim(opposite), prove.Effort.QUICK).verdict is not Verdict.PROVED:
        return None
    judgement = replace(judge_claim(plain.claim, None), reason="the inequality holds for no values")
    return (
        alarm(answer_from(link, plain, judgement), Evidence.DERIVED) if judgement.verdict is Verdict.REFUTED else None
    )
