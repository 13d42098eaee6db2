"""What the use of each name has shown so far. A formula is built again until nothing new is learnt."""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction
from typing import Any

from derive.terms import ONE, Term, Var, add, instantiate, mul, number, size, size_parts


class Guesses:
    def __init__(self) -> None:
        self.facts: dict[Hashable, Any] = {}
        self.unnamed: dict[Hashable, Var] = {}  # the sizes that nobody named, by what they are the size of
        self.equal: dict[Var, Term] = {}
        self.proper: set[tuple[Term, ...]] = set()  # shapes that must not shrink to a scalar
        self._read: dict[Hashable, Any] = {}
        self._written: set[Hashable] = set()

    def copy(self) -> Guesses:
        other = Guesses()
        other.facts, other.unnamed, other.equal = dict(self.facts), dict(self.unnamed), dict(self.equal)
        other.proper = set(self.proper)
        return other

    def begin(self) -> None:
        self._read, self._written = {}, set()

    def get(self, *key: Hashable) -> Any:
        value = self.facts.get(key)
        self._read.setdefault(key, value)
        return value

    def learn(self, *key: Hashable, value: Any = True) -> None:
        """In each pass the first word on a matter stands."""
        if key not in self._written:
            self._written.add(key)
            self.facts[key] = value

    @property
    def settled(self) -> bool:
        return all(self.facts.get(key) == value for key, value in self._read.items())

    def size(self, owner: Hashable, name: str) -> Term:
        if owner not in self.unnamed:
            taken = sum(other.name.rstrip("'") == name for other in self.unnamed.values())
            self.unnamed[owner] = size(name + "'" * taken)
        return self.resolved(self.unnamed[owner])

    def resolved(self, term: Term) -> Term:
        while not term.free.isdisjoint(self.equal):
            term = instantiate(term, self.equal)
        return term

    def unify(self, a: Term, b: Term) -> bool:
        """Make two sizes equal by fixing an unnamed one, if that can be done."""
        left, right = size_parts(self.resolved(a)), size_parts(self.resolved(b))
        gap = {part: left.get(part, 0) - right.get(part, 0) for part in (*left, *right)}
        for unknown in reversed(self.unnamed.values()):
            if abs(gap.get(unknown, 0)) != 1:
                continue
            rest = {part: -count / gap[unknown] for part, count in gap.items() if count and part != unknown}
            if rest and all(count > 0 and unknown not in part.free for part, count in rest.items()):
                parts = (mul(number(Fraction(count)), part) for part, count in rest.items())
                self.equal[unknown] = add(*parts)
                if all(any(self.resolved(side) != ONE for side in shape) for shape in self.proper):
                    return True
                del self.equal[unknown]
        return False
