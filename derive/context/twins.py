"""A row of definitions that has kept the name of the row above it."""

from __future__ import annotations

from collections.abc import Sequence

from derive.context.chains import JoinedChain
from derive.context.clauses import Cue, phrase
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import find, head_symbol, spell, variables_of

_SETS_UP = phrase(r"equations|system|matrices|vectors|defin\w+|let|where|using")
_DERIVING = frozenset({Cue.CONCLUDING, Cue.WORKING, Cue.SOLUTION})  # then a row may well go on with the one above


def keeps_name(chain: JoinedChain, cues: Sequence[Cue]) -> bool:
    """The rows of one display set up B_1, B_2 and B_2, or V(A) and V(A) though they use V(B)."""
    above, name = chain.previous, chain.forms[0]
    is_set_up = _SETS_UP.search(chain.statement.lead) and _DERIVING.isdisjoint(cues) and len(chain.signs) == 1
    if (
        not is_set_up
        or not above
        or not _is_beside(above, chain)
        or above.forms[0] != name
        or chain.statement.chain.lead
    ):
        return False
    if _is_beside(chain.following, chain) or any(map(_has_condition, (above, chain))):
        return False  # the rows may go on, or be cases
    if not (value := chain.forms[1]) or not variables_of(value):
        return False
    if isinstance(name, f.Call):
        used = {call for call in find(f.Call, *filter(None, above.forms)) if call.function == name.function}
        is_pair = not _is_beside(above.previous, chain) and len(used) == 2
        return is_pair and all(_is_label(argument) for call in used for argument in call.arguments)
    first = above.previous.forms[0] if above.previous and _is_beside(above.previous, chain) else None
    return first is not None and name is not None and _counts_on(first, name)


def _is_beside(other: JoinedChain | None, chain: JoinedChain) -> bool:
    return other is not None and other.statement.formula is chain.statement.formula


def _has_condition(row: JoinedChain) -> bool:
    beside = (other for other in row.statement.sentence.statements if other.formula is row.statement.formula)
    return bool(row.statement.chain.trail) or any(other.chain.aside for other in beside)


def _is_label(argument: Form) -> bool:
    return isinstance(argument, f.Number) or (isinstance(argument, f.Symbol) and argument.name.is_capital)


def _counts_on(first: Form, second: Form) -> bool:
    one, other = head_symbol(first), head_symbol(second)
    return one is not None and other is not None and spell(one).replace("1", "2") == spell(other) != spell(one)
