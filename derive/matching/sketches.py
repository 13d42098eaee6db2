"""What rearranging and renaming leave of a formula: its operations, and roughly its length.

Of a statement these are taken from the LaTeX, so that most are ruled out before they are read.
"""

from __future__ import annotations

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import operands
from derive.matching.letters import base_of
from derive.results import Statement


class Mark(StrEnum):
    """An operation, by its LaTeX."""

    LOGARITHM = r"\\(?:log|ln)"
    EXPONENTIAL = r"\\exp|(?<![a-zA-Z\\])e\^|\\(?:sinh|cosh|tanh)"
    CIRCULAR = r"\\(?:arc)?(?:sin|cos|tan)(?![a-z])"
    GAMMA = r"\\Gamma\(|(?<![a-zA-Z\\])B\(|\\binom|!"
    TOTAL = r"\\(?:sum|prod|[lc]?dots|i+nt(?![a-z]))"
    EXTREME = r"\\(?:max|min)(?![a-z])"
    MOMENT = r"(?<![a-zA-Z\\])E_?\[|\{(?:Var|Cov)\}"
    DERIVATIVE = r"\\nabla|\\partial|\\frac\{d[ }^]"
    TABLE = r"\\begin\{[pbv]matrix"
    SUM = r"[^-+({\[=,^&\\\s]\s*[-+]"


_OF_FUNCTIONS = {
    Mark.LOGARITHM: "log",
    Mark.EXPONENTIAL: "exp sinh cosh tanh",
    Mark.CIRCULAR: "sin cos tan arcsin arccos arctan",
    Mark.GAMMA: "gamma beta binomial factorial",
    Mark.EXTREME: "max min",
}
_BY_FUNCTION = {function: mark for mark, functions in _OF_FUNCTIONS.items() for function in functions.split()}
_BY_KIND = {
    f.Log: Mark.LOGARITHM,
    f.Optimum: Mark.EXTREME,
    f.Table: Mark.TABLE,
    f.Add: Mark.SUM,
    **dict.fromkeys((f.Sum, f.Product, f.Integral), Mark.TOTAL),
    **dict.fromkeys((f.Expect, f.Covariance), Mark.MOMENT),
    **dict.fromkeys((f.Derivative, f.Slope), Mark.DERIVATIVE),
}
# Each of these may lie within what stands for one letter, as in ∇f(x), or within a Beta function.
_CONCEALABLE = frozenset({Mark.GAMMA, Mark.MOMENT, Mark.DERIVATIVE, Mark.SUM})
_WHOLE_LETTERS = (f.Symbol, f.Call, f.Slope, f.Derivative, f.Expect, f.Covariance, f.Entry, f.Inner)
_PATTERNS = {mark: re.compile(mark.value) for mark in Mark}
_SUBSCRIPT = re.compile(r"_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|\w)|\^\{\([^{}]*\)\}")
_LIMIT = re.compile(r"(?<=\\sum|\\int|prod)_?\^(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|\w)")
_DRESS = re.compile(r"\\(?:left|right|hat|bar|tilde|top|cdot|math[a-z]+|operatorname|text|mid|odot|[lr]angle)(?![a-z])")
_TOKEN = re.compile(r"\\[a-zA-Z]+|(?<=\{)[A-Za-z]{2,}(?=\})|[a-zA-Z]|\d+")
_LONGER = 2  # how many times as long one way to write a value may be as another
_SLACK = 2  # parts


class Glance(NamedTuple):
    """At what an author wrote."""

    marks: frozenset[Mark]
    letters: frozenset[str]
    outer: int  # how many of those stand outside all calls, derivatives and moments
    fewest: int  # names and numbers, if each call, derivative and moment is one
    most: int  # parts


class Sketch:
    """Of a statement, and the definitions that it uses."""

    def __init__(self, statement: Statement, defined: str) -> None:
        value, quantity = (_bare(latex) for latex in (statement.value, statement.quantity))
        self._needed = _marks_in(value) - {Mark.DERIVATIVE} if "dots" not in value else frozenset()
        self._lasting = self._needed - {Mark.SUM, Mark.LOGARITHM}
        self._allowed = _marks_in(f"{value} {_bare(defined)}") | _CONCEALABLE
        self._in_whole = (self._needed | _marks_in(quantity)) - {Mark.SUM}
        self._allowed_in_whole = self._allowed | self._in_whole
        self._has_own_name = bool(statement.written)
        tokens, inside = _TOKEN.findall(value), _TOKEN.findall(_bare(defined))
        self._letters = frozenset(token.replace(r"\var", "\\") for token in (*tokens, *inside))
        self._length, self._of_left = len(tokens), len(_TOKEN.findall(quantity))
        self._longest = len(tokens) + len(inside)
        self.most_parts = 2 * self._longest

    def may_have_value(self, side: Glance) -> bool:
        return self._needed <= side.marks <= self._allowed and self._is_as_long(side)

    def may_be_near(self, side: Glance) -> bool:
        """One edit may bring in a logarithm, or a sum, as the 1 of n - 1 does."""
        return self._lasting <= side.marks <= self._allowed and self._is_as_long(side)

    def _is_as_long(self, side: Glance) -> bool:
        return side.fewest <= _LONGER * self._longest + _SLACK and self._length <= _LONGER * side.most + _SLACK

    def may_be_rule(self, left: Glance, right: Glance) -> bool:
        """With its terms on either side."""
        if self._has_own_name or not self._in_whole <= left.marks | right.marks <= self._allowed_in_whole:
            return False
        length = self._of_left + self._length
        return left.fewest + right.fewest <= _LONGER * length and length <= _LONGER * (left.most + right.most)

    def shares_letters(self, side: Glance) -> int:
        """At most the points that it earns by being in the library's own letters."""
        shared = len(self._letters & side.letters) + (Mark.DERIVATIVE in side.marks)
        return (2 * shared >= max(side.outer - 1, 1)) + (shared >= max(side.outer, 2))


def _bare(latex: str) -> str:
    return _DRESS.sub("", _LIMIT.sub("", _SUBSCRIPT.sub("_", latex)))


def _marks_in(latex: str) -> frozenset[Mark]:
    return frozenset(mark for mark, pattern in _PATTERNS.items() if pattern.search(latex))


@lru_cache(maxsize=1024)
def glance_at(form: Form) -> Glance:
    parts = operands(form)
    marks = frozenset(filter(None, map(_mark, parts)))
    letters = frozenset([base_of(part) for part in parts if isinstance(part, f.Symbol | f.Call)])
    leaves = _leaves(form)
    outer = len(set(map(base_of, leaves)) - {"", "e", r"\pi"})
    return Glance(marks, letters, outer, len(leaves), sum(not isinstance(part, f.Mul | f.Add) for part in parts))


def may_be_same(one: Glance, other: Glance) -> bool:
    is_like = one.fewest <= _LONGER * other.most and other.fewest <= _LONGER * one.most
    return is_like and one.marks ^ other.marks <= _CONCEALABLE


def _leaves(form: Form) -> list[Form]:
    """Its numbers, and what may be single letters."""
    leaves, parts = [], [form]
    for part in parts:  # it grows as we go
        if not isinstance(part, _WHOLE_LETTERS) and part.children:
            parts += (part.body,) if isinstance(part, f.Binder) else part.children
        elif not isinstance(part, f.Times):
            leaves.append(part)
    return leaves


def _mark(part: Form) -> Mark | None:
    if isinstance(part, f.Apply):
        return _BY_FUNCTION.get(part.function)
    if isinstance(part, f.Pow) and isinstance(part.base, f.Symbol) and part.base.name in conventions.EULER:
        return None if part.base.scripts else Mark.EXPONENTIAL
    return _BY_KIND.get(type(part))
