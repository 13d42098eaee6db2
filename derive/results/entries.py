"""What an entry of the library is made of."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Standing(StrEnum):
    PROVED = "proved"
    TESTED = "tested"  # true wherever the evaluator looked, but beyond the prover
    CONVENTION = "convention"  # a definition or an algorithm's step, which nothing could prove


@dataclass(frozen=True)
class Statement:
    """One relation, which can be read under `given` with nothing guessed. All its text is LaTeX."""

    given: tuple[str, ...]  # directives; a name that one defines may stand in the value
    quantity: str  # spelt out from the model; in a convention, the name that is introduced
    sign: str  # such as = or \le
    value: str
    written: tuple[str, ...] = ()  # what notes put for the quantity, such as K
    standing: Standing = Standing.PROVED
    note: str = ""  # what sets a variant apart, such as "with the scale for the rate"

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

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.statement, *self.variants)
