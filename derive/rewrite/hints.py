"""The methods that an author may name beside `= ?`."""

from __future__ import annotations

from dataclasses import dataclass

from derive.rewrite.order import Group
from derive.rewrite.rule import Rule
from derive.rewrite.rules import algebra, coordinates, integrals, posteriors, preparing, series, substitutions


@dataclass(frozen=True)
class Hint:
    opening: tuple[Rule, ...] = ()  # each is tried once, on the whole question
    first: tuple[Rule, ...] = ()  # these are tried on each operator before all others
    avoided: Group = ()  # these are not tried
    form: tuple[Rule, ...] = ()  # these bring the result to the form that is wanted, in place of the shortest
    wants_sign: bool = False  # a last step compares the result with 0


NO_HINT = Hint()
_OPENING = (algebra.own_definition, algebra.densities, algebra.logarithms, algebra.norms)
_METHODS = {
    "parts": Hint(first=(integrals.constants_out, integrals.by_parts)),
    "substitution": Hint(first=(substitutions.inner_function, substitutions.standardise, substitutions.to_gamma)),
    "completing the square": Hint(first=(integrals.gather, substitutions.complete_square)),
    "polar coordinates": Hint(opening=(coordinates.square_over_plane, coordinates.polar)),
    "whitening": Hint(first=(coordinates.whiten, coordinates.by_coordinates)),
    "exchanging the sums": Hint(opening=(algebra.exchange, algebra.delta), form=(algebra.own_definition,)),
    "cofactors": Hint(form=(preparing.cofactors,)),
    "multiplying out": Hint(
        form=(*_OPENING, algebra.brackets, algebra.term_by_term, algebra.recognise, algebra.reversal)
    ),
    "entries": Hint(form=(algebra.entries, algebra.entry_of_name)),
    "definitions": Hint(opening=(algebra.definitions, algebra.definitions), form=(algebra.reversal,)),
    "densities": Hint(
        first=(series.written_out,), avoided=(posteriors.densities, posteriors.kernel), form=(algebra.own_definition,)
    ),
    "logarithms": Hint(form=(algebra.logarithms,)),
    "cycling the trace": Hint(opening=(algebra.cyclic_trace,), form=(algebra.own_definition,)),
    "definiteness": Hint(wants_sign=True),
    "sum of squares": Hint(opening=(algebra.definitions,), form=(algebra.into_sum, algebra.squares)),
}


def hinted(words: str) -> Hint:
    """Words that name no method of ours are for the students alone."""
    return next((hint for method, hint in _METHODS.items() if method in words.lower()), NO_HINT)
