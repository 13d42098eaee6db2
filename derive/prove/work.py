"""The calculus that derivations use: closed forms, simplification, and linear equations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from derive import terms as t
from derive.prove import prover, reasons
from derive.prove.convert import closure
from derive.prove.convert.converter import Converter
from derive.prove.decide import linear
from derive.prove.identities import equations, rewrites, words
from derive.prove.normal import matrices
from derive.prove.normal.form import Poly, descendants
from derive.prove.normal.grids import Grid
from derive.prove.readback.tidy import tidy
from derive.prove.results import Effort, Worked
from derive.prove.scope import Exhausted, Scope, Stuck, current

T = TypeVar("T")


def _attempt(work: Callable[[], T], *terms: t.Term) -> T | None:
    for by_entries in prover.ways_to_write(*terms):
        try:
            with Scope(3 * prover.BUDGETS[Effort.FULL], prover.EXTENSIONS[Effort.FULL], by_entries).entered():
                return work()
        except (Stuck, Exhausted, RecursionError):
            continue
    return None


def _value(term: t.Term, assumptions: Sequence[t.Relation]) -> Grid:
    current().by_continuity = closure.extends_by_continuity(term, assumptions)
    known = prover.assume(tuple(assumptions))
    value = prover.with_facts_learned(term)[0]
    cells = iter(equations.used(value.cells(), known)[0])
    return value.map(lambda _: _shortened(next(cells)))


def _shortened(p: Poly) -> Poly:
    versions = [p, rewrites.summands_gathered(p)]
    if matrices.letters_inverted(p):
        versions.append(words.shortened(p))
    return min(versions, key=lambda version: len(version.terms))


def closed_form(term: t.Term, assumptions: Sequence[t.Relation] = ()) -> Worked | None:
    """The term without integrals, series, limits or derivatives, and with the expectations of named laws taken."""

    def work() -> Worked:
        value = _value(term, assumptions)
        if any(atom.kind == "integral" for cell in value.cells() for atom in descendants(cell)):
            raise Stuck
        return Worked(tidy(value, t.unfold(term)), reasons.reason(current().fired), tuple(current().conditions))

    return _attempt(work, term)


def simplify(term: t.Term, assumptions: Sequence[t.Relation] = ()) -> t.Term:
    """An equal term, collected and factored. The term itself, if none is found."""
    return _attempt(lambda: tidy(_value(term, assumptions), t.unfold(term)), term) or term


def solve(equation: t.Relation, unknown: t.Var, assumptions: Sequence[t.Relation] = ()) -> t.Term | None:
    """The one solution of an equation that is linear in the unknown once denominators and inverses are cleared.

    What the solution divides by, or inverts, is taken not to be singular.
    """

    def work() -> t.Term:
        gap = _value(t.sub(equation.left, equation.right), assumptions)
        solution = linear.solution(gap.whole, Converter().grid(unknown).whole, unknown)
        source = t.unfold(t.Add((equation.left, equation.right)))
        return tidy(Grid([[solution]]), source)

    return _attempt(work, equation) if equation.op == "=" and not unknown.over else None
