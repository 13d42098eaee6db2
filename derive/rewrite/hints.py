"""The methods that an author may name beside `= ?`."""

from __future__ import annotations

from dataclasses import dataclass

from derive.rewrite.order import Group
from derive.rewrite.rules import algebra, integrals, substitutions


@dataclass(frozen=True)
class Hint:
    first: tuple[Group, ...] = ()  # rules that are tried on each operator before all others
    form: tuple[
        Group, ...
    ] = ()  # rules that bring the result to the form that is wanted, where that is not the shortest


NO_HINT = Hint()
_OPENING = (algebra.own_definition, algebra.densities, algebra.logarithms, algebra.norms)
_EXPANDING = tuple(
    (rule,) for rule in (*_OPENING, algebra.brackets, algebra.term_by_term, algebra.recognise, algebra.reversal)
)
_METHODS = {
    "parts": Hint(first=((integrals.constants_out,), (integrals.by_parts,))),
    "substitution": Hint(first=((substitutions.inner_function,), (substitutions.standardise, substitutions.to_gamma))),
    "completing the square": Hint(first=((integrals.gather,), (substitutions.complete_square,))),
    "multiplying out": Hint(form=_EXPANDING),
    "entries": Hint(form=((algebra.entries,), (algebra.definitions,))),
}


def hinted(words: str) -> Hint:
    """Words that name no method of ours are for the students alone."""
    return next((hint for method, hint in _METHODS.items() if method in words.lower()), NO_HINT)
