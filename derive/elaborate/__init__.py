"""Forms and facts to readings: closed claims for the judges, each with all that it rests on."""

from __future__ import annotations

from collections.abc import Sequence

from derive.context.chains import Fault
from derive.context.narrative import narrate
from derive.documents import formula_document
from derive.elaborate.readings import readings
from derive.elaborate.recipes import Unread
from derive.forms.errors import MistypedDirective, ReadingError
from derive.terms import Claim, Term


class NotOneRelation(ReadingError):
    pass


def read_claim(latex: str, given: Sequence[str] = ()) -> Claim:
    """One relation under directives, with nothing guessed. Raises `ReadingError`."""
    narrative = narrate(formula_document(latex, given), strict=True)
    for problem in narrative.mistyped:
        raise MistypedDirective(problem.message)
    for formula in narrative.unreadable:
        raise formula.error if isinstance(formula, Fault) else ReadingError(formula.cause)
    if len(narrative.entries) != 1 or not (link := narrative.entries[0].link):
        raise NotOneRelation("it is not one relation")
    reading = next(readings(link))
    if isinstance(reading, Unread):
        raise reading.error
    return reading.claim


def read_term(latex: str, given: Sequence[str] = ()) -> Term:
    """One expression under directives, with nothing guessed. Raises `ReadingError`."""
    return read_claim(f"{latex} = 0", given).relation.left
