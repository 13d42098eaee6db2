"""A rough count of the work that a claim takes to evaluate. Budgets are spent in it, so no clock decides a verdict."""

from __future__ import annotations

from functools import lru_cache

from derive.context.links import Link
from derive.elaborate.recipes import Reading, Unread
from derive.terms import Call, Claim, Covariance, Derivative, Expect, Integral, Limit, Product, Stack, Sum, Term

# How many times over each kind of term evaluates its children.
_REPEATS = {Sum: 3, Product: 3, Stack: 3, Expect: 4, Covariance: 4, Derivative: 4, Limit: 10, Integral: 40}
_CALL = 5
_SOLVING = 5
# Reading, in the same unit: for a word or a form, and as so many words for any formula at all.
_PARSING, _BUILDING, _OVERHEAD, _PASSES_IN_VAIN = 3, 8, 30, 2


def work_of(link: Link, reading: Reading | Unread) -> int:
    """To find a reading and to screen it."""
    words = len(link.left) + len(link.right)
    if isinstance(reading, Unread):
        return _BUILDING * (_OVERHEAD + words) * _PASSES_IN_VAIN
    return _BUILDING * (_OVERHEAD + reading.steps) + cost(reading.claim)


def work_of_variant(words: int, claim: Claim | None) -> int:
    """To parse, build and screen one edit of a side. Without a claim to start from, its shapes are inferred anew."""
    return _PARSING * (_OVERHEAD + words) + (cost(claim) // 2 if claim else _BUILDING * _PASSES_IN_VAIN * 2 * words)


def cost(claim: Claim) -> int:
    return _cost_of(claim.relation) + _SOLVING * sum(map(_cost_of, claim.assumptions))


@lru_cache(maxsize=1024)
def _cost_of(term: Term) -> int:
    own = _CALL if isinstance(term, Call) or term.shape else 1
    return own + _REPEATS.get(type(term), 1) * sum(map(_cost_of, term.children))
