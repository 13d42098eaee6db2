"""Whether an edit that makes a relation hold is evidence of a slip, and not an accident."""

from __future__ import annotations

from derive.judge.answers import SIGN, Slip
from derive.meaning.claims import sides_of
from derive.meaning.forms import INDEX_LETTERS, ONE, form, free_letters, key_of, letters_in, operands
from derive.meaning.links import Link
from derive.meaning.readings import Reading
from derive.syntax import Node
from derive.terms import Call, Covariance, Expect, Term, Var, alpha_equal, variables


def is_credible(link: Link, edited: Link, slip: Slip, base: Reading | None, fixed: Reading, known_false: bool) -> bool:
    if slip.side == SIGN:
        return True
    after = sides_of(edited, edited.notation(fixed.recipe.options))
    if after[0] == after[1]:
        return False  # two sides that merely look alike
    if base is None and known_false:
        return True
    before = sides_of(link, link.notation(fixed.recipe.options))

    if _pointless(after[slip.side]) > _pointless(before[slip.side]):
        return False
    if known_false:
        return True
    if _loose_indices(form("row", *after)) > _loose_indices(form("row", *before)):
        return False
    if _renames(link, [_written(side) for side in before], [_written(side) for side in after]):
        return False
    if _calls(after[slip.side]) < _calls(before[slip.side]):
        return False  # a function is not a factor, to be dropped or swapped for one
    other = before[1 - slip.side]
    brought_in = other in operands(after[slip.side]) and other not in operands(before[slip.side])
    if before[slip.side].kind == "symbol" or (other.kind == "symbol" and brought_in):
        return False  # some name always equals the other side, and any name equals itself
    alike = after[0].kind == after[1].kind and alpha_equal(*fixed.claim.relation.children)
    if alike and not fixed.builder.used and fixed.recipe.mode == "direct":
        return False
    if base is None:
        return True
    if "narrow sums" in fixed.builder.consulted - base.builder.consulted:
        return False  # the edit brought an index into a term that the sum does not reach
    unfolded = ([_names(side) for side in reading.claim.relation.children] for reading in (base, fixed))
    if _renames(link, *unfolded) or _random_names(fixed) < _random_names(base):
        return False
    scalars = {variable.name for variable in base.claim.variables if not variable.dims}
    reshaped = any(variable.dims and variable.name in scalars for variable in fixed.claim.variables)
    return not reshaped and _idle_expectations(fixed) <= _idle_expectations(base)


def _idle_expectations(reading: Reading) -> int:
    def is_random(term: Term) -> bool:
        if isinstance(term, Var):
            return term.law is not None
        return not isinstance(term, Expect | Covariance) and any(map(is_random, term.children))

    return sum(isinstance(part, Expect) and not is_random(part.body) for part in reading.claim.relation.walk())


def _written(side: Node) -> set[str]:
    return {key_of(part) for part in operands(side) if part.kind == "symbol"}


def _calls(side: Node) -> int:
    return sum(part.kind in ("call", "density") or part.text == "erf" for part in operands(side))


def _random_names(reading: Reading) -> set[str]:
    """An edit that loses one has turned an expectation into a constant, which the notes may well say that it is."""
    return {variable.name for variable in reading.claim.variables if variable.law}


def _loose_indices(side: Node) -> int:
    """Indices that nothing binds, and sums that do not use theirs."""
    sums = (part.children for part in operands(side) if part.kind == "sum")
    idle = sum(index.text not in letters_in(body) for index, _, _, body in sums)
    return idle + len(free_letters(side) & (INDEX_LETTERS - set("nmtc")))


def _pointless(side: Node) -> int:
    """How much of it nobody would write: `x - x`, `x / x`, `x^1`, `x / 1`, `1 x`, `0 x`."""
    count = 0
    for part in operands(side):
        children = part.children
        if part.kind == "add":
            count += sum(form("neg", term) in children or term.text == "0" for term in children)
            count += sum(term.kind == "symbol" and children.count(term) > 1 for term in children)
        elif part.kind == "set":
            count += len(children) - len(set(children))
        elif part.kind == "neg":
            count += children[0].text == "0"
        elif part.kind == "div":
            count += children[0] == children[1] or children[1] == ONE or children[0].text == "0"
        elif part.kind == "pow":
            count += children[1].text in ("0", "1")
        elif part.kind == "mul":
            count += sum(factor.text in ("0", "1") for factor in children)
    return count


def _renames(link: Link, before: list[set[str]], after: list[set[str]]) -> bool:
    """One side has a where the other has b. Most likely the notes say somewhere that a = b, if they know a at all."""
    gone = (before[0] | before[1]) - (after[0] | after[1])
    matched = (before[0] ^ before[1]) & after[0] & after[1]
    return bool(gone and matched) and gone.isdisjoint(link.scope.strangers)


def lonely_names(reading: Reading) -> set[str]:
    """The names that stand on one side only; of a step, in one equation only."""
    claim = reading.claim
    if reading.recipe.mode == "forward" and claim.assumptions:
        return _names(claim.relation) ^ _names(claim.assumptions[-1])
    return _names(claim.relation.left) ^ _names(claim.relation.right)


def _names(term: Term) -> set[str]:
    names = {variable.name for variable in variables(term) if not variable.domain.integer}
    return names | {part.name for part in term.walk() if isinstance(part, Call)}
