"""What the use of each name has shown so far. A relation is elaborated again until nothing new is learnt."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, TypeVar

from derive.forms.choices import Choice
from derive.terms import ONE, Term, Var, add, instantiate, mul, number, size, size_parts

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Clue(Generic[T]):
    """One kind of thing that use can show, with the type of what is shown."""

    about: str


class Inference:
    def __init__(self) -> None:
        self.unnamed: dict[Hashable, Var] = {}  # the sizes that nobody named, by what they are the size of
        self.proper: set[tuple[Term, ...]] = set()  # shapes that must not shrink to a scalar
        self.asked: set[Choice] = set()  # in any pass
        self._equal: dict[Var, Term] = {}
        self._known: dict[tuple[Clue, Hashable], Any] = {}
        self._read: dict[tuple[Clue, Hashable], Any] = {}
        self._written: set[tuple[Clue, Hashable]] = set()

    def copy(self) -> Inference:
        other = Inference()
        other._known, other.unnamed, other._equal = dict(self._known), dict(self.unnamed), dict(self._equal)
        other.proper = set(self.proper)
        return other

    def begin_pass(self) -> None:
        self._read, self._written = {}, set()

    def get(self, clue: Clue[T], key: Hashable = None) -> T | None:
        """If the answer changes later in the pass, the pass is made again."""
        self._read.setdefault(matter := (clue, key), value := self._known.get(matter))
        return value

    def shows(self, clue: Clue[Any], key: Hashable = None) -> bool:
        return self.get(clue, key) is not None

    def peek(self, clue: Clue[T], key: Hashable = None) -> T | None:
        return self._known.get((clue, key))

    def learn(self, clue: Clue[T], key: Hashable, value: T) -> None:
        """In each pass the first word on a matter stands."""
        if (clue, key) not in self._written:
            self._written.add((clue, key))
            self._known[clue, key] = value

    def note(self, clue: Clue[bool], key: Hashable = None) -> None:
        self._known[clue, key] = True

    def collect(self, clue: Clue[frozenset[T]], key: Hashable, member: T) -> None:
        self._known[clue, key] = (self.peek(clue, key) or frozenset()) | {member}

    @property
    def settled(self) -> bool:
        return all(self._known.get(key) == value for key, value in self._read.items())

    def size(self, owner: Hashable, name: str) -> Term:
        if owner not in self.unnamed:
            taken = sum(other.name.rstrip("'") == name for other in self.unnamed.values())
            self.unnamed[owner] = size(name + "'" * taken)
        return self.resolved(self.unnamed[owner])

    def is_unnamed(self, term: Term) -> bool:
        return term in self.unnamed.values()

    def resolved(self, term: Term) -> Term:
        while not term.free.isdisjoint(self._equal):
            term = instantiate(term, self._equal)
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
                self._equal[unknown] = add(*parts)
                if all(any(self.resolved(side) != ONE for side in shape) for shape in self.proper):
                    return True
                del self._equal[unknown]
        return False
