"""Which terms of a failing equation could hold a slip.

A slip in one term makes the sides differ by something in the names of that term, as it is and as it should be. So in
`a + b = c - 2b`, whose sides differ by an amount that changes with a, b and c, no sign, number or power is the slip.
That spares the search most of its edits.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from derive import terms as t
from derive.edits import factors, names, numbers, scripts, signs
from derive.edits.sides import Side, unsigned
from derive.edits.slips import Copy, Slip
from derive.edits.tiers import Kind
from derive.elaborate.recipes import Reading, value_names
from derive.evaluate import screen
from derive.forms.errors import ReadingError
from derive.forms.queries import all_names
from derive.syntax import Node

_KEEP_NAMES = frozenset(
    {
        *(signs.flipped, signs.lost_minus, signs.missing, numbers.digit),
        *(scripts.exponent, scripts.transpose, scripts.moved_transpose),
        *(factors.two, factors.order, factors.inverted),
    }
)
_MOVE_NAMES = frozenset(
    {
        *(names.other_name, names.swapped, names.number_for_name),
        *(factors.stray, factors.missing, factors.own_name, factors.lost_inverse),
    }
)
# A name that stands once, under none but these, is still there after any edit that keeps names.
_KEEP_OPERANDS = (t.Relation, t.Add, t.Mul, t.Div, t.Pow, t.Apply, t.Transpose, t.Named, t.Member, t.Call, t.Sum)


class Localiser:
    """For one failing reading. `claim_with` reads it after an edit, and raises `ReadingError`."""

    def __init__(self, base: Reading, claim_with: Callable[[Slip], t.Claim]) -> None:
        self._claim, self._claim_with = (claim := base.claim), claim_with
        defined = all_names(found.subject for found in base.recipe.unfolded if found.subject)
        random = [variable for variable in claim.variables if variable.law and variable.law.parameters]
        # These letters may bring other names with them.
        self._laden = set[str]().union(
            *(_letters(name.letter) for name in defined), *(_letters(one.name) for one in random)
        )
        tied = frozenset[str]().union(*map(value_names, claim.assumptions))
        # An edit of a sign or an exponent can turn one of `σ^2`, `S_{t-1}` and `g^{-1}` into another name.
        self._names = sorted(name for name in value_names(claim.relation) - tied if not {*name} & {*"^+-"})
        self._matters: dict[str, bool] = {}
        self._absent: dict[tuple[int, int], list[str]] = {}

    def rules_out_all(self, kind: Kind) -> bool:
        relation = self._claim.relation
        if kind not in _KEEP_NAMES or relation.op != "=" or self._claim.assumptions or t.ZERO in relation.children:
            return False
        return any(_cannot_cancel(name, relation) and self._changes_difference(name) for name in self._names)

    def rules_out(self, kind: Kind, side: Side, slip: Slip) -> bool:
        if kind not in _KEEP_NAMES | _MOVE_NAMES or self._claim.relation.op != "=":
            return False
        brought = _letters_put_in(side, slip) if kind in _MOVE_NAMES else set()
        if not self._laden.isdisjoint(brought):
            return False
        start, end = min(part.start for part in slip.splices), max(part.end for part in slip.splices)
        terms = side.tree.children if side.tree.kind == "sum" else (side.tree,)
        term = next((term for term in reversed(terms) if term.start <= start and end <= term.end), None)
        if term is None or (start == end == term.start and term is not terms[0]):  # or it ends the term before
            return False
        if (key := (side.number, term.start)) not in self._absent:
            self._absent[key] = self._names_outside(side, term)
        return any(brought.isdisjoint(_letters(name)) and self._changes_difference(name) for name in self._absent[key])

    def _names_outside(self, side: Side, term: Node) -> list[str]:
        """Doubling the written term shows what it became in the claim, with definitions unfolded."""
        try:
            doubled = self._claim_with(side.before(unsigned(term), "", "2", r"\cdot"))
        except ReadingError:
            return []
        changed = _summands(self._claim.relation) - _summands(doubled.relation)
        if not changed or doubled.assumptions != self._claim.assumptions:
            return []
        own = frozenset[str]().union(*(value_names(summand) for _, summand in changed))
        return [name for name in self._names if name not in own]

    def _changes_difference(self, name: str) -> bool:
        if name not in self._matters:
            difference = t.sub(*self._claim.relation.children)
            unchanged = t.Relation("=", difference, renamed(difference, name))
            self._matters[name] = screen(t.Claim(unchanged, self._claim.assumptions)) is False
        return self._matters[name]


def _letters_put_in(side: Side, slip: Slip) -> set[str]:
    pieces = (piece for part in slip.splices for piece in part.pieces)
    runs = (side.both[piece.side][piece.start : piece.end] if isinstance(piece, Copy) else (piece,) for piece in pieces)
    return {letter for run in runs for word in run for letter in _letters(word)}


def _letters(latex: str) -> set[str]:
    """Latin and Greek, in either case and without fonts or accents."""
    return set(re.findall(r"\\[a-z]++(?!\{)|(?<![\\a-z])[a-z]+", latex.lower()))


def _summands(relation: t.Relation) -> Counter[tuple[int, t.Term]]:
    sides = (side.terms if isinstance(side, t.Add) else (side,) for side in relation.children)
    return Counter((number, summand) for number, side in enumerate(sides) for summand in side)


def _cannot_cancel(name: str, term: t.Term) -> bool:
    if isinstance(term, t.Var):
        return term.name == name
    holders = [child for child in term.children if name in value_names(child)]
    if isinstance(term, t.Call) and term.name == name:
        return not holders
    in_exponent = isinstance(term, t.Pow) and term.exponent in holders  # which an edit may drop
    if len(holders) != 1 or in_exponent or not isinstance(term, _KEEP_OPERANDS):
        return False
    return _cannot_cancel(name, holders[0])


def renamed(term: t.Term, name: str) -> t.Term:
    """With another variable or function, declared alike, for the one of this name."""
    other = rf"\check{{{name}}}"
    if variables := [variable for variable in t.variables(term) if variable.name == name]:
        return t.instantiate(term, {variable: replace(variable, name=other) for variable in variables})

    def with_other_function(part: t.Term) -> t.Term:
        if t.Call in part.kinds:
            part = part.map(with_other_function)
        return replace(part, name=other) if isinstance(part, t.Call) and part.name == name else part

    return with_other_function(term)
