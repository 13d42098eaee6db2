"""What an entry of the library is made of."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

Roles = tuple[tuple[str, tuple[str, ...]], ...]  # letters, each with its phrases


class Standing(StrEnum):
    PROVED = "proved"
    TESTED = "tested"  # true wherever the evaluator looked, but beyond the prover
    QUOTED = "quoted"  # a theorem or an approximation that the judges cannot take up, and so only read
    CONVENTION = "convention"  # a definition, or an algorithm's step: there is nothing to prove

    @property
    def is_judged(self) -> bool:
        return self in (Standing.PROVED, Standing.TESTED)


@dataclass(frozen=True)
class Statement:
    """One relation, and the model under which it holds. Its formulas are LaTeX."""

    given: tuple[str, ...]  # directives; a name that one defines may stand in the value
    quantity: str  # spelt out from the model; in a convention, the name that is introduced
    sign: str  # such as =, \le, \propto or \approx
    value: str
    written: tuple[str, ...] = ()  # what notes put for the quantity, such as K
    standing: Standing = Standing.PROVED
    note: str = ""  # what sets a variant apart, such as "with the scale for the rate"
    roles: Roles = ()  # what prose calls each letter that is easily taken for another
    only: tuple[str, ...] = ()  # a variant for a special case counts only where the text has one of these phrases
    unless: tuple[str, ...] = ()  # and it does not count where its own sentence has one of these
    wanted: tuple[str, ...] = ()  # phrases that ask for this statement, so that the entry's others do not match
    strict: bool = True  # if not, it may use what no directive declares: any function f, densities p(x | y), and i

    @property
    def latex(self) -> str:
        return f"{self.quantity} {self.sign} {self.value}"


@dataclass(frozen=True)
class Result:
    name: str
    title: str
    subject: str
    called: tuple[str, ...]  # the phrases by which notes name it or its model, in lower case
    statement: Statement
    variants: tuple[Statement, ...] = ()  # other correct forms in common use
    section: tuple[str, str] | None = None  # the built-in topic, and its section, that derives the statement

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.statement, *self.variants)
