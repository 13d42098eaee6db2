"""Ranges for the families that nothing gives one. Notes seldom say that the xᵢ of Σᵢ₌₁ⁿ xᵢ are n in number."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from derive import terms as t
from derive.derivation.quotation import Reading

Limits = tuple[t.Term, t.Term]


def with_ranges(term: t.Term, assumptions: tuple[t.Relation, ...]) -> Reading:
    """A family reaches from its first member that the formula uses, or else from 1, to its last."""
    uses, variables = list(_uses(term, {})), t.variables(term, *assumptions)
    counts: dict[t.Term, t.Var] = {}  # x_k and y_k are equally many

    def ranged(family: t.Var, place: int) -> t.Range:
        own = [(member.indices[place], limits[place]) for member, limits in uses if member.family == family]
        spans = [limits for _, limits in own if limits]
        lows = [low.value for low, _ in spans if isinstance(low, t.Num)]
        highs = [high for _, high in spans if t.INFINITY not in high.walk()]
        if not highs:
            letter = own[0][0] if own else family
            highs = [counts.setdefault(letter, t.fresh(t.size("n"), [*variables, *counts.values()]))]
        high = max(highs, key=lambda end: (bool(end.free), t.size_parts(end).get(t.ONE, 0)))
        return t.Range(t.index("ijklm"[place % 5]), t.number(min([*lows, t.ONE.value])), high)

    families: dict[t.Var, t.Term] = {
        family: replace(family, over=tuple(x if x.high else ranged(family, k) for k, x in enumerate(family.over)))
        for family in variables
        if any(axis.high is None for axis in family.over)
    }
    relations = [t.instantiate(relation, families) for relation in assumptions]
    return t.instantiate(term, families), tuple(found for found in relations if isinstance(found, t.Relation))


def _uses(term: t.Term, bound: Mapping[t.Var, Limits]) -> Iterator[tuple[t.Member, list[Limits | None]]]:
    if isinstance(term, t.Member):
        yield term, [_limits(index, bound) for index in term.indices]
    if isinstance(term, t.Sum | t.Product | t.Stack):
        low, high = (t.ONE, term.size) if isinstance(term, t.Stack) else (term.low, term.high)
        bound = {**bound, term.variable: ((_limits(low, bound) or (low,))[0], (_limits(high, bound) or (high,))[-1])}
    for child in term.children:
        yield from _uses(child, bound)


def _limits(index: t.Term, bound: Mapping[t.Var, Limits]) -> Limits | None:
    """Of a number, or of a bound index plus a number."""
    parts = t.size_parts(index)
    shift = t.Num(parts.pop(t.ONE, t.ZERO.value))
    match list(parts.items()):
        case []:
            return shift, shift
        case [(t.Var() as variable, 1)] if variable in bound:
            low, high = bound[variable]
            return _shifted(low, shift), _shifted(high, shift)
    return None


def _shifted(end: t.Term, shift: t.Num) -> t.Term:
    parts = t.size_parts(t.add(end, shift))
    return t.add(*[t.Num(count) if part == t.ONE else t.mul(t.Num(count), part) for part, count in parts.items()])
