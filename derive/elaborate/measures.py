"""Finite stand-ins for a set that is only named, or for the range of an integral."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from derive.elaborate.elaborator import Elaborator
from derive.elaborate.inference import Clue
from derive.forms import constructs as f
from derive.forms.queries import is_plain
from derive.terms import ONE, POSITIVE, Call, Member, Product, Range, Sum, Term, Var, index, mul, power, substitute

_LETTER = re.compile(r"\\(?:text|operatorname)\{[^{}]*\}|\\[A-Za-z]+|[A-Za-z]")
_FAMILY = (Range(index("i_1")),)


@dataclass(frozen=True)
class Measure:
    """Finitely many points, perhaps weighted. What holds for every such sum needs only linearity, and so it holds
    for the real thing, provided that converges."""

    size: Term
    points: Var
    weights: Var | None
    is_everything: bool  # it has every value of its variable, so that a density sums to 1 over it
    where: str

    @classmethod
    def over(cls, elaborate: Elaborator, where: str, like: Var, weighted: bool, is_everything: bool) -> Measure:
        points = Var(f"({where})_{{#}}", like.dims, like.domain, like.traits, over=_FAMILY)
        weights = Var(f"w({where})_{{#}}", domain=POSITIVE, over=_FAMILY) if weighted else None
        return cls(size_of_set(elaborate, where), points, weights, is_everything, where)

    def total(self, elaborate: Elaborator, body: Callable[[Term], Term], kind: type[Sum | Product] = Sum) -> Term:
        counter = elaborate.new_variable(index("k"))
        point = Member(self.points, (counter,))
        elaborate.inference.learn(EXHAUSTS, point, self if self.is_everything else None)
        with _counting(elaborate, counter):
            value = body(point)
        if self.weights:
            value = mul(Member(self.weights, (counter,)), value)
        value = value if self.is_everything else as_member(elaborate, self.where, counter, value, kind)
        return kind(counter, value, ONE, self.size)


@dataclass(frozen=True)
class Partition:
    """The cases k, or B_k, that a sum runs over."""

    counter: Var
    case: Term
    low: Term
    high: Term

    def total(self, elaborate: Elaborator, body: Callable[[Term], Term]) -> Term:
        counter = elaborate.new_variable(index("k"))
        with _counting(elaborate, counter):
            return Sum(counter, body(substitute(self.case, {self.counter: counter})), self.low, self.high)


def as_member(elaborate: Elaborator, where: str, counter: Var, value: Term, kind: type[Sum | Product]) -> Term:
    """Under a sum over k, C_k or N(k) is another set for each k. So each point counts by a share that depends on k."""
    letters = _LETTER.findall(where)
    indices = [
        term for letter, term in elaborate.here.bound.items() if is_plain(letter) and letter.name.latex in letters
    ]
    if not indices:
        return value
    share = Call(rf"\mathbb{{1}}_{{{where}}}", (*indices, counter), positive=True)
    return mul(share, value) if kind is Sum else power(value, share)


def _counting(elaborate: Elaborator, counter: Var) -> AbstractContextManager[None]:
    """No letter names this counter, but no sum inside may take it."""
    return elaborate.within(elaborate.binding({f.Number(str(-1 - len(elaborate.here.bound))): counter}))


EXHAUSTS = Clue[Measure | None]("by a bound point: the measure, if the point runs over every value")


def size_of_set(elaborate: Elaborator, where: str) -> Term:
    return elaborate.inference.size((Measure, where), f"|{where}|")
