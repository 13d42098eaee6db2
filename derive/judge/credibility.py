"""Whether an edit that makes a relation hold is evidence of a slip, and not an accident."""

from __future__ import annotations

from derive.judge.answers import SIGN, Slip
from derive.meaning.claims import sides_of
from derive.meaning.forms import ONE, form, operands
from derive.meaning.links import Link
from derive.meaning.readings import Reading
from derive.syntax import Node
from derive.terms import Call, Term, Var, alpha_equal, variables


def is_credible(link: Link, edited: Link, slip: Slip, base: Reading | None, fixed: Reading, known_false: bool) -> bool:
    if slip.side == SIGN:
        return True
    after = sides_of(edited, edited.notation(fixed.recipe.options))
    if after[0] == after[1]:
        return False  # two sides that merely look alike
    if base is None and known_false:
        return True
    before = sides_of(link, link.notation(fixed.recipe.options))
    if sum(map(_pointless, after)) > sum(map(_pointless, before)):
        return False
    if known_false:
        return True
    if sum(map(_calls, after)) < sum(map(_calls, before)):
        return False  # a function is not a factor, to be dropped or swapped for one
    if before[slip.side].kind == "symbol":
        return False  # some other name always equals the other side
    relation = fixed.claim.relation
    if not fixed.builder.used and fixed.recipe.mode == "direct" and alpha_equal(relation.left, relation.right):
        return False
    return base is None or not _renames(link, base, fixed)


def _calls(side: Node) -> int:
    return sum(part.kind in ("call", "density") or part.text == "erf" for part in operands(side))


def _pointless(side: Node) -> int:
    """How much of it nobody would write: `x - x`, `x / x`, `x^1`, `x / 1`, `1 x`, `0 x`."""
    count = 0
    for part in operands(side):
        children = part.children
        if part.kind == "add":
            count += sum(form("neg", term) in children or term.text == "0" for term in children)
        elif part.kind == "neg":
            count += children[0].text == "0"
        elif part.kind == "div":
            count += children[0] == children[1] or children[1] == ONE or children[0].text == "0"
        elif part.kind == "pow":
            count += children[1].kind == "number" and children[1].text in "01"
        elif part.kind == "mul":
            count += sum(factor.kind == "number" and factor.text in "01" for factor in children)
    return count


def _renames(link: Link, base: Reading, fixed: Reading) -> bool:
    """One side has a where the other has b. Most likely the notes say somewhere that a = b, if they know a at all."""
    before, after = lonely_names(base), lonely_names(fixed)
    gone = before - _names(fixed.claim.relation)
    return len(before) - len(after) >= 2 and gone.isdisjoint(link.scope.strangers)


def lonely_names(reading: Reading) -> set[str]:
    """The names that stand on one side only; of a step, in one equation only."""
    claim = reading.claim
    if reading.recipe.mode == "forward" and claim.assumptions:
        return _names(claim.relation) ^ _names(claim.assumptions[-1])
    return _names(claim.relation.left) ^ _names(claim.relation.right)


def _names(term: Term) -> set[str]:
    found: list[Var] = variables(term)
    names = {variable.name for variable in found if not variable.domain.integer}
    return names | {part.name for part in term.walk() if isinstance(part, Call)}
