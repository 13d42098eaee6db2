"""The proof of a claim, told in the steps of the named rules."""

from __future__ import annotations

from dataclasses import replace

from derive import prove
from derive import terms as t
from derive.rewrite.route import Route
from derive.rewrite.rule import Context
from derive.rewrite.rules import algebra
from derive.rewrite.search import form_of, to_meeting

# What a rule is called where it is read from its result back.
_BACKWARDS = {
    algebra.brackets.words: "factorise",
    algebra.into_bracket.words: algebra.common_factors.words,
    algebra.common_factors.words: algebra.brackets.words,
    algebra.densities.words: "recognise the density",
    algebra.term_by_term.words: "write it as one sum",
}


def explain(claim: t.Claim) -> tuple[t.Step, ...]:
    """For a claim that is proved: from its left side to a form that its right side leads to, and back up from there."""
    relation = claim.relation
    for inverse, other in ((relation.left, relation.right), (relation.right, relation.left)):
        match inverse:
            case t.Pow(t.Add() as matrix, t.MINUS_ONE) if relation.op == "=" and matrix.shape:
                product, identity = t.Mul((matrix, other)), t.Identity(matrix.shape[0])
                conclusion = t.Step("so that factor is the inverse", relation.left, relation.right)
                return (*_between(replace(claim, relation=t.Relation("=", product, identity))), conclusion)
    return _between(claim)


def _between(claim: t.Claim) -> tuple[t.Step, ...]:
    relation = claim.relation
    left, right = (Route.of(Context(side, claim.assumptions), finishing=()) for side in relation.children)
    meeting = to_meeting(left.term, right.term, Context(relation, claim.assumptions)) if relation.op == "=" else None
    for route, path in zip((left, right), meeting or (), strict=False):
        route.follow(path)
    steps = list(left.steps)
    if form_of(left.term) != form_of(right.term) or relation.op != "=" or not (steps or right.steps):
        rest = prove.prove(replace(claim, relation=t.Relation(relation.op, left.term, right.term)))
        reason = "; ".join(dict.fromkeys(step.rule for step in rest.steps)) if rest.proved else ""
        if not reason:
            return prove.prove(claim).steps
        steps.append(t.Step(reason, left.term, right.term, op=relation.op))
    elif steps:
        steps[-1] = replace(steps[-1], after=right.term)
    return (*steps, *map(_backwards, reversed(right.steps)))


def _backwards(step: t.Step) -> t.Step:
    return replace(step, rule=_BACKWARDS.get(step.rule, step.rule), before=step.after, after=step.before)
