"""A derivation as data: what it assumes, its steps and its results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from derive import terms as t
from derive.derivation import display
from derive.derivation.premises import Premises
from derive.derivation.values import evaluate
from derive.prove import to_sympy
from derive.verdicts import Verdict


@dataclass(frozen=True)
class Step:
    """One relation, why it holds, and what the checker made of it. `reason` is text with LaTeX between dollars."""

    left: str
    sign: str
    right: str
    reason: str
    verdict: Verdict
    continues: bool = False  # `left` is the right side of the step before, so a display may leave it out

    @property
    def latex(self) -> str:
        return f"{self.left} {self.sign} {self.right}"


@dataclass(frozen=True)
class Result:
    """What a chain of steps began with, and the term that it arrived at."""

    left: str
    sign: str
    term: t.Term = field(repr=False)
    key: str = ""  # its name in `Derivation.evaluate`

    @property
    def latex(self) -> str:
        return f"{self.left} {self.sign} {t.to_latex(self.term)}"


@dataclass(frozen=True)
class Citation:
    lecture: str  # the author's surname
    source: str
    section: str

    def __str__(self) -> str:
        return f"{self.source}, on {self.section}"


@dataclass(frozen=True, repr=False)
class Derivation:
    """Steps from a starting point to one result or several.

    `given` holds the directives under which each step reads back. `assumptions` says them in words. Like `title` and
    `conclusion`, they are text with LaTeX between dollars. `is_maximum` is true of a point shown to be a maximum.
    """

    title: str
    given: tuple[str, ...]
    assumptions: tuple[str, ...]
    steps: tuple[Step, ...]
    results: tuple[Result, ...]
    conclusion: str = ""
    citation: Citation | None = None
    is_maximum: bool = False
    premises: Premises = Premises()

    @property
    def proved(self) -> bool:
        return all(step.verdict == Verdict.PROVED for step in self.steps)

    def evaluate(self, values: Mapping[str, Any] | None = None) -> Any:
        """The result at these values, as a float or an array. Named results come as a dictionary.

        Raises `ValueError` for values that the derivation does not cover, and for an estimate outside its range.
        """
        self.premises.require(values or {}, *[result.term for result in self.results])
        return self._each([evaluate(result.term, values or {}) for result in self.results])

    def to_sympy(self) -> Any:
        """The result as a SymPy expression. Named results come as a dictionary."""
        return self._each([to_sympy(result.term) for result in self.results])

    def to_latex(self) -> str:
        """The steps and their reasons, for a document that loads amsmath and amssymb."""
        return display.as_latex(self)

    def _each(self, values: list[Any]) -> Any:
        if len(values) == 1 and not self.results[0].key:
            return values[0]
        return {result.key or result.left: value for result, value in zip(self.results, values, strict=True)}

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_markdown_(self) -> str:
        return display.as_markdown(self)

    def _repr_latex_(self) -> str:
        return self.to_latex()


class NoClosedForm(ValueError):
    """No closed form was found. `derivation` holds the steps up to that point."""

    def __init__(self, message: str, derivation: Derivation | None = None) -> None:
        super().__init__(message)
        self.derivation = derivation
