"""What a formula means, given what came before. Every guess about notation lives in this package."""

from __future__ import annotations

from collections.abc import Sequence

from derive.documents import formula_document
from derive.meaning.errors import ReadingError
from derive.meaning.links import Link
from derive.meaning.narrative import narrate
from derive.terms import Claim, Term


def read_claim(latex: str, given: Sequence[str] = ()) -> Claim:
    """One relation under directives, with nothing guessed. Raises `ReadingError`."""
    from derive.meaning.readings import Unread, readings

    narrative = narrate(formula_document(latex, given), strict=True)
    for problem in narrative.mistyped:
        raise ReadingError(problem.message)
    for formula in narrative.unreadable:
        raise ReadingError(formula.cause)
    if len(narrative.entries) != 1 or not (link := narrative.entries[0].link):
        raise ReadingError("it is not one relation")
    reading = next(readings(link))
    if isinstance(reading, Unread):
        raise reading.error
    return reading.claim


def read_term(latex: str, given: Sequence[str] = ()) -> Term:
    """One expression under directives, with nothing guessed. Raises `ReadingError`."""
    return read_claim(f"{latex} = 0", given).relation.left
