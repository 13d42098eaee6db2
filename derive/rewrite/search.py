"""A bounded search among the rules of algebra, which have no order: for the shortest form, or for a given one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count

from derive import terms as t
from derive.rewrite.arranging import bulk, neat
from derive.rewrite.order import ALGEBRA
from derive.rewrite.rule import Context, Rule
from derive.rewrite.rules.algebra import assumption

Path = tuple[Rule, ...]
_MOST_EXPANDED, _DEEPEST, _LARGEST = 50, 8, 400
_A_STEP = 0.3  # in symbols saved, what a step must be worth


@lru_cache(maxsize=4096)
def weight(term: t.Term) -> float:
    """Its bulk, with a name counted nearly as its value, and with what nobody would leave in an answer counted more."""
    match term:
        case t.Named(_, value):
            return 0.7 * weight(value)
        case t.Det(t.Named(_, value)) | t.Trace(t.Named(_, value)):
            return weight(type(term)(value))
        case t.Det(t.Mul() as inside) | t.Trace(t.Mul() as inside) if any(
            isinstance(p, t.Named) for p in inside.walk()
        ):
            return 4 + 2 * weight(t.unfold(inside))
        case t.Apply("log", (t.Density(law, point),)):
            return 3 * weight(t.density_formula(law, point))
        case t.Apply("log", (t.Mul() | t.Div() | t.Product() as inside,)) if inside.free:
            return 2 + 1.5 * weight(inside)
        case t.Entry(t.Mul() | t.Add() | t.Named() as inside) | t.Det(t.Diag() as inside) | t.Trace(t.Diag() as inside):
            return 4 + 2 * weight(inside)
        case t.Var() | t.Member() | t.Num() | t.Entry():
            return bulk(term)
    return bulk(term) + sum(weight(part) - bulk(part) for part in term.children)


def _reached(start: t.Term, context: Context, rank: Callable[[t.Term], float]) -> Iterator[tuple[t.Term, Path]]:
    """Each term that the rules lead to, the most promising first."""
    serial = count()
    waiting, seen = [(0.0, next(serial), start, tuple[Rule, ...]())], {neat(start)}
    for _ in range(_MOST_EXPANDED):
        if not waiting:
            return
        _, _, term, path = heappop(waiting)
        for rule in ALGEBRA if len(path) < _DEEPEST else ():
            made = rule.apply(term, context)
            if made and made[0] not in seen and bulk(made[0]) < _LARGEST:
                seen.add(made[0])
                yield made[0], (*path, rule)
                heappush(waiting, (rank(made[0]) + _A_STEP * len(path), next(serial), made[0], (*path, rule)))


def to_shortest(term: t.Term, context: Context, must_move: bool) -> Path:
    """`must_move` where the term is the question itself, and so no answer to it."""
    stay = float("inf") if must_move else weight(neat(term)) - 1

    def cost(end: t.Term) -> float:
        return weight(end) + 2 * bool(assumption.apply(end, context))  # what is assumed is there to be used

    found = [(cost(end) + _A_STEP * len(path), path) for end, path in _reached(term, context, weight)]
    return min([(stay, ()), *found], key=lambda option: option[0])[1]


def form_of(term: t.Term) -> t.Term:
    """Equal for terms that differ only in the order of their summands, or in their bound letters."""

    def ordered(part: t.Term) -> t.Term:
        part = part if isinstance(part, t.Named | t.Conditional) else part.map(ordered)
        return t.Add(tuple(sorted(part.terms, key=t.to_latex))) if isinstance(part, t.Add) else part

    has_names = any(isinstance(part, t.Named) for part in term.walk())
    return ordered(neat(term) if has_names else t.canonical(neat(term)))


def to_meeting(left: t.Term, right: t.Term, context: Context) -> tuple[Path, Path] | None:
    """The fewest steps from either side that lead to one form."""
    sides = []
    for start in (left, right):
        paths: dict[t.Term, Path] = {form_of(start): ()}
        for end, path in _reached(start, context, weight):
            paths.setdefault(form_of(end), path)
        sides.append(paths)
    meetings = [(path, sides[1][form]) for form, path in sides[0].items() if form in sides[1]]
    return min(meetings, key=lambda pair: len(pair[0]) + len(pair[1]), default=None)
