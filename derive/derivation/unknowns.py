"""What an optimiser varies, and how an equation is solved for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive import terms as t
from derive.derivation.reading import declaration
from derive.derivation.working import Working
from derive.prove import Effort
from derive.rewrite import rational
from derive.rewrite.algebra import by_linearity, logs_split, multiplied_out
from derive.rewrite.arranging import everywhere, neat, summands
from derive.rewrite.asking import Assumptions, provable, simplest, solved
from derive.rewrite.matrices import entries_written

OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "!=": "="}


def accented(name: str, accent: str = r"\hat") -> str:
    """The accent goes on the letter, and its scripts stay outside."""
    depth = 0
    for place, character in enumerate(name):
        depth += (character == "{") - (character == "}")
        if character in "^_" and not depth:
            return f"{accent}{{{name[:place]}}}{name[place:]}"
    return f"{accent}{{{name}}}"


@dataclass(frozen=True)
class Unknown:
    """A variable. With `index`, it is a family or a vector that is solved for one typical member at a time."""

    variable: t.Var
    index: t.Var | None = None

    @classmethod
    def of(cls, work: Working, variable: t.Var, *terms: t.Term) -> Unknown:
        entries = [part for term in terms for part in term.walk() if isinstance(part, t.Entry)]
        by_entries = variable.dims[1:] == (t.ONE,) and any(entry.matrix == variable for entry in entries)
        if not (len(variable.over) == 1 or by_entries):
            return cls(variable)
        low, high = (variable.over[0].low, variable.over[0].high) if variable.over else (t.ONE, variable.dims[0])
        bound = [part.variable for term in terms for part in term.walk() if isinstance(part, t.Binder)]
        index = t.Var(work.unused("jlmi", *terms, *bound), domain=t.Domain(True, low, high))
        work.given.append(declaration(index))
        return cls(variable, index)

    @property
    def place(self) -> t.Term:
        if self.index is None:
            return self.variable
        return (t.Member if self.variable.over else t.Entry)(self.variable, (self.index,))

    def put(self, term: t.Term, value: t.Term) -> t.Term:
        if (index := self.index) is None:
            return neat(t.substitute(term, {self.variable: value}))

        def walk(part: t.Term) -> t.Term:
            if isinstance(part, t.Member | t.Entry) and part.children[0] == self.variable:
                return t.substitute(value, {index: part.indices[0]})
            if part == self.variable:
                return self.whole(value)
            return walk(part.value) if isinstance(part, t.Named) and self.variable in part.free else part.map(walk)

        return neat(walk(term))

    def opened(self, term: t.Term) -> t.Term:
        """With the definitions written out that hide this unknown."""
        hides = isinstance(term, t.Named) and self.variable in term.free
        return self.opened(term.children[0]) if hides else term if isinstance(term, t.Named) else term.map(self.opened)

    def whole(self, value: t.Term) -> t.Term:
        """All the members, from the typical one."""
        if self.index is None:
            return value
        index = t.index(self.index.name)
        return t.Stack(index, t.substitute(value, {self.index: index}), self.index.domain.high or t.ONE)

    def solutions(self, zero: t.Term, assumptions: Assumptions) -> list[t.Term]:
        """Where the term is zero, but for the roots that are plainly outside the variable's range."""
        if self.index is None:
            found = _solutions(zero, self.variable, assumptions)
        else:
            stand_in = t.Var("member", self.place.shape, self.variable.domain)

            def swap(part: t.Term) -> t.Term:
                return stand_in if part == self.place else part.map(swap)

            plain = swap(t.unfold(zero))
            found = [] if self.variable in plain.free else _solutions(plain, stand_in, assumptions)
        return [value for value in found if not self.is_outside(value, assumptions)] if found[1:] else found

    def limits(self, value: t.Term) -> list[t.Relation]:
        """What the declaration asks of a value."""
        domain = self.variable.domain
        ends = ((domain.low, ">", domain.low_open), (domain.high, "<", domain.high_open))
        return [
            t.Relation(op + "=" * (not is_open), value, end) for end, op, is_open in ends if end and not value.shape
        ]

    def is_outside(self, value: t.Term, assumptions: Assumptions) -> bool:
        return any(provable(OPPOSITE[limit.op], value, limit.right, assumptions) for limit in self.limits(value))


def _solutions(zero: t.Term, unknown: t.Var, assumptions: Assumptions) -> list[t.Term]:
    """Candidates, which the checker then tries in the equation."""
    if unknown not in zero.free:
        return []

    def without_bars(part: t.Term) -> t.Term:
        is_size = isinstance(part, t.Apply) and part.function == "abs"
        return (
            part.children[0] if is_size and provable(">", part.children[0], t.ZERO, assumptions, Effort.FULL) else part
        )

    found = solved(zero, unknown, assumptions)
    found = found and everywhere(without_bars)(found)
    if found is None and not unknown.dims and not zero.shape:
        opened = by_linearity(multiplied_out(logs_split(t.unfold(zero))))
        found = solved(opened, unknown, assumptions)
        return [found] if found else rational.roots(opened, unknown)
    if found and unknown.has("diagonal"):
        place = t.fresh(t.index("i"), t.variables(found))
        return [t.Diag(t.Stack(place, entries_written(t.Entry(found, (place, place))), unknown.dims[0]))]
    lopsided = found and unknown.has("symmetric") and not provable("=", found, t.Transpose(found), assumptions)
    return [] if lopsided or not found else [simplest(found, assumptions)]


def solve_together(
    zeros: Sequence[t.Term], unknowns: Sequence[Unknown], assumptions: Assumptions
) -> list[dict[Unknown, t.Term]]:
    """The solutions of a system, by eliminating one unknown at a time."""
    if not unknowns:
        return [{}]
    by_ease = sorted(zeros, key=lambda zero: (sum(u.variable in zero.free for u in unknowns), len(summands(zero))))
    for zero in by_ease:
        for unknown in unknowns:
            found = []
            for value in unknown.solutions(zero, assumptions):
                rest = [unknown.put(other, value) for other in zeros if other is not zero]
                for others in solve_together(rest, [u for u in unknowns if u != unknown], assumptions):
                    found.append({unknown: simplest(put_all(value, others), assumptions), **others})
            if found:
                return found
    return []


def put_all(term: t.Term, values: dict[Unknown, t.Term] | dict[Unknown, t.Named]) -> t.Term:
    for unknown, value in values.items():
        term = unknown.put(term, value)
    return term


def column(parts: Sequence[t.Term]) -> t.Term:
    return parts[0] if len(parts) == 1 else t.Block(tuple((part,) for part in parts))


def rows(term: t.Term, count: int) -> list[t.Term]:
    return [term] if count == 1 else list(term.children)
