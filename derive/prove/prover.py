"""From a claim to a proof: both sides go to one normal form, and their difference is decided."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from derive import terms as t
from derive.prove import guesses, reasons
from derive.prove.calculus import closed_sums, expectations, integrals
from derive.prove.convert import binders, closure
from derive.prove.convert.converter import MASKS, Converter
from derive.prove.decide import inequalities
from derive.prove.identities import equations, zero
from derive.prove.normal import declarations, facts, signs
from derive.prove.normal.chains import Matrix
from derive.prove.normal.extensions import Extensions
from derive.prove.normal.form import constant, infinite_side
from derive.prove.normal.grids import Grid
from derive.prove.results import Attempt, Effort
from derive.prove.scope import Exhausted, Scope, Stuck, current

BUDGETS = {Effort.QUICK: 3_500, Effort.FULL: 150_000}
_OWN_RULES = Extensions(
    partial(Converter, sure=False),
    closed_sums.finite,
    integrals.rebuilt,
    expectations.expectation,
    inequalities.is_positive,
)
EXTENSIONS = {Effort.QUICK: _OWN_RULES, Effort.FULL: replace(_OWN_RULES, guess_antiderivative=guesses.antiderivative)}


def prove(claim: t.Claim, effort: Effort | str = Effort.FULL) -> Attempt:
    """Try to prove the claim for all values and sizes."""
    effort, cut_short = Effort(effort), False
    for by_entries in ways_to_write(claim.relation, *claim.assumptions):
        scope = Scope(BUDGETS[effort], EXTENSIONS[effort], by_entries)
        try:
            with scope.entered():
                if decided(claim):
                    return Attempt(True, reasons.proof(claim.relation), tuple(scope.conditions))
        except (Stuck, Exhausted, RecursionError):  # the last from a term that is nested too deeply
            pass
        cut_short |= scope.cut_short
    return Attempt(False, cut_short=cut_short)


def ways_to_write(*terms: t.Term) -> list[bool]:
    """Whether to write out matrices of fixed size and diagonal ones: first one way, then the other."""
    parts = [part for term in terms for part in term.walk()]
    fixed = any(isinstance(size, t.Num) and size != t.ONE for part in parts for size in part.shape)
    if any(isinstance(part, t.Block) for part in parts) and fixed:
        return [True, False]
    return (
        [False, True] if fixed or any(isinstance(part, t.Var) and part.has("diagonal") for part in parts) else [False]
    )


def assume(assumptions: tuple[t.Relation, ...]) -> list[Matrix]:
    """Record the inequalities, and return each equation as a matrix that is zero."""
    found = []
    for relation in assumptions:
        try:
            gap = Converter().grid(t.sub(relation.left, relation.right))
        except Stuck:
            continue
        if any(declarations.is_random(root) for cell in gap.cells() for root in cell.free):
            continue
        if relation.op == "=":
            found += [block for row in gap.blocks for block in row]
        elif not relation.left.shape:
            if relation.op in ("<=", ">=") and closure.may_isolate(gap.whole.cell * (1 if relation.op == ">=" else -1)):
                current().by_continuity = False
            facts.suppose(gap.whole.cell, MASKS[relation.op])
        elif relation.op == "!=":
            facts.suppose(Converter().scalar(t.power(t.Norm(t.sub(relation.left, relation.right)), 2)), signs.POSITIVE)
    return found


def with_facts_learned(term: t.Term) -> tuple[Grid, Converter]:
    """One part of a term may need what a later part shows about its domain, so a second pass begins with all that."""
    scope = current()
    before, converter = dict(scope.facts), Converter()
    try:
        value = _value_or_gap(term, converter)
        if scope.facts == before or not any(value.cells()):
            return value, converter
    except Stuck:
        converter.learn_from_parts(term)
        if scope.facts == before:
            raise
    converter = Converter()
    return _value_or_gap(term, converter), converter


def _value_or_gap(term: t.Term, converter: Converter) -> Grid:
    if isinstance(term, t.Relation):
        return converter.grid(term.left).plus(converter.grid(term.right), -1)
    return converter.grid(term)


def decided(claim: t.Claim) -> bool:
    current().by_continuity = closure.extends_by_continuity(claim.relation, claim.assumptions)
    known = assume(claim.assumptions)
    relation = claim.relation
    if _is_special(relation):
        return _special(relation, Converter())
    difference, converter = with_facts_learned(relation)
    gap = difference.cells()
    if relation.op == "=":
        if all(map(zero.is_zero, gap)):
            return True
        gap, relations = equations.used(gap, known)
        return bool(known) and all(zero.is_zero(cell, relations) for cell in gap)
    return inequalities.holds(relation, gap, known, converter)


def _is_special(relation: t.Relation) -> bool:
    sides = (relation.left, relation.right)
    return any(isinstance(part, t.Rounded) or part == t.INFINITY for s in sides for part in (s, *_signed(s)))


def _signed(side: t.Term) -> tuple[t.Term, ...]:
    return side.factors[1:] if isinstance(side, t.Mul) and side.factors[:-1] == (t.MINUS_ONE,) else ()


def _special(relation: t.Relation, converter: Converter) -> bool:
    """A side that is infinite, or a decimal that claims only its digits."""
    for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
        inner = (*_signed(side), side)[0]
        if relation.op == "=" and isinstance(inner, t.Rounded):
            gap = converter.scalar(other) * (1 if inner is side else -1) - inner.value
            return signs.positive(constant(inner.radius) - gap) and signs.positive(gap + inner.radius)
        if relation.op == "=" and inner == t.INFINITY and isinstance(other, t.Limit) and not other.shape:
            return infinite_side(binders.limit(converter, other).whole.cell) == infinite_side(converter.end(side))
    return False
