"""The systems of equations that a stated value may solve."""

from __future__ import annotations

from collections.abc import Sequence

from derive.context.chains import JoinedChain
from derive.context.clauses import Cue, Mood
from derive.context.facts import Bearing, Fact, Premise
from derive.context.premises import ends_of, unknown_of
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import find, operands, variables_of

_LARGEST_SYSTEM = 4


def systems_of(
    chain: JoinedChain, named: Form | None, cues: Sequence[Cue], earlier: Sequence[JoinedChain]
) -> list[Fact]:
    """The last two, three or four equations, if this may be their solution."""
    follows_rows = len(earlier) > 1 and earlier[-1].statement.formula is earlier[-2].statement.formula
    if not isinstance(named, f.Symbol | f.Call) or not (
        Cue.SOLUTION in cues or (Cue.CONCLUDING in cues and follows_rows)
    ):
        return []
    own = {named, unknown_of(named)} if isinstance(named, f.Symbol) else {named}
    others = (other for other in reversed(earlier) if not _is_sibling(other, chain))
    stated = [(other, found) for other in others if (found := _as_equation(other))]
    if stated and (gradient := _gradient_of(stated[0][0])) and Cue.OPTIMUM in cues:
        stated = [(stated[0][0], equation) for equation in gradient]
    systems = (stated[:size][::-1] for size in range(2, min(len(stated), _LARGEST_SYSTEM) + 1))
    return [
        Fact(f.Relation("=", *map(f.Row, sides)), Premise(Bearing.SYSTEM), origin=rows[0][0].statement.number)
        for rows in systems
        if not own.isdisjoint(operands(*(found for _, found in rows)))
        for sides in [zip(*(found.children for _, found in rows), strict=True)]
    ]


def _is_sibling(other: JoinedChain, solution: JoinedChain) -> bool:
    """It gives another unknown its value."""
    theirs, ours = other.statement, solution.statement
    is_beside = theirs.formula is ours.formula or (theirs.sentence is ours.sentence and Cue.SOLUTION in other.cues)
    return is_beside and isinstance(other.forms[0], f.Symbol | f.Call) and other.mood is not Mood.POSED


def _as_equation(chain: JoinedChain) -> f.Relation | None:
    """The formula of a derivative is there to be set to zero."""
    equation = ends_of(chain) if chain.mood is not Mood.DENIED else None
    if (
        not equation
        or equation.sign != "="
        or (isinstance(equation.left, f.Symbol) and not variables_of(equation.right))
    ):
        return None  # a value may be where an iteration starts
    is_formula = isinstance(equation.left, f.Derivative) and equation.right != f.ZERO
    return f.Relation("=", equation.right, f.ZERO) if is_formula else equation


def _gradient_of(objective: JoinedChain) -> list[f.Relation]:
    match ends_of(objective):
        case f.Relation(_, f.Call(_, (_, _, *_) as unknowns), value) if value != f.ZERO:
            if all(unknown in find(f.Symbol, value) for unknown in unknowns):
                return [f.Relation("=", f.Derivative(value, (unknown,)), f.ZERO) for unknown in unknowns]
    return []
