"""A rough count of the work that a claim takes to evaluate. Budgets are spent in it, so no clock decides a verdict."""

from __future__ import annotations

from derive.terms import Call, Claim, Covariance, Derivative, Expect, Integral, Limit, Product, Stack, Sum, Term

# How many times over each kind of term evaluates its children.
_REPEATS = {Sum: 3, Product: 3, Stack: 3, Expect: 4, Covariance: 4, Derivative: 4, Limit: 10, Integral: 40}
_CALL = 5
_SOLVING = 5


def cost(claim: Claim) -> int:
    known: dict[Term, int] = {}

    def of(term: Term) -> int:
        if term not in known:
            own = _CALL if isinstance(term, Call) or term.shape else 1
            known[term] = own + _REPEATS.get(type(term), 1) * sum(map(of, term.children))
        return known[term]

    return of(claim.relation) + _SOLVING * sum(map(of, claim.assumptions))
