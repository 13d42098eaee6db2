"""What rules ask of the prover: whether a relation holds, a closed form, and the shortest way to write one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from derive import prove
from derive import terms as t
from derive.prove import Effort
from derive.rewrite import rational
from derive.rewrite.algebra import factors_before_sums, is_random, multiplied_out, signs_spread
from derive.rewrite.arranging import bulk, neat, oriented, under_one_root, visible_parts
from derive.rewrite.matrices import cancelled, common_denominator_out, common_factors_out

Assumptions = Sequence[t.Relation]
_MOST_TO_MULTIPLY_OUT = 120


class NoValue(Exception):
    """The prover found no closed form."""


def provable(
    op: str, left: t.Term, right: t.Term, assumptions: Assumptions = (), effort: Effort = Effort.QUICK
) -> bool:
    """Most questions asked in passing have the answer no, which a long search would only delay."""
    return _proved(t.Claim(t.Relation(op, left, right), tuple(assumptions)), effort)


@lru_cache(maxsize=4096)
def _proved(claim: t.Claim, effort: Effort) -> bool:
    return prove.prove(claim, effort).proved


def with_names_closed(
    term: t.Term,
    work: Callable[[t.Term], t.Term | None],
    assumptions: Assumptions = (),
    varying: Sequence[t.Var] = (),
    sums: bool = False,
) -> t.Term | None:
    """The prover opens every definition. So each name that is a constant here goes to it as a plain variable.

    With `sums`, so does each constant sum, which the prover would multiply out.
    """
    moving = {*varying, *_moved(term)}
    stand_ins: dict[t.Term, t.Var] = {}

    def close(part: t.Term, bound: frozenset[t.Var]) -> t.Term:
        constant = moving.isdisjoint(t.variables(part)) and part.free.isdisjoint(bound) and not is_random(part)
        if constant and (isinstance(part, t.Named) or (sums and part is not term and isinstance(part, t.Sum))):
            same = next((other for other in stand_ins if type(other) is t.Sum and t.alpha_equal(other, part)), part)
            if same not in stand_ins:
                name = part.name if isinstance(part, t.Named) else rf"\mathsf{{S}}_{{{len(stand_ins)}}}"
                stand_ins[same] = _stand_in(name, part, tuple(assumptions))
            return stand_ins[same]
        if isinstance(part, t.Named):
            return close(part.value, bound)
        inner = bound | {part.variable} if isinstance(part, t.Binder) else bound
        return part.map(lambda child: close(child, inner))

    found = work(close(term, frozenset()))
    return found and oriented(t.substitute(found, {stand_in: part for part, stand_in in stand_ins.items()}))


def _moved(term: t.Term) -> Iterator[t.Var]:
    for part in visible_parts(term):
        if isinstance(part, t.Derivative) and (root := t.root_variable(part.by)):
            yield root


@lru_cache(maxsize=256)
def _stand_in(name: str, term: t.Term, assumptions: tuple[t.Relation, ...]) -> t.Var:
    if term.shape:
        symmetric = t.same_size(*term.shape) and provable("=", term, t.Transpose(term), assumptions)
        return t.Var(name, term.shape, traits=("symmetric",) * symmetric)
    if not provable(">=", term, t.ZERO, assumptions):
        return t.Var(name)
    return t.Var(name, domain=t.POSITIVE if provable(">", term, t.ZERO, assumptions) else t.NONNEGATIVE)


def value_of(term: t.Term, assumptions: Assumptions = ()) -> t.Term:
    """The closed form, with defined names kept where that can be done. Raises `NoValue`."""

    def work(closed: t.Term) -> t.Term | None:
        worked = prove.closed_form(closed, assumptions)
        return worked.term if worked else None

    found = with_names_closed(term, work, assumptions, sums=isinstance(term, t.Derivative))
    if found is None and any(isinstance(part, t.Named) for part in term.walk()):
        found = work(term)
    if found is None:
        raise NoValue
    return under_one_root(oriented(found))


def simplest(term: t.Term, assumptions: Assumptions = ()) -> t.Term:
    """The shortest of a few ways to write the term, with defined names kept. Nothing but the prover's is trusted."""
    return _simplest(neat(term), tuple(assumptions))


@lru_cache(maxsize=2048)
def _simplest(term: t.Term, assumptions: tuple[t.Relation, ...]) -> t.Term:
    if not term.children or isinstance(term, t.Conditional | t.Named | t.Member | t.Entry | t.Identity | t.Filled):
        return term
    by_parts = neat(term.map(lambda part: _simplest(part, assumptions)))
    if isinstance(term, t.Law | t.Density | t.Relation | t.Observed | t.Marginal | t.Cases | t.Stack):
        return by_parts
    versions = [factors_before_sums(by_parts), term, by_parts, signs_spread(by_parts)]
    for sums in (True, False)[: 1 + any(isinstance(part, t.Sum) for part in visible_parts(term))]:
        found = with_names_closed(term, lambda closed: prove.simplify(closed, assumptions), assumptions, sums=sums)
        versions += [found] if found else []
    if bulk(by_parts) < _MOST_TO_MULTIPLY_OUT:
        versions.append(multiplied_out(by_parts))
    if term.shape:
        versions += [common_factors_out(cancelled(version)) for version in versions[2:]]
        versions += map(common_denominator_out, tuple(versions))
    elif isinstance(term, t.Add | t.Mul | t.Div):
        versions += rational.factored(min(versions, key=bulk), lambda part: provable("<", part, t.ZERO, assumptions))
    return min((under_one_root(oriented(version)) for version in versions), key=bulk)


def solved(zero: t.Term, unknown: t.Var, assumptions: Assumptions = ()) -> t.Term | None:
    """The one value of the unknown that makes the term zero."""

    def work(closed: t.Term) -> t.Term | None:
        return prove.solve(t.Relation("=", closed, t.zeros(closed.shape)), unknown, assumptions)

    found = [with_names_closed(zero, work, assumptions, [unknown], sums) for sums in (True, False)]
    return min(map(under_one_root, filter(None, found)), key=bulk, default=None)
