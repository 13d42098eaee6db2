"""Which terms of a failing equation could hold a slip that changes no name.

Such a slip in one term makes the sides differ by something in that term's names alone. So in `a + b = c - 2b`, whose
sides differ by an amount that changes with a, b and c, no term holds one. That spares the search most of its edits.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from derive import terms as t
from derive.edits import factors, numbers, scripts, signs
from derive.edits.sides import Side, unsigned
from derive.edits.slips import Slip
from derive.edits.tiers import Kind
from derive.elaborate.recipes import value_names
from derive.evaluate import screen
from derive.forms.errors import ReadingError
from derive.syntax import Node

_KEEP_NAMES = frozenset(
    {
        *(signs.flipped, signs.lost_minus, signs.missing, numbers.digit),
        *(scripts.exponent, scripts.transpose, scripts.moved_transpose),
        *(factors.two, factors.order, factors.inverted),
    }
)
# A name that stands once, under none but these, is still there after any of those edits.
_KEEP_OPERANDS = (t.Relation, t.Add, t.Mul, t.Div, t.Pow, t.Apply, t.Transpose, t.Named, t.Member, t.Call, t.Sum)


class Localiser:
    """For one failing claim. `claim_with` reads it after an edit, and raises `ReadingError`."""

    def __init__(self, claim: t.Claim, claim_with: Callable[[Slip], t.Claim]) -> None:
        self._claim, self._claim_with = claim, claim_with
        tied = frozenset[str]().union(*map(value_names, claim.assumptions))
        # An edit of a sign or an exponent can turn one of `σ^2`, `S_{t-1}` and `g^{-1}` into another name.
        self._names = sorted(name for name in value_names(claim.relation) - tied if not {*name} & {*"^+-"})
        self._matters: dict[str, bool] = {}
        self._cleared: dict[tuple[int, int], bool] = {}

    def rules_out_all(self, kind: Kind) -> bool:
        relation = self._claim.relation
        if kind not in _KEEP_NAMES or relation.op != "=" or self._claim.assumptions or t.ZERO in relation.children:
            return False
        return any(_cannot_cancel(name, relation) and self._changes_difference(name) for name in self._names)

    def rules_out(self, kind: Kind, side: Side, slip: Slip) -> bool:
        if kind not in _KEEP_NAMES or self._claim.relation.op != "=":
            return False
        start, end = min(part.start for part in slip.splices), max(part.end for part in slip.splices)
        terms = side.tree.children if side.tree.kind == "sum" else (side.tree,)
        term = next((term for term in reversed(terms) if term.start <= start and end <= term.end), None)
        if term is None or (start == end == term.start and term is not terms[0]):  # or it ends the term before
            return False
        if (key := (side.number, term.start)) not in self._cleared:
            self._cleared[key] = self._is_cleared(side, term)
        return self._cleared[key]

    def _is_cleared(self, side: Side, term: Node) -> bool:
        """Doubling the written term shows what it became in the claim, with definitions unfolded."""
        try:
            doubled = self._claim_with(side.before(unsigned(term), "", "2", r"\cdot"))
        except ReadingError:
            return False
        changed = _summands(self._claim.relation) - _summands(doubled.relation)
        if not changed or doubled.assumptions != self._claim.assumptions:
            return False
        own = frozenset[str]().union(*(value_names(summand) for _, summand in changed))
        return any(self._changes_difference(name) for name in self._names if name not in own)

    def _changes_difference(self, name: str) -> bool:
        if name not in self._matters:
            difference = t.sub(*self._claim.relation.children)
            unchanged = t.Relation("=", difference, renamed(difference, name))
            self._matters[name] = screen(t.Claim(unchanged, self._claim.assumptions)) is False
        return self._matters[name]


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
